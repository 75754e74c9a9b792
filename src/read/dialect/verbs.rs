//! libibverbs's own warnings.

use super::*;

pub fn dialect() -> Dialect {
    Dialect::new(
        Source::Verbs,
        [
            record(OpenDevice, "does not support the kernel ABI of {about}"),
            record(LowMemlock, "Warning: RLIMIT_MEMLOCK is {about}"),
            record(OpenDevice, "no userspace device-specific driver found for {about}"),
            // It tries every provider that is configured. One that an adapter needs gives the line above.
            record(DeviceUnused, "libibverbs: Warning: couldn't load driver {about}"),
        ],
    )
    .marks(&["libibverbs:", "librdmacm:"])
    .vocabulary(["libibverbs:", "librdmacm: "])
}
