//! Bytes and codes as typed values. No I/O.

pub mod adapter;
pub mod async_event;
pub mod counter;
pub mod cqe;
pub mod errno;
pub mod fec;
pub mod firmware;
pub mod id;
pub mod interface;
pub mod link_status;
pub mod mac;
pub mod mad;
pub mod number;
pub mod opensm;
pub mod rate;
pub mod register;
pub mod signal;
pub mod status;
pub mod vendor_error;
pub mod xid;
