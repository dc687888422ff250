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
/// A longer filter may need more stack than this thread has.
const LONGEST_PLAIN_FILTER: usize = 400;

#[derive(Clone, Serialize, Deserialize)]
pub struct Filter {
    code: String,
    variables: Vec<(String, String)>,
    /// It only picks from its input, so it needs neither the library nor a child process.
    is_plain: bool,
}

impl Filter {
    /// Checks the filter, so that a mistake in it shows before anything is sent.
    pub fn new(code: String, variables: Vec<(String, String)>) -> Result<Self> {
        let mut depth = 0i32;
        let deepest = code.chars().map(|c| {
            depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
            depth
        });
        if deepest.max().unwrap_or(0) as usize > limits::NESTING || code.len() > 64 * 1024 {
            return Err(Error::new(Subtype::JqLimit, msg!("jq.too_long")));
        }
        let is_plain = code.len() <= LONGEST_PLAIN_FILTER && reach::only_picks(&code);
        let filter = Self {
            code,
            variables,
            is_plain,
        };
        let check = || filter.compile().map(drop);
        if filter.code.len() > LONGEST_PLAIN_FILTER {
            on_deep_stack(check)
        } else {
            check()
        }?;
        Ok(filter)
    }

    fn compile(&self) -> Result<jaq_core::Filter<JustLut<Val>>> {
        let invalid = |message| Error::new(Subtype::JqSyntax, message);
        let mut defs = Vec::new();
        if !self.is_plain {
            let own = load::parse(PRELUDE, |parser| parser.defs())
                .ok_or_else(|| Error::bug("the jq prelude is invalid"))?;
            defs.extend(
                jaq_core::defs()
                    .chain(jaq_std::defs())
                    .chain(jaq_json::defs())
                    .filter(|def| !WITHHELD.contains(&def.name))
                    .chain(own),
            );
        }
        let funs = jaq_core::funs()
            .chain(jaq_std::funs())
            .chain(jaq_json::funs())
            .filter(|fun| !WITHHELD.contains(&fun.0));
        let arena = Arena::default();
        let modules = Loader::new(defs)
            .load(
                &arena,
                File {
                    code: self.code.as_str(),
                    path: (),
                },
            )
            .map_err(|errors| {
                let (expected, rest) = match errors.first().map(|(_, error)| error) {
                    Some(load::Error::Lex(errors)) if !errors.is_empty() => {
                        (errors[0].0.as_str(), errors[0].1)
                    }
                    Some(load::Error::Parse(errors)) if !errors.is_empty() => {
                        (errors[0].0.as_str(), errors[0].1)
                    }
                    _ => ("a filter without imports", self.code.as_str()),
                };
                let offset = (rest.as_ptr() as usize).saturating_sub(self.code.as_ptr() as usize);
                invalid(msg!(
                    "jq.syntax",
                    expected = expected,
                    at = self
                        .code
                        .get(..offset)
                        .unwrap_or(&self.code)
                        .chars()
                        .count()
                        + 1
                ))
            })?;
        let names: Vec<_> = self
            .variables
            .iter()
            .map(|(name, _)| format!("${name}"))
            .collect();
        Compiler::default()
            .with_funs(funs)
            .with_global_vars(names.iter().map(String::as_str))
            .compile(modules)
            .map_err(|errors| {
                invalid(msg!(
                    "jq.undefined",
                    name = errors
                        .iter()
                        .flat_map(|(_, undefined)| undefined)
                        .map(|(name, _)| *name)
                        .next()
                        .unwrap_or_default()
                ))
            })
    }

    /// Prints nothing unless the whole filter succeeds.
    pub fn run(
        &self,
        context: &Context,
        meta: &Value,
        payload: &Payload,
        out: &mut dyn Write,
    ) -> Result<()> {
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
            let left = options
                .timeout
                .map(|timeout| timeout.saturating_sub(context.started.elapsed()));
            let printed = match self.is_plain {
                true => task.run(&mut rows.reader())?,
                false => task.run_in_child(&mut rows.reader(), left)?,
            };
            put(out, &printed)
        })
    }
}
