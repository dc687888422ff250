//! The bindings in scope while a filter runs, newest first.

use std::rc::Rc;

use crate::expr::{Binding, Count, Estimate, Expr};
use crate::value::Value;

#[derive(Clone)]
pub enum Bound<'a> {
    Variable(Value),
    /// An argument, with the bindings of its caller.
    Parameter(&'a Expr, Environment<'a>),
    Label(u64),
}

#[derive(Clone, Default)]
pub struct Environment<'a>(Option<Rc<Link<'a>>>);

struct Link<'a> {
    bound: Bound<'a>,
    outer: Environment<'a>,
    /// The largest count of any parameter in scope.
    count: Count,
}

impl<'a> Environment<'a> {
    pub fn with(&self, bound: Bound<'a>) -> Self {
        let count = match &bound {
            Bound::Parameter(argument, caller) => caller.count_of(argument).max(self.count()),
            _ => self.count(),
        };
        Self(Some(Rc::new(Link {
            bound,
            outer: self.clone(),
            count,
        })))
    }

    /// Without its newest bindings.
    pub fn outer(&self, distance: usize) -> &Self {
        (0..distance).fold(self, |environment, _| &environment.newest().outer)
    }

    pub fn get(&self, distance: usize) -> &Bound<'a> {
        &self.outer(distance).newest().bound
    }

    fn newest(&self) -> &Link<'a> {
        self.0
            .as_ref()
            .expect("the compiler counts only bindings that exist")
    }

    fn count(&self) -> Count {
        self.0.as_ref().map_or(Count::One, |link| link.count)
    }

    fn settle(&self, estimate: Estimate) -> Count {
        if estimate.depends_on_parameters {
            estimate.own.max(self.count())
        } else {
            estimate.own
        }
    }

    pub fn count_of(&self, expr: &Expr) -> Count {
        self.settle(expr.count)
    }

    pub fn may_match_again(&self, binding: &Binding) -> bool {
        self.settle(binding.count()) == Count::Any
    }

    pub fn may_give_several(&self, expr: &Expr) -> bool {
        self.count_of(expr) == Count::Any
    }
}
