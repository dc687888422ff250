//! Parameters and body fields, as the inputs of a command.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::Value;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Choice, Input, Kind, Place, Style};
use yuan_shared::secret::names_a_secret;
use yuan_shared::{Message, Result};

use crate::document::schema::Schema;
use crate::document::{Document, Fault, items, members, text};
use crate::endpoint::Site;
use crate::model::{InputHelp, Text};
use crate::path::template;
use crate::prose::{headline, plain};
use crate::words::{among, squash};

const HELP_LENGTH: usize = 120;
/// Headers that yuan or HTTP itself sets.
const MANAGED_HEADERS: &str =
    "accept contenttype authorization contentlength host transferencoding connection cookie";

/// An input, with the schema that it came from.
pub struct Slot<'a> {
    pub input: Input,
    pub schema: Schema<'a>,
}

/// The parameters of an operation and of its path, each once.
pub fn parameters<'a>(
    document: &'a Document,
    site: Site<'a>,
) -> Result<Vec<Parameter<'a>>, Message> {
    let mut found = IndexMap::new();
    for written in items(&site.path_item["parameters"])
        .iter()
        .chain(items(&site.operation["parameters"]))
    {
        let declared = document.follow(written)?;
        let (name, place) = (text(declared, "name"), text(declared, "in"));
        if !name.is_empty() || place == "body" {
            found.insert(
                (place, name),
                Parameter {
                    name,
                    place,
                    written,
                    declared,
                },
            );
        }
    }
    Ok(found.into_values().collect())
}

pub struct Parameter<'a> {
    pub name: &'a str,
    pub place: &'a str,
    /// As the operation has it, which may be a reference with extensions beside it.
    written: &'a Value,
    pub declared: &'a Value,
}

impl<'a> Parameter<'a> {
    pub fn slot(&self, document: &'a Document) -> Result<Option<Slot<'a>>> {
        let declared = self.declared;
        let place = match self.place {
            "path" => Place::Path,
            "query" => Place::Query,
            "header" if !among(&squash(self.name), MANAGED_HEADERS) => Place::Header,
            "cookie" => Place::Cookie,
            "formData" => Place::Body,
            _ => return Ok(None),
        };
        let content = members(&declared["content"])
            .next()
            .map(|(_, media)| &media["schema"]);
        // A parameter's own keywords come first, and in Swagger 2.0 they are its whole schema.
        let schema = document.all_of(vec![content.unwrap_or(&declared["schema"]), self.written]);
        let mut slot = Slot::new(
            document,
            self.name,
            place,
            schema,
            declared["required"] == true,
        )?;
        (slot.input.style, slot.input.explode) = match content {
            Some(_) => (Style::Json, false),
            None if document.is_swagger() && slot.input.list => collection_format(declared, place),
            None => style(declared, place),
        };
        let reserved = declared["x-multi-segment"] == true
            || declared["allowReserved"] == true
            || declared["x-ms-skip-url-encoding"] == true;
        slot.input.multi_segment = place == Place::Path && reserved;
        Ok(Some(slot))
    }
}

/// The `style` and `explode` of a parameter or of a form field's encoding.
pub fn style(declared: &Value, place: Place) -> (Style, bool) {
    let style = match text(declared, "style") {
        "label" => Style::Label,
        "matrix" => Style::Matrix,
        "spaceDelimited" => Style::SpaceDelimited,
        "pipeDelimited" => Style::PipeDelimited,
        "deepObject" => Style::DeepObject,
        _ if matches!(place, Place::Path | Place::Header) => Style::Simple,
        "simple" => return (Style::Form, false),
        _ => Style::Form,
    };
    (
        style,
        declared["explode"]
            .as_bool()
            .unwrap_or(matches!(style, Style::Form | Style::DeepObject)),
    )
}

fn collection_format(declared: &Value, place: Place) -> (Style, bool) {
    match text(declared, "collectionFormat") {
        "multi" => (Style::Form, true),
        "ssv" => (Style::SpaceDelimited, false),
        "tsv" => (Style::TabDelimited, false),
        "pipes" => (Style::PipeDelimited, false),
        _ if matches!(place, Place::Path | Place::Header) => (Style::Simple, false),
        _ => (Style::Form, false),
    }
}

/// Such an input would let a read carry out a write, past the gate.
pub fn overrides_method(name: &str) -> bool {
    name.eq_ignore_ascii_case("_method")
        || among(
            &squash(name),
            "xhttpmethodoverride xhttpmethod xmethodoverride httpmethodoverride",
        )
}

impl<'a> Slot<'a> {
    pub fn new(
        document: &Document,
        name: &str,
        place: Place,
        schema: Schema<'a>,
        required: bool,
    ) -> Result<Self> {
        let typing = schema.typing();
        let of_items = typing.list.then(|| schema.items());
        let inherited = |key| schema.get(key).or_else(|| of_items.as_ref()?.get(key));
        let mut titles: IndexMap<String, Vec<String>> = match inherited("x-yuan-enum-titles") {
            Some(declared) => document.read("x-yuan-enum-titles", declared)?,
            None => IndexMap::new(),
        };
        let mut seen = HashSet::new();
        let mut choices = Vec::new();
        for value in typing.choices {
            let spelled = plain_text(value);
            document.budget.spend(4 + spelled.len() / 4);
            document.budget.check()?;
            let titles = titles.swap_remove(&spelled).unwrap_or_default();
            if seen.insert(spelled) {
                choices.push(Choice {
                    value: value.clone(),
                    titles,
                });
            }
        }
        let kind = agreed_kind(typing.kind, &choices);
        let (default, constant) = match (
            schema.extension("x-yuan-constant")?,
            schema.extension("x-yuan-default")?,
        ) {
            (Some(Value::Bool(true)), Some(default)) => (Some(default), true),
            (Some(constant), _) => (Some(constant), true),
            (None, default) => (default, false),
        };
        if let Some(null) = ["x-yuan-constant", "x-yuan-default"]
            .iter()
            .filter_map(|key| schema.get(key))
            .find(|it| it.is_null())
        {
            return Err(document.fault(null, Fault::NullDefault));
        }
        // A constant is the description's own text, so it is no secret whatever its name.
        let is_text = matches!(kind, Kind::String | Kind::Any) && !constant;
        let looks_secret = schema.text("format") == "password" || (is_text && names_a_secret(name));
        let input = Input {
            name: name.to_owned(),
            place,
            kind,
            list: typing.list,
            positional: place == Place::Path
                || (!constant && schema.extension("x-yuan-positional")?.unwrap_or(false)),
            required: required || place == Place::Path,
            nullable: schema.nullable(),
            choices,
            explode: true,
            default,
            constant,
            secret: schema.extension("x-yuan-secret")?.unwrap_or(looks_secret),
            deprecated: schema.is("deprecated"),
            titles: schema.extension("x-yuan-titles")?.unwrap_or_default(),
            lookup: inherited("x-yuan-lookup")
                .map(|declared| declared_lookup(document, declared))
                .transpose()?,
            ..Input::default()
        };
        Ok(Self { input, schema })
    }

