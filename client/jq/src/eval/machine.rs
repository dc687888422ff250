//! The evaluation of each kind of expression. `operations`, `binding` and `assignment` have the longer ones.

use std::cell::Cell;

use super::environment::{Bound, Environment};
use super::item::{Flow, Item, Out, Trail};
use crate::builtins;
use crate::expr::{Expr, Kind};
use crate::number::Number;
use crate::stop::{Result, Stop};
use crate::value::Value;

pub struct Machine<'a> {
    definitions: &'a [Expr],
    labels: Cell<u64>,
}

pub fn run(
    main: &Expr,
    definitions: &[Expr],
    input: Value,
    out: &mut dyn FnMut(Value) -> Flow,
) -> Flow {
    let machine = Machine {
        definitions,
        labels: Cell::new(0),
    };
    machine.run(main, &Environment::default(), input.into(), &mut |item| {
        out(item.value)
    })
}

impl<'a> Machine<'a> {
    /// Whatever stands in last place is run by the loop, so that `until` and its like use no stack.
    pub fn run(
        &self,
        mut expr: &'a Expr,
        env: &Environment<'a>,
        mut input: Item,
        out: Out,
    ) -> Flow {
        let (mut env, mut entered) = (env, None);
        loop {
            let inner;
            (expr, inner) = match &*expr.kind {
                Kind::Pipe(first, then) if !env.may_give_several(first) => {
                    let Some(item) = self.only(first, env, input)? else {
                        return Ok(());
                    };
                    input = item;
                    (then, None)
                }
                Kind::Comma(first, then) => {
                    self.run(first, env, input.clone(), out)?;
                    (then, None)
                }
                Kind::If {
                    condition,
                    then,
                    otherwise,
                } if !env.may_give_several(condition) => {
                    let Some(value) = self.only_value(condition, env, &input.value)? else {
                        return Ok(());
                    };
                    (if value.is_true() { then } else { otherwise }, None)
                }
                Kind::Bind {
                    source,
                    binding,
                    body,
                } if binding.is_one_variable() && !env.may_give_several(source) => {
                    let Some(value) = self.only_value(source, env, &input.value)? else {
                        return Ok(());
                    };
                    (body, Some(env.with(Bound::Variable(value))))
                }
                Kind::Call {
                    definition,
                    outer,
                    arguments,
                    ..
                } => (
                    &self.definitions[*definition],
                    Some(callee(env, *outer, arguments)),
                ),
                Kind::Parameter(distance) => match env.get(*distance) {
                    Bound::Parameter(argument, caller) => (*argument, Some(caller.clone())),
                    _ => unreachable!("the compiler found a parameter there"),
                },
                kind => return self.step(kind, env, input, out),
            };
            if let Some(inner) = inner {
                env = entered.insert(inner);
            }
        }
    }

    fn step(&self, kind: &'a Kind, env: &Environment<'a>, input: Item, out: Out) -> Flow {
        match kind {
            Kind::Identity => out(input),
            Kind::Empty => Ok(()),
            // A written number has no path, even where it equals the one that the path has reached.
            Kind::Literal(Value::Number(number)) if input.trail.is_some() => {
                out(input.with(Value::Number(number.unshared())))
            }
            Kind::Literal(value) => out(input.with(value.clone())),
            Kind::Variable(distance) => out(input.with(variable(env, *distance))),
            Kind::Builtin { name, .. } if input.trail.is_some() && builtins::takes_steps(name) => {
                Err(not_a_path())
            }
            Kind::Builtin {
                function,
                arguments,
                ..
            } => self.builtin(
                *function,
                arguments,
                env,
                input,
                &mut Default::default(),
                out,
            ),
            Kind::Index {
                target,
                key,
                optional,
            } => self.with_each(key, env, input, &mut |key, input| {
                self.run(target, env, input, &mut |item| {
                    item.index(&key, *optional)?.map_or(Ok(()), &mut *out)
                })
            }),
            Kind::Each { target, optional } => {
                self.run(target, env, input, &mut |item| item.each(*optional, out))
            }
            Kind::Array(inner) => self.array(inner, env, input, out),
            Kind::Object(entries) => self.object(
                entries,
                env,
                &input,
                &mut Vec::with_capacity(entries.len()),
                out,
            ),
            Kind::Pipe(first, then) => self.run(first, env, input, &mut |item| {
                self.run(then, env, item, out)
            }),
            Kind::Binary(operator, left, right) => {
                self.binary(*operator, left, right, env, input, out)
            }
            Kind::Logical {
                decided_by,
                left,
                right,
            } => self.logical(*decided_by, left, right, env, input, out),
            Kind::Alternative(left, right) => self.alternative(left, right, env, input, out),
            Kind::If {
                condition,
                then,
                otherwise,
            } => self.with_each(condition, env, input, &mut |value, input| {
                self.run(
                    if value.is_true() { then } else { otherwise },
                    env,
                    input,
                    out,
                )
            }),
            Kind::Try { body, handler } => self.attempt(body, handler.as_ref(), env, input, out),
            Kind::Bind {
                source,
                binding,
                body,
            } => self.bind(source, binding, body, env, input, out),
            Kind::Reduce(fold) => self.reduce(fold, env, input, out),
            Kind::Foreach(fold, extract) => self.foreach(fold, extract, env, input, out),
            Kind::Label(body) => {
                let label = self.new_label();
                ended_at(
                    label,
                    self.run(body, &env.with(Bound::Label(label)), input, out),
                )
            }
            Kind::Break(distance) => match env.get(*distance) {
                Bound::Label(label) => Err(Stop::Break(*label)),
                _ => unreachable!("the compiler found a label there"),
            },
            Kind::Path(inner) => {
                self.run(inner, env, Item::start_of_path(input.value), &mut |item| {
                    out(Item::on(&input.trail, item.path()?.into()))
                })
            }
            Kind::GetPath(path) => self.with_each(path, env, input, &mut |path, input| {
                out(input.get_path(&path)?)
            }),
            Kind::Last(source) => {
                let trail = input.trail.clone();
                self.only(source, env, input)?
                    .map_or(Ok(()), |last| out(Item::on(&trail, last.value)))
            }
            Kind::Range(start, end) => self.with_each(start, env, input, &mut |start, input| {
                self.with_each(end, env, input, &mut |end, input| {
                    range(&start, &end, input.into_trail(), out)
                })
            }),
            Kind::Update { .. } | Kind::Assign { .. } if input.trail.is_some() => Err(not_a_path()),
            Kind::Update { paths, update } => {
                out(self.update(paths, update, env, input.value)?.into())
            }
            Kind::Assign {
                paths,
                operator,
                value,
            } => self.with_each(value, env, input, &mut |value, input| {
                out(self
                    .assign(paths, *operator, &value, env, input.value)?
                    .into())
            }),
            Kind::Comma(..) | Kind::Call { .. } | Kind::Parameter(_) => {
                unreachable!("`run` takes these")
            }
        }
    }

