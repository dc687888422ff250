//! Compiling one operation.

use serde_json::Value;
use yuan_shared::operation::{Input, Operation, Place, Risk};
use yuan_shared::paging::Paging;
use yuan_shared::reply::ErrorRule;
use yuan_shared::service::{Conventions, Scheme};
use yuan_shared::{Result, msg};

use super::inputs::{self, Slot};
use super::rejection::Rejection;
use super::result::{self, Described};
use super::sketch::{Side, sketch};
use super::{body, example, flags, paging, security};
use crate::document::{Document, Fault, items, text};
use crate::endpoint::{Endpoint, Site};
use crate::model::{Listing, Manual, Text};
use crate::path::{Route, template};
use crate::prose::{headline, plain};
use crate::risk::Wording;
use crate::words::{among, squash};

const SUMMARY_LENGTH: usize = 100;
const DESCRIPTION_LENGTH: usize = 800;
const LONGEST_PATH: usize = 2000;
const TOKEN_NAMES: &str = "token accesstoken authtoken apikey apitoken";
/// What an input costs against the budget: it is built, stored and indexed.
const STEPS_PER_INPUT: usize = 24;

/// What all the operations of a document share.
pub struct Compiler<'a, 'c> {
    document: &'a Document,
    conventions: &'c Conventions,
    reads: &'c [Route],
    is_own_flag: fn(&str) -> bool,
    paging: Option<Paging>,
    /// Most operations repeat the credential as an ordinary parameter.
    token_is_parameter: bool,
}

impl<'a, 'c> Compiler<'a, 'c> {
    pub fn new(
        document: &'a Document,
        conventions: &'c Conventions,
        sites: &[Site<'a>],
        reads: &'c [Route],
        is_own_flag: fn(&str) -> bool,
    ) -> Result<Self> {
        let takes_token = |site: &&Site<'a>| {
            let parameters = inputs::parameters(document, **site).unwrap_or_default();
            parameters.iter().any(|parameter| {
                parameter.place != "path" && among(&squash(parameter.name), TOKEN_NAMES)
            })
        };
        let has_scheme = security::declared_schemes(document).next().is_some();
        let token_is_parameter = has_scheme
            && sites.len() > 2
            && sites.iter().filter(takes_token).count() * 3 > sites.len() * 2;
        Ok(Self {
            document,
            conventions,
            reads,
            is_own_flag,
            paging: document.extension(&document.root, "x-yuan-paging")?,
            token_is_parameter,
        })
    }

    pub fn compile(
        &self,
        site: Site<'a>,
        former: Option<Operation>,
    ) -> Result<Endpoint<'a>, Rejection> {
        let (document, declared) = (self.document, site.operation);
        document.follow(declared).map_err(Rejection::Skip)?;
        if !declared.is_object() {
            return Err(Rejection::Skip(msg!("catalog.not_an_operation")));
        }
        if site.path.len() > LONGEST_PATH || !template::is_well_formed(site.path) {
            return Err(Rejection::Skip(msg!("catalog.invalid_path")));
        }
        let parameters = inputs::parameters(document, site).map_err(Rejection::Skip)?;
        let mut slots = Vec::new();
        for parameter in &parameters {
            slots.extend(
                parameter
                    .slot(document)?
                    .filter(|slot| !self.is_supplied(&slot.input)),
            );
        }
        let payload = body::payload(document, site, &parameters, &mut slots)?;
        slots.retain(|slot| {
            !inputs::overrides_method(&slot.input.name) || slot.input.place == Place::Path
        });
        document.budget.spend(
            slots
                .iter()
                .map(|slot| STEPS_PER_INPUT + slot.input.name.len() / 4)
                .sum(),
        );
        document.budget.check()?;

        let stated_risk = self.stated_risk(site)?;
        let may_page = among(site.method, "get query")
            || stated_risk == Some(Risk::Read)
            || site.wording().is_named_as_read();
        let Described {
            mut paging,
            reply,
            result,
            wrapper,
        } = result::describe(document, site, &slots, self.paging.as_ref(), may_page)?;
        // Any other write keeps its inputs, which may mean more than paging.
        let is_list = among(site.method, "get query")
            || site.wording().is_named_as_read()
            || declared.get("x-yuan-paging").is_some()
            || declared["x-yuan-risk"] == "read";
        if let Some(paging) = &mut paging {
            if is_list {
                slots.retain(|slot| !paging::replaces(paging, slot));
            } else {
                paging.required = false;
            }
        }
        let mut slots = inputs::arrange(document, site.path, slots)?;
        // A constant is never typed, even in the path.
        for slot in &mut slots {
            slot.input.positional &= !slot.input.constant;
        }
        flags::assign(document, &mut slots, former.as_ref(), self.is_own_flag)?;

