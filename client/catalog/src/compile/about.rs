//! What a document says of itself: title, address and recipes.

use serde::Deserialize;
use serde_json::Value;
use url::Url;
use yuan_shared::Result;
use yuan_shared::field_path::plain_text;

use crate::document::{Document, items, text};
use crate::endpoint::Site;
use crate::model::{About, Recipe, RecipeStep, Skipped, Text};
use crate::path::template::{self, Piece};
use crate::prose::plain;

pub fn about(
    document: &Document,
    operations: usize,
    commands: usize,
    skipped: Vec<Skipped>,
) -> About {
    let info = &document.root["info"];
    let declared = declared_server(document);
    let path = declared.trim_end_matches('/');
    let is_path = path.starts_with('/') && !path.starts_with("//");
    About {
        title: Text {
            en: plain(text(info, "title"), 100),
            zh: info["x-yuan-zh"].as_str().map(|zh| plain(zh, 100)),
        },
        version: info
            .get("version")
            .map(|version| plain(&plain_text(version), 60))
            .unwrap_or_default(),
        description: plain(text(info, "description"), 600),
        server: absolute(&declared, &document.source.location),
        server_path: is_path.then(|| path.to_owned()),
        operations,
        commands,
        skipped,
        warnings: document.warnings.clone(),
    }
}

/// The server of an operation that has one of its own. Where `base_url` puts the service elsewhere than the document
/// says, every operation goes along: a private installation's data must not reach the vendor's other hosts.
pub fn own_server(document: &Document, site: Site, base_url: Option<&Url>) -> Option<String> {
    let own = first_server(site.operation).or_else(|| first_server(site.path_item))?;
    let parsed = |address: &str, base: &Url| Url::parse(&absolute(address, base)?).ok();
    let declared = declared_server(document);
    let common = parsed(&declared, &document.source.location);
    let home = base_url
        .or(common.as_ref())
        .unwrap_or(&document.source.location);
    let found = parsed(&own, common.as_ref().unwrap_or(home))?;
    match &common {
        _ if own == declared || common.as_ref() == Some(&found) => None,
        Some(common) if common.origin() == found.origin() => absolute(found.path(), home),
        Some(common) if common.origin() != home.origin() => None,
        _ => absolute(found.as_str(), home),
    }
}

/// The document's server, which may be relative.
fn declared_server(document: &Document) -> String {
    let root = &document.root;
    if !document.is_swagger() {
        return first_server(root).unwrap_or_else(|| "/".into());
    }
    let path = format!("/{}", text(root, "basePath").trim_start_matches('/'));
    let schemes = items(&root["schemes"]);
    let plain_http = if schemes.is_empty() {
        document.source.location.scheme() == "http"
    } else {
        schemes.iter().all(|scheme| scheme != "https")
    };
    match text(root, "host") {
        "" => path,
        host if host.contains("://") => format!("{}{path}", host.trim_end_matches('/')),
        host => format!(
            "{}://{host}{path}",
            if plain_http { "http" } else { "https" }
        ),
    }
}

/// The first of `servers`, with its variables at their defaults.
fn first_server(owner: &Value) -> Option<String> {
    let server = items(&owner["servers"]).first()?;
    let fill = |piece| match piece {
        Piece::Literal(literal) => literal.to_owned(),
        Piece::Parameter(name) => server["variables"][name]
            .get("default")
            .map_or(format!("{{{name}}}"), |default| {
                plain(&plain_text(default), 200)
            }),
    };
    Some(
        template::pieces(server["url"].as_str().filter(|url| url.len() < 2000)?)
            .map(fill)
            .collect(),
    )
}

fn absolute(address: &str, base: &Url) -> Option<String> {
    let mut url = base
        .join(address)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && !address.contains('{'))?;
    url.set_query(None);
    url.set_fragment(None);
    url.set_username("")
        .and_then(|()| url.set_password(None))
        .ok()?;
    Some(url.as_str().trim_end_matches('/').to_owned())
}

pub fn recipes(document: &Document) -> Result<Vec<Recipe>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Declared {
        name: String,
        title: String,
        title_zh: Option<String>,
        steps: Vec<RecipeStep>,
    }
    let declared: Vec<Declared> = document
        .extension(&document.root, "x-yuan-recipes")?
        .unwrap_or_default();
    let recipe = |it: Declared| Recipe {
        name: it.name,
        title: Text {
            en: it.title,
            zh: it.title_zh,
        },
        steps: it.steps,
    };
    Ok(declared.into_iter().map(recipe).collect())
}
