//! `--jq`. A filter that could run away runs in a child process, since a stack overflow cannot be caught.

use std::io::{BufRead, Read, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use jaq_core::data::JustLut;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Vars};
use jaq_json::Val;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use yuan_shared::{Error, Result, Subtype, files, limits, msg, unsafe_text};

use super::Payload;
use super::render::{put, with_rows, write_json_text};
use crate::context::Context;

/// The first argument of the child, which no command can be mistaken for.
pub const CHILD: &str = "--jq-child";
const PRELUDE: &str = include_str!("prelude.jq");
/// These reach outside the filter: the environment, standard error, or the process's exit.
const WITHHELD: [&str; 5] = ["env", "input", "inputs", "halt", "halt_error"];
/// Without these a filter cannot loop or recurse, and its work is bounded by its input.
const UNBOUNDED: [&str; 13] = [
    "def",
    "repeat",
    "recurse",
    "range",
    "while",
    "until",
    "combinations",
    "reduce",
    "foreach",
    "fromjson",
    "setpath",
    "walk",
    "infinite",
];
const LONGEST_PLAIN_FILTER: usize = 400;
const USUAL_TIME: Duration = Duration::from_secs(5);
/// The time allowed grows by a second for each of these in the input.
const BYTES_A_SECOND: u64 = 2 << 20;
const STACK_BYTES: usize = 256 << 20;
const USUAL_MEMORY: u64 = 2 << 30;

#[derive(Clone, Serialize, Deserialize)]
pub struct Filter {
    code: String,
    variables: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
struct Task {
    filter: Filter,
    meta: Value,
    is_list: bool,
    input_bytes: u64,
    indent: bool,
    ascii: bool,
    exact: bool,
}

impl Filter {
    /// Checks the filter, so that a mistake in it shows before anything is sent.
    pub fn new(code: String, variables: Vec<(String, String)>) -> Result<Self> {
        let filter = Self { code, variables };
        let mut depth = 0i32;
        let deepest = filter.code.chars().map(|c| {
            depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
            depth
        });
        if deepest.max().unwrap_or(0) as usize > limits::NESTING || filter.code.len() > 64 * 1024 {
            return Err(Error::new(Subtype::JqLimit, msg!("jq.too_long")));
        }
        let check = || filter.compile().map(drop);
        if filter.code.len() > LONGEST_PLAIN_FILTER { on_deep_stack(check) } else { check() }?;
        Ok(filter)
    }

    fn compile(&self) -> Result<jaq_core::Filter<JustLut<Val>>> {
        let invalid = |message| Error::new(Subtype::JqSyntax, message);
        // Most filters are paths, and reading the library would take longer than running them.
        let bytes = self.code.as_bytes();
        let names_something = (0..bytes.len()).any(|at| {
            let continues = at > 0 && (bytes[at - 1].is_ascii_alphanumeric() || b"._".contains(&bytes[at - 1]));
            ((bytes[at].is_ascii_alphabetic() || bytes[at] == b'_') && !continues) || b"@\"".contains(&bytes[at])
        });
        let mut defs = Vec::new();
        if names_something || self.code.contains("..") {
            let own =
                load::parse(PRELUDE, |parser| parser.defs()).ok_or_else(|| Error::bug("the jq prelude is invalid"))?;
            defs.extend(
                jaq_core::defs()
                    .chain(jaq_std::defs())
                    .chain(jaq_json::defs())
                    .filter(|def| !WITHHELD.contains(&def.name))
                    .chain(own),
            );
        }
        let funs =
            jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs()).filter(|fun| !WITHHELD.contains(&fun.0));
        let arena = Arena::default();
        let modules =
            Loader::new(defs).load(&arena, File { code: self.code.as_str(), path: () }).map_err(|errors| {
                let (expected, rest) = match errors.first().map(|(_, error)| error) {
                    Some(load::Error::Lex(errors)) if !errors.is_empty() => (errors[0].0.as_str(), errors[0].1),
                    Some(load::Error::Parse(errors)) if !errors.is_empty() => (errors[0].0.as_str(), errors[0].1),
                    _ => ("a filter without imports", self.code.as_str()),
                };
                let offset = (rest.as_ptr() as usize).saturating_sub(self.code.as_ptr() as usize);
                invalid(msg!(
                    "jq.syntax",
                    expected = expected,
                    at = self.code.get(..offset).unwrap_or(&self.code).chars().count() + 1
                ))
            })?;
        let names: Vec<_> = self.variables.iter().map(|(name, _)| format!("${name}")).collect();
        Compiler::default().with_funs(funs).with_global_vars(names.iter().map(String::as_str)).compile(modules).map_err(
            |errors| {
                invalid(msg!(
                    "jq.undefined",
                    name = errors
                        .iter()
                        .flat_map(|(_, undefined)| undefined)
                        .map(|(name, _)| *name)
                        .next()
                        .unwrap_or_default()
                ))
            },
        )
    }

