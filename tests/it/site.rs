//! Living with a cluster: the site file, a new rack, known faults, history and repairs.

mod cabling;
mod file;
mod history;
mod hosts;
mod inputs;
mod known;
mod rules;
mod story;
mod verify;
