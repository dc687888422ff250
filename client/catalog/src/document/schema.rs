//! A JSON Schema seen through its references and combinators, one level at a time, so that cycles do no harm.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use yuan_shared::Result;
use yuan_shared::operation::Kind;

use super::{Document, items, members};

const MOST_PARTS: usize = 64;
/// How many levels of `oneOf` within `oneOf` are looked into.
const DEEPEST_BRANCH: usize = 3;

#[derive(Clone)]
pub struct Schema<'a> {
    document: &'a Document,
    /// All of these hold. The most specific comes first.
    parts: Vec<&'a Value>,
    /// One of these holds.
    branches: Vec<&'a Value>,
    null_branch: bool,
}

/// What can be typed for a schema.
#[derive(Clone, Default, PartialEq)]
pub struct Typing<'a> {
    pub kind: Kind,
    pub list: bool,
    pub choices: Vec<&'a Value>,
}

pub struct Field<'a> {
    pub schema: Schema<'a>,
    pub required: bool,
}

impl Document {
    pub fn schema<'a>(&'a self, value: &'a Value) -> Schema<'a> {
        self.all_of(vec![value])
    }

    /// The schema that meets all of `pending`, of which the last is the most specific.
    pub fn all_of<'a>(&'a self, mut pending: Vec<&'a Value>) -> Schema<'a> {
        let mut schema = Schema {
            document: self,
            parts: Vec::new(),
            branches: Vec::new(),
            null_branch: false,
        };
        while let Some(part) = pending.pop()
            && schema.parts.len() < MOST_PARTS
            && self.budget.spend(1)
        {
            if !part.is_object() || schema.parts.iter().any(|seen| std::ptr::eq(*seen, part)) {
                continue;
            }
            schema.parts.push(part);
            for (keyword, value) in members(part) {
                match keyword.as_str() {
                    "$ref" => {
                        pending.extend(value.as_str().and_then(|reference| self.target(reference)))
                    }
                    "allOf" => pending.extend(items(value).iter().take(MOST_PARTS)),
                    "oneOf" | "anyOf" => {
                        let (blank, real): (Vec<_>, Vec<_>) =
                            items(value).iter().partition(|branch| is_blank(branch));
                        self.budget.spend(blank.len() + real.len());
                        schema.null_branch |= blank.iter().any(|branch| branch["type"] != "string");
                        if real.len() == 1 {
                            pending.extend(real);
                        } else {
                            schema.branches.extend(real);
                        }
                    }
                    _ => {}
                }
            }
            self.budget
                .spend(part.as_object().map_or(0, |keywords| keywords.len() / 8));
        }
        schema
    }
}

/// A branch that only allows "no value": null, or the empty string by which a form unsets a field.
fn is_blank(branch: &Value) -> bool {
    branch["type"] == "null"
        || matches!(items(&branch["enum"]), [only] if only.is_null() || only == "")
}

