//! Which rank of its job wrote a record.

use serde_json::json;

use crate::dialects::events;

const CALL: &str = "ibv_reg_mr failed: Cannot allocate memory";
const WATCHDOG: &str = "Watchdog caught collective operation timeout: WorkNCCL(OpType=ALLREDUCE)";
const MVAPICH: &str = "[c04:mpi_rank_198][handle_cqe] Send desc error in msg to 3";
const MODIFY: &str = "[btl_openib_connect_udcm.c:970:f] error modifing QP to RTR";

fn check(cases: &[(&str, &str, Option<u32>)]) {
    for (prefix, message, rank) in cases {
        let ranks = events(format!("{prefix}{message}\n")).into_iter().map(|it| it["rank"].clone());
        assert_eq!(Vec::from_iter(ranks), [json!(rank)], "{prefix}{message}");
    }
}

#[test]
fn launchers_and_programs_give_a_rank() {
    check(&[
        ("[rank3]: ", CALL, Some(3)),
        (" 12: ", CALL, Some(12)),
        ("[1,4]<stderr>:", CALL, Some(4)),
        ("", MVAPICH, Some(198)),
        ("[[6482,1],7]", MODIFY, Some(7)),
        ("[c01][[6482,1],7]", MODIFY, Some(7)),
        ("[c01:411] [[6482,1],7] ", MODIFY, Some(7)),
        ("c05:rank9.app: ", "Unable to create UD QP on irdma0: Invalid argument", Some(9)),
        ("[E ProcessGroupNCCL.cpp:560] [Rank 5] ", WATCHDOG, Some(5)),
        ("[PG ID 0 PG GUID 0 Rank 5] terminated: [Rank 5] ", WATCHDOG, Some(5)),
    ]);
}

#[test]
fn the_programs_global_rank_counts_most() {
    check(&[
        ("2: [rank19]: ", CALL, Some(19)),
        ("2: ", MVAPICH, Some(198)),
        ("2: [Rank 19] ", WATCHDOG, Some(19)),
        ("2: [rank19]:[E ProcessGroupNCCL.cpp:560] [Rank 1] ", WATCHDOG, Some(19)),
        ("[rank2]: loss 2.1[rank19]:[E ProcessGroupNCCL.cpp:560] [Rank 1] ", WATCHDOG, Some(19)),
    ]);
}

#[test]
fn a_number_within_a_host_or_a_subgroup_is_no_rank() {
    check(&[
        ("", CALL, None),
        ("[default3]:", CALL, None),
        ("[  9.000001][ T77] ", CALL, None),
        ("job.out:88:", CALL, None),
        ("gpu07:411:502 [2] a.cc:1 NCCL WARN Call to ", CALL, None),
        ("[PG ID 2 PG GUID 7 Rank 1] terminated: [Rank 1] ", WATCHDOG, None),
    ]);
}

#[test]
fn mixed_lines_of_two_ranks_are_two_records() {
    let log = "[c04:mpi_rank_1][f] Send desc error in msg to 3\n\
               [c04:mpi_rank_2][f] Send desc error in msg to 3\n\
               [c04:mpi_rank_1][f] Got completion with error 12, vendor code=0x81\n\
               [c04:mpi_rank_2][f] Got completion with error 5, vendor code=0xf9\n";
    let told = events(log).into_iter().map(|event| json!([event["rank"], event["status"]]));
    assert_eq!(Vec::from_iter(told), [json!([1, 12]), json!([2, 5])]);
}

#[test]
fn an_event_line_keeps_its_rank() {
    let line = events(format!("[rank3]: {CALL}\n")).remove(0);
    assert_eq!(events(format!("{line}\n"))[0]["rank"], 3);
}
