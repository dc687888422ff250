//! A value on its way through a filter. Inside `path(…)` or left of an assignment, it carries the steps taken so far.

use std::rc::Rc;

use crate::paths;
use crate::stop::{Result, Stop};
use crate::value::Value;

pub type Flow = Result<()>;
pub type Out<'o> = &'o mut dyn FnMut(Item) -> Flow;
/// `None` where paths are not wanted.
pub type Trail = Option<Rc<Step>>;

#[derive(Clone, Default)]
pub struct Item {
    pub value: Value,
    pub trail: Trail,
}

pub struct Step {
    /// The step before and the key that led here, unless this is the start.
    from: Option<(Rc<Step>, Value)>,
    /// A value that is not identical to this was computed, and so has no path.
    reached: Value,
}

impl From<Value> for Item {
    fn from(value: Value) -> Self {
        Self { value, trail: None }
    }
}

impl Item {
    pub fn start_of_path(value: Value) -> Self {
        Self {
            trail: Some(Rc::new(Step {
                from: None,
                reached: value.clone(),
            })),
            value,
        }
    }

    pub fn on(trail: &Trail, value: Value) -> Self {
        Self {
            value,
            trail: trail.clone(),
        }
    }

    pub fn with(self, value: Value) -> Self {
        Self { value, ..self }
    }

    /// Lets go of the value, so that another holder can change it in place.
    pub fn into_trail(self) -> Trail {
        self.trail
    }

    fn has_strayed(&self) -> bool {
        self.trail
            .as_ref()
            .is_some_and(|step| !step.reached.is_identical(&self.value))
    }

    fn child(&self, key: impl FnOnce() -> Value, value: Value) -> Self {
        let step = |before: &Rc<Step>| {
            Rc::new(Step {
                from: Some((before.clone(), key())),
                reached: value.clone(),
            })
        };
        Self {
            trail: self.trail.as_ref().map(step),
            value,
        }
    }

    /// `None` if an optional step fails.
    pub fn index(self, key: &Value, optional: bool) -> Result<Option<Self>> {
        if self.has_strayed() {
            let (key, value) = (key.excerpt(), self.value.excerpt());
            return Err(invalid_path(format!(
                "near attempt to access element {key} of {value}"
            )));
        }
        match paths::index(&self.value, key) {
            Ok(value) => Ok(Some(self.child(|| key.clone(), value))),
            Err(_) if optional => Ok(None),
            Err(stop) => Err(stop),
        }
    }

    pub fn each(self, optional: bool, out: Out) -> Flow {
        if self.has_strayed() {
            return Err(invalid_path(format!(
                "near attempt to iterate through {}",
                self.value.excerpt()
            )));
        }
        match &self.value {
            Value::Array(items) => items
                .iter()
                .enumerate()
                .try_for_each(|(index, item)| out(self.child(|| index.into(), item.clone()))),
            Value::Object(fields) => fields.iter().try_for_each(|(key, value)| {
                out(self.child(|| Value::String(key.clone()), value.clone()))
            }),
            _ if optional => Ok(()),
            other => Err(Stop::not_iterable(other)),
        }
    }

    pub fn get_path(self, path: &Value) -> Result<Self> {
        let keys = paths::keys_of(path)?;
        if self.has_strayed() {
            let value = paths::get(&self.value, keys)?;
            return Ok(self.with(value));
        }
        keys.iter().try_fold(self, |item, key| {
            Ok(item.child(|| key.clone(), paths::index(&item.value, key)?))
        })
    }

    pub fn path(&self) -> Result<Vec<Value>> {
        if self.has_strayed() {
            return Err(invalid_path(format!(
                "with result {}",
                self.value.excerpt()
            )));
        }
        let (mut keys, mut step) = (Vec::new(), self.trail.as_ref());
        while let Some((before, key)) = step.and_then(|step| step.from.as_ref()) {
            keys.push(key.clone());
            step = Some(before);
        }
        keys.reverse();
        Ok(keys)
    }
}

fn invalid_path(detail: String) -> Stop {
    Stop::error(format!("Invalid path expression {detail}"))
}
