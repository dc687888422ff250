//! `yuan config`.

use clap::builder::PossibleValuesParser;
use clap::{ArgMatches, Command};
use serde_json::{Value, json};
use yuan_shared::{Error, Result, Subtype, msg};

use super::{Page, verb};
use crate::config::{Config, DAEMON_IDLE_SECONDS};
use crate::context::Context;
use crate::flags::Given;
use crate::output::{Form, Outcome};
use crate::words::Words;
use crate::{line, services, surroundings};

const KEYS: [&str; 5] = [
    "service",
    "output",
    "language",
    "daemon_idle_seconds",
    "update_check",
];

pub fn declare(_: &Context, words: Words) -> Command {
    let keyed = |page: Page| {
        page.argument("KEY").with(|command| {
            command.mut_arg("key", |arg| {
                arg.value_parser(PossibleValuesParser::new(KEYS))
            })
        })
    };
    Page::new("config", words, &["config list", "config set output table"]).group([
        Page::new("config list", words, &["config list"]),
        keyed(Page::new("config get", words, &["config get language"])),
        keyed(Page::new(
            "config set",
            words,
            &["config set output table", "config set language default"],
        ))
        .argument("VALUE"),
    ])
}

pub fn run(context: &Context, given: &ArgMatches) -> Result<Outcome> {
    let (verb, given) = verb(given);
    let key = given.text("key").unwrap_or_default();
    if verb == "set" {
        let value = parse(context, key, given.text("value").unwrap_or_default())?;
        Config::change(&context.home, |config| {
            let mut fields = json!(config);
            fields[key] = value;
            serde_json::from_value(fields)
                .map(|changed| *config = changed)
                .map_err(Error::bug)
        })?;
    }
    let config = json!(Config::load(&context.home)?);
    if verb == "list" {
        Outcome::rows(KEYS.map(|key| shown(context, &config, key)))
    } else {
        Outcome::record(shown(context, &config, key))
    }
}

fn parse(context: &Context, key: &str, text: &str) -> Result<Value> {
    let among = |choices: &[&str]| match choices.contains(&text) {
        true => Ok(text),
        false => Err(line::not_a_choice(key, text, choices)),
    };
    Ok(match key {
        _ if text == "default" => Value::Null,
        "service" if !services::exists(context, text) => {
            return Err(services::unknown(context, text));
        }
        "service" => text.into(),
        "output" => among(
            &Form::names()
                .filter(|form| *form != "xlsx")
                .collect::<Vec<_>>(),
        )?
        .into(),
        "language" => among(&["en", "zh"])?.into(),
        "update_check" => (among(&["true", "false"])? == "true").into(),
        _ => text
            .parse::<u32>()
            .map_err(|_| {
                Error::new(
                    Subtype::InvalidValue,
                    msg!("value.not_integer", name = key, value = text),
                )
            })?
            .into(),
    })
}

fn shown(context: &Context, config: &Value, key: &str) -> Value {
    let variable = |name: &'static str| Some((json!(surroundings::variable(name)?), name));
    let (overridden, usual) = match key {
        "service" => (variable("YUAN_SERVICE"), Value::Null),
        "output" => (None, json!("json")),
        "language" => (
            variable("YUAN_LANG"),
            json!(surroundings::language_named(
                &sys_locale::get_locale().unwrap_or_default()
            )),
        ),
        "update_check" => (
            surroundings::switch("YUAN_NO_UPDATE_NOTIFIER")
                .then(|| (json!(false), "YUAN_NO_UPDATE_NOTIFIER")),
            json!(true),
        ),
        _ => (None, json!(DAEMON_IDLE_SECONDS)),
    };
    let stored = Some((config[key].clone(), "config")).filter(|(value, _)| !value.is_null());
    let (value, source) = overridden.or(stored).unwrap_or((usual, "default"));
    json!({"key": key, "value": value, "source": source, "about": context.words().get(&format!("setting.about.{key}"))})
}
