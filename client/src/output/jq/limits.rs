//! The time, memory and stack that a filter may use.

use std::time::Duration;

#[cfg(unix)]
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use yuan_shared::{Error, Result, Subtype, limits, msg};

const USUAL_TIME: Duration = Duration::from_secs(5);
/// The time allowed grows by a second for each of these in the input.
const BYTES_A_SECOND: u64 = 2 << 20;
const USUAL_STACK: u64 = 256 << 20;
/// Under a limit on memory, the stack takes at most one part in this many.
const PARTS_OF_MEMORY: u64 = 8;

pub fn time(input_bytes: u64) -> Duration {
    USUAL_TIME + Duration::from_secs(input_bytes / BYTES_A_SECOND)
}

pub fn stack_bytes() -> usize {
    let share = inherited_memory().map_or(u64::MAX, |bytes| bytes / PARTS_OF_MEMORY);
    USUAL_STACK.min(share) as usize
}

/// The error for a filter whose process ran out of stack or memory.
pub fn exhausted() -> Error {
    let message = match inherited_memory() {
        Some(bytes) => msg!("jq.memory_limited", limit = limits::in_mib(bytes)),
        None => msg!("jq.ran_away"),
    };
    Error::new(Subtype::JqLimit, message)
}

/// The error for a filter that was not run, since its limits could not be put in place.
pub fn unavailable(cause: impl std::fmt::Display) -> Error {
    Error::new(Subtype::JqLimit, msg!("jq.no_limits", cause = cause)).hint(msg!("jq.use_fields"))
}

/// The lower of `ulimit -v` and `ulimit -d`.
#[cfg(unix)]
fn inherited_memory() -> Option<u64> {
    let limits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
    limits.into_iter().flatten().min()
}

#[cfg(not(unix))]
fn inherited_memory() -> Option<u64> {
    None
}

/// Limits this process. A lower limit that it inherited stays.
#[cfg(unix)]
pub fn impose(input_bytes: u64) -> Result<()> {
    const USUAL_MEMORY: u64 = 2 << 30;
    const MEMORY_PER_INPUT_BYTE: u64 = 40;
    /// This ends a child whose parent was killed.
    const CPU_SECONDS: u64 = 600;
    let lower = |resource, wanted: u64| {
        let most = Some(
            getrlimit(resource)
                .current
                .map_or(wanted, |own| own.min(wanted)),
        );
        setrlimit(
            resource,
            Rlimit {
                current: most,
                maximum: most,
            },
        )
        .map_err(unavailable)
    };
    lower(Resource::Core, 0)?;
    lower(Resource::Cpu, CPU_SECONDS + input_bytes / BYTES_A_SECOND)?;
    let memory = lower(
        Resource::As,
        USUAL_MEMORY + input_bytes * MEMORY_PER_INPUT_BYTE,
    );
    // macOS maps more than this into every process, and so refuses the limit.
    if cfg!(target_os = "macos") {
        return Ok(());
    }
    memory
}

/// The parent's timeout and the size of the stack are the only limits here.
#[cfg(not(unix))]
pub fn impose(_input_bytes: u64) -> Result<()> {
    Ok(())
}
