//! What a filter can see and do, as far as its form shows.

use crate::expr::{Expr, Kind};
use crate::value::Value;

/// One step into a value.
#[derive(Debug, PartialEq)]
pub enum Step<'a> {
    /// `.name`
    Field(&'a str),
    /// `.[]`
    Each,
}

/// The steps that a filter takes first. Nothing after them sees more of the input than they lead to.
#[derive(Debug, Default, PartialEq)]
pub struct Opening<'a> {
    pub steps: Vec<Step<'a>>,
    /// They stand within `[…]`, so what follows may see all their results at once.
    pub is_gathered: bool,
}

impl<'a> Opening<'a> {
    pub(crate) fn of(expr: &'a Expr) -> Self {
        let mut opening = Self::default();
        opening.follow(expr);
        opening
    }

    /// Whether the expression is only steps, so that those after it may be added.
    fn follow(&mut self, expr: &'a Expr) -> bool {
        let (target, step) = match &*expr.kind {
            Kind::Identity => return true,
            Kind::Pipe(first, then) => return self.follow(first) && self.follow(then),
            Kind::Array(inner) if !self.steps.contains(&Step::Each) => {
                self.is_gathered = true;
                self.follow(inner);
                return false;
            }
            Kind::Each { target, .. } => (target, Some(Step::Each)),
            // A computed key would be given the whole input.
            Kind::Index { target, key, .. } => match key.as_literal() {
                Some(key) => (target, key.as_str().map(Step::Field)),
                None => return false,
            },
            _ => return false,
        };
        let (true, Some(step)) = (self.follow(target), step) else {
            return false;
        };
        self.steps.push(step);
        true
    }
}

pub fn only_picks(expr: &Expr) -> bool {
    match &*expr.kind {
        Kind::Identity => true,
        Kind::Builtin { name, .. } => &**name == "length",
        Kind::Array(inner) | Kind::Each { target: inner, .. } => only_picks(inner),
        Kind::Pipe(first, then) => only_picks(first) && only_picks(then),
        Kind::Index { target, key, .. } => {
            matches!(
                key.as_literal(),
                Some(Value::String(_) | Value::Number(_) | Value::Object(_))
            ) && only_picks(target)
        }
        _ => false,
    }
}
