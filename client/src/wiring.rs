//! The parts of the binary that the client starts but does not know.

use std::time::Duration;

use clap::{ArgMatches, Command};
use serde_json::Value;
use yuan_shared::backend::{Keychain, Link};
use yuan_shared::build::Build;
use yuan_shared::operation::Risk;
use yuan_shared::{Home, Result};

/// Prints an envelope while a command goes on.
type Announce<'a> = &'a dyn Fn(Value);

#[derive(Clone, Copy)]
pub struct Wiring {
    pub build: Build,
    /// Keeps this process's pipes from a child that outlives it.
    pub prepare_launch: fn(&mut std::process::Command),
    pub link: fn(Place) -> Box<dyn Link>,
    /// Runs the daemon in this process; `true` where a client launched it.
    pub serve: fn(Place, bool) -> Result<()>,
    pub demo_document: fn() -> Vec<u8>,
    /// Its help texts are message keys.
    pub server_command: fn() -> Command,
    pub server_risk: fn(&ArgMatches) -> Risk,
    pub server_run: fn(&ArgMatches, Announce) -> Result<Option<Value>>,
}

/// Where an engine works.
pub struct Place {
    pub build: Build,
    pub home: Home,
    pub keychain: Keychain,
    pub use_daemon: bool,
    pub idle: Duration,
}
