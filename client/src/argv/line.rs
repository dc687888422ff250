//! A command line as tokens.
//!
//! clap needs a command's definition before it can parse, and a service has too many to build them all.
//! So the leading words and `--service` are read from here, and clap reads the rest against one command.

use clap::{Arg, Command};
use yuan_shared::Subtype;

use crate::invocation::flags;

#[derive(Clone, PartialEq)]
enum Token {
    Word(String),
    /// `--name` or `--name=value`.
    Flag {
        name: String,
        value: Option<String>,
    },
    /// A word with one dash in front: a short flag, or a value such as `-5`.
    Dashed(String),
}

#[derive(Clone)]
pub struct Line {
    tokens: Vec<Token>,
    /// What follows `--`.
    literals: Vec<String>,
}

impl Token {
    fn of(word: &str) -> Self {
        let Some(flag) = word.strip_prefix("--") else {
            if word.starts_with('-') {
                return Self::Dashed(word.into());
            }
            return Self::Word(word.into());
        };
        let (name, value) = match flag.split_once('=') {
            Some((name, value)) => (name, Some(value.into())),
            None => (flag, None),
        };
        Self::Flag {
            name: name.into(),
            value,
        }
    }

    fn into_argument(self) -> String {
        match self {
            Self::Word(word) | Self::Dashed(word) => word,
            Self::Flag { name, value: None } => format!("--{name}"),
            Self::Flag {
                name,
                value: Some(value),
            } => format!("--{name}={value}"),
        }
    }

    fn is_short_help(&self) -> bool {
        matches!(self, Self::Dashed(word) if word == "-h")
    }
}

/// Gives each flag that `find` knows the value that follows it.
///
/// clap has no setting under which `--sort -name` and `--active false` mean what they seem to, while
/// `--name --yes` lacks a value and `--active 12` leaves an argument alone.
fn attach_values<'a>(
    tokens: impl IntoIterator<Item = Token>,
    find: impl Fn(&str) -> Option<&'a Arg>,
) -> Vec<Token> {
    let mut attached = Vec::new();
    for token in tokens {
        if let Some(Token::Flag { name, value }) = attached.last_mut()
            && value.is_none()
            && let Token::Word(word) | Token::Dashed(word) = &token
            && find(name).is_some_and(|arg| takes(arg, word))
        {
            *value = Some(word.clone());
        } else {
            attached.push(token);
        }
    }
    attached
}

fn takes(arg: &Arg, word: &str) -> bool {
    if arg.is_require_equals_set() {
        matches!(word, "true" | "false")
    } else {
        arg.get_action().takes_values()
    }
}

impl Line {
    pub fn new(argv: &[impl AsRef<str>]) -> Self {
        let mut words = argv.iter().map(AsRef::as_ref);
        let tokens = words.by_ref().take_while(|word| *word != "--");
        let mut line = Self {
            tokens: attach_values(tokens.map(Token::of), flags::own),
            literals: words.map(str::to_owned).collect(),
        };
        // `yuan help WORDS…` is `yuan WORDS… --help`.
        if line.words().first() == Some(&"help") {
            line.tokens = line.tokens_after(1).collect();
            line.tokens.push(Token::of("--help"));
        }
        line
    }

    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty() && self.literals.is_empty()
    }

    /// The words up to the first flag that is not yuan's own.
    pub fn words(&self) -> Vec<&str> {
        // Words that all come first need no look at the flags.
        let end = self
            .tokens
            .iter()
            .rposition(|it| matches!(it, Token::Word(_)));
        let mut words = Vec::new();
        for token in &self.tokens[..end.map_or(0, |last| last + 1)] {
            match token {
                Token::Word(word) => words.push(word.as_str()),
                Token::Flag { name, .. } if flags::own(name).is_some() => {}
                token if token.is_short_help() => {}
                _ => break,
            }
        }
        words
    }

    /// Every word, also those after a flag that may take it for a value.
    pub fn all_words(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().filter_map(|token| match token {
            Token::Word(word) => Some(word.as_str()),
            _ => None,
        })
    }

    /// The name of each flag, with its value where that is known.
    pub fn flags(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.tokens.iter().filter_map(|token| match token {
            Token::Flag { name, value } => Some((name.as_str(), value.as_deref())),
            _ => None,
        })
    }

    pub fn has_flag(&self, wanted: &str) -> bool {
        self.flags().any(|(name, _)| name == wanted)
    }

    pub fn has_only_words(&self) -> bool {
        self.literals.is_empty() && self.all_words().count() == self.tokens.len()
    }

    pub fn wants_short_help(&self) -> bool {
        self.tokens.iter().any(Token::is_short_help)
    }

    pub fn wants_help(&self) -> bool {
        self.has_flag("help") || self.wants_short_help()
    }

    pub fn service(&self) -> Option<&str> {
        let given = self.flags().filter(|(name, _)| *name == "service");
        given.last().and_then(|(_, value)| value)
    }

    fn tokens_after(&self, mut words: usize) -> impl Iterator<Item = Token> {
        let is_kept = move |token: &&Token| {
            let is_used = words > 0 && matches!(token, Token::Word(_));
            words -= usize::from(is_used);
            !is_used
        };
        self.tokens.iter().filter(is_kept).cloned()
    }

    /// What clap is to read: all but the first `used` words, for the subcommand `leaf`.
    pub fn arguments(&self, used: usize, leaf: &Command) -> Vec<String> {
        let find = |name: &str| {
            leaf.get_arguments().find(|arg| {
                let aliases = arg.get_all_aliases().unwrap_or_default();
                arg.get_long() == Some(name) || aliases.contains(&name)
            })
        };
        let tokens = attach_values(self.tokens_after(used), find);
        let mut arguments: Vec<_> = tokens.into_iter().map(Token::into_argument).collect();
        if !self.literals.is_empty() {
            arguments.push("--".into());
            arguments.extend(self.literals.iter().cloned());
        }
        arguments
    }

    /// The line as it was probably meant, after a mistake of the given kind.
    pub fn corrected(&self, mistake: Subtype, typed: &str, meant: &str) -> Option<Self> {
        let mut line = self.clone();
        let mut found = Vec::new();
        for token in &mut line.tokens {
            match token {
                Token::Flag { name, .. } if mistake == Subtype::UnknownFlag => {
                    if typed.strip_prefix("--") == Some(name) {
                        found.push(name);
                    }
                }
                Token::Word(word) if mistake != Subtype::UnknownFlag && word == typed => {
                    found.push(word);
                }
                Token::Flag {
                    value: Some(value), ..
                } if mistake != Subtype::UnknownCommand && value == typed => {
                    found.push(value);
                }
                _ => {}
            }
        }
        match (mistake, found.as_mut_slice()) {
            (Subtype::UnknownFlag, names @ [_, ..]) => {
                for name in names {
                    **name = meant.trim_start_matches('-').into();
                }
            }
            (Subtype::UnknownCommand, [text, ..]) | (_, [text]) => **text = meant.into(),
            _ => return None,
        }
        line.tokens = attach_values(line.tokens, flags::own);
        Some(line)
    }
}
