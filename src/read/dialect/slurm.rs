//! Slurm, as it ends a job or gives a node up.

use super::*;
use crate::read::cursor::is_name_byte;
use crate::read::pair::holds;

/// Some builds put the node's name after the daemon's.
fn without_daemon(draft: &mut Draft) {
    let node = draft.host.as_ref().and_then(|host| host.strip_prefix("slurmstepd-"));
    draft.host = node.map(Into::into).or(draft.host.take());
}

/// The record is of the nodes that it lists, and not of the host that wrote it.
fn of_listed(draft: &mut Draft) {
    draft.host = draft.about.take_if(|list| list.bytes().all(is_name_byte));
}

pub fn dialect() -> Dialect {
    let oom = |template| record(OutOfMemory, template).then(without_daemon);
    Dialect::new(
        Source::Slurm,
        [
            // The host before CANCELLED only reports it.
            record(NodeFailure, "CANCELLED AT {_} DUE TO NODE FAILURE").then(|it| it.host = None),
            record(JobCancelled, "CANCELLED AT {_}")
                .with(&["DUE TO {about} ***"])
                .if_marked()
                .then(without_daemon),
            record(NodeFailure, "Node failure on {list}").then(of_listed),
            record(NodeFailure, "Nodes {list} not responding, setting DOWN").then(of_listed),
            record(NodeFailure, "on failed node {host}").when(|_, line| holds(line, b"Killing ")),
            record(NodeFailure, "due to failure of node {host}").if_marked(),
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
