//! A description's files and overlays, read into one JSON value.

mod bundle;
mod exact;
pub mod extension;
mod lines;
mod overlay;
pub mod parse;
pub mod schema;
mod target;

use std::borrow::Cow;
use std::cell::Cell;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;
use yuan_shared::field_path::child;
use yuan_shared::limits::DOCUMENT_BYTES;
use yuan_shared::{Error, Message, Result, Subtype, msg};

use crate::words::among;
use overlay::Overlays;

pub const METHODS: &str = "get put post delete options head patch trace query";
const LONGEST_REFERENCE_CHAIN: usize = 32;

/// A file, and where it came from.
#[derive(Clone, Debug)]
pub struct Source {
    pub location: Url,
    pub bytes: Vec<u8>,
}

impl Source {
    pub(crate) fn name(&self) -> String {
        name_of(&self.location)
    }
}

/// An address as errors show it: without the parts that may hold a secret.
fn name_of(location: &Url) -> String {
    match location.to_file_path() {
        Ok(path) if location.scheme() == "file" => path.display().to_string(),
        _ => format!(
            "{}://{}",
            location.scheme(),
            &location[url::Position::BeforeHost..url::Position::AfterPath]
        ),
    }
}

/// References and overlays let a small file stand for a huge one. This bounds the work that they can ask for.
pub struct Budget {
    name: String,
    steps: Cell<u64>,
}

impl Budget {
    const STEPS: u64 = DOCUMENT_BYTES / 4;
    /// A copy also takes memory.
    const STEPS_PER_COPIED_VALUE: usize = 16;

    /// Whether there was enough left.
    pub fn spend(&self, steps: usize) -> bool {
        self.steps
            .set(self.steps.get().saturating_add(steps as u64));
        self.steps.get() <= Self::STEPS
    }

    pub fn spend_on_copy(&self, value: &Value) -> Result<()> {
        walk(value, &mut Vec::new(), &mut |path, value| {
            let text = value.as_str().map_or(0, str::len) + path.last().map_or(0, |key| key.len());
            self.spend(Self::STEPS_PER_COPIED_VALUE + text / 4)
        });
        self.check()
    }

    pub fn check(&self) -> Result<()> {
        if self.spend(0) {
            Ok(())
        } else {
            Err(parse::too_large(&self.name))
        }
    }
}

pub struct Document {
    pub source: Source,
    pub root: Value,
    pub overlays: Overlays,
    pub budget: Budget,
    pub warnings: Vec<Message>,
}

impl Document {
    /// `former_targets` are those of the overlays that the previous index was compiled with.
    pub fn load(
        source: Source,
        overlays: Vec<Source>,
        former_targets: &[String],
        read: &mut dyn FnMut(&Url) -> Result<Vec<u8>>,
    ) -> Result<Self> {
        let name = source.name();
        let mut root = parse::parse_document(&name, &source.bytes).map_err(|mut error| {
            if error.subtype == Subtype::InvalidFile {
                error.subtype = Subtype::InvalidDescription;
            }
            error
        })?;
        let invalid = |message| Error::new(Subtype::InvalidDescription, message);
        let version = root
            .get("openapi")
            .or(root.get("swagger"))
            .map(yuan_shared::field_path::plain_text);
        match version {
            Some(version) if version.starts_with(['2', '3']) => {}
            Some(version) => {
                return Err(invalid(msg!(
                    "catalog.unknown_version",
                    file = name,
                    version = crate::prose::clip(&version, 20)
                )));
            }
            None => return Err(invalid(msg!("catalog.not_openapi", file = name))),
        }
        let mut warnings = Vec::new();
        bundle::bundle(&source, &mut root, read, &mut warnings)?;
        let budget = Budget {
            name,
            steps: Cell::new(0),
        };
        let mut document = Self {
            source,
            root,
            overlays: Overlays::default(),
            budget,
            warnings,
        };
        document.inline_operations()?;
        for overlay in overlays {
            let warnings = document.overlays.apply(
                overlay,
                &mut document.root,
                former_targets,
                &document.budget,
            )?;
            document.warnings.extend(warnings);
        }
        document.check_extension_names()?;
        Ok(document)
    }

    /// Puts paths and operations in place of references to them, where an overlay's targets expect to find them.
    fn inline_operations(&mut self) -> Result<()> {
        self.inline("/paths".into())?;
        let paths: Vec<_> = members(&self.root["paths"])
            .map(|(path, _)| path.replace('~', "~0").replace('/', "~1"))
            .collect();
        for path in paths {
            self.inline(format!("/paths/{path}"))?;
            for method in METHODS.split(' ') {
                self.inline(format!("/paths/{path}/{method}"))?;
            }
        }
        Ok(())
    }

    fn inline(&mut self, pointer: String) -> Result<()> {
        let reference = self
            .root
            .pointer(&pointer)
            .filter(|value| value.get("$ref").is_some());
        let Some(Ok(target @ Value::Object(_))) = reference.map(|reference| self.follow(reference))
        else {
            return Ok(());
        };
        self.budget.spend_on_copy(target)?;
        if let (Value::Object(mut target), Some(Value::Object(place))) =
            (target.clone(), self.root.pointer_mut(&pointer))
        {
            place.shift_remove("$ref");
            target.append(place);
            *place = target;
        }
        Ok(())
    }

    /// What a reference points at, one step on.
    pub fn target(&self, reference: &str) -> Option<&Value> {
        self.budget.spend(reference.len() / 64);
        let pointer = percent_decode_str(reference.strip_prefix('#')?)
            .decode_utf8()
            .ok()?;
        self.root
            .pointer(&pointer)
            .filter(|target| !target.is_null())
    }

    /// The value itself, or the end of its chain of references.
    pub fn follow<'a>(&'a self, start: &'a Value) -> Result<&'a Value, Message> {
        let mut value = start;
        for _ in 0..LONGEST_REFERENCE_CHAIN {
            let Some(reference) = value["$ref"].as_str() else {
                return Ok(value);
            };
            let Some(target) = self.target(reference) else {
                break;
            };
            value = target;
        }
        Err(msg!(
            "catalog.broken_reference",
            reference = crate::prose::clip(text(value, "$ref"), 200)
        ))
    }

    pub fn is_swagger(&self) -> bool {
        self.root.get("openapi").is_none()
    }
}

/// The members of an object; of anything else, none.
pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The items of an array; of anything else, none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A member that is a string, or else the empty string.
pub fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

/// Whether a member is sample data, in which `$ref` and `x-yuan-…` mean nothing.
fn is_sample(parent: &str, key: &str) -> bool {
    matches!(
        key,
        "example" | "examples" | "x-codeSamples" | "x-code-samples"
    ) && !among(parent, "properties schemas definitions parameters")
}

/// Shows `visit` each value with its path, and goes inside those for which it returns true.
fn walk<'a>(
    value: &'a Value,
    path: &mut Vec<Cow<'a, str>>,
    visit: &mut impl FnMut(&[Cow<'a, str>], &'a Value) -> bool,
) {
    if !visit(path, value) {
        return;
    }
    let named = members(value).map(|(key, member)| (Cow::from(key), member));
    let numbered = items(value)
        .iter()
        .enumerate()
        .map(|(position, item)| (position.to_string().into(), item));
    for (step, inner) in named.chain(numbered) {
        path.push(step);
        walk(inner, path, visit);
        path.pop();
    }
}
