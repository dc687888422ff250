//! Which build of yuan this is.

/// Fixed when the binary is compiled, or by the settings file beside it.
#[derive(Clone, Copy, Debug)]
pub struct Build {
    pub version: &'static str,
    pub commit: &'static str,
    /// When the commit was made, in RFC 3339 and UTC, so that later dates sort later.
    pub date: &'static str,
    /// Tells apart two builds of one commit.
    pub id: &'static str,
    /// Where releases are published.
    pub update_url: Option<&'static str>,
    /// The minisign public key that signs them.
    pub update_key: Option<&'static str>,
    /// The settings file holds a company's service.
    pub has_preset: bool,
}
