//! How much a record matters.

use super::causes::hardware::GPU_FAULT;
use super::logged;
use crate::model::event::Signature;
use crate::model::incident::Severity::{self, Error, Info, Warning};
use crate::model::source::{Role, Source};
use crate::model::time::{Clock, MINUTE, Stamp};
use crate::model::topic::{Kind, Topic};
use crate::wire::async_event::AsyncEvent;
use crate::wire::counter::Sign;
use crate::wire::opensm::Trap;
use crate::wire::status::WcStatus;

/// Ports report their state for this long after a boot.
pub const BOOT: i64 = 3 * MINUTE;

fn of_async_event(event: Option<AsyncEvent>) -> Severity {
    match event {
        Some(
            AsyncEvent::CQ_ERROR
            | AsyncEvent::QP_FATAL
            | AsyncEvent::QP_REQUEST_ERROR
            | AsyncEvent::QP_ACCESS_ERROR
            | AsyncEvent::DEVICE_FATAL
            | AsyncEvent::SRQ_ERROR
            | AsyncEvent::WQ_FATAL,
        ) => Error,
        Some(AsyncEvent::PORT_ERROR | AsyncEvent::PATH_MIGRATION_ERROR) | None => Warning,
        Some(event) if event.name().is_none() => Warning,
        Some(_) => Info,
    }
}

/// Whether the counter tells of damage on its own link, or of packets that its port dropped.
fn is_harmful_rise(signature: &Signature) -> bool {
    let counter = signature.management().and_then(|it| it.sm_error?.counter());
    counter.is_some_and(|it| matches!(it.sign, Sign::Flap | Sign::Damage) || it.status.is_some())
}

/// The severity of a record taken alone.
pub fn alone(signature: &Signature) -> Severity {
    use Topic::*;
    let trap = signature.management().and_then(|it| it.trap);
    match (signature.topic, signature.status()) {
        _ if signature.is_lead() => Info,
        (_, Some(WcStatus::FLUSHED | WcStatus::SUCCESS)) => Info,
        // Connected mode asks for no retries, so one busy peer or lost packet is enough.
        (IpoibConnected, Some(WcStatus::RNR_RETRY_EXCEEDED)) => Info,
        (IpoibConnected, Some(WcStatus::RETRY_EXCEEDED)) => Warning,
        (Async, _) => of_async_event(signature.async_event()),
        (CounterRose, _) if is_harmful_rise(signature) => Warning,
        (Topic::Trap, _) if trap.is_some_and(self::Trap::tells_of_fault) => Warning,
        (
            Topic::Trap
            | CounterRose
            | LinkUp
            | PortClosed
            | PauseStormOver
            | LowLightOver
            | SlotPower
            | DeviceUnused
            | SendOnlyJoinFailed
            | PortAdded
            | SmState
            | Disconnected
            | Reconnecting
            | Notice
            | Rendezvous,
            _,
        ) => Info,
        (topic, _) if topic.kind() == Kind::HostEvent => Info,
        (LinkDown, _) if signature.source.role() == Role::Job => Error,
        (
            LowMemlock | LinkDown | LinkDegraded | CableUnplugged | ModuleFault | ModulePower
            | ModuleHeat | PauseStorm | FirmwareWarning | CommandRefused | HardwareError
            | Overheating | DriverTimeout | DriverError | DeviceRemoved,
            _,
        ) => Warning,
        (
            Request | JoinRefused | JoinFailed | PortRemoved | UnknownRemote | SweepFailed
            | OtherSmError,
            _,
        ) => Warning,
        _ => Error,
    }
}

/// Whether a kernel says that a GPU is broken, which matters with or without a job.
pub fn shows_broken_gpu(signature: &Signature) -> bool {
    matches!(signature.source, Source::Kernel | Source::Amdgpu)
        && matches!(logged::of(signature).explains, [only] if only.cause == &GPU_FAULT)
}

/// Ports with no cable or no link say so at every boot.
pub fn is_usual_at_boot(signature: &Signature) -> bool {
    matches!(signature.topic, Topic::LinkDown | Topic::CableUnplugged)
}

pub fn is_soon_after_boot(time: Stamp) -> bool {
    time.clock == Clock::Uptime && time.micros < BOOT
}
