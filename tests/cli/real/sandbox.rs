//! Real sandboxes, by bubblewrap, and a real second user. They need Linux and root.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Machine, Ran, Reply, eventually, page_of, shop};

const BINARY: &str = env!("CARGO_BIN_EXE_yuan");
const WRITABLE: &str = "--dev-bind / /";

fn shell(machine: &Machine, script: &str) -> Ran {
    machine
        .program("sh")
        .args(["-c", script])
        .output()
        .unwrap()
        .into()
}

fn boxed(machine: &Machine, walls: &str, line: &str) -> Ran {
    shell(machine, &format!("bwrap {walls} {BINARY} {line}"))
}

/// A seccomp program that fails these system calls with EPERM where their first argument is AF_UNIX.
fn forbidding_local(calls: [u32; 2]) -> Vec<u8> {
    let (load, jump_if_equal, give) = (0x20u16, 0x15, 0x06);
    let program = [
        (load, 0u8, 0u8, 0),
        (jump_if_equal, 1, 0, calls[0]),
        (jump_if_equal, 0, 3, calls[1]),
        (load, 0, 0, 16),
        (jump_if_equal, 0, 1, 1),
        (give, 0, 0, 0x0005_0001),
        (give, 0, 0, 0x7FFF_0000),
    ];
    program
        .iter()
        .flat_map(|(code, yes, no, value)| {
            [&code.to_le_bytes()[..], &[*yes, *no], &value.to_le_bytes()].concat()
        })
        .collect()
}

