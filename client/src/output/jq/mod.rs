//! `--jq`. A filter that could run away runs in a child process, since a stack overflow cannot be caught.

mod child;
mod reach;
mod task;

use std::io::Write;

use jaq_core::Compiler;
use jaq_core::data::JustLut;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_json::Val;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use yuan_shared::{Error, Result, Subtype, limits, msg};

use self::child::on_deep_stack;
pub use self::child::{CHILD, child};
use self::task::Task;
use super::Payload;
use super::render::{put, with_rows};
use crate::context::Context;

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

#[derive(Clone, Serialize, Deserialize)]
pub struct Filter {
    code: String,
    variables: Vec<(String, String)>,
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
