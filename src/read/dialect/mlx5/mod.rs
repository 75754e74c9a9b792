//! Linux's mlx5_ib and mlx5_core, read in 6.1 and 7.3, and rdma-core's mlx5 provider.

mod completion;
mod device;
mod port;
mod verbs;

use super::*;

pub fn dialect() -> Dialect {
    let rules = [completion::rules(), device::rules(), port::rules(), verbs::rules()];
    let starts = ["mlx5_core {x}", "mlx5_core.sf "];
    Dialect::new(Source::Mlx5, rules.into_iter().flatten())
        .marks(&["mlx5_core", "mlx5_ib", "infiniband mlx5", "mlx5_poll_one", "mlx5r_"])
        .quiet(&[
            "print_health_info",
            "health_care",
            "[mlx5_core]",
            "[mlx5_ib]",
            // Lines of a healthy boot that have the form of warnings.
            "PCIe slot advertised sufficient power",
            "PCIe slot power capability was not advertised",
            "FWTracer: Ownership granted",
        ])
        .headers(&["mlx5: {host}: "])
        .prefixes(&["): {call}(0x", "]: {call}(0x", "/{port}: QP {qpn} "])
        // Warnings and errors start with `function:line:(pid N): `.
        .alerts(starts.map(|start| start.to_owned() + "{_} {_}:{#}:(pid "))
        .alerts(["infiniband {_} {_}:{#}:(pid ", "mlx5_ib: Unexpected event"])
        // Those of a network interface, and a few others, do not.
        .vocabulary(starts)
        .vocabulary_after_pci("mlx5")
        .vocabulary(["infiniband mlx5", "cmd_work_handler", "poll_health:"])
        .vocabulary(["mlx5_core: probe", "mlx5_core: WARNING", "mlx5_ib: failed"])
}