    /// Runs the expression to its end, and gives its last result.
    pub fn only(&self, expr: &'a Expr, env: &Environment<'a>, input: Item) -> Result<Option<Item>> {
        let mut last = None;
        self.run(expr, env, input, &mut |item| {
            last = Some(item);
            Ok(())
        })?;
        Ok(last)
    }

    fn only_value(
        &self,
        expr: &'a Expr,
        env: &Environment<'a>,
        input: &Value,
    ) -> Result<Option<Value>> {
        Ok(match &*expr.kind {
            Kind::Literal(value) => Some(value.clone()),
            Kind::Variable(distance) => Some(variable(env, *distance)),
            _ => self
                .only(expr, env, input.clone().into())?
                .map(|item| item.value),
        })
    }

    /// Gives each value of an operand together with the input. The operand's own steps are no part of a path.
    pub fn with_each(
        &self,
        operand: &'a Expr,
        env: &Environment<'a>,
        input: Item,
        then: &mut dyn FnMut(Value, Item) -> Flow,
    ) -> Flow {
        if env.may_give_several(operand) {
            return self.run(operand, env, input.value.clone().into(), &mut |item| {
                then(item.value, input.clone())
            });
        }
        self.only_value(operand, env, &input.value)?
            .map_or(Ok(()), |value| then(value, input))
    }

    pub fn new_label(&self) -> u64 {
        self.labels.replace(self.labels.get() + 1)
    }
}

/// A `break` to this label is an ordinary end.
pub fn ended_at(label: u64, flow: Flow) -> Flow {
    match flow {
        Err(Stop::Break(target)) if target == label => Ok(()),
        other => other,
    }
}

fn variable(env: &Environment, distance: usize) -> Value {
    match env.get(distance) {
        Bound::Variable(value) => value.clone(),
        _ => unreachable!("the compiler found a variable there"),
    }
}

/// The bindings with which a definition's body starts.
fn callee<'a>(caller: &Environment<'a>, outer: usize, arguments: &'a [Expr]) -> Environment<'a> {
    arguments
        .iter()
        .fold(caller.outer(outer).clone(), |callee, argument| {
            callee.with(match *argument.kind {
                // Passed on as it is, so that a recursive function builds no chain of them.
                Kind::Parameter(distance) => caller.get(distance).clone(),
                _ => Bound::Parameter(argument, caller.clone()),
            })
        })
}

fn range(start: &Value, end: &Value, trail: Trail, out: Out) -> Flow {
    let (Value::Number(start), Value::Number(end)) = (start, end) else {
        return Err(Stop::error("Range bounds must be numeric"));
    };
    let mut next = start.clone();
    while next.compare(end).is_none_or(|order| order.is_lt()) {
        out(Item::on(&trail, Value::Number(next.clone())))?;
        next = next.plus(&Number::Integer(1));
    }
    Ok(())
}

fn not_a_path() -> Stop {
    Stop::unsupported("a computed value where a path is needed")
}
