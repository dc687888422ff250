//! The service's own trial mode, which only `x-yuan-dry-run` gives. A wrong guess would carry out a write unasked.

use serde::Deserialize;
use serde_json::Value;
use yuan_shared::Result;
use yuan_shared::operation::{Input, Kind, Operation, Place, Risk, Trial};

use crate::document::{Document, Fault};
use crate::endpoint::Endpoint;

const KEY: &str = "x-yuan-dry-run";

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "false, or an object with `param` and `value`"
)]
struct DeclaredTrial {
    param: String,
    value: Value,
    #[serde(rename = "in")]
    place: Option<Place>,
}

/// Why a declaration gives an operation no trial.
enum Misfit {
    NoParameter,
    SeveralPlaces,
    WrongValue,
}

/// The service's declaration is for each write that it fits. An operation's own must fit.
pub fn assign(document: &Document, endpoints: &mut [Endpoint]) -> Result<()> {
    let common = match document.root.get(KEY) {
        None | Some(Value::Bool(false)) => None,
        Some(declaration) => Some(document.read::<DeclaredTrial>(KEY, declaration)?),
    };
    let mut fits_any = false;
    for Endpoint {
        site, operation, ..
    } in endpoints
    {
        let of_service = common
            .as_ref()
            .and_then(|common| common.trial(operation).ok());
        fits_any |= of_service.is_some();
        if operation.risk == Risk::Read {
            continue;
        }
        operation.trial = match site.operation.get(KEY) {
            None => of_service,
            Some(Value::Bool(false)) => None,
            Some(declaration) => Some(own(document, declaration, operation)?),
        };
        if let Some(trial) = &operation.trial {
            document.budget.spend_on_copy(&trial.value)?;
        }
    }
    match common {
        Some(common) if !fits_any => Err(document.fault(
            &document.root[KEY]["param"],
            Fault::TrialFitsNothing(common.param),
        )),
        _ => Ok(()),
    }
}

fn own(document: &Document, declaration: &Value, write: &Operation) -> Result<Trial> {
    let declared: DeclaredTrial = document.read(KEY, declaration)?;
    declared.trial(write).map_err(|misfit| {
        let name = declared.param.clone();
        let (key, fault) = match misfit {
            Misfit::NoParameter => ("param", Fault::unknown_parameter(&name, write)),
            Misfit::SeveralPlaces => ("param", Fault::TrialNeedsPlace(name)),
            Misfit::WrongValue => ("value", Fault::TrialValue(name)),
        };
        document.fault(&declaration[key], fault)
    })
}

impl DeclaredTrial {
    fn trial(&self, write: &Operation) -> Result<Trial, Misfit> {
        let named: Vec<_> = write
            .inputs
            .iter()
            .filter(|input| self.names(input))
            .collect();
        let input = match named[..] {
            [] => return Err(Misfit::NoParameter),
            [only] => only,
            // The service may read just one: Kubernetes ignores the query of a DELETE that has a body.
            _ => return Err(Misfit::SeveralPlaces),
        };
        let items = match &self.value {
            Value::Array(items) if input.list => items.as_slice(),
            one => std::slice::from_ref(one),
        };
        if items.is_empty() || !items.iter().all(|item| takes(input, item)) {
            return Err(Misfit::WrongValue);
        }
        let value = if input.list && input.place == Place::Body {
            items.into()
        } else {
            self.value.clone()
        };
        Ok(Trial {
            place: input.place,
            name: input.name.clone(),
            value,
        })
    }

    fn names(&self, input: &Input) -> bool {
        let is_named = match input.place {
            Place::Query | Place::Body => input.name == self.param,
            Place::Header => input.name.eq_ignore_ascii_case(&self.param),
            Place::Path | Place::Cookie => false,
        };
        is_named && !input.constant && self.place.is_none_or(|place| place == input.place)
    }
}

fn takes(input: &Input, value: &Value) -> bool {
    if !input.choices.is_empty() {
        return input.choices.iter().any(|choice| choice.value == *value);
    }
    match input.kind {
        Kind::String | Kind::Date | Kind::DateTime | Kind::Decimal => value.is_string(),
        Kind::Integer | Kind::Number => value.is_number(),
        Kind::Boolean => value.is_boolean(),
        Kind::Object => value.is_object(),
        Kind::Any => !value.is_null(),
        Kind::File => false,
    }
}
