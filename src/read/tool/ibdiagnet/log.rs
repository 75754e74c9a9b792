//! `ibdiagnet2.log`, and the same lines on the screen. Every `-E-` line is kept, known or not.

use super::folder;
use super::message::{self, Alerts};
use crate::model::alert::{Alert, Issue, PartName};
use crate::model::evidence::InputFormat;
use crate::read::cursor::name;
use crate::read::tool::found::Found;
use crate::read::tool::line::Line;
use crate::read::tool::parse::{group, parsed, pattern};
use crate::read::tool::reader::{Tool, Trigger};
use crate::wire::number::counted;

/// NVIDIA's firmware tools mark their lines alike, so the mark alone does not tell.
pub const TRIGGER: Trigger = Trigger {
    pattern: concat!(
        r"-[EW]- .*(finished with (errors|warnings)|BER exceeds|increased during the run|<-->",
        r"|S[0-9a-f]{16}/[NU]|lid=0x[0-9a-f]+ (dev|guid)=|/P[0-9/]+ - |Fabric Discover",
        r"|found at direct path)",
        r"|-I- (Discovering \.\.\.|Stage +Warnings|(Fabric Discover|.* Check) finished succ)",
    ),
    hints: &[
        "finished with e",
        "finished with w",
        "finished successfully",
        "ber exceeds",
        "during the run",
        "-e- link: s",
        "unexpected actual",
        "unexpected width",
        "logical state is",
        "cable high temp",
        "-e- lid=0x0",
        "-w- lid=0x0",
        "found at direct path",
        "fabric discover",
        "discovering ...",
        "warnings   errors",
    ],
    ..Trigger::PLAIN
};
/// A run's first known line comes within so many errors and warnings.
const MAX_UNCLAIMED: usize = 64;

#[derive(Default)]
pub struct Reader {
    alerts: Alerts,
    /// Whether the lines since the last pause have shown that they are ibdiagnet's.
    is_claimed: bool,
    /// The alerts before that.
    unclaimed: Vec<Alert>,
    /// The last heading of a check, in which its messages' meaning may lie.
    check: String,
    /// An error that only announces others. It is kept if none follows.
    announcement: Option<Alert>,
    /// The port whose counters follow, one on a line.
    counted_port: Option<Alert>,
    /// Version 1's message about a link, whose ends follow.
    linked: Option<Alert>,
    is_in_summary: bool,
}

/// The port that heads a list of counters. Version 1 gives its GUID too, and may lack its name.
fn counted_port(text: &str) -> Option<PartName> {
    let heading = pattern!(
        r"^lid=0x[0-9a-fA-F]+ (?:guid=(?<guid>\S+) )?dev=[0-9]+ (?<name>.*?(?:[Pp]ort=|/P)(?<port>[0-9]+)|.+)$"
    );
    let it = heading.captures(text)?;
    Some(match parsed(&it, "guid").zip(parsed(&it, "port")) {
        Some((node, port)) => PartName::Numbered { node, port: Some(port) },
        None => PartName::Printed(name(it["name"].as_bytes())),
    })
}

impl Reader {
    fn add(&mut self, alert: Alert, found: &mut Found<'_>) {
        if self.is_claimed {
            self.alerts.add(alert, found);
        } else if self.unclaimed.len() < MAX_UNCLAIMED {
            self.unclaimed.push(alert);
        }
    }

    fn end_announcement(&mut self, found: &mut Found<'_>) {
        if let Some(alert) = self.announcement.take() {
            self.add(alert, found);
        }
    }

