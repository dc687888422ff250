//! The one writer of standard output and standard error.

use std::cell::{Cell, RefCell};
use std::io::{self, BufWriter, IsTerminal, Write};

use serde::Serialize;
use serde_json::{Value, json};
use terminal_size::Width;
use yuan_shared::{Result, files, unsafe_text};

pub struct Console {
    out: RefCell<Box<dyn Write>>,
    err: RefCell<Box<dyn Write>>,
    pub out_is_terminal: bool,
    pub err_is_terminal: bool,
    /// Whether standard input is the caller's to give. An MCP server's is the protocol.
    pub has_input: bool,
    /// The reader has left, as `head` does.
    closed: Cell<bool>,
}

/// The kind of a line on standard error.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Notice,
    Progress,
    Verbose,
    Debug,
}

/// Remembers the cause of a failure, which the code that writes through it may lose.
pub struct Watched<W> {
    inner: W,
    pub failure: Option<io::Error>,
}

impl<W> Watched<W> {
    pub fn new(inner: W) -> Self {
        Self {
            inner,
            failure: None,
        }
    }

    fn note<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.map_err(|cause| self.failure.insert(cause).kind().into())
    }
}

impl<W: Write> Write for Watched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes);
        self.note(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        let flushed = self.inner.flush();
        self.note(flushed)
    }
}

impl Console {
    pub fn of_process() -> Self {
        let (out_is_terminal, err_is_terminal) =
            (io::stdout().is_terminal(), io::stderr().is_terminal());
        Self {
            out_is_terminal,
            err_is_terminal,
            has_input: true,
            ..Self::new(Box::new(io::stdout()), Box::new(io::stderr()))
        }
    }

    pub fn new(out: Box<dyn Write>, err: Box<dyn Write>) -> Self {
        Self {
            out: out.into(),
            err: err.into(),
            out_is_terminal: false,
            err_is_terminal: false,
            has_input: false,
            closed: false.into(),
        }
    }

    pub fn is_closed(&self) -> bool {
        self.closed.get()
    }

    /// A reader that has left is no failure.
    pub fn print(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let mut out = self.out.borrow_mut();
        let mut out = Watched::new(BufWriter::with_capacity(64 * 1024, &mut *out));
        let written = write(&mut out).and_then(|()| out.flush().map_err(files::scratch_failed));
        match out.failure {
            Some(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
                self.closed.set(true);
                Ok(())
            }
            Some(cause) => Err(files::unwritable("stdout".as_ref(), cause)),
            None => written,
        }
    }

    pub fn print_text(&self, text: &str) -> Result<()> {
        self.print(|out| {
            out.write_all(unsafe_text::strip(text, &mut 0).as_bytes())
                .map_err(files::scratch_failed)
        })
    }

    /// There is nowhere to report a failure of this.
    pub fn print_error(&self, text: &[u8]) {
        let _ = self.err.borrow_mut().write_all(text);
    }

    /// A line on standard error: words on a terminal, else one JSON object with the fields of `details`.
    pub fn tell(&self, level: Level, message: &str, details: Value) {
        let text = if !self.err_is_terminal {
            let mut line = json!({"level": level, "message": message});
            for (name, value) in details.as_object().into_iter().flatten() {
                line[name] = value.clone();
            }
            unsafe_text::strip_value(&mut line, &mut 0);
            line.to_string()
        } else if level == Level::Debug {
            format!("{message} {details}")
        } else {
            message.to_owned()
        };
        self.print_error(format!("{}\n", unsafe_text::strip(&text, &mut 0)).as_bytes());
    }

    /// That of standard output, if it is a terminal.
    pub fn width(&self) -> Option<u16> {
        width_if(self.out_is_terminal)
    }

    /// That of standard error, if it is a terminal.
    pub fn error_width(&self) -> Option<u16> {
        width_if(self.err_is_terminal)
    }
}

fn width_if(is_terminal: bool) -> Option<u16> {
    match terminal_size::terminal_size() {
        Some((Width(width @ 1..), _)) if is_terminal => Some(width),
        _ => None,
    }
}
