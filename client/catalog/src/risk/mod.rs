//! An operation's risk, from its method and from what it calls itself.

mod verbs;

use percent_encoding::percent_decode_str;
use yuan_shared::operation::Risk;

use crate::path::outline::{Step, steps};
use crate::words::{among, kebab};
use verbs::{Effect, effect_of_name, effect_of_summary, mentions_change, mentions_listing};

/// What an operation calls itself. Any of these may be empty.
#[derive(Clone, Copy, Default)]
pub struct Wording<'a> {
    pub path: &'a str,
    pub summary: &'a str,
    /// The summary is only the start of its description.
    pub is_summary_borrowed: bool,
    pub operation_id: &'a str,
    /// Its `x-yuan-command`.
    pub command: &'a str,
    /// A POST on the same path has other replies.
    pub has_distinct_post: bool,
}

/// The risk of a request that addresses no operation of the description, such as `GET /users/delete/7`.
pub fn risk_of(method: &str, path: &str) -> Risk {
    let path = path.split(['?', '#']).next().unwrap_or_default();
    let as_template = |segment| {
        let segment = percent_decode_str(segment).decode_utf8_lossy();
        // What follows `;` is a matrix parameter, which servers ignore when they route.
        let name = segment.split(';').next().unwrap_or_default();
        if is_id(name) { "{id}" } else { name }.to_owned()
    };
    let path = path
        .split('/')
        .map(as_template)
        .collect::<Vec<_>>()
        .join("/");
    let wording = Wording {
        path: &path,
        ..Wording::default()
    };
    wording.risk(&method.to_uppercase())
}

/// A number, a list of them, a UUID or a hash.
fn is_id(segment: &str) -> bool {
    segment.contains(|c: char| c.is_ascii_digit())
        && segment
            .chars()
            .all(|c| c.is_ascii_hexdigit() || "-,".contains(c))
}

impl Wording<'_> {
    /// `method` is in upper case.
    pub fn risk(&self, method: &str) -> Risk {
        let by_method = Risk::of_method(method);
        let path = self.effect_of_path();
        let mut summary = effect_of_summary(self.summary);
        let id = effect_of_name(&self.id());
        // Django REST framework ends an ID with its verb, and describes all of a path's methods with one docstring.
        if method == "GET" && self.is_summary_borrowed && self.id().ends_with("-retrieve") {
            summary.take_if(|effect| matches!(effect, Effect::MayChange | Effect::Changes));
            // The POST does what the path says, and the GET previews it.
            if self.has_distinct_post {
                return Risk::Read;
            }
        }
        let says_it_reads = summary.is_some_and(Effect::reads) || id.is_some_and(Effect::reads);
        let changes = path.max(summary).is_some_and(|effect| !effect.reads());
        if by_method == Risk::Read && (method != "GET" || says_it_reads || !changes) {
            return Risk::Read;
        }
        let verb = effect_of_name(self.command.rsplit(' ').next().unwrap_or_default());
        if [path, summary, id, verb].contains(&Some(Effect::Destroys)) {
            Risk::Destructive
        } else {
            by_method.max(Risk::Write)
        }
    }

    /// Whether its path or its ID says that it only reads, as those of a search by POST do.
    pub fn is_named_as_read(&self) -> bool {
        let (name, id) = (self.last_segment(), self.id());
        let begins_reading = |name| effect_of_name(name) == Some(Effect::Lists);
        let ends_reading = among(
            name.rsplit('-').next().unwrap_or_default(),
            "list search query page",
        );
        let reads = begins_reading(&name)
            || ((ends_reading || begins_reading(&id)) && !mentions_change(&id));
        reads && !mentions_change(&name)
    }

    /// Whether anything says that it only reads, and nothing that it changes something.
    pub fn looks_like_read(&self) -> bool {
        let summary = effect_of_summary(self.summary);
        let says_so = self.is_named_as_read() || summary == Some(Effect::Lists);
        says_so
            && summary.max(self.effect_of_path()).is_none_or(Effect::reads)
            && !mentions_change(&self.id())
    }

    fn effect_of_path(&self) -> Option<Effect> {
        let steps = steps(self.path);
        let last_word = steps.iter().rfind(|step| **step != Step::Parameter);
        let Some(Step::Word(name) | Step::Action(name)) = last_word else {
            return None;
        };
        match effect_of_name(name) {
            // "Create a remove token" shows that `remove-token` is a thing.
            Some(Effect::Destroys)
                if name.contains('-')
                    && kebab(self.summary).starts_with(&format!("create-a-{name}")) =>
            {
                None
            }
            // `/delete/{id}` deletes, but `/import/{id}` is one import.
            Some(Effect::MayChange) if steps.last() == Some(&Step::Parameter) => None,
            // A `transfer-order` is a thing if its ID is `transfer_order_list`. A closing `get` is only the method.
            Some(Effect::MayChange)
                if name.contains('-') && mentions_listing(self.id().trim_end_matches("-get")) =>
            {
                None
            }
            effect => effect,
        }
    }

    /// The ID without its namespace: `repos/get`, `users.list`, `UserController_findAll`.
    fn id(&self) -> String {
        let id = self.operation_id.rsplit(['/', '.']).next();
        kebab(
            id.and_then(|id| id.rsplit("Controller_").next())
                .unwrap_or_default(),
        )
    }

    /// The words of the path's last segment, unless that is a parameter.
    fn last_segment(&self) -> String {
        match steps(self.path).pop() {
            Some(Step::Word(name) | Step::Action(name)) => name,
            _ => String::new(),
        }
    }
}
