//! Calls of built-in functions, operators, the construction of arrays and objects, and `try`.

use std::rc::Rc;

use super::environment::Environment;
use super::item::{Flow, Item, Out};
use super::machine::Machine;
use crate::builtins::{Function, MOST_ARGUMENTS};
use crate::expr::{Entry, Expr};
use crate::operators::Operator;
use crate::paths;
use crate::stop::Stop;
use crate::value::{Text, Value};

impl<'a> Machine<'a> {
    /// The last argument varies most slowly.
    pub fn builtin(
        &self,
        function: Function,
        arguments: &'a [Expr],
        env: &Environment<'a>,
        input: Item,
        values: &mut [Value; MOST_ARGUMENTS],
        out: Out,
    ) -> Flow {
        let Some((last, others)) = arguments.split_last() else {
            return out(Item {
                value: function(input.value, values)?,
                trail: input.trail,
            });
        };
        self.with_each(last, env, input, &mut |value, input| {
            values[others.len()] = value;
            self.builtin(function, others, env, input, values, out)
        })
    }

    /// The right side varies most slowly.
    pub fn binary(
        &self,
        operator: Operator,
        left: &'a Expr,
        right: &'a Expr,
        env: &Environment<'a>,
        input: Item,
        out: Out,
    ) -> Flow {
        self.with_each(right, env, input, &mut |right, Item { value, trail }| {
            self.run(left, env, value.into(), &mut |left| {
                out(Item::on(&trail, operator(left.value, &right)?))
            })
        })
    }

    pub fn logical(
        &self,
        decided_by: bool,
        left: &'a Expr,
        right: &'a Expr,
        env: &Environment<'a>,
        input: Item,
        out: Out,
    ) -> Flow {
        let value = input.value.clone();
        self.run(left, env, input, &mut |left| {
            if left.value.is_true() == decided_by {
                return out(left.with(decided_by.into()));
            }
            self.run(right, env, left.with(value.clone()), &mut |right| {
                out(Item {
                    value: right.value.is_true().into(),
                    ..right
                })
            })
        })
    }

    pub fn alternative(
        &self,
        left: &'a Expr,
        right: &'a Expr,
        env: &Environment<'a>,
        input: Item,
        out: Out,
    ) -> Flow {
        let mut found = false;
        self.run(left, env, input.clone(), &mut |item| {
            if !item.value.is_true() {
                return Ok(());
            }
            found = true;
            out(item)
        })?;
        if found {
            Ok(())
        } else {
            self.run(right, env, input, out)
        }
    }

    pub fn array(&self, inner: &'a Expr, env: &Environment<'a>, input: Item, out: Out) -> Flow {
        let (mut items, trail) = (Vec::new(), input.trail.clone());
        if !env.may_give_several(inner) {
            items.reserve_exact(1);
        }
        self.run(inner, env, input, &mut |item| {
            items.push(item.value);
            Ok(())
        })?;
        out(Item {
            value: items.into(),
            trail,
        })
    }

    /// `fields` has the entries before these. The first entry varies most slowly.
    pub fn object(
        &self,
        entries: &'a [Entry],
        env: &Environment<'a>,
        input: &Item,
        fields: &mut Vec<(Text, Value)>,
        out: Out,
    ) -> Flow {
        let Some((entry, rest)) = entries.split_first() else {
            return out(Item::on(
                &input.trail,
                Value::Object(Rc::new(fields.iter().cloned().collect())),
            ));
        };
        self.with_each(&entry.key, env, input.clone(), &mut |key, copy| {
            let mut go_on = |value, _| {
                let Value::String(name) = &key else {
                    return Err(Stop::error(format!(
                        "Cannot use {} as object key",
                        key.described()
                    )));
                };
                fields.push((name.clone(), value));
                let flow = self.object(rest, env, input, fields, out);
                fields.pop();
                flow
            };
            match &entry.value {
                Some(value) => self.with_each(value, env, copy, &mut go_on),
                None => go_on(paths::index(&input.value, &key)?, copy),
            }
        })
    }

    /// Catches the failures of `body`, but not those of what follows it.
    pub fn attempt(
        &self,
        body: &'a Expr,
        handler: Option<&'a Expr>,
        env: &Environment<'a>,
        input: Item,
        out: Out,
    ) -> Flow {
        let (trail, mut failed_later) = (input.trail.clone(), false);
        let flow = self.run(body, env, input, &mut |item| {
            let flow = out(item);
            failed_later = flow.is_err();
            flow
        });
        match (flow, handler) {
            (flow, _) if failed_later => flow,
            (Err(Stop::Error(_) | Stop::Break(_)), None) => Ok(()),
            (Err(Stop::Error(value)), Some(handler)) => {
                self.run(handler, env, Item { value, trail }, out)
            }
            (Err(Stop::Break(_)), Some(_)) => Err(Stop::unsupported("catching a `break`")),
            (flow, _) => flow,
        }
    }
}
