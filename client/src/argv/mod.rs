//! From a command line to an [`Invocation`], or to the help page that it asks for.

pub mod declare;
pub mod line;

use std::rc::Rc;

use clap::error::ErrorKind;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use yuan_catalog::{CommandId, Resolution};
use yuan_shared::operation::Input;
use yuan_shared::secret::names_a_secret;
use yuan_shared::{Error, Result, Subtype, Suggestion, shell};

use self::declare::OwnGroups;
use self::line::Line;
use crate::context::Context;
use crate::invocation::builtin::machine::Root;
use crate::invocation::builtin::{self, Entry};
use crate::invocation::call::ServiceCall;
use crate::invocation::flags::{self, CallFlags, GlobalFlags};
use crate::invocation::{Command, Invocation};
use crate::services::Opened;
use crate::{help, resolve, suggest, usage};

pub enum Parsed {
    Invocation(Box<Invocation>),
    /// A help page, or the version.
    Text(String),
}

/// An error's suggestion is a whole command.
pub fn parse(context: &Context, line: &Line) -> Result<Parsed> {
    let mut parser = Parser::new(context, line);
    let error = match parser.parse() {
        Ok(parsed) => return Ok(parsed),
        Err(error) => error,
    };
    let corrected = match &error.suggestion {
        Some(Suggestion::Run(_)) => return Err(error),
        Some(Suggestion::Replace { typed, meant }) => line.corrected(error.subtype, typed, meant),
        _ => None,
    };
    let Some(corrected) = corrected else {
        return Err(suggest::or_help(error, None, parser.topic));
    };
    let mut parser = Parser::new(context, &corrected);
    let words = match parser.parse() {
        Ok(Parsed::Invocation(invocation)) => suggest::unconfirmed(*invocation),
        // A bare command will itself say what it lacks.
        Err(next)
            if next.subtype == Subtype::MissingArgument
                && corrected.has_only_words()
                && corrected.words() == parser.topic =>
        {
            Some(parser.topic.clone())
        }
        _ => None,
    };
    Err(suggest::or_help(error, words, parser.topic))
}

/// As [`parse`], for a line that is part of something larger. A mistake suggests a help page, and no corrected line.
pub fn parse_as_typed(context: &Context, line: &Line) -> Result<Parsed> {
    let mut parser = Parser::new(context, line);
    let parsed = parser.parse();
    parsed.map_err(|error| suggest::uncorrected(error, parser.topic))
}

struct Parser<'a> {
    context: &'a Context,
    line: &'a Line,
    /// The words of the nearest help page so far.
    topic: Vec<String>,
}

enum Matched {
    Matches(ArgMatches),
    Help(String),
}

impl<'a> Parser<'a> {
    fn new(context: &'a Context, line: &'a Line) -> Self {
        Self {
            context,
            line,
            topic: Vec::new(),
        }
    }

    fn parse(&mut self) -> Result<Parsed> {
        let (context, line) = (self.context, self.line);
        let words = line.words();
        let Some(first) = words.first() else {
            return self.root();
        };
        if let Some(entry) = builtin::named(first) {
            return self.builtin(entry);
        }
        let (opened, rest) = resolve::service(context, &words, line.service())?;
        resolve::with_refresh(context, opened, |opened| {
            self.generated(opened, &words, words.len() - rest.len())
        })
    }

    fn root(&mut self) -> Result<Parsed> {
        if self.line.is_empty() || self.line.wants_help() {
            let page = help::root::page(self.context, self.line.wants_short_help());
            return Ok(Parsed::Text(page));
        }
        let matches = match self.matches(with_global_flags(Root::command()), 0, None)? {
            Matched::Matches(matches) => matches,
            Matched::Help(page) => return Ok(Parsed::Text(page)),
        };
        let root: Root = read(&matches)?;
        if root.version {
            let version = self.context.wiring.build.version;
            Ok(Parsed::Text(format!("yuan {version}\n")))
        } else if root.examples {
            Ok(invocation(Command::Examples, read(&matches)?))
        } else {
            Err(usage::missing_command(builtin::names()))
        }
    }

    fn builtin(&mut self, entry: &Entry) -> Result<Parsed> {
        let (wiring, line) = (&self.context.wiring, self.line);
        self.topic = vec![entry.name.into()];
        let definition = if line.wants_help() {
            help::page::described(entry, self.context)
        } else {
            entry.definition(wiring)
        };
        let implies_list = line.words().len() == 1
            && !line.wants_help()
            && definition.find_subcommand("list").is_some();
        let implied_verb = if implies_list { Some("list") } else { None };
        let matches = match self.matches(with_global_flags(definition), 1, implied_verb) {
            Ok(Matched::Matches(matches)) => matches,
            Ok(Matched::Help(page)) => return Ok(Parsed::Text(page)),
            Err(_) if entry.name == "auth" && has_secret_flag(line) => {
                return Err(usage::secret_argument());
            }
            Err(error) => return Err(error),
        };
        let builtin = (entry.read)(wiring, &matches).map_err(Error::bug)?;
        let mut deepest = &matches;
        while let Some((_, deeper)) = deepest.subcommand() {
            deepest = deeper;
        }
        Ok(invocation(builtin.into(), read(deepest)?))
    }

