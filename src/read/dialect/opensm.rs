//! OpenSM 3.2 to 3.3.24. One failed request takes up to six messages.

use bstr::ByteSlice;

use super::*;
use crate::model::event::Outcome;
use crate::read::pair::holds_any;
use crate::wire::mad::codes::{AttrId, Method, MgmtClass};
use crate::wire::opensm;

const REQUEST: &str = "request";
const NOTICE: &str = "notice";
const HEADER: &[&str] = &["Class {class}", "Method {method}", "Attr {attr_id}", "TID {tid}"];
const NAMES: &[&str] =
    &["{method_name}({attr_name}), attr_mod", "attr_mod {attr_mod}", "TID {tid}"];
const JOIN: &[&str] =
    &["method = {method_name}", "from port {guid}", "Port {guid}", "MGID{=}{word}"];

/// A record that starts at `ERR` and its code.
fn coded(topic: Topic, template: &str) -> Rule {
    record(topic, template).with(&["ERR {sm_error:x}"])
}

fn directed(draft: &mut Draft) {
    draft.mgmt_class = Some(MgmtClass::DIRECTED);
}

fn refused(draft: &mut Draft) {
    draft.outcome = Some(Outcome::Refused);
}

fn join_refused(draft: &mut Draft) {
    refused(draft);
    (draft.mgmt_class, draft.attr_id) =
        (Some(MgmtClass::ADMINISTRATION), Some(AttrId::MULTICAST_MEMBER));
}

fn timed_out(draft: &mut Draft) {
    (draft.outcome, draft.method) = (Some(Outcome::Timeout), Some(Method::GET));
}

fn requests() -> Vec<Rule> {
    let sent = |template| {
        coded(Request, template).spans(2).with(&["error ({reason})"]).with(HEADER).step(REQUEST, 0)
    };
    vec![
        coded(
            Request,
            "ERR 5409: send completed with error (method={method} attr={attr_id} trans_id={tid}",
        )
        .step(REQUEST, 0),
        coded(Request, "ERR 5411: DR SMP Hop Ptr").step(REQUEST, 1).then(directed),
        coded(Request, "ERR 5410: class {class} LID {lid:x}").step(REQUEST, 1),
        sent("ERR 5411: DR SMP Send completed").then(directed),
        sent("ERR 5410: Send completed").with(&["LID {lid}"]),
        addition(REQUEST, 2, "Received SMP on a {#} hop path")
            .spans(2)
            .with(&["Initial path = {path}"]),
        coded(Request, "ERR 3113: MAD completed in error")
            .with(&["({reason})"])
            .with(NAMES)
            .step(REQUEST, 3),
        coded(Request, "ERR 3111:")
            .starting(["ERR 3111: Error", "ERR 3111: Received"])
            .near(["log_rcv_cb_error"])
            .spans(3)
            .with(&["status = {mad_status}", "Initial path: {path}"])
            .with(NAMES)
            .step(REQUEST, 0)
            .then(refused),
        addition(REQUEST, 4, "SMP dump:").near(["-> SMP dump:"]).spans(20).with(&[
            "mgmt_class{=}{class}",
            "method{=}{method}",
            "trans_id{=}{tid}",
            "attr_id{=}{attr_id}",
            "attr_mod{=}{attr_mod}",
            "Initial path: {path}",
        ]),
        coded(Request, "ERR 3120{=}Timeout while getting attribute {attr_id}")
            .step(REQUEST, 5)
            .then(timed_out),
        coded(SendFailed, "ERR 3E03: MAD send failed").step("send", 0),
        coded(SendFailed, "ERR 3E04: {_} method failed for attribute {attr_id}").step("send", 1),
        coded(SendFailed, "ERR 5430: Send").with(HEADER),
        coded(JoinRefused, "ERR 1B1A: validate").with(JOIN).then(join_refused),
        coded(JoinRefused, "ERR 1B1{#}")
            .starting((0..5).map(|code| format!("ERR 1B1{code}")))
            .near([": ERR 1B1{x}:", "mcmr_rcv_join_mgrp"])
            .with(JOIN)
            .then(join_refused),
        // osm_perfmgr.c. The vendor layer uses some of its codes, with other words.
        record(
            CounterRose,
            "ERR {sm_error:x}: {word} : {rise} : node \"{node}\" (NodeGUID: {guid}) : port {port}",
        )
        .near(["perfmgr_log_errors: ERR ".to_owned()])
        .with(&["connected to \"{far_node}\" (NodeGUID: {far_guid}) : port {far_port}"]),
    ]
}

/// The line after trap 257 or 258. `osm_trap_rcv.c`.
fn bad_key(start: &str, trap: fn(&mut Draft)) -> Rule {
    record(Trap, "Bad {about} from LID1:{sender_lid} QP1:")
        .starting([start])
        .step(NOTICE, 1)
        .then(trap)
}

