//! `as`, `reduce` and `foreach`.

use std::mem::take;

use super::environment::{Bound, Environment};
use super::item::{Flow, Item, Out, Trail};
use super::machine::Machine;
use crate::expr::{Binding, Expr, Fold, Pattern};
use crate::stop::Stop;
use crate::value::Value;

/// Takes the variables' values, and the steps that a pattern took to reach them.
type Matched<'o> = &'o mut dyn FnMut(&mut [Value], Trail) -> Flow;

impl<'a> Machine<'a> {
    pub fn bind(
        &self,
        source: &'a Expr,
        binding: &'a Binding,
        body: &'a Expr,
        env: &Environment<'a>,
        input: Item,
        out: Out,
    ) -> Flow {
        self.with_each(source, env, input, &mut |value, mut input| {
            let is_needed_again = env.may_match_again(binding);
            self.destructure(
                binding,
                env,
                Item::on(&input.trail, value),
                &mut |env, trail| {
                    let value = if is_needed_again {
                        input.value.clone()
                    } else {
                        take(&mut input.value)
                    };
                    self.run(body, env, Item { value, trail }, out)
                },
            )
        })
    }

    pub fn reduce(&self, fold: &'a Fold, env: &Environment<'a>, input: Item, out: Out) -> Flow {
        let mut whole = input.value.clone();
        self.run(
            &fold.start,
            env,
            input,
            &mut |Item {
                      value: mut state,
                      trail,
                  }| {
                // If there are several starts, jq gives the input only to the source of the first.
                self.run(
                    &fold.source,
                    env,
                    Item::on(&trail, take(&mut whole)),
                    &mut |item| {
                        self.destructure(&fold.binding, env, item, &mut |env, trail| {
                            self.run(
                                &fold.update,
                                env,
                                Item {
                                    value: take(&mut state),
                                    trail,
                                },
                                &mut |next| {
                                    state = next.value;
                                    Ok(())
                                },
                            )
                        })
                    },
                )?;
                out(Item {
                    value: state,
                    trail,
                })
            },
        )
    }

    pub fn foreach(
        &self,
        fold: &'a Fold,
        extract: &'a Expr,
        env: &Environment<'a>,
        input: Item,
        out: Out,
    ) -> Flow {
        let whole = input.value.clone();
        self.run(
            &fold.start,
            env,
            input,
            &mut |Item {
                      value: mut state,
                      trail,
                  }| {
                self.run(
                    &fold.source,
                    env,
                    Item {
                        value: whole.clone(),
                        trail,
                    },
                    &mut |item| {
                        self.destructure(&fold.binding, env, item, &mut |env, trail| {
                            self.run(
                                &fold.update,
                                env,
                                Item {
                                    value: take(&mut state),
                                    trail,
                                },
                                &mut |next| {
                                    state = next.value.clone();
                                    self.run(extract, env, next, out)
                                },
                            )
                        })
                    },
                )
            },
        )
    }

    /// Any failure, even of what follows, moves on to the next alternative.
    fn destructure(
        &self,
        binding: &'a Binding,
        env: &Environment<'a>,
        item: Item,
        then: &mut dyn FnMut(&Environment<'a>, Trail) -> Flow,
    ) -> Flow {
        if binding.is_one_variable() {
            return then(&env.with(Bound::Variable(item.value)), item.trail);
        }
        let mut flow = Ok(());
        for pattern in &binding.patterns {
            let mut values = vec![Value::Null; binding.variables];
            flow = self.match_pattern(
                pattern,
                env,
                item.clone(),
                &mut values,
                &mut |values, trail| {
                    then(
                        &values.iter().fold(env.clone(), |env, value| {
                            env.with(Bound::Variable(value.clone()))
                        }),
                        trail,
                    )
                },
            );
            if !matches!(flow, Err(Stop::Error(_) | Stop::Break(_))) {
                break;
            }
        }
        flow
    }

    fn match_pattern(
        &self,
        pattern: &'a Pattern,
        env: &Environment<'a>,
        item: Item,
        values: &mut [Value],
        then: Matched,
    ) -> Flow {
        if let Some(variable) = pattern.variable {
            values[variable] = item.value.clone();
        }
        self.match_parts(&pattern.parts, env, item, values, then)
    }

    fn match_parts(
        &self,
        parts: &'a [(Expr, Pattern)],
        env: &Environment<'a>,
        whole: Item,
        values: &mut [Value],
        then: Matched,
    ) -> Flow {
        let Some(((key, pattern), rest)) = parts.split_first() else {
            return then(values, whole.trail);
        };
        self.with_each(key, env, whole, &mut |key, whole| {
            let Some(part) = whole.clone().index(&key, false)? else {
                return Ok(());
            };
            self.match_pattern(pattern, env, part, values, &mut |values, trail| {
                self.match_parts(
                    rest,
                    env,
                    Item {
                        value: whole.value.clone(),
                        trail,
                    },
                    values,
                    then,
                )
            })
        })
    }
}
