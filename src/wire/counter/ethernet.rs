//! What `ethtool -S` shows of a RoCE port. mlx5's are from Linux
//! `networking/device_drivers/ethernet/mellanox/mlx5/counters.rst`. Those of bnxt_en, ice and ionic
//! are undocumented, and are taken by their names.

use super::Metric::*;
use super::Overflow::*;
use super::Sign::*;
use super::{Counter, Metric, counter};

const fn traffic(names: &'static [&'static str], metric: Metric, meaning: &'static str) -> Counter {
    counter(names, Traffic, 64, Wraps, meaning).unit("packets").metric(metric)
}

#[rustfmt::skip]
pub const ALL: &[Counter] = &[
    counter(&["rx_crc_errors_phy", "rx_crc_errors", "rx_fcs_err_frames", "rx_crc_errors.nic", "frames_rx_bad_fcs"], Damage, 64, Wraps,
        "Frames failed their checksum.").unit("packets").status(12).notable(100).metric(Fcs),
    counter(&["frames_rx_stomped_crc"], Loss, 64, Wraps,
        "Frames came that a switch had marked as damaged on an earlier link.").unit("packets").inferred().metric(Stomped),
    counter(&["rx_symbol_err_phy"], Damage, 64, Wraps,
        "Frames were dropped for coding errors.").unit("packets").notable(100).metric(Uncorrected),
    counter(&["rx_pcs_symbol_err_phy"], Damage, 64, Wraps,
        "Symbol errors that forward error correction did not repair, or that came with none active.").notable(100).metric(Uncorrected),
    counter(&["rx_fec_uncorrectable_blocks"], Damage, 64, Wraps,
        "Blocks that forward error correction could not repair.").notable(100).inferred().metric(Uncorrected),
    counter(&["link_down_events_phy", "link_down_events"], Flap, 32, Wraps,
        "The link went down.").notable(100).metric(LinkDowns),
    counter(&["rx_oversize_pkts_phy", "rx_mtu_err_frames", "rx_oversize.nic", "frames_rx_too_long"], Mismatch, 64, Wraps,
        "Frames were longer than the port's MTU allows.").unit("packets").metric(Oversize),
    counter(&["rx_discards_phy"], Congestion, 64, Wraps,
        "Frames were dropped for lack of buffers: the port gets more than it can take, and pause does not stop it.").unit("packets").status(12).notable(1000).metric(RxDrops),
    counter(&["rx_prio#_discards", "rx_prio#_buf_discard"], Congestion, 64, Wraps,
        "Frames of this priority were dropped for lack of buffers, and pause does not stop it.").unit("packets").status(12).notable(1000).metric(PriorityDrops),
    counter(&["tx_discards_phy"], Congestion, 64, Wraps,
        "Frames to be sent were dropped: the link was down, or paused for too long.").unit("packets").status(12).notable(1000).metric(TxDrops),
    counter(&["tx_pause_storm_error_events"], Hardware, 64, Wraps,
        "The port paused the switch for so long that it gave up pausing.").notable(1).metric(OwnStorms),
    traffic(&["rx_prio#_pause", "rx_pause_ctrl_phy", "rx_global_pause", "rx_pfc_ena_frames_pri#", "rx_priority_#_xoff.nic", "frames_rx_pripause"], RxPauses,
        "The switch asked this port to pause. It shows that flow control works; much points to congestion."),
    traffic(&["tx_prio#_pause", "tx_pause_ctrl_phy", "tx_global_pause", "tx_pfc_ena_frames_pri#", "tx_priority_#_xoff.nic", "frames_tx_pripause"], TxPauses,
        "This port asked the switch to pause. Much of it means that the host cannot keep up."),
    traffic(&["rx_prio#_pause_duration", "rx_global_pause_duration", "pfc_pri#_rx_duration_us", "rx_pripause_#_1us_count"], RxPauseTime,
        "For how long the switch paused this port.").unit("microseconds"),
    traffic(&["tx_prio#_pause_duration", "tx_global_pause_duration", "pfc_pri#_tx_duration_us", "tx_pripause_#_1us_count"], TxPauseTime,
        "For how long this port paused the switch.").unit("microseconds"),
    traffic(&["rx_corrected_bits_phy"], Corrected, "Bits that forward error correction repaired. Normal.").unit("bits"),
    traffic(&["rx_fec_corrected_blocks"], Corrected, "Blocks that forward error correction repaired. Normal.").unit("events").inferred(),
    traffic(&["rx_packets_phy", "rx_total_frames", "rx_unicast.nic", "frames_rx_ok"], RxPackets, "Frames that the port received."),
    traffic(&["tx_packets_phy", "tx_total_frames", "tx_unicast.nic", "frames_tx_ok"], TxPackets, "Frames that the port sent."),
    traffic(&["tx_prio#_bytes"], PriorityBytes, "What the port sent in this priority.").unit("bytes"),
    traffic(&["tx_vport_rdma_unicast_bytes"], RdmaBytes, "What RDMA sent.").unit("bytes"),
];
