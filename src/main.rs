//! Wires the parts together.

#[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
mod static_glibc;
mod transport;

use std::process::ExitCode;

use yuan_client::{Place, Wiring};
use yuan_daemon::{Dispatcher, Setup};
use yuan_shared::build::Build;

const COMPILED: Build = Build {
    version: match option_env!("YUAN_BUILD_VERSION") {
        Some(version) => version,
        None => env!("CARGO_PKG_VERSION"),
    },
    commit: env!("YUAN_COMMIT"),
    date: env!("YUAN_DATE"),
    id: env!("YUAN_ID"),
    update_url: option_env!("YUAN_BUILD_UPDATE_URL"),
    update_key: option_env!("YUAN_BUILD_UPDATE_KEY"),
    has_preset: false,
};

fn setup(place: &Place) -> Setup {
    Setup {
        build: place.build,
        home: place.home.clone(),
        keychain: place.keychain.clone(),
        idle: place.idle,
        transport: transport::new,
    }
}

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
    static_glibc::load_no_modules();
    yuan_client::main(Wiring {
        build: COMPILED,
        prepare_launch: yuan_daemon::prepare_launch,
        link: |place| Box::new(Dispatcher::new(setup(&place), place.use_daemon)),
        serve: |place, detached| yuan_daemon::serve(setup(&place), detached),
        demo_document: yuan_server::document,
        server_command: yuan_server::cli::command,
        server_risk: yuan_server::cli::risk,
        server_run: yuan_server::cli::run,
    })
}
