//! Work that goes on, or loops.

pub mod collect;
pub mod ethernet;
pub mod follow;
pub mod http;
pub mod phy;
pub mod query;
pub mod scan;
pub mod trace;
pub mod verify;
pub mod watch;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Lets `time` pass, or less if `stop` is set.
pub fn wait(time: Duration, stop: &AtomicBool) {
    let start = Instant::now();
    while start.elapsed() < time && !stop.load(Ordering::Relaxed) {
        std::thread::sleep(time.saturating_sub(start.elapsed()).min(Duration::from_millis(50)));
    }
}
