//! `yuan server`.
pub fn command(words: &dyn Fn(&str) -> String) -> clap::Command { clap::Command::new("server").about(words("server.about")) }
pub fn run(_: &clap::ArgMatches, _: &dyn Fn(serde_json::Value)) -> yuan_shared::Result<Option<serde_json::Value>> { Err(yuan_shared::Error::bug("not written yet")) }
