//! `topology.dot`, the plan of a fabric's cables that Cumulus Linux's PTM checks.

use std::collections::BTreeMap;

use super::found::{Found, MAX_LISTINGS};
use super::line::Line;
use super::parse::pattern;
use super::reader::{Tool, Trigger};
use crate::model::ethernet::{Interface, Listing, MAX_INTERFACES, Neighbour};
use crate::wire::interface;

pub const TRIGGER: Trigger = Trigger {
    pattern: r#""\s*:\s*"[^"]+"\s*-[->]\s*"[^"]+"\s*:\s*""#,
    hints: &["\" --", "\"  --", "\"   --", "\"    --", "\"--\"", "\"\t--", "\" -> \""],
    ..Trigger::PLAIN
};

#[derive(Default)]
pub struct Reader {
    nodes: BTreeMap<String, Listing>,
    is_in_comment: bool,
}

impl Reader {
    /// `text` without its comments.
    fn code(&mut self, mut text: &str) -> String {
        let mut code = String::new();
        loop {
            let (before, after) =
                text.split_once(if self.is_in_comment { "*/" } else { "/*" }).unzip();
            if !self.is_in_comment {
                code += before.unwrap_or(text);
            }
            let Some(rest) = after else { return code };
            (text, self.is_in_comment) = (rest, !self.is_in_comment);
        }
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        // A comment's start may lie before the first line that is read.
        if line.text.starts_with(['#', '*']) && !line.text.contains("*/")
            || line.text.starts_with("//")
        {
            return Some(());
        }
        let code = self.code(line.text);
        let edge = pattern!(concat!(
            r#"(?:^|[;{\]])\s*"(?<node>[^"/]{1,128})"\s*:\s*"(?<port>[^"]{1,48})"\s*-[->]"#,
            r#"\s*"(?<far_node>[^"/]{1,128})"\s*:\s*"(?<far_port>[^"]{1,48})""#
        ));
        for it in edge.captures_iter(&code) {
            found.within(self.nodes.len(), MAX_LISTINGS, "nodes")?;
            let first = || Listing {
                node: it["node"].to_owned(),
                line: line.number,
                is_plan: true,
                ..Listing::default()
            };
            let interfaces = &mut self
                .nodes
                .entry(it["node"].to_owned())
                .or_insert_with(first)
                .content
                .interfaces;
            found.within(interfaces.len(), MAX_INTERFACES, "interfaces in one listing")?;
            let far = Neighbour {
                system: Some(it["far_node"].into()),
                port: Some(it["far_port"].into()),
                ..Neighbour::default()
            };
            interfaces.push(Interface {
                name: interface::in_full(&it["port"]),
                neighbours: vec![far],
                ..Interface::default()
            });
        }
        (!self.nodes.is_empty() || self.is_in_comment).then_some(())
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        std::mem::take(&mut self.nodes).into_values().for_each(|it| found.keep_ethernet(it));
    }
}