    pub fn description(&self) -> &'a str {
        self.schema
            .anywhere("description")
            .or(self.schema.get("title"))
            .and_then(Value::as_str)
            .unwrap_or_default()
    }

    pub fn help(&self) -> Result<InputHelp> {
        let zh = self
            .schema
            .extension::<&str>("x-yuan-zh")?
            .map(|zh| plain(zh, HELP_LENGTH));
        let whole = plain(self.description(), HELP_LENGTH);
        let en = if whole.ends_with('…') {
            headline(self.description(), HELP_LENGTH)
        } else {
            whole
        };
        let brief = |value: &&Value| {
            value.is_number()
                || value.is_boolean()
                || value
                    .as_str()
                    .is_some_and(|it| (1..HELP_LENGTH).contains(&it.len()))
        };
        Ok(InputHelp {
            description: Text { en, zh },
            default: self.schema.get("default").filter(brief).cloned(),
        })
    }
}

fn declared_lookup(document: &Document, declared: &Value) -> Result<String> {
    let name: String = document.read("x-yuan-lookup", declared)?;
    match document.root["x-yuan-lookups"].get(&name) {
        Some(_) => Ok(name),
        None => Err(document.fault(declared, Fault::UnknownLookup(name))),
    }
}

/// Where the listed values contradict the type, or there is no type, the values decide.
fn agreed_kind(declared: Kind, choices: &[Choice]) -> Kind {
    let all = |test: fn(&Value) -> bool| {
        !choices.is_empty() && choices.iter().all(|choice| test(&choice.value))
    };
    match declared {
        Kind::Any | Kind::Integer | Kind::Number | Kind::Boolean | Kind::Object
            if all(Value::is_string) =>
        {
            Kind::String
        }
        Kind::Any if all(Value::is_i64) => Kind::Integer,
        Kind::Any if all(Value::is_boolean) => Kind::Boolean,
        _ => declared,
    }
}

/// Puts path inputs first, as the path orders them, then the other arguments. The path has the last word on which
/// path inputs there are.
pub fn arrange<'a>(
    document: &'a Document,
    path: &str,
    slots: Vec<Slot<'a>>,
) -> Result<Vec<Slot<'a>>> {
    let (of_path, mut rest): (Vec<_>, Vec<_>) = slots
        .into_iter()
        .partition(|slot| slot.input.place == Place::Path);
    let mut of_path: IndexMap<_, _> = of_path
        .into_iter()
        .map(|slot| (slot.input.name.clone(), slot))
        .collect();
    let mut arranged = Vec::new();
    for name in template::parameters(path).collect::<indexmap::IndexSet<_>>() {
        let bare = name.trim_matches(['+', '*']);
        let mut slot = match of_path
            .swap_remove(name)
            .or_else(|| of_path.swap_remove(bare))
        {
            Some(slot) => slot,
            None => {
                let mut slot = Slot::new(
                    document,
                    name,
                    Place::Path,
                    document.schema(&Value::Null),
                    true,
                )?;
                (slot.input.kind, slot.input.style, slot.input.explode) =
                    (Kind::String, Style::Simple, false);
                slot
            }
        };
        slot.input.name = name.to_owned();
        slot.input.multi_segment |= bare != name
            || (among(&squash(name), "path filepath") && slot.input.kind == Kind::String);
        arranged.push(slot);
    }
    rest.sort_by_key(|slot| {
        (
            !slot.input.positional,
            slot.input.positional && !slot.input.required,
        )
    });
    arranged.extend(rest);
    Ok(arranged)
}