        let record = result.as_ref().map(|result| {
            if result.is_array() {
                result.items()
            } else {
                result.clone()
            }
        });
        let schemas = record
            .iter()
            .chain(payload.as_ref().map(|payload| &payload.schema));
        let subject = schemas
            .map(|schema| schema.text("description"))
            .find(|it| !it.is_empty())
            .unwrap_or_default();
        let summary = self.summary(site)?;
        let method = site.method.to_uppercase();
        let wording = Wording {
            summary: &summary.en,
            ..site.wording()
        };
        let risk = stated_risk.unwrap_or_else(|| wording.risk(&method));
        let looks_like_read = method == "POST"
            && stated_risk.is_none()
            && risk == Risk::Write
            && wording.looks_like_read();
        let description = plain(text(declared, "description"), DESCRIPTION_LENGTH);
        let manual = Manual {
            description: if description.trim_end_matches('.') == summary.en {
                String::new()
            } else {
                description
            },
            listing: Listing {
                summary,
                example: example::example(&slots, payload.as_ref(), site.method),
                ..Listing::default()
            },
            inputs: slots.iter().map(Slot::help).collect::<Result<_>>()?,
            body_schema: payload
                .as_ref()
                .and_then(|payload| sketch(&payload.schema, Side::Request)),
            reply_schema: result
                .as_ref()
                .and_then(|result| sketch(result, Side::Reply)),
            columns: document
                .extension(declared, "x-yuan-columns")?
                .unwrap_or_default(),
        };
        let idempotent = document.extension(declared, "x-yuan-idempotent")?;
        let repeatable = risk == Risk::Read || among(site.method, "put delete");
        let operation = Operation {
            method,
            path: site.path.to_owned(),
            server: None,
            risk,
            looks_like_read,
            idempotent: idempotent.unwrap_or(repeatable),
            declared_not_idempotent: idempotent == Some(false),
            deprecated: declared["deprecated"] == true,
            inputs: slots.into_iter().map(|slot| slot.input).collect(),
            body: payload.map(|payload| payload.body),
            access: security::access(document, declared)?,
            reply,
            paging,
            errors: [
                self.error_rules(declared)?,
                self.error_rules(&document.root)?,
            ]
            .concat(),
            ..Operation::default()
        };
        let hidden = document
            .extension(declared, "x-yuan-hidden")?
            .unwrap_or(false);
        Ok(Endpoint {
            site,
            operation,
            manual,
            hidden,
            result,
            wrapper,
            subject,
            former_command: former.map(|former| former.command),
        })
    }

    /// The risk that the user's mark, an overlay or the description gives. The mark overrules only the description.
    fn stated_risk(&self, site: Site) -> Result<Option<Risk>> {
        let declared = self.document.extension(site.operation, "x-yuan-risk")?;
        if !self.is_marked_as_read(site) {
            return Ok(declared);
        }
        if declared.is_some_and(|risk| risk != Risk::Read) {
            let fault = Fault::MarkedAsRead {
                method: site.method.to_uppercase(),
                path: site.path.to_owned(),
            };
            let place = ["paths", site.path, site.method, "x-yuan-risk"].map(str::to_owned);
            if let Some(error) = self.document.overlays.blame(&place, &fault) {
                return Err(error);
            }
        }
        Ok(Some(Risk::Read))
    }

    fn is_marked_as_read(&self, site: Site) -> bool {
        self.reads
            .iter()
            .any(|read| read.is(site.method, site.path))
    }

    /// Whether yuan fills this parameter in by itself.
    fn is_supplied(&self, input: &Input) -> bool {
        let Conventions {
            scheme,
            headers,
            idempotency_header,
            ..
        } = self.conventions;
        let is =
            |place, name: &String| input.place == place && input.name.eq_ignore_ascii_case(name);
        let credential = match scheme {
            Scheme::Header { name, .. } => is(Place::Header, name),
            Scheme::Query { name } => is(Place::Query, name),
            Scheme::Cookie { name } => is(Place::Cookie, name),
            Scheme::Basic => false,
        };
        let named_as_token =
            || input.place != Place::Path && among(&squash(&input.name), TOKEN_NAMES);
        let other_credential = || {
            security::declared_schemes(self.document)
                .take(32)
                .any(|scheme| scheme["name"] == input.name.as_str())
        };
        credential
            || (named_as_token()
                && (self.token_is_parameter || (!input.required && other_credential())))
            || headers
                .keys()
                .chain(idempotency_header)
                .any(|name| is(Place::Header, name))
    }

    fn error_rules(&self, owner: &Value) -> Result<Vec<ErrorRule>> {
        let rules = self
            .document
            .extension(owner, "x-yuan-errors")?
            .unwrap_or_default();
        for condition in items(&owner["x-yuan-errors"])
            .iter()
            .flat_map(|rule| items(&rule["when"]))
        {
            let at = text(condition, "at");
            if !matches!(
                at.split_once('.').unwrap_or((at, "")),
                ("status", "") | ("body", _)
            ) && !at.starts_with("header.")
            {
                return Err(self
                    .document
                    .fault(condition, Fault::InvalidCondition(at.to_owned())));
            }
        }
        Ok(rules)
    }

    fn summary(&self, site: Site) -> Result<Text> {
        let candidates = [
            text(site.operation, "summary"),
            text(site.operation, "description"),
            text(site.path_item, "summary"),
        ];
        let en = candidates
            .iter()
            .map(|prose| headline(prose, SUMMARY_LENGTH))
            .find(|line| !line.is_empty())
            .unwrap_or_default();
        let zh = self
            .document
            .extension::<&str>(site.operation, "x-yuan-zh")?;
        Ok(Text {
            en,
            zh: zh
                .map(|zh| plain(zh, SUMMARY_LENGTH))
                .filter(|zh| !zh.is_empty()),
        })
    }
}
