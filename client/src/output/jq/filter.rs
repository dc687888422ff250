//! A filter's text, and its compilation.

use jaq_core::Compiler;
use jaq_core::data::JustLut;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_json::Val;
use serde::{Deserialize, Serialize};
use yuan_shared::{Error, Result, Subtype, limits, msg};

use super::reach;

const PRELUDE: &str = include_str!("prelude.jq");
/// These reach outside the filter: the environment, standard error, or the process's exit.
const WITHHELD: [&str; 5] = ["env", "input", "inputs", "halt", "halt_error"];
/// Compiling a longer filter may need more stack than the main thread has.
const LONGEST_SHORT_FILTER: usize = 400;
const LONGEST_FILTER: usize = 64 * 1024;

#[derive(Clone, Serialize, Deserialize)]
pub struct Filter {
    pub(super) code: String,
    pub(super) variables: Vec<(String, String)>,
    /// It only picks from its input, so it needs neither the library nor a child process.
    pub(super) is_plain: bool,
}

impl Filter {
    pub(super) fn new(code: String, variables: Vec<(String, String)>) -> Result<Self> {
        if code.len() > LONGEST_FILTER || nesting(&code) > limits::NESTING {
            return Err(Error::new(Subtype::JqLimit, msg!("jq.too_long")));
        }
        Ok(Self {
            is_plain: code.len() <= LONGEST_SHORT_FILTER && reach::only_picks(&code),
            code,
            variables,
        })
    }

    pub(super) fn is_short(&self) -> bool {
        self.code.len() <= LONGEST_SHORT_FILTER
    }

    pub(super) fn compile(&self) -> Result<jaq_core::Filter<JustLut<Val>>> {
        let mut defs = Vec::new();
        if !self.is_plain {
            let own = load::parse(PRELUDE, |parser| parser.defs())
                .ok_or_else(|| Error::bug("the jq prelude is invalid"))?;
            let library = jaq_core::defs()
                .chain(jaq_std::defs())
                .chain(jaq_json::defs());
            defs.extend(library.filter(|def| !WITHHELD.contains(&def.name)));
            defs.extend(own);
        }
        let funs = jaq_core::funs()
            .chain(jaq_std::funs())
            .chain(jaq_json::funs())
            .filter(|(name, ..)| !WITHHELD.contains(name));
        let arena = Arena::default();
        let file = File {
            code: self.code.as_str(),
            path: (),
        };
        let modules = Loader::new(defs)
            .load(&arena, file)
            .map_err(|errors| self.syntax_error(errors.first().map(|(_, error)| error)))?;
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
                let mut undefined = errors.iter().flat_map(|(_, undefined)| undefined);
                let name = undefined.next().map_or("", |(name, _)| name);
                Error::new(Subtype::JqSyntax, msg!("jq.undefined", name = name))
            })
    }

    fn syntax_error(&self, error: Option<&load::Error<&str>>) -> Error {
        let first = match error {
            Some(load::Error::Lex(errors)) => errors
                .first()
                .map(|(expected, rest)| (expected.as_str(), *rest)),
            Some(load::Error::Parse(errors)) => errors
                .first()
                .map(|(expected, rest)| (expected.as_str(), *rest)),
            _ => None,
        };
        let (expected, rest) = first.unwrap_or(("a filter without imports", &self.code));
        let offset = rest
            .as_ptr()
            .addr()
            .saturating_sub(self.code.as_ptr().addr());
        let before = self.code.get(..offset).unwrap_or(&self.code);
        let at = before.chars().count() + 1;
        let message = msg!("jq.syntax", expected = expected, at = at);
        Error::new(Subtype::JqSyntax, message)
    }
}

/// The most brackets that are open at once.
fn nesting(code: &str) -> usize {
    let (mut depth, mut deepest) = (0usize, 0);
    for character in code.chars() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