fn notices() -> Vec<Rule> {
    let port = |topic, template| {
        record(topic, template).with(&["GUID:{guid:x}", "LID range [{lid}", "of node:{about}"])
    };
    let state = |template, about: fn(&mut Draft)| record(SmState, template).then(about);
    vec![
        record(Trap, "Received Generic Notice type:{#} num:{trap}")
            .with(&["from LID:{lid}", "Port {port} TID"])
            .step(NOTICE, 0),
        addition(NOTICE, 1, "SM class trap {trap}: Directed Path Dump")
            .spans(1)
            .with(&["Path = {path}"]),
        addition(NOTICE, 1, "Directed Path Dump of").spans(1).with(&["Path = {path}"]),
        bad_key("Bad P_Key:0x", |it| it.trap = Some(opensm::Trap::BAD_P_KEY)),
        bad_key("Bad Q_Key:0x", |it| it.trap = Some(opensm::Trap::BAD_Q_KEY)),
        addition(NOTICE, 2, "Reporting Urgent Notice {..} LID {lid}, GUID {guid}"),
        port(PortRemoved, "Removed port with GUID"),
        port(PortAdded, "Discovered new port with GUID"),
        coded(UnknownRemote, "ERR 3315: Unknown remote side for node {guid} ({about}) port {port}")
            .step(NOTICE, 0),
        coded(SmPortDown, "ERR 33{_} SM port with GUID:{guid:x}")
            .starting(["ERR 3308", "ERR 3309", "ERR 3320"]),
        coded(SmPortDown, "ERR 3308: SM port GUID unknown"),
        coded(DuplicateGuid, "ERR 0D01:")
            .near([": ERR 0D01:"])
            .with(&["GUID {guid}", "node {guid}"])
            .spans(2)
            .step(NOTICE, 0),
        coded(DuplicateGuid, "ERR 0D15:")
            .near([": ERR 0D15:"])
            .with(&["GUID {guid}"])
            .step(NOTICE, 0),
        coded(SweepFailed, "ERR 3119: Set method failed").with(&["attribute {attr_id}"]),
        own(SweepFailed, "Errors during initialization"),
        record(SelfLink, "Duplicate GUID found by link from a port to itself"),
        record(SmPortDown, "SM port is down"),
        state("SM port is up", |it| it.about = Some("its port is up".into())),
        state("Exiting SM", |it| it.about = Some("exiting".into()))
            .near(["]: Exiting SM", "-> Exiting SM"]),
        record(SmState, "Entering {word} state").starting([
            "Entering MASTER",
            "Entering STANDBY",
            "Entering DISCOVERING",
            "Entering NOTACTIVE",
        ]),
        facts("binding to port GUID {guid}", sm_port),
        facts("Setting IS_SM on port {guid}", sm_port),
    ]
}

/// Every line of an error that no rule above knows is tried on these, so they are few.
fn others() -> Vec<Rule> {
    let is_no_number = |draft: &Draft, _: &[u8]| {
        draft
            .about
            .as_ref()
            .is_some_and(|code| ["OD", "AEO", "NUE"].iter().any(|it| code.starts_with(it)))
    };
    vec![
        // Some codes have the letter O for a zero, and those of osm_ucast_nue.c its name.
        error(OtherSmError, "ERR {word}: ").when(is_no_number),
        // The start of the banner that repeats "Errors during initialization".
        harmless("-> do_sweep:").when(|_, line| line.trim_ascii_end().ends_with(b"do_sweep:")),
        // osm_prtn_config.c, osm_prtn.c, osm_opensm.c
        error(BadSetting, "PARSE ERROR{=}{about}"),
        error(BadSetting, "Partition configuration in error"),
        error(BadSetting, "cannot find or setup {about}"),
        // main.c
        error(OpenManagement, "Error from osm_opensm_bind"),
        harmless("dump:").when(|_, line| !line.contains_str("ERR ")),
        harmless("since we are exiting"),
    ]
}

fn sm_port(draft: &Draft) -> Vec<Claim> {
    Vec::from_iter(draft.guid.map(|guid| Claim::SmPort { guid }))
}

pub fn dialect() -> Dialect {
    // A thread's number in hex, and a level. The second is of errors that go to syslog too.
    let error_levels = ["{x}] 0x01 -> ", "{x}] 0x81 -> "];
    // Syslog leaves the level out, and other programs print codes so too.
    let has_code = |draft: &Draft, line: &[u8]| {
        draft.sm_error.is_some_and(|code| {
            let has_level = holds_any(line, &["] 0x01 -> ", "] 0x81 -> "]);
            let before = if has_level { "" } else { ": " };
            (has_level || code.meaning().is_some())
                && line.contains_str(format!("{before}ERR {code}"))
        })
    };
    let other = record(OtherSmError, "ERR {sm_error:x}{=}{about}")
        .near(error_levels.into_iter().chain([": ERR {x}{x}{x}{x}:"]))
        .generic()
        .when(has_code);
    let rules =
        requests().into_iter().chain(notices()).chain(others()).chain([other.step(NOTICE, 0)]);
    Dialect::new(Source::Opensm, rules)
        .marks(&["] 0x01 -> ", "] 0x80 -> ", "] 0x81 -> ", "OpenSM["])
        .boundary(" -> ")
        .alerts(error_levels)
        .alerts([
            "Error from osm_",
            "FATAL: Error restoring {..} persistent database",
            "with non-matching sm_key",
            "Fat-tree routing: Memory allocation failed",
        ])
}
