//! Whose output follows, going by shell prompts and by the headings of parallel shells and loops.

use super::*;
use crate::wire::adapter::DeviceName;

/// They tell of the host that they run on.
const LOCAL_TOOLS: &str =
    r"\b(ibstat|ibstatus|ibv_devinfo|show_gids|rdma|ethtool|hfi1stats|mlxlink|mstlink)\b";
/// A command with one of these shows another host's output, or another node's port.
const ELSEWHERE: &str = concat!(
    r"\b(ssh|rsh|pdsh|clush|pssh|xdsh|psh|srun|mpirun|mpiexec|flux|ansible|kubectl|oc|cmsh)\b",
    r"|\blid-|\b(SW|CA)_MT|^\W*(sudo +)?(cat|zcat|less|more|head|tail|grep|egrep|awk|sed)\b",
);
/// The options of ssh that take a value, from ssh(1).
const SSH_OPTIONS_WITH_VALUE: &str = "BbcDEeFIiJLlmOoPpQRSWw";

#[derive(Default)]
pub struct Speaker {
    host: Option<String>,
    /// A name that stood alone on the line before, as `hostname` and `echo $node` print it.
    announced: Option<String>,
    follows_rule: bool,
}

fn is_host(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '.' | '_'))
        && !name.starts_with("localhost")
}

/// Any word may head a section, so only a numbered one passes for a host.
fn is_numbered_host(name: &str) -> bool {
    is_host(name)
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.contains(|c: char| c.is_ascii_digit())
        && !name.contains('_')
        && DeviceName::classify(name.as_bytes()).is_none()
        && !pattern!(r"(?i)^(port|unit|step|run|test|hfi1stats|ibdiagnet)[0-9]*$").is_match(name)
}

fn ssh_target(command: &str) -> Option<&str> {
    let mut words = command.split_whitespace().skip_while(|word| *word != "ssh").skip(1);
    loop {
        let word = words.next()?;
        match word.strip_prefix('-') {
            Some(flags) if flags.ends_with(|c| SSH_OPTIONS_WITH_VALUE.contains(c)) => {
                let first = flags.find(|c| SSH_OPTIONS_WITH_VALUE.contains(c));
                if first == Some(flags.len() - 1) {
                    words.next();
                }
            }
            Some(_) => {}
            None => return word.rsplit('@').next(),
        }
    }
}

/// The host whose adapters `command` lists, if it was typed on `prompted`.
fn host_of_command<'a>(prompted: Option<&'a str>, command: &'a str) -> Option<&'a str> {
    if !pattern!(LOCAL_TOOLS).is_match(command) {
        return None;
    }
    let elsewhere: Vec<_> = pattern!(ELSEWHERE).find_iter(command).map(|it| it.as_str()).collect();
    match elsewhere[..] {
        [] => prompted,
        ["ssh"] => ssh_target(command),
        _ => None,
    }
    .filter(|host| is_host(host))
}

/// The host, if any, and the command after a prompt of bash, zsh or tcsh.
fn prompt(text: &str) -> Option<(Option<&str>, &str)> {
    if !text.contains(['#', '$', '%', '>']) {
        return None;
    }
    let it = pattern!(concat!(
        r"^(?:\([^)]*\) *)?(?:\[(?:[0-9: ]+ )?[\w.\\-]+@(?<bracketed>[\w.-]+)[^\]]*\] ?[#$%]",
        r"|[\w.\\-]+@(?<plain>[\w.-]+)(?:[: ] ?[~/][^#$%>]*| \S+ )? ?[#$%>]",
        r"|(?<suse>[\w.-]+):[~/]\S* ?[#$>]|\$ )(?<command>.*)$"
    ))
    .captures(text)?;
    let host = ["bracketed", "plain", "suse"].iter().find_map(|name| group(&it, name));
    Some((host, group(&it, "command")?.trim()))
}

/// The host that a heading of ansible, pssh, `tail` or a loop names. A file goes by its path.
fn heading(text: &str) -> Option<String> {
    if let Some(file) = text.strip_prefix("==> ").and_then(|rest| rest.strip_suffix(" <==")) {
        return Some(listing::name_by_path(file));
    }
    let is_likely = text.starts_with(['=', '-', '#', '*', '[', 'H', 'h', 'N', 'n']);
    if !is_likely && !text.ends_with(">>") {
        return None;
    }
    let it = pattern!(concat!(
        r"^(?:(?<ansible>[\w.-]+) \| (?:CHANGED|SUCCESS|FAILED) \| rc=[0-9]+ >>",
        r"|\[[0-9]+\] [0-9:]{8} \[(?:SUCCESS|FAILURE)\] (?:\S+@)?(?<pssh>[\w.-]+).*",
        r"|[=#*-]+ *(?i:(?:host|node)(?:name)?:? +)?(?<loop>[\w.-]*[A-Za-z0-9]):? *[=#*-]*",
        r"|(?i:host|node)(?:name)?:? +(?<named>[\w.-]+):?)$"
    ))
    .captures(text)?;
    let guessed = group(&it, "loop").or(group(&it, "named")).filter(|it| is_numbered_host(it));
    group(&it, "ansible").or(group(&it, "pssh")).or(guessed).map(str::to_owned)
}

fn starts_listing(text: &str) -> bool {
    let first_line = pattern!(concat!(
        r"^(CA '|Infiniband device '|hca_id:|DEV\s+PORT|link \S+/\d|NIC statistics:|Unit\d+:",
        r"|Operational Info)"
    ));
    first_line.is_match(text)
}

impl Speaker {
    pub fn host(&self) -> Option<&str> {
        self.host.as_deref()
    }

    /// Takes the next line, and says whether another command's output starts there.
    pub fn hears(&mut self, text: &str) -> bool {
        if text.is_empty() {
            return false;
        }
        let is_rule = text.len() >= 8 && text.bytes().all(|byte| byte == b'-');
        let follows_rule = std::mem::replace(&mut self.follows_rule, is_rule);
        // `clush -b` and `dshbak` put the hosts, and perhaps their number, between two rules.
        let name = text.split(" (").next().unwrap_or(text).trim_end_matches(':');
        let first = name.split(['[', ',']).next().unwrap_or(name);
        let is_set = follows_rule && !name.contains(' ') && name.ends_with(']') && is_host(first);
        let is_name = is_set || !name.contains(' ') && is_numbered_host(first);
        let announced = std::mem::replace(&mut self.announced, is_name.then(|| name.to_owned()));
        if let Some((host, command)) = prompt(text) {
            // A bare prompt says nothing against the heading above it.
            if host.is_some() || pattern!(ELSEWHERE).is_match(command) {
                self.host = host_of_command(host, command).map(str::to_owned);
            } else if announced.is_some() {
                self.host = announced;
            }
        } else if let Some(host) =
            heading(text).or(announced.filter(|_| is_rule || starts_listing(text)))
        {
            self.host = Some(host);
        } else {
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
            "gpu01:~ # /usr/sbin/ibstat",
            "[root@head ~]# ssh -p 22 -oBatchMode=yes -q root@gpu01 ibstat",
            "$ ssh gpu01 'ibstat mlx5_0'",
            "---------------\ngpu01\n---------------",
            "=== gpu01 ===\n--- ibstat ---",
            "## Node: gpu01\n$ ibstat",
            "$ hostname\ngpu01\n$ ibstat",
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
            "=== mlx5_0 ===\nib0",
        ] {
            assert_eq!(host_after(lines), None, "{lines}");
        }
    }
}
