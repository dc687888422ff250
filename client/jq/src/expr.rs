//! A compiled filter. Names are gone: a variable, parameter or label is its distance from the newest binding in scope.

use crate::builtins::Function;
use crate::operators::Operator;
use crate::value::Value;

/// How many results an expression gives unless it fails.
///
/// An expression that cannot give several is run to its end before what follows it. That frees its copy of the
/// input, so that a change is made in place, and it lets a recursive call in last place use no stack.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Count {
    One,
    AtMostOne,
    Any,
}

/// What is known of a count before the filter runs.
#[derive(Clone, Copy)]
pub struct Estimate {
    /// The count, if each parameter gives one result.
    pub own: Count,
    pub depends_on_parameters: bool,
}

impl Estimate {
    pub const ONE: Self = Self {
        own: Count::One,
        depends_on_parameters: false,
    };
    const AT_MOST_ONE: Self = Self {
        own: Count::AtMostOne,
        ..Self::ONE
    };
    pub const ANY: Self = Self {
        own: Count::Any,
        ..Self::ONE
    };

    fn max(self, other: Self) -> Self {
        Self {
            own: self.own.max(other.own),
            depends_on_parameters: self.depends_on_parameters || other.depends_on_parameters,
        }
    }
}

pub struct Expr {
    pub kind: Box<Kind>,
    pub count: Estimate,
}

pub enum Kind {
    Identity,
    Empty,
    Literal(Value),
    Variable(usize),
    Parameter(usize),
    /// `outer` is how many bindings were made since the definition. `count` is that of its body.
    Call {
        definition: usize,
        outer: usize,
        arguments: Vec<Expr>,
        count: Estimate,
    },
    Builtin {
        name: Box<str>,
        function: Function,
        arguments: Vec<Expr>,
    },
    /// `optional` hides only the failure of this step.
    Index {
        target: Expr,
        key: Expr,
        optional: bool,
    },
    Each {
        target: Expr,
        optional: bool,
    },
    Array(Expr),
    Object(Vec<Entry>),
    Pipe(Expr, Expr),
    Comma(Expr, Expr),
    Binary(Operator, Expr, Expr),
    /// `and` is decided by a false left side, and `or` by a true one.
    Logical {
        decided_by: bool,
        left: Expr,
        right: Expr,
    },
    Alternative(Expr, Expr),
    If {
        condition: Expr,
        then: Expr,
        otherwise: Expr,
    },
    Try {
        body: Expr,
        handler: Option<Expr>,
    },
    Bind {
        source: Expr,
        binding: Binding,
        body: Expr,
    },
    Reduce(Fold),
    Foreach(Fold, Expr),
    Label(Expr),
    Break(usize),
    Path(Expr),
    GetPath(Expr),
    Last(Expr),
    Range(Expr, Expr),
    /// `|=`
    Update {
        paths: Expr,
        update: Expr,
    },
    /// `=`, or with an operator `+=` and its like.
    Assign {
        paths: Expr,
        operator: Option<Operator>,
        value: Expr,
    },
}

pub struct Entry {
    pub key: Expr,
    /// Without one, the value is the input's field of that name.
    pub value: Option<Expr>,
}

pub struct Fold {
    pub source: Expr,
    pub binding: Binding,
    pub start: Expr,
    pub update: Expr,
}

pub struct Binding {
    /// The alternatives of `?//`.
    pub patterns: Vec<Pattern>,
    pub variables: usize,
}

#[derive(Default)]
pub struct Pattern {
    /// Which of the binding's variables takes the whole value.
    pub variable: Option<usize>,
    /// Keys, and the patterns for what is at them, in the order that they are tried.
    pub parts: Vec<(Expr, Pattern)>,
}

impl Binding {
    pub fn one_variable() -> Self {
        Self {
            patterns: vec![Pattern {
                variable: Some(0),
                parts: Vec::new(),
            }],
            variables: 1,
        }
    }

    pub fn is_one_variable(&self) -> bool {
        matches!(&self.patterns[..], [pattern] if pattern.parts.is_empty())
    }

    pub fn count(&self) -> Estimate {
        match &self.patterns[..] {
            [pattern] => pattern.count(),
            _ => Estimate::ANY,
        }
    }
}

impl Pattern {
    fn count(&self) -> Estimate {
        self.parts
            .iter()
            .map(|(key, part)| key.count.max(part.count()))
            .fold(Estimate::ONE, Estimate::max)
    }
}

impl Expr {
    pub fn literal(value: impl Into<Value>) -> Self {
        Kind::Literal(value.into()).into()
    }

    pub fn as_literal(&self) -> Option<&Value> {
        match &*self.kind {
            Kind::Literal(value) => Some(value),
            _ => None,
        }
    }
}

impl From<Kind> for Expr {
    fn from(kind: Kind) -> Self {
        Self {
            count: kind.count(),
            kind: kind.into(),
        }
    }
}

impl Kind {
    fn count(&self) -> Estimate {
        fn most<'a>(parts: impl IntoIterator<Item = &'a Expr>) -> Estimate {
            parts
                .into_iter()
                .map(|part| part.count)
                .fold(Estimate::ONE, Estimate::max)
        }
        match self {
            Self::Identity | Self::Literal(_) | Self::Variable(_) | Self::Break(_) => Estimate::ONE,
            Self::Array(_) | Self::Update { .. } => Estimate::ONE,
            Self::Parameter(_) => Estimate {
                depends_on_parameters: true,
                ..Estimate::ONE
            },
            Self::Empty | Self::Last(_) => Estimate::AT_MOST_ONE,
            Self::Each { .. } | Self::Comma(..) | Self::Foreach(..) | Self::Range(..) => {
                Estimate::ANY
            }
            Self::Call {
                arguments, count, ..
            } => most(arguments).max(*count),
            Self::Builtin { arguments, .. } => most(arguments),
            Self::Index {
                target,
                key,
                optional: false,
            } => most([target, key]),
            Self::Index {
                target,
                key,
                optional: true,
            } => most([target, key]).max(Estimate::AT_MOST_ONE),
            Self::Object(entries) => most(
                entries
                    .iter()
                    .flat_map(|entry| [&entry.key].into_iter().chain(&entry.value)),
            ),
            Self::Pipe(left, right)
            | Self::Binary(_, left, right)
            | Self::Logical { left, right, .. }
            | Self::Alternative(left, right)
            | Self::Try {
                body: left,
                handler: Some(right),
            } => most([left, right]),
            Self::If {
                condition,
                then,
                otherwise,
            } => most([condition, then, otherwise]),
            Self::Try {
                body,
                handler: None,
            }
            | Self::Label(body) => body.count.max(Estimate::AT_MOST_ONE),
            Self::Bind {
                source,
                binding,
                body,
            } => most([source, body]).max(binding.count()),
            Self::Reduce(fold) => fold.start.count,
            Self::Path(inner) | Self::GetPath(inner) | Self::Assign { value: inner, .. } => {
                inner.count
            }
        }
    }
}