impl<'a> Schema<'a> {
    pub fn get(&self, keyword: &str) -> Option<&'a Value> {
        self.parts.iter().find_map(|part| part.get(keyword))
    }

    pub fn text(&self, keyword: &str) -> &'a str {
        self.get(keyword)
            .and_then(Value::as_str)
            .unwrap_or_default()
    }

    pub fn is(&self, keyword: &str) -> bool {
        self.get(keyword).is_some_and(|value| value == true)
    }

    pub fn extension<T: Deserialize<'a>>(&self, name: &str) -> Result<Option<T>> {
        self.get(name)
            .map(|value| self.document.read(name, value))
            .transpose()
    }

    pub fn branches(&self) -> impl Iterator<Item = Schema<'a>> {
        self.branches
            .iter()
            .map(|branch| self.document.schema(branch))
    }

    pub fn nullable(&self) -> bool {
        let lists = |keyword, null: Value| {
            self.get(keyword)
                .is_some_and(|listed| items(listed).contains(&null))
        };
        self.null_branch
            || self.is("nullable")
            || self.is("x-nullable")
            || lists("type", "null".into())
    }

    /// The one type that the schema names or implies, apart from null.
    pub fn type_name(&self) -> Option<&'a str> {
        match self.get("type") {
            Some(Value::String(name)) => Some(name),
            Some(Value::Array(names)) => match names.as_slice() {
                [only] => only.as_str(),
                [name, null] | [null, name] if null == "null" => name.as_str(),
                _ => None,
            },
            _ if self.get("properties").is_some() => Some("object"),
            _ => self.get("items").map(|_| "array"),
        }
    }

    pub fn is_array(&self) -> bool {
        self.type_name() == Some("array")
    }

    pub fn items(&self) -> Schema<'a> {
        let declared = self.parts.iter().rev().filter_map(|part| part.get("items"));
        let declared: Vec<_> = declared
            .map(|each| items(each).first().unwrap_or(each))
            .collect();
        match self
            .branches()
            .find(Schema::is_array)
            .and_then(|branch| branch.get("items"))
        {
            Some(of_branch) if declared.is_empty() => self.document.schema(of_branch),
            _ => self.document.all_of(declared),
        }
    }

    pub fn typing(&self) -> Typing<'a> {
        self.typing_within(DEEPEST_BRANCH)
    }

    fn typing_within(&self, depth: usize) -> Typing<'a> {
        if self.is_array() {
            let item = if depth == 0 {
                Typing::default()
            } else {
                self.items().typing_within(depth - 1)
            };
            return Typing {
                list: true,
                ..if item.list { Typing::default() } else { item }
            };
        }
        let listed = self
            .get("const")
            .map(std::slice::from_ref)
            .or(self.get("enum").map(items))
            .unwrap_or_default();
        self.document.budget.spend(listed.len());
        let choices: Vec<_> = listed.iter().filter(|choice| !choice.is_null()).collect();
        let own = Typing {
            kind: self.kind(),
            list: false,
            choices,
        };
        if depth == 0 || !own.choices.is_empty() {
            return own;
        }
        match self
            .branches()
            .map(|branch| branch.typing_within(depth - 1))
            .reduce(Typing::or)
        {
            Some(either) if own.kind == Kind::Any => either,
            Some(either) if !either.list => Typing {
                choices: either.choices,
                ..own
            },
            _ => own,
        }
    }

    fn kind(&self) -> Kind {
        match (self.type_name(), self.text("format")) {
            (Some("file"), _) | (Some("string") | None, "binary") => Kind::File,
            (Some("string"), _) if self.text("contentMediaType") == "application/octet-stream" => {
                Kind::File
            }
            (Some("string"), "date") => Kind::Date,
            (Some("string"), "date-time") => Kind::DateTime,
            (Some("string"), "decimal") => Kind::Decimal,
            (Some("string"), _) => Kind::String,
            (Some("integer"), _) => Kind::Integer,
            (Some("number"), _) => Kind::Number,
            (Some("boolean"), _) => Kind::Boolean,
            (Some("object"), _) if !self.is_link() => Kind::Object,
            _ => Kind::Any,
        }
    }

    /// An object that only points at another record. Services that read so commonly take a bare ID or name too.
    fn is_link(&self) -> bool {
        self.get("properties")
            .and_then(Value::as_object)
            .is_some_and(|fields| {
                let has = |name| fields.contains_key(name);
                fields.len() <= 3 && has("id") && (has("url") || has("href"))
            })
    }

    /// The properties of an object, those of its branches included.
    pub fn fields(&self) -> IndexMap<&'a str, Field<'a>> {
        self.fields_within(DEEPEST_BRANCH)
    }

    fn fields_within(&self, depth: usize) -> IndexMap<&'a str, Field<'a>> {
        let mut declared = IndexMap::<_, Vec<_>>::new();
        for (name, property) in self
            .parts
            .iter()
            .rev()
            .flat_map(|part| members(&part["properties"]))
        {
            if !self.document.budget.spend(1 + name.len() / 64) {
                break;
            }
            declared.entry(name.as_str()).or_default().push(property);
        }
        let mut required = self.required();
        let mut fields: IndexMap<_, _> = declared
            .into_iter()
            .map(|(name, parts)| {
                (
                    name,
                    Field {
                        schema: self.document.all_of(parts),
                        required: false,
                    },
                )
            })
            .collect();

        let own = fields.len();
        let mut in_every_branch: Option<HashSet<_>> = None;
        for branch in self.branches() {
            if depth == 0 {
                break;
            }
            let demanded = branch.required();
            in_every_branch =
                Some(in_every_branch.map_or(demanded.clone(), |so_far| &so_far & &demanded));
            for (name, field) in branch.fields_within(depth - 1) {
                match fields.get_full_mut(name) {
                    Some((position, _, known)) if position >= own => {
                        known.schema.widen(field.schema)
                    }
                    Some(_) => {}
                    None => drop(fields.insert(name, field)),
                }
            }
        }
        required.extend(in_every_branch.unwrap_or_default());
        for (name, field) in &mut fields {
            field.required = required.contains(name);
        }
        fields
    }

    /// Lets this schema also allow what `other` does.
    fn widen(&mut self, other: Self) {
        if let Some(first) = self.parts.first() {
            self.branches = vec![first];
            self.parts.clear();
        }
        self.branches.extend(
            other
                .parts
                .first()
                .map_or(other.branches, |first| vec![first]),
        );
    }

    /// The first of a keyword's values, looking into branches too.
    pub fn anywhere(&self, keyword: &str) -> Option<&'a Value> {
        self.get(keyword).or_else(|| {
            self.branches()
                .take(MOST_PARTS)
                .find_map(|branch| branch.get(keyword))
        })
    }

    pub fn required(&self) -> HashSet<&'a str> {
        let names = self.parts.iter().flat_map(|part| items(&part["required"]));
        names
            .take_while(|_| self.document.budget.spend(1))
            .filter_map(Value::as_str)
            .collect()
    }
}

impl Typing<'_> {
    fn or(mut self, other: Self) -> Self {
        if self.list != other.list {
            return Self::default();
        }
        let textual = |kind| {
            matches!(
                kind,
                Kind::String | Kind::Date | Kind::DateTime | Kind::Decimal
            )
        };
        self.kind = match (self.kind, other.kind) {
            (one, another) if one == another => one,
            (one, another) if textual(one) && textual(another) => Kind::String,
            (Kind::Integer, Kind::Number) | (Kind::Number, Kind::Integer) => Kind::Number,
            _ => Kind::Any,
        };
        if self.choices.is_empty() || other.choices.is_empty() {
            self.choices.clear();
        } else {
            self.choices.extend(other.choices);
        }
        self
    }
}
