//! Running a filter in a process of its own, within limits of time, memory and stack.

use std::io::{BufRead, Read, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;
use yuan_shared::{Error, Result, Subtype, files, msg};

use super::task::Task;

/// The first argument of the child, which no command can be mistaken for.
pub const CHILD: &str = "--jq-child";
const USUAL_TIME: Duration = Duration::from_secs(5);
/// The time allowed grows by a second for each of these in the input.
const BYTES_A_SECOND: u64 = 2 << 20;
const STACK_BYTES: usize = 256 << 20;
#[cfg(unix)]
const USUAL_MEMORY: u64 = 2 << 30;

impl Task {
    pub fn run_in_child(&self, rows: &mut dyn BufRead, left: Option<Duration>) -> Result<Vec<u8>> {
        let allowed =
            left.unwrap_or(USUAL_TIME + Duration::from_secs(self.input_bytes / BYTES_A_SECOND));
        let start = |program| {
            Command::new(program)
                .arg(CHILD)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
        };
        let (mut child, started) = match std::env::current_exe().and_then(start) {
            Ok(child) => (child, Instant::now()),
            // A chroot may have no `/proc` to say where this program is.
            Err(_) => return self.run(rows),
        };
        let (sender, receiver) = std::sync::mpsc::channel();
        let (mut stdin, mut stdout) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .ok_or_else(|| Error::bug("the child has no pipes"))?;
        std::thread::spawn(move || {
            let mut printed = Vec::new();
            sender.send(stdout.read_to_end(&mut printed).map(|_| printed))
        });
        // A child that stops reading has failed, and its exit says how.
        let fed = writeln!(stdin, "{}", json!(self)).and_then(|()| std::io::copy(rows, &mut stdin));
        if let Some(cause) = fed
            .err()
            .filter(|cause| cause.kind() != std::io::ErrorKind::BrokenPipe)
        {
            let _ = child.kill().and_then(|()| child.wait());
            return Err(files::scratch_failed(cause));
        }
        drop(stdin);
        let printed = receiver
            .recv_timeout(allowed.saturating_sub(started.elapsed()))
            .inspect_err(|_| drop(child.kill()));
        match (printed, child.wait().ok().and_then(|status| status.code())) {
            (Ok(Ok(printed)), Some(0)) => Ok(printed),
            (Ok(Ok(error)), Some(1)) => Err(serde_json::from_slice(&error).map_err(Error::bug)?),
            (Err(_), _) if left.is_some() => Err(Error::new(
                Subtype::Timeout,
                msg!("jq.too_slow", seconds = allowed.as_secs_f64().ceil()),
            )),
            (Err(_), _) => Err(Error::new(
                Subtype::JqLimit,
                msg!("jq.too_slow", seconds = allowed.as_secs()),
            )),
            _ => Err(Error::new(Subtype::JqLimit, msg!("jq.ran_away"))),
        }
    }
}

pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)
            .map_err(Error::bug)?;
        thread
            .join()
            .unwrap_or_else(|_| Err(Error::new(Subtype::JqLimit, msg!("jq.ran_away"))))
    })
}

/// The child's whole life: a task and its rows in, and the output or an error out.
pub fn child() -> u8 {
    let result = on_deep_stack(|| {
        let (mut input, mut line) = (std::io::stdin().lock(), String::new());
        input.read_line(&mut line).map_err(Error::bug)?;
        let task: Task = serde_json::from_str(&line).map_err(Error::bug)?;
        #[cfg(unix)]
        {
            use rustix::process::{Resource, Rlimit, setrlimit};
            // The last of these ends a child whose parent was killed.
            let seconds = 600 + task.input_bytes / BYTES_A_SECOND;
            for (resource, most) in [
                (Resource::As, USUAL_MEMORY + task.input_bytes * 40),
                (Resource::Core, 0),
                (Resource::Cpu, seconds),
            ] {
                let _ = setrlimit(
                    resource,
                    Rlimit {
                        current: Some(most),
                        maximum: Some(most),
                    },
                );
            }
        }
        task.run(&mut input)
    });
    let (bytes, code) = result.map_or_else(
        |error| (json!(error).to_string().into(), 1),
        |printed| (printed, 0),
    );
    let mut out = std::io::stdout().lock();
    out.write_all(&bytes)
        .and_then(|()| out.flush())
        .map_or(2, |()| code)
}
