//! The skill that ships inside the binary.

use std::collections::BTreeMap;

use yuan_shared::build::Build;

pub const NAME: &str = "yuan";
pub const MAIN_FILE: &str = "SKILL.md";

macro_rules! embed {
    ($($path:literal),+) => {
        &[$(($path, include_str!(concat!("../../../../skills/yuan/", $path)))),+]
    };
}

const FILES: &[(&str, &str)] = embed![
    "SKILL.md",
    "references/bulk.md",
    "references/install.md",
    "references/services.md"
];

pub struct Skill {
    /// By path within the skill's folder.
    pub files: BTreeMap<&'static str, String>,
}

impl Skill {
    /// With this build's version and release address filled in.
    pub fn of(build: &Build) -> Self {
        let fill = |text: &str| {
            text.replace(
                "version: \"source\"",
                &format!("version: \"{}\"", build.version),
            )
            .replace(
                "Release address: none",
                &format!("Release address: {}", build.update_url.unwrap_or("none")),
            )
        };
        Self {
            files: FILES
                .iter()
                .map(|(path, text)| (*path, fill(text)))
                .collect(),
        }
    }

    pub fn description(&self) -> Option<&str> {
        self.files[MAIN_FILE]
            .lines()
            .find_map(|line| line.strip_prefix("description: "))
    }

    /// Each one's short name, and its text.
    pub fn references(&self) -> impl Iterator<Item = (&str, &str)> {
        let files = self.files.iter();
        files.filter_map(|(path, text)| {
            Some((
                path.strip_prefix("references/")?.strip_suffix(".md")?,
                text.as_str(),
            ))
        })
    }
}
