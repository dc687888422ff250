//! How a service lets people and apps in. Standard OAuth needs only an issuer; any other flavour is spelled as steps.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::FieldPath;

/// Addresses may be relative to the service's base address.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Login {
    /// The OAuth server whose metadata gives every step that is not spelled out.
    pub issuer: Option<String>,
    pub client_id: Option<String>,
    /// What a login asks for: the overlay's list, else the scopes that the service's reads need.
    pub scopes: Vec<String>,
    /// For each scope, the narrower ones that it covers.
    pub implies: IndexMap<String, Vec<String>>,
    /// The header that carries the device ID, for a service that binds tokens to one.
    pub device_header: Option<String>,
    /// The address that tells who a token belongs to.
    pub whoami: Option<String>,
    /// Further fields of the device reply to show beside the link.
    pub show: Vec<String>,
    /// Starts a device login.
    pub device: Option<Step>,
    /// Asks whether it was approved.
    pub token: Option<Step>,
    pub refresh: Option<Step>,
    pub revoke: Option<Step>,
    /// Trades an app's ID and secret for a token.
    pub app: Option<Step>,
}

/// One POST of a login.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    pub url: String,
    /// The body is JSON, not a form.
    pub json: bool,
    /// The body, in place of OAuth's. A value may be one of `{client_id}`, `{client_secret}`, `{scope}`,
    /// `{device_id}`, `{device_name}`, `{device_code}`, `{refresh_token}` and `{token}`.
    pub fields: Option<IndexMap<String, String>>,
    /// The access token goes along as it does on a call.
    pub signed: bool,
    /// Where the reply holds its fields, when it is wrapped.
    pub data: Option<FieldPath>,
    /// For each OAuth reply field that the service spells otherwise, its spelling.
    pub reply: IndexMap<String, FieldPath>,
}
