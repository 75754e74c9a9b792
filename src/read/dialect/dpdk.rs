//! DPDK's mlx5 driver, which dumps whole queues.

use super::*;

pub fn dialect() -> Dialect {
    Dialect::new(
        Source::Dpdk,
        [
            record(EthernetQueue, "Unexpected CQE error syndrome {syndrome}")
                .with(&["SQN = {qpn}", "RQN = {qpn}", "wqe_counter = {wqe_counter}"])
                .queue_dump(),
            record(OpenDevice, "No Verbs device matches PCI device {pci}"),
            record(OpenDevice, "Verbs device not found: {pci}"),
            record(
                CommandRefused,
                "mlx5_common: DevX {about} failed errno={errno} status={code} syndrome={syndrome}",
            ),
            other_dump("MLX5 Error SQ:"),
            other_dump("MLX5 Error RQ:"),
        ],
    )
}
