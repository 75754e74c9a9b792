//! One way in which a host is not as it should be.

use crate::diagnose::catalog::kind::Kind;

pub struct Deviation<'a> {
    pub host: &'a str,
    /// It may be one that the host lacks.
    pub device: Option<&'a str>,
    pub port: Option<u8>,
    pub kind: Kind,
    pub text: String,
}
