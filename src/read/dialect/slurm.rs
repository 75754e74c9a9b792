//! Slurm, as it ends a job or gives a node up.

use std::sync::LazyLock;

use regex::Regex;

use super::*;
use crate::read::cursor::is_name_byte;

/// Some builds put the node's name after the daemon's.
fn without_daemon(draft: &mut Draft) {
    let node = draft.host.as_ref().and_then(|host| host.strip_prefix("slurmstepd-"));
    draft.host = node.map(Into::into).or(draft.host.take());
}

static RANGES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[([0-9]+)[0-9,-]*\]").expect("a valid pattern"));

/// The record is of the first node that it lists, and not of the host that wrote it.
fn of_listed(draft: &mut Draft) {
    let list = draft.about.take().unwrap_or_default();
    let list = list.trim_end_matches([',', '.']);
    let firsts = RANGES.replace_all(list, "$1");
    let first =
        firsts.split(',').next().filter(|node| !node.is_empty() && node.bytes().all(is_name_byte));
    draft.about = (first != Some(list)).then(|| list.into());
    draft.host = first.map(Into::into);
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
