//! Whose output follows, going by shell prompts and by the headings of parallel shells and loops.

use super::found::name_by_path;
use super::parse::{group, pattern};
use crate::model::host::is_default_name;
use crate::read::cursor::is_name_byte;
use crate::wire::adapter::DeviceName;

/// They tell of the host that they run on.
const LOCAL_TOOLS: &str = concat!(
    r"\b(ibstat|ibstatus|ibv_devinfo|show_gids|ethtool|hfi1stats|mlxlink|mstlink)\b",
    r"|\brdma( +-\w+)* +stat|\b(lldpctl|lldpcli|mlnx_qos|dcb|ibdev2netdev|portstat|pfcstat|queuestat|pfcwd)\b",
    r"|\bib_(write|read|send|atomic)_(bw|lat)\b",
);
/// So do these, whose names are too common to show that a line is a command.
const COMMON_TOOLS: &str = r"^(sudo +)?(sh|sho|show|nv|net|ip|sysctl|sfputil) ";
/// A command with one of these shows another host's output, or another node's port.
const ELSEWHERE: &str = concat!(
    r"\b(ssh|rsh|pdsh|clush|pssh|xdsh|psh|srun|mpirun|mpiexec|flux|ansible|kubectl|oc|cmsh)\b",
    r"|\blid-|\b(SW|CA)_MT|^\W*(sudo +)?(cat|zcat|less|more|head|tail|grep|egrep|awk|sed)\b",
);
/// The options of ssh that take a value, from ssh(1).
const SSH_OPTIONS_WITH_VALUE: &str = "BbcDEeFIiJLlmOoPpQRSWw";

/// How many lines, such as rules and titles, may stand between a heading and its listing.
const HEADING_REACH: usize = 3;

#[derive(Default)]
pub struct Speaker {
    host: Option<String>,
    /// A prompt speaks for one command, and a heading for all below it.
    is_of_prompt: bool,
    /// A word that may name the host of a listing just below, and for how many more lines.
    guess: Option<(String, usize)>,
    follows_rule: bool,
}

fn is_host(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.bytes().all(is_name_byte)
        && !is_default_name(name)
}

/// Any word may head a section, so only one that is numbered as nodes are passes for a host.
fn is_numbered_host(name: &str) -> bool {
    let other = pattern!(concat!(
        r"^(port|unit|step|run|test|rank|case|try|ipv|python|cuda|ofed|rhel|centos|rocky|alma|sles",
        r"|ubuntu|debian|fedora|cx|connectx|bluefield)-?[0-9]+$|^[abhlv][12]00$"
    ));
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && pattern!(r"^[a-z0-9-]*[0-9]([a-z]|-[a-z0-9-]+)?(\.[a-z][a-z0-9.-]*)?$").is_match(name)
        && DeviceName::classify(name.as_bytes()).is_none()
        && !other.is_match(name)
}

fn ssh_target(command: &str) -> Option<&str> {
    let mut words = command.split_whitespace().skip_while(|word| *word != "ssh").skip(1);
    loop {
        let word = words.next()?;
        let Some(flags) = word.strip_prefix('-') else { return word.rsplit('@').next() };
        // The value is the next word, unless it is joined to its option.
        let option = flags.find(|c| SSH_OPTIONS_WITH_VALUE.contains(c));
        if option.is_some_and(|index| index + 1 == flags.len()) {
            words.next();
        }
    }
}

/// The host whose adapters `command` lists, if it was typed on `prompted`.
fn host_of_command<'a>(prompted: Option<&'a str>, command: &'a str) -> Option<&'a str> {
    let reads_sysfs = command.contains(" /sys/class/infiniband");
    let is_local =
        |it: &str| pattern!(LOCAL_TOOLS).is_match(it) || pattern!(COMMON_TOOLS).is_match(it);
    // `ssh leaf01 'show lldp table'` quotes its command.
    let remote =
        || command.split([' ', '\'', '"']).any(|word| word == "show") && command.contains("ssh ");
    if !reads_sysfs && !is_local(command) && !remote() {
        return None;
    }
    let elsewhere = pattern!(ELSEWHERE).find_iter(command).map(|it| it.as_str());
    let elsewhere: Vec<_> = elsewhere.filter(|it| !(reads_sysfs && it.ends_with("grep"))).collect();
    match elsewhere[..] {
        [] => prompted,
        ["ssh"] => ssh_target(command),
        _ => None,
    }
    .filter(|host| is_host(host))
}