    fn could_run_away(&self) -> bool {
        let mut names = self.code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
        // Text can be multiplied, and each further generator multiplies the results.
        let multiplies = self.code.contains('*')
            || self.code.matches("[]").count()
                + self.code.matches("..").count() * 2
                + self.code.matches('|').count() / 4
                > 3;
        self.code.len() > LONGEST_PLAIN_FILTER
            || multiplies
            || self.code.contains('$') && self.code.matches("[]").count() > 1
            || names.any(|name| UNBOUNDED.contains(&name))
    }

    /// Prints nothing unless the whole filter succeeds.
    pub fn run(&self, context: &Context, meta: &Value, payload: &Payload, out: &mut dyn Write) -> Result<()> {
        let options = context.options();
        with_rows(payload, |rows| {
            let task = Task {
                filter: self.clone(),
                meta: meta.clone(),
                is_list: matches!(payload, Payload::Rows(..)),
                input_bytes: rows.size(),
                indent: options.indent,
                ascii: options.ascii,
                exact: options.out.is_some(),
            };
            let left = options.timeout.map(|timeout| timeout.saturating_sub(context.started.elapsed()));
            let printed = match self.could_run_away() || left.is_some() {
                true => task.run_in_child(&mut rows.reader(), left)?,
                false => task.run(&mut rows.reader())?,
            };
            put(out, &printed)
        })
    }
}

impl Task {
    fn run(&self, rows: &mut dyn BufRead) -> Result<Vec<u8>> {
        let filter = self.filter.compile()?;
        let parse = |json: &[u8]| jaq_json::read::parse_single(json).map_err(Error::bug);
        let (mut values, mut line) = (Vec::new(), Vec::new());
        while rows.read_until(b'\n', &mut line).map_err(files::scratch_failed)? > 0 {
            values.push(parse(&line)?);
            line.clear();
        }
        let data = if self.is_list { values.into_iter().collect() } else { values.pop().unwrap_or_default() };
        let fields = [
            ("ok", Val::Bool(true)),
            ("status", "success".to_owned().into()),
            ("meta", parse(self.meta.to_string().as_bytes())?),
            ("data", data),
        ];
        // Freeing it row by row would only take time.
        let envelope = std::mem::ManuallyDrop::new(Val::obj(
            fields.into_iter().map(|(name, value)| (name.to_owned().into(), value)).collect(),
        ));
        let variables = Vars::new(self.filter.variables.iter().map(|(_, value)| Val::from(value.clone())));
        let most_bytes = limits::REPLY_BYTES.max(self.input_bytes.saturating_mul(8));
        let (mut printed, mut json) = (Vec::new(), Vec::new());
        for result in filter.id.run((Ctx::<JustLut<Val>>::new(&filter.lut, variables), Val::clone(&envelope))) {
            let value = result.map_err(|thrown| {
                let cause = thrown.get_err().map(|error| error.to_string()).unwrap_or_default();
                Error::new(Subtype::JqFailed, msg!("jq.failed", cause = cause.chars().take(300).collect::<String>()))
            })?;
            json.clear();
            match &value {
                Val::TStr(text) | Val::BStr(text) => {
                    put(&mut printed, self.clean(&String::from_utf8_lossy(text)).as_bytes())?
                }
                value => {
                    jaq_json::write::write(&mut json, &Default::default(), 0, value).map_err(Error::bug)?;
                    self.write_json(&json, &mut printed)?;
                }
            }
            printed.push(b'\n');
            if printed.len() as u64 > most_bytes {
                return Err(Error::new(
                    Subtype::JqLimit,
                    msg!("jq.too_much_output", limit = limits::in_mib(most_bytes)),
                ));
            }
        }
        Ok(printed)
    }

