//! Running a filter in a process of its own, within its limits.

use std::io::{self, BufRead, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::json;
use yuan_shared::{Error, Result, Subtype, files, msg};

use super::filter::Filter;
use super::limits;
use super::task::Task;

/// The first argument of the child, which no command can be mistaken for.
pub const CHILD: &str = "--jq-child";
/// The child's exit codes. With the first it has printed the output, and with the second an error.
const SUCCEEDED: u8 = 0;
const FAILED: u8 = 1;
const PARENT_LEFT: u8 = 2;

#[derive(Serialize, Deserialize)]
pub enum Work {
    Compile(Filter),
    Run(Task),
}

impl Work {
    fn input_bytes(&self) -> u64 {
        match self {
            Self::Compile(_) => 0,
            Self::Run(task) => task.input_bytes,
        }
    }

    /// `time_left` is what remains of `--timeout`, which replaces the usual limit.
    pub fn run_in_child(
        &self,
        rows: &mut dyn BufRead,
        time_left: Option<Duration>,
    ) -> Result<Vec<u8>> {
        let allowed = time_left.unwrap_or(limits::time(self.input_bytes()));
        let mut child = start().map_err(limits::unavailable)?;
        let printed = self.exchange(&mut child, rows, Instant::now() + allowed);
        if !matches!(printed, Ok(Some(_))) {
            let _ = child.kill();
        }
        let code = child.wait().ok().and_then(|status| status.code());
        let Some(printed) = printed? else {
            let subtype = match time_left {
                Some(_) => Subtype::Timeout,
                None => Subtype::JqLimit,
            };
            let message = msg!("jq.too_slow", seconds = allowed.as_secs_f64().ceil());
            return Err(Error::new(subtype, message));
        };
        match code.and_then(|code| u8::try_from(code).ok()) {
            Some(SUCCEEDED) => Ok(printed),
            Some(FAILED) => Err(serde_json::from_slice(&printed).map_err(Error::bug)?),
            _ => Err(limits::exhausted()),
        }
    }

    /// What the child printed, or `None` if it had not finished by the deadline.
    fn exchange(
        &self,
        child: &mut Child,
        rows: &mut dyn BufRead,
        deadline: Instant,
    ) -> Result<Option<Vec<u8>>> {
        let (Some(mut stdin), Some(mut stdout)) = (child.stdin.take(), child.stdout.take()) else {
            return Err(Error::bug("the child has no pipes"));
        };
        let (sender, receiver) = mpsc::channel();
        let read = move || {
            let mut printed = Vec::new();
            sender.send(stdout.read_to_end(&mut printed).map(|_| printed))
        };
        thread::Builder::new()
            .spawn(read)
            .map_err(|_| limits::exhausted())?;
        // A child that stops reading has failed, and its exit code says how.
        let fed = writeln!(stdin, "{}", json!(self)).and_then(|()| io::copy(rows, &mut stdin));
        if let Err(cause) = fed
            && cause.kind() != io::ErrorKind::BrokenPipe
        {
            return Err(files::scratch_failed(cause));
        }
        drop(stdin);
        match receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(printed) => printed.map(Some).map_err(|_| limits::exhausted()),
            Err(_) => Ok(None),
        }
    }
}

fn start() -> io::Result<Child> {
    let spawn = |program: &Path| {
        Command::new(program)
            .arg(CHILD)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
    };
    match std::env::current_exe().and_then(|program| spawn(&program)) {
        // An upgrade removes the file of an MCP server that is still running.
        Err(_) if cfg!(target_os = "linux") => spawn("/proc/self/exe".as_ref()),
        started => started,
    }
}

/// The child's whole life: its work and the rows in, and the output or an error out.
pub fn child() -> u8 {
    let thread = thread::Builder::new().stack_size(limits::stack_bytes());
    let result = match thread.spawn(do_work).map(|thread| thread.join()) {
        Ok(Ok(result)) => result,
        _ => Err(limits::exhausted()),
    };
    let (bytes, code) = match result {
        Ok(printed) => (printed, SUCCEEDED),
        Err(error) => (json!(error).to_string().into(), FAILED),
    };
    let mut out = io::stdout().lock();
    match out.write_all(&bytes).and_then(|()| out.flush()) {
        Ok(()) => code,
        Err(_) => PARENT_LEFT,
    }
}

fn do_work() -> Result<Vec<u8>> {
    let (mut input, mut line) = (io::stdin().lock(), String::new());
    input.read_line(&mut line).map_err(Error::bug)?;
    let work: Work = serde_json::from_str(&line).map_err(Error::bug)?;
    limits::impose(work.input_bytes())?;
    match work {
        Work::Compile(filter) => filter.compile().map(|_| Vec::new()),
        Work::Run(task) => task.run(&mut input),
    }
}
