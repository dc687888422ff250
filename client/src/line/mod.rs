//! A command line: its leading words name the command, and clap reads the rest against that one command.

mod parse;
mod usage;

pub use self::parse::{Parsed, complete, descend, examples, parse};
pub use self::usage::{conflict, missing_command, not_a_choice, unknown_command};
use crate::context::Context;
use crate::flags;
use crate::words::Words;

#[derive(Clone)]
pub struct Line {
    argv: Vec<String>,
    /// Where the words are, up to the first flag that is not yuan's own.
    places: Vec<usize>,
}

impl Line {
    pub fn scan(argv: &[String]) -> Self {
        let (mut places, mut rest) = (Vec::new(), argv.iter().enumerate());
        while let Some((place, word)) = rest.next() {
            let name = word
                .trim_start_matches('-')
                .split('=')
                .next()
                .unwrap_or_default();
            match flags::ALL
                .iter()
                .copied()
                .flatten()
                .find(|flag| flag.0 == name)
            {
                _ if !word.starts_with('-') => places.push(place),
                Some(flag) if !flag.1.is_empty() && !word.contains('=') => drop(rest.next()),
                Some(_) => {}
                None if matches!(name, "help" | "h") => {}
                None => break,
            }
        }
        Self {
            argv: argv.to_vec(),
            places,
        }
    }

    pub fn words(&self) -> Vec<&str> {
        self.places
            .iter()
            .map(|place| self.argv[*place].as_str())
            .collect()
    }

    /// Everything but the first `used` words.
    pub fn rest(&self, used: usize) -> Vec<String> {
        let words = self
            .argv
            .iter()
            .enumerate()
            .filter(|(place, _)| !self.places[..used].contains(place));
        words.map(|(_, word)| word.clone()).collect()
    }

    fn flags(&self) -> impl Iterator<Item = &str> {
        self.argv
            .iter()
            .map(String::as_str)
            .take_while(|word| *word != "--")
    }

    pub fn wants_help(&self) -> bool {
        self.flags().any(|word| word == "--help" || word == "-h")
    }

    /// `--service`, which is needed before there is a command to parse with.
    pub fn service(&self) -> Option<&str> {
        let values = self.flags().zip(self.flags().skip(1).chain([""]));
        values
            .filter_map(|(word, next)| {
                if word == "--service" {
                    Some(next)
                } else {
                    word.strip_prefix("--service=")
                }
            })
            .last()
    }

    /// Help text is looked up only when it is going to be shown.
    pub fn words_for(&self, context: &Context) -> Words {
        if self.wants_help() {
            context.words()
        } else {
            Words::NONE
        }
    }
}

/// The words of a command as `search` gives it, or without its `yuan`.
pub fn command_words<'a>(given: &[&'a str]) -> Vec<&'a str> {
    given
        .iter()
        .flat_map(|text| text.split_whitespace())
        .skip_while(|word| *word == "yuan")
        .collect()
}
