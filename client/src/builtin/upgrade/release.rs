//! Where releases are published, and their signed manifest.

use std::env::consts::{ARCH, OS};

use minisign_verify::{PublicKey, Signature};
use semver::Version;
use serde::{Deserialize, Deserializer};
use url::Url;
use yuan_shared::backend::{Action, Fetch, Request};
use yuan_shared::build::Build;
use yuan_shared::{Error, Result, Subtype, msg};

use crate::context::Context;
use crate::{environment, output};

const MANIFEST_BYTES: u64 = 8 << 20;

pub struct Source {
    /// Ends with a slash.
    address: Url,
    built_in: Option<&'static str>,
    key: PublicKey,
}

/// One signature covers every version, platform and hash, so no binary can be passed off as another.
#[derive(Deserialize)]
pub struct Manifest {
    #[serde(deserialize_with = "tag")]
    pub latest: Version,
    versions: Vec<Release>,
}

#[derive(Deserialize)]
struct Release {
    #[serde(deserialize_with = "tag")]
    version: Version,
    /// The binaries that have their settings compiled in.
    assets: Vec<Binary>,
    /// Listed apart, so that a yuan which knows no settings file never installs such a binary without it.
    bundle: Option<Bundle>,
}

/// Binaries that need a settings file beside them.
#[derive(Deserialize)]
struct Bundle {
    settings: Listed,
    assets: Vec<Binary>,
}

#[derive(Deserialize)]
struct Binary {
    os: String,
    arch: String,
    #[serde(flatten)]
    file: Listed,
}

#[derive(Deserialize)]
struct Listed {
    url: String,
    sha256: String,
}

/// What to download for one version on this platform.
pub struct Downloads {
    pub binary: Asset,
    pub settings: Option<Asset>,
}

pub struct Asset {
    pub url: Url,
    pub sha256: String,
}

pub fn version(text: &str) -> Result<Version, semver::Error> {
    Version::parse(text.strip_prefix('v').unwrap_or(text))
}

fn tag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Version, D::Error> {
    version(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

pub fn fetch(context: &Context, url: Url) -> Result<Request> {
    context.request(Action::Fetch(
        Fetch {
            url,
            account: None,
            etag: None,
        }
        .into(),
    ))
}

impl Source {
    pub fn of(build: &Build) -> Result<Self> {
        let address = environment::variable("YUAN_UPDATE_URL").or(build.update_url.map(Into::into));
        let address = address
            .ok_or_else(|| Error::new(Subtype::UpgradeUnavailable, msg!("upgrade.no_address")))?;
        let key = build
            .update_key
            .and_then(|key| PublicKey::from_base64(key).ok());
        let key =
            key.ok_or_else(|| Error::new(Subtype::UpgradeUnavailable, msg!("upgrade.no_key")))?;
        let parsed = Url::parse(&format!("{}/", address.trim_end_matches('/'))).ok();
        let address = parsed
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| {
                Error::new(
                    Subtype::InvalidSetting,
                    msg!("upgrade.bad_address", address = address),
                )
            })?;
        Ok(Self {
            address,
            built_in: build.update_url,
            key,
        })
    }

    pub fn manifest(&self, context: &Context) -> Result<Manifest> {
        let read = |name| {
            let request = fetch(context, self.address.join(name).map_err(Error::bug)?)?;
            output::gather(context, request, MANIFEST_BYTES).map(|(bytes, _)| bytes)
        };
        let (manifest, signature) = (read("manifest.json")?, read("manifest.json.minisig")?);
        Signature::decode(&String::from_utf8_lossy(&signature))
            .and_then(|signature| self.key.verify(&manifest, &signature, false))
            .map_err(|cause| {
                Error::new(
                    Subtype::UpgradeRejected,
                    msg!("upgrade.bad_signature", cause = cause),
                )
            })?;
        serde_json::from_slice(&manifest).map_err(unreadable)
    }

    pub fn downloads(&self, manifest: &Manifest, wanted: &Version) -> Result<Downloads> {
        let release = manifest
            .versions
            .iter()
            .find(|release| release.version == *wanted)
            .ok_or_else(|| {
                let published: Vec<_> = manifest
                    .versions
                    .iter()
                    .map(|release| release.version.to_string())
                    .collect();
                Error::new(
                    Subtype::InvalidValue,
                    msg!("upgrade.no_version", version = wanted),
                )
                .choices(published)
            })?;
        let os = OS.replace("macos", "darwin");
        let arch = ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
        let (binaries, settings) = match &release.bundle {
            Some(bundle) => (&bundle.assets, Some(self.locate(&bundle.settings)?)),
            None => (&release.assets, None),
        };
        let binary = binaries
            .iter()
            .find(|asset| asset.os == os && asset.arch == arch)
            .ok_or_else(|| {
                Error::new(
                    Subtype::UpgradeUnavailable,
                    msg!("upgrade.no_asset", version = wanted, os = os, arch = arch),
                )
            })?;
        Ok(Downloads {
            binary: self.locate(&binary.file)?,
            settings,
        })
    }

    /// A mirror serves the same signed manifest, and the same files under its own address.
    fn locate(&self, listed: &Listed) -> Result<Asset> {
        let within = self.built_in.and_then(|own| {
            listed
                .url
                .strip_prefix(own.trim_end_matches('/'))?
                .strip_prefix('/')
        });
        let url = self
            .address
            .join(within.unwrap_or(&listed.url))
            .map_err(unreadable)?;
        Ok(Asset {
            url,
            sha256: listed.sha256.to_lowercase(),
        })
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(
        Subtype::UpgradeRejected,
        msg!("upgrade.bad_manifest", cause = cause),
    )
}
