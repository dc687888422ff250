//! How one service is configured.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// Anyone may read, and the sample administrator's sign-in is no secret.
    Demo,
    Team,
}

#[derive(Clone)]
pub struct Settings {
    pub audience: Audience,
    /// The origin that callers use, where it is not the one they name in `Host`.
    pub public_origin: Option<String>,
    pub https: bool,
    pub behind_proxy: bool,
    pub access_token_seconds: u32,
    pub refresh_token_seconds: u32,
    pub device_code_seconds: u32,
    pub poll_seconds: u32,
    pub rate_limit: u32,
    pub login_rate_limit: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            audience: Audience::Team,
            public_origin: None,
            https: false,
            behind_proxy: false,
            access_token_seconds: 900,
            refresh_token_seconds: 30 * 24 * 3600,
            device_code_seconds: 900,
            poll_seconds: 5,
            rate_limit: 2000,
            login_rate_limit: 100,
        }
    }
}