    /// The first `before` of `words` name the service.
    fn generated(&mut self, opened: Rc<Opened>, words: &[&str], before: usize) -> Result<Parsed> {
        let context = self.context;
        let under = |path: &[String]| [std::slice::from_ref(&opened.service.name), path].concat();
        match opened.index.resolve(&words[before..])? {
            Resolution::Command {
                id,
                used,
                implied_list,
            } => self.call(opened.clone(), id, &words[..before + used], implied_list),
            Resolution::Group { path } => {
                self.topic = under(&path);
                if self.line.wants_help() {
                    return help::group::page(context, &opened, &path).map(Parsed::Text);
                }
                Err(usage::missing_command(resolve::names_in(&opened, &path)?))
            }
            Resolution::Unknown {
                path,
                used,
                nearest,
            } => {
                self.topic = under(&path);
                if before + used == 0
                    && nearest.is_empty()
                    && let Some(error) = resolve::misspelled(context, words[0])
                {
                    return Err(error);
                }
                let words = &words[before..];
                Err(resolve::unknown(&opened, words, &path, used, &nearest)?)
            }
        }
    }

    fn call(
        &mut self,
        opened: Rc<Opened>,
        id: CommandId,
        words: &[&str],
        omits_verb: bool,
    ) -> Result<Parsed> {
        let (context, line) = (self.context, self.line);
        let operation = opened.index.operation(id)?;
        self.topic = vec![opened.service.name.clone()];
        self.topic.extend(operation.command.iter().cloned());
        if omits_verb && line.wants_help() {
            self.topic.pop();
            return help::group::page(context, &opened, &self.topic[1..]).map(Parsed::Text);
        }

        // A list may have hundreds of flags. Only a help page or a mistake needs more than those typed.
        let is_typed = |input: &Input| line.has_flag(&input.flag) || line.has_flag(&input.name);
        let groups = OwnGroups::used_by(line);
        let in_full =
            || declare::with_inputs(OwnGroups::ALL.definition(&operation), &operation, |_| true);
        let matched = if line.wants_help() {
            let manual = opened.index.manual(id)?;
            let service = &opened.service.name;
            let definition =
                help::generated::describe(in_full(), service, &operation, &manual, context.words());
            self.matches(definition, words.len(), None)?
        } else {
            let definition =
                declare::with_inputs(groups.definition(&operation), &operation, is_typed);
            self.matches(definition, words.len(), None)
                .or_else(|_| self.matches(in_full(), words.len(), None))?
        };
        let mut matches = match matched {
            Matched::Matches(matches) => matches,
            Matched::Help(page) => return Ok(Parsed::Text(page)),
        };

        let (mut flags, mut global) = (CallFlags::default(), GlobalFlags::default());
        if groups.call {
            flags = take(&mut matches)?;
        }
        if groups.global {
            global = take(&mut matches)?;
        }
        let call = ServiceCall {
            values: declare::values(&operation, &matches, is_typed)?,
            words: words.iter().map(|word| (*word).to_owned()).collect(),
            opened,
            id,
            operation,
            omits_verb,
            flags,
        };
        Ok(invocation(Command::Call(call.into()), global))
    }

    /// Has clap read all but the first `used` words.
    fn matches(
        &mut self,
        definition: clap::Command,
        used: usize,
        implied_verb: Option<&str>,
    ) -> Result<Matched> {
        let mut definition = definition
            .no_binary_name(true)
            .disable_help_flag(true)
            .disable_help_subcommand(true);
        if self.line.wants_help() {
            definition = definition.bin_name(shell::yuan(&self.topic));
        }
        let (mut leaf, mut verbs) = (&definition, Vec::new());
        for word in implied_verb
            .into_iter()
            .chain(self.line.all_words().skip(used))
        {
            if let Some(deeper) = leaf.find_subcommand(word) {
                self.topic.push(deeper.get_name().into());
                verbs.push(word);
                leaf = deeper;
            }
        }
        let arguments = self.line.arguments(used, leaf);
        let arguments = implied_verb.map(str::to_owned).into_iter().chain(arguments);
        match definition.try_get_matches_from_mut(arguments) {
            Ok(matches) => Ok(Matched::Matches(matches)),
            Err(error) if error.kind() == ErrorKind::DisplayHelp => {
                Ok(Matched::Help(error.render().to_string()))
            }
            Err(error) => Err(usage::of_clap(
                &error,
                builtin::descend(&definition, &verbs),
            )),
        }
    }
}

fn invocation(command: Command, global: GlobalFlags) -> Parsed {
    Parsed::Invocation(Invocation { command, global }.into())
}

fn read<T: FromArgMatches>(matches: &ArgMatches) -> Result<T> {
    T::from_arg_matches(matches).map_err(Error::bug)
}

/// As [`read`], without copying the matches.
fn take<T: FromArgMatches>(matches: &mut ArgMatches) -> Result<T> {
    T::from_arg_matches_mut(matches).map_err(Error::bug)
}

/// Adds the global flags, hidden, since only `yuan --help` shows them.
fn with_global_flags(mut definition: clap::Command) -> clap::Command {
    for arg in flags::GLOBAL.get_arguments() {
        let id = arg.get_id();
        if definition.get_arguments().all(|own| own.get_id() != id) {
            let arg = arg.clone().overrides_with(id.clone());
            definition = definition.arg(arg.global(true).hide(true));
        }
    }
    definition
}

/// Whether a flag such as `--token`, which no command has, or `--with-token=`, was given a secret.
fn has_secret_flag(line: &Line) -> bool {
    line.flags().any(|(name, value)| match value {
        Some(_) => names_a_secret(name.trim_end_matches("-stdin")),
        None => name != "with-token" && names_a_secret(name),
    })
}
