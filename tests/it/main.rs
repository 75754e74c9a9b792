//! Tests of the `ibwhy` command, in one binary so that they link once. Those that need other
//! programs are ignored unless asked for; `.ci/run` installs the programs and asks.

mod anywhere;
mod archives;
mod bad_input;
mod blame;
mod bundles;
mod carriers;
mod cluster;
mod command;
mod decode;
mod dialects;
mod documents;
mod exporter;
mod glued;
mod health_check;
mod host;
mod identity;
mod imports;
mod judgement;
mod kernel_lab;
mod lab;
mod limits;
mod monotony;
mod period;
mod properties;
mod ranks;
mod rewritten;
mod saved_tools;
mod saving;
mod scenarios;
mod secrets;
mod stored;
mod subnet_lab;
mod tree;
mod twice;
mod worst_first;