/// The host, if any, and the command after a prompt of bash, zsh or tcsh. Mail archives spell out
/// the `@`.
fn prompt(text: &str) -> Option<(Option<&str>, &str)> {
    if text.is_ascii() && !text.contains(['#', '$', '%', '>']) {
        return None;
    }
    let named = pattern!(concat!(
        r"^(?:\([^)]*\) *|\[[^\]@]*\] *)?",
        r"(?:\[(?:[0-9: ]+ )?[\w.\\-]+?(?:@|_at_| at )(?<bracketed>[\w.-]+)[^\]]*\] ?[#$%]",
        r"|[\w.\\-]+@(?<plain>[\w.-]+)(?:(?::[\w-]+)?[: ] ?[~/][^#$%>]*| \S+ )? ?[#$%>]",
        r"|(?<suse>[\w.-]+):[~/]\S* ?[#$>]|\$ )(?<command>.*)$"
    ));
    if let Some(it) = named.captures(text) {
        let host = ["bracketed", "plain", "suse"].iter().find_map(|name| group(&it, name));
        return Some((host, group(&it, "command")?.trim()));
    }
    // EOS and NX-OS give only the switch, and perhaps a mode.
    let of_switch =
        pattern!(r"^(?<host>[A-Za-z][\w.-]*)(?:\([\w/.-]+\))*[#>] ?(?<command>sho?w? .*)$");
    if let Some(it) = of_switch.captures(text) {
        return Some((group(&it, "host"), group(&it, "command")?));
    }
    // Any other prompt shows in the command after it.
    let start = pattern!(LOCAL_TOOLS).find(text)?.start();
    let is_typed = pattern!(r"[#$%>~❯➜] *(sudo +)?(/\S*/)?$").is_match(&text[..start]);
    is_typed.then_some((None, &text[start..]))
}

/// The host that a heading of ansible or pssh names. With `tail`, the file stands for it.
fn heading(text: &str) -> Option<String> {
    if let Some(file) = text.strip_prefix("==> ").and_then(|rest| rest.strip_suffix(" <==")) {
        return Some(name_by_path(file));
    } else if !text.starts_with('[') && !text.ends_with(">>") {
        return None;
    }
    let it = pattern!(concat!(
        r"^(?:(?<ansible>[\w.-]+) \| (?:CHANGED|SUCCESS|FAILED) \| rc=[0-9]+ >>",
        r"|\[[0-9]+\] [0-9:]{8} \[(?:SUCCESS|FAILURE)\] (?:\S+@)?(?<pssh>[\w.-]+).*)$"
    ))
    .captures(text)?;
    group(&it, "ansible").or(group(&it, "pssh")).map(str::to_owned)
}

/// The host that a line may name, as `hostname`, a loop's `echo` or a person writes it.
fn guessed_host(text: &str) -> Option<&str> {
    let bare = text.trim_matches(['=', '#', '*', '-', ':', ' ']);
    let name = match bare.split_once(' ') {
        None => bare,
        Some((word, name)) => {
            let is_lead = |lead: &&str| word.trim_end_matches(':').eq_ignore_ascii_case(lead);
            ["on", "from", "host", "hostname", "node"].into_iter().find(is_lead)?;
            name.trim_start()
        }
    };
    is_numbered_host(name).then_some(name)
}

/// The hosts that `clush -b` and `dshbak` put between two rules, perhaps with their number.
fn host_set(text: &str) -> Option<&str> {
    let name = text.split(" (").next()?;
    let first = name.split(['[', ',']).next()?;
    (!name.contains(' ') && (name.ends_with(']') && is_host(first) || is_numbered_host(first)))
        .then_some(name)
}

fn starts_listing(text: &str) -> bool {
    let first_line = pattern!(concat!(
        r"^(CA:? '|Infiniband device '|hca_id:|DEV\s+PORT|link \S+/\d|NIC statistics:|Unit\d+:",
        r"|Operational Info|Identifier +: 0x)"
    ));
    first_line.is_match(text)
}

impl Speaker {
    pub fn host(&self) -> Option<&str> {
        self.host.as_deref()
    }

    pub fn has_guess(&self) -> bool {
        self.guess.as_ref().is_some_and(|(_, reach)| *reach == HEADING_REACH)
    }

    /// The host, if a listing starts here.
    pub fn host_or_guess(&self) -> Option<&str> {
        self.host().or(self.guess.as_ref().map(|(host, _)| host.as_str()))
    }