#[test]
#[ignore = "needs bubblewrap"]
fn with_local_sockets_forbidden_everything_runs_in_the_caller() {
    let (machine, server) = shop(|seen| page_of(seen, 3));
    let (socket, socketpair) = if cfg!(target_arch = "aarch64") {
        (198, 199)
    } else {
        (41, 53)
    };
    machine.write("filter", forbidding_local([socket, socket]));
    let run = |line: &str| boxed(&machine, &format!("{WRITABLE} --seccomp 3 3<filter"), line);
    run("items create --yes").envelope();
    let id = run("items --async").envelope()["data"]["job_id"].take();
    assert_eq!(
        run(&format!("job status {id} --wait 60")).envelope()["data"]["status"],
        "succeeded"
    );
    assert_eq!(
        run("doctor --jq '.data[] | select(.check == \"sandbox\") | .status'").text(),
        "warning\n"
    );
    assert_eq!(
        (
            &machine.data("daemon status")["running"],
            server.seen().len()
        ),
        (&json!(false), 3)
    );

    machine.write("filter", forbidding_local([socket, socketpair]));
    assert!(
        run("items").error(6, "unreachable")["message"]
            .as_str()
            .unwrap()
            .contains("sandbox")
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn with_background_processes_reaped_a_job_goes_on_in_later_calls() {
    let (machine, server) = shop(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        Reply::ok(json!({}))
    });
    machine.write(
        "rows.csv",
        (0..64).fold("name\n".to_owned(), |rows, row| format!("{rows}{row}\n")),
    );
    let run = |line: &str| {
        boxed(
            &machine,
            &format!("{WRITABLE} --unshare-pid --proc /proc --die-with-parent"),
            line,
        )
        .envelope()["data"]
            .take()
    };
    let id = run("items create --batch rows.csv --async --yes")["job_id"].take();
    eventually("the job ends", || {
        run(&format!("job status {id} --wait 0.25"))["finished_at"]
            .as_str()
            .map(drop)
    });
    assert_eq!(
        (
            &run(&format!("job result {id}"))["succeeded"],
            server.seen().len()
        ),
        (&json!(64), 64)
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_read_only_home_allows_reads_and_refuses_writes() {
    let (machine, server) = shop(|seen| page_of(seen, 3));
    let run = |line: &str| boxed(&machine, "--ro-bind / / --dev /dev", line);
    for line in [
        "items",
        "demo org users",
        "items create --dry-run",
        "items --jq '[range(3)]'",
    ] {
        run(line).text();
    }
    run("items create").error(10, "confirmation_required");
    run("items create --yes").error(3, "state_unavailable");
    assert!(server.seen().iter().all(|seen| seen.method == "GET"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_sandboxed_caller_neither_escapes_through_a_daemon_nor_leaves_a_crippled_one() {
    let (machine, server) = shop(|seen| page_of(seen, 3));
    let offline = || {
        boxed(
            &machine,
            &format!("{WRITABLE} --unshare-net"),
            "items create --yes",
        )
        .error(6, "unreachable")
    };
    offline();
    machine.data("items");
    let daemon = machine.daemon();
    offline();
    assert_eq!((machine.daemon(), server.seen().len()), (daemon, 1));
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_full_disk_sends_no_write_and_leaves_no_half_a_file() {
    let (machine, server) = shop(|seen| page_of(seen, 100_000));
    std::fs::create_dir(machine.path("small")).unwrap();
    let on_small_disk = |script: &str| {
        shell(
            &machine.without_daemon(),
            &format!("bwrap {WRITABLE} --size 300000 --tmpfs $PWD/small sh -c '{script}'"),
        )
    };
    on_small_disk(&format!(
        "{BINARY} items --page-size 50000 --out small/rows.jsonl; code=$?; ls -A small; exit $code"
    ))
    .error(2, "invalid_file");
    on_small_disk(&format!(
        "cp -r yuan small; cat /dev/zero >small/rest 2>&-; YUAN_HOME=$PWD/small/yuan {BINARY} items create --yes"
    ))
    .error(3, "state_unavailable");
    assert!(server.seen().iter().all(|seen| seen.method == "GET"));
}

#[test]
#[ignore = "needs root"]
fn a_user_with_no_home_at_all_can_still_read() {
    let machine = Machine::new().with("HOME", "").with("YUAN_HOME", "");
    copy_for_everyone(&machine);
    // With no entry in the user database, no home can be found there either.
    let run = |line: &str| {
        shell(
            &machine,
            &format!("setpriv --reuid 54321 --regid 54321 --clear-groups ./copy {line}"),
        )
    };
    assert_eq!(
        run("demo org users --page-size 1").envelope()["data"][0]["id"],
        1
    );
    assert!(
        run("demo categories --async")
            .error(3, "state_unavailable")
            .to_string()
            .contains("YUAN_HOME")
    );
    assert_eq!(
        run("doctor --jq '.data[] | select(.check == \"state\") | .status'").text(),
        "problem\n"
    );
}

/// Puts the binary, as `copy`, where any user can run it.
fn copy_for_everyone(machine: &Machine) {
    std::fs::hard_link(BINARY, machine.path("copy"))
        .or_else(|_| std::fs::copy(BINARY, machine.path("copy")).map(drop))
        .unwrap();
    std::fs::set_permissions(machine.path(""), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
#[ignore = "needs root"]
fn a_second_user_gets_nothing_and_is_not_trusted() {
    const NOBODY: &str = "setpriv --reuid 65534 --regid 65534 --clear-groups";
    let (machine, server) = shop(|_| Reply::ok(json!({})));
    let open_up = |name: &str| {
        std::fs::set_permissions(machine.path(name), PermissionsExt::from_mode(0o777)).unwrap()
    };
    machine
        .run_with_input("auth login --with-token", "top-secret")
        .envelope();
    copy_for_everyone(&machine);
    assert_eq!(
        shell(&machine, &format!("{NOBODY} grep -rs top-secret yuan")).stdout,
        ""
    );
    // Even with every folder opened to them, the daemon hangs up.
    machine.daemon();
    ["yuan", "yuan/run", "yuan/run/daemon.sock"]
        .into_iter()
        .for_each(open_up);
    let status = |who: &str| -> Value {
        shell(&machine, &format!("{who} ./copy daemon status")).envelope()["data"].take()
    };
    assert_eq!(
        (&status(NOBODY)["running"], &status("")["running"]),
        (&json!(false), &json!(true))
    );

    machine.data("daemon stop");
    std::fs::create_dir(machine.path("theirs")).unwrap();
    open_up("theirs");
    let theirs = |line: &str| {
        shell(
            &machine,
            &format!("YUAN_HOME=$PWD/theirs {NOBODY} ./copy {line}"),
        )
        .envelope()["data"]
            .take()
    };
    theirs("job list");
    std::os::unix::fs::symlink(
        machine.path("theirs/run/daemon.sock"),
        machine.path("yuan/run/daemon.sock"),
    )
    .unwrap();
    let (read, planted) = (machine.run("items get 1"), status(""));
    assert_eq!(theirs("daemon stop")["stopped"], true);
    assert!(
        read.code == 0
            && planted["forbidden"]
                .as_str()
                .unwrap()
                .contains("another user")
    );
    assert_eq!(
        server.seen().last().unwrap().header("authorization"),
        Some("Bearer top-secret")
    );
}