    fn message(&mut self, text: &str, is_error: bool, line: &Line<'_>, found: &mut Found<'_>) {
        let whole = message::alert(text, is_error, line, found);
        if pattern!(r"finished with (?:errors|warnings)$").is_match(&whole.text) {
            self.end_announcement(found);
            self.check.clone_from(&whole.text);
            self.announcement = Some(whole).filter(|_| is_error);
            return;
        }
        // A port with no counters below it is an error of its own.
        if self.counted_port.take().is_some() {
            self.end_announcement(found);
        } else if is_error {
            self.announcement = None;
        }
        if let Some(port) = counted_port(&whole.text) {
            self.counted_port = Some(Alert { parts: vec![port], ..whole });
            self.announcement = self.counted_port.clone().filter(|_| is_error);
            return;
        }
        if whole.text.contains(" found at direct path ") {
            let issue = message::issue(&whole.text, "");
            self.linked = Some(Alert { issue, ..whole });
            return;
        }
        let of_parts = pattern!(
            r#"^(?:Link: ?)?(?<one>[^"]*?/\S*?)(?: ?<--> ?(?<other>[^"]*?/\S*?))? - (?<text>.*)"#
        );
        let mut alert = whole.clone();
        if let Some(it) = of_parts.captures(&whole.text) {
            let parts = ["one", "other"].into_iter().filter_map(|part| group(&it, part));
            alert.parts = parts.map(|part| PartName::Printed(name(part.as_bytes()))).collect();
            alert.text = it["text"].to_owned();
        }
        alert.issue = message::issue(&alert.text, &self.check);
        self.add(alert, found);
    }

    fn link_end(&mut self, line: &Line<'_>) -> Option<()> {
        let alert = self.linked.as_mut().filter(|it| it.parts.len() < 2)?;
        let end = pattern!(r"^(?:From|To): .*PortGUID=(?<guid>\S+) +Port=(?<port>[0-9]+)");
        let it = end.captures(line.text)?;
        let (node, port) = (parsed(&it, "guid")?, parsed(&it, "port"));
        alert.parts.push(PartName::Numbered { node, port });
        Some(())
    }

    fn end_link(&mut self, found: &mut Found<'_>) {
        if let Some(alert) = self.linked.take() {
            self.add(alert, found);
        }
    }

    fn counter(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let port = self.counted_port.as_ref()?;
        pattern!(r"^\w+ *: *[0-9]").find(line.text)?;
        let alert = Alert {
            parts: port.parts.clone(),
            issue: message::issue(line.text, ""),
            ..message::alert(line.text, port.is_error, line, found)
        };
        self.announcement = None;
        self.add(alert, found);
        Some(())
    }

    /// A row of the closing table: a stage, its warnings and its errors.
    fn total(&mut self, text: &str, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let it = pattern!(r"^(?<stage>.*?)\s+[0-9]+\s+(?<errors>[0-9]+)(?:\s|$)").captures(text)?;
        let errors = parsed::<u64>(&it, "errors").filter(|count| *count > 0)?;
        let errors = counted(errors, "error");
        let text = format!("{errors} in the stage {}; ibdiagnet2.log lists them", &it["stage"]);
        self.add(Alert { issue: Issue::Total, ..message::alert(&text, true, line, found) }, found);
        Some(())
    }

    fn information(&mut self, text: &str, line: &Line<'_>, found: &mut Found<'_>) {
        if pattern!(r"^Stage\s+Warnings\s+Errors").is_match(text) {
            self.is_in_summary = true;
        } else if text.starts_with("Discovering") || text.contains("finished succ") {
            self.end_announcement(found);
            self.check.clear();
            self.is_in_summary = false;
        } else if self.is_in_summary {
            self.total(text, line, found);
        }
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        // A progress bar may have left no line end before the mark.
        let marked = pattern!(r"(?:^|\s)-([IWE])-(?:\s+|$)");
        let Some(mark) = line.text.contains('-').then(|| marked.captures(line.text)).flatten()
        else {
            return self.link_end(line).or_else(|| self.counter(line, found));
        };
        self.end_link(found);
        if !self.is_claimed && (line.is_sighted || folder::holds_messages(&found.input)) {
            self.is_claimed = true;
            std::mem::take(&mut self.unclaimed).into_iter().for_each(|it| self.add(it, found));
        }
        if self.is_claimed {
            found.recognise(InputFormat::Tool);
        }
        let text = &line.text[mark.get(0)?.end()..];
        match &mark[1] {
            "I" => self.information(text, line, found),
            level => self.message(text, level == "E", line, found),
        }
        Some(())
    }

    fn pause(&mut self) {
        let pending = [self.linked.take(), self.announcement.take()].into_iter().flatten();
        pending.filter(|_| self.is_claimed).for_each(|alert| self.alerts.add_last(alert));
        (self.is_claimed, self.is_in_summary, self.counted_port) = (false, false, None);
        self.unclaimed.clear();
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.end_link(found);
        self.end_announcement(found);
        std::mem::take(self).alerts.keep(found);
    }
}