    /// A listing has started.
    pub fn accept_guess(&mut self) {
        if let Some((host, _)) = self.guess.take() {
            self.set(Some(host), false);
        }
    }

    fn set(&mut self, host: Option<String>, is_of_prompt: bool) {
        (self.host, self.is_of_prompt, self.guess) = (host, is_of_prompt, None);
    }

    /// Takes the next line, and says whether another command's output starts there.
    pub fn hears(&mut self, text: &str) -> bool {
        if text.is_empty() {
            return false;
        }
        let is_rule = text.len() >= 8 && text.bytes().all(|byte| byte == b'-');
        let follows_rule = std::mem::replace(&mut self.follows_rule, is_rule);
        let guess = self.guess.take().filter(|(_, reach)| *reach > 0);
        if let Some((host, command)) = prompt(text) {
            if host.is_some() || pattern!(ELSEWHERE).is_match(command) {
                self.set(host_of_command(host, command).map(str::to_owned), true);
            } else if guess.is_some() || self.is_of_prompt {
                self.set(guess.map(|(host, _)| host), false);
            }
        } else if let Some(host) = heading(text) {
            self.set(Some(host), false);
        } else if guess.is_some() && starts_listing(text) {
            self.set(guess.map(|(host, _)| host), false);
        } else {
            let named =
                if follows_rule { host_set(text) } else { None }.or_else(|| guessed_host(text));
            self.guess = match named {
                Some(host) => Some((host.to_owned(), HEADING_REACH)),
                None => guess.map(|(host, reach)| (host, reach - 1)),
            };
            // Whatever follows is no longer the last host's, even if the guess is not borne out.
            if named.is_some() {
                self.host = None;
            }
            return false;
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn host_after(lines: &str) -> Option<String> {
        let mut speaker = Speaker::default();
        lines.lines().for_each(|line| _ = speaker.hears(line));
        speaker.hears("CA 'mlx5_0'");
        speaker.host
    }

    #[test]
    fn prompts_and_headings_name_the_host() {
        for lines in [
            "[root@gpu01 ~]# ibstat",
            "(venv) ann@gpu01:~/run$ sudo ibv_devinfo -v | head -40",
            "root@gpu01 ~ # ibstatus",
            "[root@gpu01 ~]# grep . /sys/class/infiniband/*/ports/1/counters/*",
            "gpu01:~ # /usr/sbin/ibstat",
            "[root@head ~]# ssh -p 22 -oBatchMode=yes -q root@gpu01 ibstat",
            "$ ssh gpu01 'ibstat mlx5_0'",
            "---------------\ngpu01\n---------------",
            "=== gpu01 ===\n--- ibstat ---",
            "## Node: gpu01\n$ ibstat",
            "$ hostname\ngpu01\n$ ibstat",
            "[root@n1 ~]# ibstat\nOn gpu01:\n# ibstat",
            "[Tue Mar 03 10:00] root@gpu01:~# ibstat",
            "[root_at_gpu01 ~]# ibstat",
            "gpu01 | CHANGED | rc=0 >>",
            "[2] 10:15:02 [SUCCESS] gpu01",
            "[root@head ~]# for n in $all; do echo $n; ssh $n ibstat; done\ngpu01",
        ] {
            assert_eq!(host_after(lines).as_deref(), Some("gpu01"), "{lines}");
        }
        let set = "---------------\ngpu[01-04] (4)\n---------------";
        assert_eq!(host_after(set).as_deref(), Some("gpu[01-04]"));
    }

    #[test]
    fn output_from_elsewhere_is_not_the_prompts_hosts() {
        for lines in [
            "[root@head ~]# cat ibstat.txt",
            "[root@head ~]# ./check-all.sh",
            "[root@head ~]# srun -w gpu01 ibstat",
            "[root@head ~]# ssh $node ibstat",
            "[root@head ~]# mlxlink -d lid-12 -p 3",
            "[root@localhost ~]# ibstat",
            "=== gpu01 ===\n[root@head ~]# kubectl exec train-3 -- ibstat",
            "[root@n1 ~]# ibstat\nsh-4.4# ibstat",
            "[root@n1 ~]# ibstat\n➜  ~ ibstat",
            "#ibdev2netdev",
            "### H100\n## rhel9\n## ubuntu22.04\nConnectX-6:",
            "## gpu01\nsome\nwords\nof\nprose",
            "=== mlx5_0 ===\nib0",
        ] {
            assert_eq!(host_after(lines), None, "{lines}");
        }
    }
}