    fn clean<'a>(&self, text: &'a str) -> std::borrow::Cow<'a, str> {
        if self.exact { text.into() } else { unsafe_text::strip(text, &mut 0) }
    }

    fn write_json(&self, json: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let text = String::from_utf8_lossy(json);
        let parsed = (self.indent || unsafe_text::json_needs_a_look(json))
            .then(|| serde_json::from_str::<Value>(&text).ok())
            .flatten();
        let text = parsed.map_or(text, |mut value| {
            if !self.exact {
                unsafe_text::strip_value(&mut value, &mut 0);
            }
            if self.indent { format!("{value:#}") } else { value.to_string() }.into()
        });
        write_json_text(out, text.as_bytes(), self.ascii)
    }

    fn run_in_child(&self, rows: &mut dyn BufRead, left: Option<Duration>) -> Result<Vec<u8>> {
        let allowed = left.unwrap_or(USUAL_TIME + Duration::from_secs(self.input_bytes / BYTES_A_SECOND));
        let start = |program| {
            Command::new(program).arg(CHILD).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
        };
        let (mut child, started) = (std::env::current_exe().and_then(start).map_err(Error::bug)?, Instant::now());
        let (sender, receiver) = std::sync::mpsc::channel();
        let (mut stdin, mut stdout) =
            child.stdin.take().zip(child.stdout.take()).ok_or_else(|| Error::bug("the child has no pipes"))?;
        std::thread::spawn(move || {
            let mut printed = Vec::new();
            sender.send(stdout.read_to_end(&mut printed).map(|_| printed))
        });
        // A child that stops reading has failed, and its exit says how.
        let fed = writeln!(stdin, "{}", json!(self)).and_then(|()| std::io::copy(rows, &mut stdin));
        if let Some(cause) = fed.err().filter(|cause| cause.kind() != std::io::ErrorKind::BrokenPipe) {
            let _ = child.kill().and_then(|()| child.wait());
            return Err(files::scratch_failed(cause));
        }
        drop(stdin);
        let printed =
            receiver.recv_timeout(allowed.saturating_sub(started.elapsed())).inspect_err(|_| drop(child.kill()));
        match (printed, child.wait().ok().and_then(|status| status.code())) {
            (Ok(Ok(printed)), Some(0)) => Ok(printed),
            (Ok(Ok(error)), Some(1)) => Err(serde_json::from_slice(&error).map_err(Error::bug)?),
            (Err(_), _) if left.is_some() => {
                Err(Error::new(Subtype::Timeout, msg!("jq.too_slow", seconds = allowed.as_secs_f64().ceil())))
            }
            (Err(_), _) => Err(Error::new(Subtype::JqLimit, msg!("jq.too_slow", seconds = allowed.as_secs()))),
            _ => Err(Error::new(Subtype::JqLimit, msg!("jq.ran_away"))),
        }
    }
}

fn on_deep_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map_err(Error::bug)?;
        thread.join().unwrap_or_else(|_| Err(Error::new(Subtype::JqLimit, msg!("jq.ran_away"))))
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
            for (resource, most) in
                [(Resource::As, USUAL_MEMORY + task.input_bytes * 40), (Resource::Core, 0), (Resource::Cpu, seconds)]
            {
                let _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
            }
        }
        task.run(&mut input)
    });
    let (bytes, code) = result.map_or_else(|error| (json!(error).to_string().into(), 1), |printed| (printed, 0));
    let mut out = std::io::stdout().lock();
    out.write_all(&bytes).and_then(|()| out.flush()).map_or(2, |()| code)
}
