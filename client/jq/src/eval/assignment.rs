//! `=`, `|=`, `+=` and their like.

use super::environment::Environment;
use super::item::{Flow, Item};
use super::machine::{Machine, ended_at};
use crate::expr::{Count, Expr};
use crate::operators::Operator;
use crate::paths;
use crate::stop::{Result, Stop};
use crate::value::Value;

impl<'a> Machine<'a> {
    pub fn assign(
        &self,
        targets: &'a Expr,
        operator: Option<Operator>,
        operand: &Value,
        env: &Environment<'a>,
        whole: Value,
    ) -> Result {
        self.edit_each(targets, env, whole, |whole, path| {
            let new = match operator {
                Some(operator) => {
                    let old = paths::get(whole, &path)?;
                    paths::release(whole, &path);
                    operator(old, operand)?
                }
                None => operand.clone(),
            };
            paths::set(whole, &path, new)
        })
    }

    /// Each path takes the first result of `update`. Those that get none are deleted at the end.
    pub fn update(
        &self,
        targets: &'a Expr,
        update: &'a Expr,
        env: &Environment<'a>,
        whole: Value,
    ) -> Result {
        let mut doomed = Vec::new();
        let whole = self.edit_each(targets, env, whole, |whole, path| {
            let old = paths::get(whole, &path)?;
            if env.count_of(update) == Count::One {
                paths::release(whole, &path);
            }
            match self.first(update, env, old)? {
                Some(new) => return paths::set(whole, &path, new),
                None => doomed.push(path.into()),
            }
            Ok(())
        })?;
        paths::delete(whole, &doomed)
    }

    fn first(&self, expr: &'a Expr, env: &Environment<'a>, input: Value) -> Result<Option<Value>> {
        let (label, mut first) = (self.new_label(), None);
        let flow = self.run(expr, env, input.into(), &mut |item| {
            if first.replace(item.value).is_some() {
                return Err(Stop::unsupported("`?//` on the right of `|=`"));
            }
            Err(Stop::Break(label))
        });
        ended_at(label, flow)?;
        Ok(first)
    }

    /// Every path is found before any is edited, so that nothing else holds the value and it is changed in place.
    fn edit_each(
        &self,
        targets: &'a Expr,
        env: &Environment<'a>,
        mut whole: Value,
        mut edit: impl FnMut(&mut Value, Vec<Value>) -> Flow,
    ) -> Result {
        let mut found = Vec::new();
        let search = self.run(
            targets,
            env,
            Item::start_of_path(whole.clone()),
            &mut |item| {
                found.push(item.path()?);
                Ok(())
            },
        );
        found
            .into_iter()
            .try_for_each(|path| edit(&mut whole, path))?;
        search.map(|()| whole)
    }
}
