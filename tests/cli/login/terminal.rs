//! A login at a terminal, where a person may or may not be.

use std::os::unix::fs::PermissionsExt;

use super::issuer::Issuer;
use crate::support::{Machine, eventually};

#[test]
fn only_a_person_gets_the_browser_and_a_wait() {
    let machine = Machine::new();
    let issuer = Issuer::start(&machine);
    machine.write(
        "browser",
        "#!/bin/sh\nprintf %s \"$1\" >link && mv link opened\n",
    );
    std::fs::set_permissions(machine.path("browser"), PermissionsExt::from_mode(0o700)).unwrap();
    let machine = machine.with("BROWSER", machine.path("browser").to_str().unwrap());

    for variable in ["CI", "NO_TTY", "YUAN_AGENT"] {
        let (mut login, _terminal) = machine.with(variable, "1").at_terminal("auth login");
        assert!(
            login.wait().unwrap().success() && !machine.path("opened").exists(),
            "{variable}"
        );
    }
    let (mut login, _terminal) = machine.at_terminal("auth login");
    let link = eventually("the browser", || {
        std::fs::read_to_string(machine.path("opened")).ok()
    });
    assert_eq!(
        (link, login.try_wait().unwrap()),
        (format!("{}/approve", issuer.server.url), None)
    );
    issuer.approve();
    assert!(login.wait().unwrap().success());
    assert_eq!(issuer.state().generation, 1);
}
