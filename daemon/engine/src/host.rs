//! The kind of process that an engine lives in.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    /// It outlives its callers, so it keeps a cache and works in the background.
    Daemon,
    /// It ends with its one command.
    Client,
}
