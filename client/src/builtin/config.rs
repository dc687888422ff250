//! `yuan config`.

use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Value, json};
use yuan_shared::{Error, Language, Result, Subtype, key, msg};

use crate::config::{Config, DAEMON_IDLE_SECONDS};
use crate::context::Context;
use crate::invocation::builtin::machine::{self, Setting};
use crate::invocation::values::{Form, name_of};
use crate::output::Output;
use crate::{environment, services, usage};

/// The value that removes a setting.
const UNSET: &str = "default";
const NO_UPDATE_NOTIFIER: &str = "YUAN_NO_UPDATE_NOTIFIER";

#[derive(Serialize)]
struct Shown {
    key: Setting,
    value: Value,
    /// A variable's name, `config` or `default`.
    source: &'static str,
    about: &'static str,
}

pub fn run(context: &Context, given: &machine::Config) -> Result<Output> {
    if let machine::Config::Set { key, value } = given {
        let text = if value == UNSET {
            None
        } else {
            Some(value.as_str())
        };
        set(context, *key, text)?;
    }
    let config = Config::load(&context.home)?;
    let show = |key: &Setting| shown(context, &config, *key);
    match given {
        machine::Config::List => Output::rows(Setting::value_variants().iter().map(show)),
        machine::Config::Get { key } | machine::Config::Set { key, .. } => {
            Output::record(show(key))
        }
    }
}

fn set(context: &Context, key: Setting, text: Option<&str>) -> Result<()> {
    let home = &context.home;
    match key {
        Setting::Service => match text {
            Some(name) if !services::exists(context, name) => Err(services::unknown(context, name)),
            _ => Config::change(home, |config| config.service = text.map(str::to_owned)),
        },
        Setting::Output => {
            let printable = Form::value_variants()
                .iter()
                .filter(|form| **form != Form::Xlsx);
            let form = choose(key, text, printable.map(|form| (name_of(form), *form)))?;
            Config::change(home, |config| config.output = form)
        }
        Setting::Language => {
            let language = choose(key, text, [("en", Language::En), ("zh", Language::Zh)])?;
            Config::change(home, |config| config.language = language)
        }
        Setting::UpdateCheck => {
            let is_on = choose(key, text, [("true", true), ("false", false)])?;
            Config::change(home, |config| config.update_check = is_on)
        }
        Setting::DaemonIdleSeconds => {
            let seconds = text.map(|text| whole_number(key, text)).transpose()?;
            Config::change(home, |config| config.daemon_idle_seconds = seconds)
        }
    }
}

/// The value of the choice that `text` names.
fn choose<T>(
    key: Setting,
    text: Option<&str>,
    choices: impl IntoIterator<Item = (impl AsRef<str>, T)>,
) -> Result<Option<T>> {
    let Some(text) = text else {
        return Ok(None);
    };
    let mut names = Vec::new();
    for (name, value) in choices {
        if name.as_ref() == text {
            return Ok(Some(value));
        }
        names.push(name);
    }
    Err(usage::not_a_choice(&name_of(&key), text, &names))
}

fn whole_number(key: Setting, text: &str) -> Result<u64> {
    text.parse::<u32>().map(u64::from).map_err(|_| {
        let message = msg!("value.not_integer", name = name_of(&key), value = text);
        Error::new(Subtype::InvalidValue, message)
    })
}

fn shown(context: &Context, config: &Config, key: Setting) -> Shown {
    let (stored, usual, about) = match key {
        Setting::Service => (
            json!(config.service),
            Value::Null,
            key!("setting.about.service"),
        ),
        Setting::Output => (
            json!(config.output),
            json!(Form::Json),
            key!("setting.about.output"),
        ),
        Setting::Language => (
            json!(config.language),
            json!(environment::system_language()),
            key!("setting.about.language"),
        ),
        Setting::DaemonIdleSeconds => (
            json!(config.daemon_idle_seconds),
            json!(DAEMON_IDLE_SECONDS),
            key!("setting.about.daemon_idle_seconds"),
        ),
        Setting::UpdateCheck => (
            json!(config.update_check),
            json!(true),
            key!("setting.about.update_check"),
        ),
    };
    let (source, value) = match overriding_variable(key) {
        Some(variable) => variable,
        None if stored.is_null() => ("default", usual),
        None => ("config", stored),
    };
    let about = context.words().get(about);
    Shown {
        key,
        value,
        source,
        about,
    }
}

/// The variable that is set and wins over the setting, with the value that it gives.
fn overriding_variable(key: Setting) -> Option<(&'static str, Value)> {
    let name = match key {
        Setting::Service => "YUAN_SERVICE",
        Setting::Language => "YUAN_LANG",
        Setting::UpdateCheck if environment::switch(NO_UPDATE_NOTIFIER) => {
            return Some((NO_UPDATE_NOTIFIER, false.into()));
        }
        _ => return None,
    };
    Some((name, environment::variable(name)?.into()))
}
