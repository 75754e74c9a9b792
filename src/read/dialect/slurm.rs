//! Slurm, as it ends a job or gives a node up.

use super::*;
use crate::read::cursor::MAX_NAME;
use crate::read::hostlist;

/// A longer list is quoted, and not expanded.
const MAX_LISTED: u64 = 1 << 16;

/// Some builds put the node's name after the daemon's.
fn without_daemon(draft: &mut Draft) {
    let node = draft.host.as_ref().and_then(|host| host.strip_prefix("slurmstepd-"));
    draft.host = node.map(Into::into).or(draft.host.take());
}

/// The whole names and ranges of a list that was cut off.
fn before_cut(list: &str) -> String {
    let whole = list.rsplit_once(',').map_or("", |(whole, _)| whole);
    let is_open = whole.rfind('[') > whole.rfind(']');
    if is_open { format!("{whole}]") } else { whole.to_owned() }
}

/// The record is of the lowest node that it lists, and not of the host that wrote it.
fn of_listed(draft: &mut Draft) {
    let printed = draft.about.take().unwrap_or_default();
    let is_cut = printed.len() >= MAX_NAME || printed.rfind('[') > printed.rfind(']');
    let list =
        if is_cut { before_cut(&printed) } else { printed.trim_end_matches([',', '.']).to_owned() };
    draft.host = match hostlist::parse(&list, MAX_LISTED) {
        Ok(hosts) => hosts.iter().next().map(Into::into),
        // Slurm allows more digits in a name than a node set does.
        Err(_) => {
            list.split(',').next().filter(|it| !it.is_empty() && !it.contains('[')).map(Into::into)
        }
    };
    if is_cut {
        draft.about = Some(format!("{list} and more; the list is cut off").trim_start().into());
    } else if draft.host.as_deref() != Some(&list) {
        draft.about = Some(list.into());
    }
}

pub fn dialect() -> Dialect {
    let oom = |template| record(OutOfMemory, template).then(without_daemon);
    Dialect::new(
        Source::Slurm,
        [
            // The host before CANCELLED only reports it.
            record(NodeFailure, "CANCELLED AT {_} DUE TO NODE FAILURE").then(|it| it.host = None),
            own(JobCancelled, "CANCELLED AT {_}")
                .with(&["DUE TO {about} ***"])
                .then(without_daemon),
            record(NodeFailure, "Node failure on {list}").then(of_listed),
            record(NodeFailure, "Nodes {list} not responding, setting DOWN").then(of_listed),
            record(NodeFailure, "Killing JobId={code}{..}on failed node {host}"),
            record(NodeFailure, "Killing job_id {code} on failed node {host}"),
            own(NodeFailure, "due to failure of node {host}"),
            record(NodeFailure, "Node {host} unexpectedly rebooted boot_time"),
            oom("oom-kill event").if_marked(),
            oom("oom_kill event").if_marked(),
            oom("memory limit ({#} > {#}), being killed"),
            record(OutOfMemory, "srun: error: {host}: task {#}: Out Of Memory"),
            record(OutOfMemory, "srun: error: {host}: tasks {_}: Out Of Memory"),
        ],
    )
    .marks(&["slurmstepd", "srun:", "*** JOB", "*** STEP", " in StepId=", "requeue job "])
    .prefixes(&["JOB {code} ON", "STEP {code}.", "JobId={code}", "slurmstepd-{host}:"])
}
