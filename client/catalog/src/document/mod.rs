//! A description's files and overlays, read into one JSON value.

mod budget;
mod bundle;
mod exact;
pub mod extension;
mod fault;
mod json;
mod lines;
mod overlay;
pub mod parse;
pub mod schema;
mod source;
mod target;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;
use yuan_shared::field_path::plain_text;
use yuan_shared::{Error, Message, Result, Subtype, msg};

use crate::prose::clip;
use budget::Budget;
pub use fault::Fault;
pub use json::{items, members, text};
use overlay::Overlays;
pub use source::Source;

pub const METHODS: &str = "get put post delete options head patch trace query";
const LONGEST_REFERENCE_CHAIN: usize = 32;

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
        let mut root = parse::parse_as(Subtype::InvalidDescription, &name, &source.bytes)?;
        let invalid = |message| Error::new(Subtype::InvalidDescription, message);
        let version = root.get("openapi").or(root.get("swagger")).map(plain_text);
        match version {
            Some(version) if version.starts_with(['2', '3']) => {}
            Some(version) => {
                return Err(invalid(msg!(
                    "catalog.unknown_version",
                    file = name,
                    version = clip(&version, 20)
                )));
            }
            None => return Err(invalid(msg!("catalog.not_openapi", file = name))),
        }
        let mut warnings = Vec::new();
        bundle::bundle(&source, &mut root, read, &mut warnings)?;
        let budget = Budget::new(name);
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
        let target = match self.root.pointer(&pointer) {
            Some(reference) if reference.get("$ref").is_some() => self.follow(reference),
            _ => return Ok(()),
        };
        let Ok(target @ Value::Object(_)) = target else {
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
            reference = clip(text(value, "$ref"), 200)
        ))
    }

    pub fn is_swagger(&self) -> bool {
        self.root.get("openapi").is_none()
    }
}
