//! What a suggested command is aimed at, and how its values get into it safely.

use super::local_port::LocalOptions;
use super::switch_commands::{self, Console};
use crate::diagnose::words::filled;
use crate::model::source::{Role, Source};
use crate::wire::adapter::Family;

/// What a check is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A link of the topology that is up.
    Link,
    DownLink,
    /// A link that only a log names, so that its LIDs are unknown.
    LoggedLink,
    Switch,
    /// A node that is known only by its LID.
    Lid,
    /// A host that others could not reach.
    LostHost,
    /// The reporting host's own port.
    OwnPort,
}

/// A kind of subject for which a cause has other words.
#[derive(Clone, Copy, Debug)]
pub enum Case {
    At(Target),
    /// A link that is up, and fast enough to have FEC counters.
    LinkWithFec,
    /// Such a link, in a mode whose counters perfquery takes for the Fire code's.
    LinkWithRareFec,
    /// A port of a multi-plane fabric, where an SMP by LID may not arrive.
    OnPlanes,
    OnEthernet,
    /// A port of an Ethernet switch, or its link.
    OnEthernetLink,
    DownEthernetLink,
    OnAdapter(Family),
    /// The port is the reporting host's own, on such an adapter.
    OwnPortOf(Family),
    OwnPortOnEthernet,
    /// Its error rates or its light were read, at a switch's port or at a host's own.
    MeasuredLink,
    MeasuredPort,
    InProgram(Source),
    /// Storage or networking, which has no ranks or GPUs.
    InService,
}

/// What a check is aimed at.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub target: Option<Target>,
    pub is_ethernet: bool,
    pub has_quality: bool,
    pub has_fec: bool,
    pub has_rare_fec: bool,
    pub has_planes: bool,
    pub local: LocalOptions,
    /// Of an Ethernet link, the end at fault first.
    pub ends: Vec<Console>,
    pub family: Option<Family>,
    pub program: Option<Source>,
    values: Vec<(&'static str, String)>,
}

impl Subject {
    pub fn is(&self, case: Case) -> bool {
        match case {
            Case::At(target) => self.target == Some(target),
            Case::LinkWithFec => self.target == Some(Target::Link) && self.has_fec,
            Case::LinkWithRareFec => self.is(Case::LinkWithFec) && self.has_rare_fec,
            Case::OnPlanes => self.has_planes,
            Case::OnEthernet => self.is_ethernet,
            Case::OnEthernetLink => !self.ends.is_empty(),
            Case::DownEthernetLink => {
                !self.ends.is_empty() && self.target == Some(Target::DownLink)
            }
            Case::OnAdapter(family) => self.family == Some(family),
            Case::OwnPortOf(family) => {
                self.target == Some(Target::OwnPort) && self.family == Some(family)
            }
            Case::OwnPortOnEthernet => self.target == Some(Target::OwnPort) && self.is_ethernet,
            Case::MeasuredLink => self.has_quality && self.target != Some(Target::OwnPort),
            Case::MeasuredPort => {
                self.has_quality && self.target == Some(Target::OwnPort) && !self.is_ethernet
            }
            Case::InService => self.program.is_some_and(|it| it.role() == Role::Service),
            Case::InProgram(program) => self.program == Some(program),
        }
    }

    /// Gives `{name}` a value, unless it has one. One that has none is shown as `NAME`.
    pub fn with(mut self, name: &'static str, value: Option<impl ToString>) -> Self {
        // Values come from logs and node descriptions, which anyone can write. One that could
        // pass for an option or reach the terminal is left for the reader to fill in.
        let value = value.map(|value| value.to_string());
        let is_safe = |value: &String| !value.starts_with('-') && !value.contains(char::is_control);
        self.values.extend(value.filter(is_safe).map(|value| (name, value)));
        self
    }

    fn shell_word(&self, name: &str) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.,:/@".contains(c);
        match self.values.iter().find(|(known, _)| *known == name) {
            Some((_, value)) if !value.is_empty() && value.chars().all(is_plain) => value.clone(),
            // Only a file has a reason for odd characters; ssh would hand a host's on to a shell.
            Some((_, value)) if name.ends_with("log") => {
                shlex::try_quote(value).unwrap_or_default().into_owned()
            }
            _ => name.to_uppercase(),
        }
    }

    /// `template` with each `{name}` replaced by one shell word.
    pub fn command(&self, template: &str) -> String {
        let template = switch_commands::for_ends(template, &self.ends);
        filled(&self.local.add_to(&template), |name| self.shell_word(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command_for(device: &str) -> String {
        Subject::default().with("device", Some(device)).command("ibstat {device} {port}")
    }

    #[test]
    fn unknown_values_are_left_to_fill_in() {
        assert_eq!(command_for("mlx5_0"), "ibstat mlx5_0 PORT");
    }

    #[test]
    fn hostile_values_stay_one_word() {
        let hostile = "a; $(reboot) 'b' {port}";
        let of_file = Subject::default().with("log", Some(hostile)).command("less {log}");
        assert_eq!(shlex::split(&of_file).unwrap(), ["less", hostile]);
        assert_eq!(command_for(hostile), "ibstat DEVICE PORT");
        assert_eq!(command_for("--reset"), "ibstat DEVICE PORT");
        assert_eq!(command_for("a\nreboot"), "ibstat DEVICE PORT");
    }
}
