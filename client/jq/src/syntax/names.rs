//! What is in scope, and the functions that need no definition.

use super::lexer::{Mistake, Result};
use crate::builtins;
use crate::expr::{Expr, Kind};

const LIBRARY: &str = include_str!("../library.jq");

/// jq's functions that reach outside the filter, or whose last digits depend on its C library.
const WITHHELD: &[&str] = &[
    "env",
    "input",
    "inputs",
    "input_filename",
    "input_line_number",
    "halt",
    "halt_error",
    "builtins",
    "modulemeta",
    "get_search_list",
    "get_jq_origin",
    "get_prog_origin",
    "gamma",
    "lgamma",
    "lgamma_r",
    "tgamma",
    "erf",
    "erfc",
    "j0",
    "j1",
    "jn",
    "y0",
    "y1",
    "yn",
    "asinh",
    "acosh",
    "atanh",
    "cbrt",
    "exp10",
    "scalb",
    "import",
    "include",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Name<'a> {
    Variable(&'a str),
    Label(&'a str),
    Parameter(&'a str),
    /// Unlike the others, it is no binding when the filter runs.
    Definition {
        name: &'a str,
        arity: usize,
        index: usize,
    },
}

#[derive(Default)]
pub struct Scope<'a> {
    pub names: Vec<Name<'a>>,
}

impl<'a> Scope<'a> {
    /// The newest name that is wanted, and how many bindings are newer.
    pub fn find(&self, is_wanted: impl Fn(Name) -> bool) -> Option<(Name<'a>, usize)> {
        let position = self.names.iter().rposition(|&name| is_wanted(name))?;
        Some((self.names[position], bindings(&self.names[position + 1..])))
    }

    pub fn distance(&self, wanted: Name) -> Option<usize> {
        self.find(|name| name == wanted)
            .map(|(_, distance)| distance)
    }

    pub fn depth(&self) -> usize {
        bindings(&self.names)
    }
}

fn bindings(names: &[Name]) -> usize {
    names
        .iter()
        .filter(|name| !matches!(name, Name::Definition { .. }))
        .count()
}

/// The library's definition, from just after its `def`.
pub fn library_source(name: &str, arity: usize) -> Option<&'static str> {
    LIBRARY
        .split("\ndef ")
        .skip(1)
        .find(|source| match source.strip_prefix(name) {
            Some(rest) if rest.starts_with('(') => rest
                .split(')')
                .next()
                .is_some_and(|list| list.split(';').count() == arity),
            Some(rest) => rest.starts_with(':') && arity == 0,
            None => false,
        })
}

pub fn builtin(name: &str, mut arguments: Vec<Expr>) -> Result<Expr> {
    let arity = arguments.len();
    if let Some(function) = builtins::find(name, arity) {
        return Ok(Kind::Builtin {
            name: name.into(),
            function,
            arguments,
        }
        .into());
    }
    let last = arguments.pop();
    let kind = match (name, arguments.pop(), last) {
        ("empty", None, None) => Kind::Empty,
        ("path", None, Some(paths)) => Kind::Path(paths),
        ("getpath", None, Some(path)) => Kind::GetPath(path),
        ("last", None, Some(source)) => Kind::Last(source),
        ("_range", Some(start), Some(end)) if arity == 2 => Kind::Range(start, end),
        _ if WITHHELD.contains(&name) => return Err(Mistake::Withheld(name.into())),
        _ => return Err(Mistake::Undefined(format!("{name}/{arity}"))),
    };
    Ok(kind.into())
}
