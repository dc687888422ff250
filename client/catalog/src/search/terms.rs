//! Text as search terms: English words are stemmed, and Chinese is cut into known words and pairs of characters.

use super::vocabulary::meanings;
use crate::words::kebab;

const LONGEST_CHINESE_WORD: usize = 5;
/// Characters that only hold a Chinese sentence together.
const PARTICLES: &str = "的了把给个一某些这那在和与从到对为请帮将被里中上下吗呢么怎如何要想是有所";

/// A word of a text, in lower case.
#[derive(Clone, Debug, PartialEq)]
pub enum Word {
    Whole(String),
    /// Two Chinese characters that lie across or within known words. They may be a word, or nothing.
    Straddling(String),
}

pub fn words(text: &str) -> Vec<Word> {
    let mut found = Vec::new();
    for run in text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|run| !run.is_empty())
    {
        if run.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) {
            found.push(Word::Whole(run.to_lowercase()));
            continue;
        }
        let letters: Vec<_> = run.chars().collect();
        for script in letters.chunk_by(|one, next| is_unspaced(*one) == is_unspaced(*next)) {
            if is_unspaced(script[0]) {
                segment(script, &mut found);
            } else {
                found.extend(
                    kebab(&String::from_iter(script))
                        .split('-')
                        .map(|word| Word::Whole(word.into())),
                );
            }
        }
    }
    found
}

/// Han, kana and Hangul.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Takes the longest known word at each place. Unknown words are found by their pairs of characters.
fn segment(letters: &[char], found: &mut Vec<Word>) {
    let text =
        |start: usize, length: usize| letters.get(start..start + length).map(String::from_iter);
    let known = |start: usize| {
        (1..=LONGEST_CHINESE_WORD).rev().find(|length| {
            text(start, *length).is_some_and(|word| meanings(&word).next().is_some())
        })
    };
    let is_free = |at: usize| {
        known(at).is_none()
            && letters
                .get(at)
                .is_some_and(|letter| !PARTICLES.contains(*letter))
    };
    let mut end_of_known = 0;
    for start in 0..letters.len() {
        let length = if start >= end_of_known {
            known(start)
        } else {
            None
        };
        if let Some(length) = length {
            found.extend(text(start, length).map(Word::Whole));
            end_of_known = start + length;
        }
        match text(start, 2) {
            Some(_) if length == Some(2) => {}
            Some(pair) if start >= end_of_known && is_free(start) && is_free(start + 1) => {
                found.push(Word::Whole(pair))
            }
            Some(pair) => found.push(Word::Straddling(pair)),
            None if letters.len() == 1 && length.is_none() => {
                found.extend(text(start, 1).map(Word::Whole))
            }
            None => {}
        }
    }
}

/// Words that say nothing of what is wanted.
#[rustfmt::skip]
pub fn is_filler(word: &str) -> bool {
    matches!(word,
        "a" | "an" | "the" | "of" | "for" | "to" | "in" | "on" | "at" | "by" | "from" | "with" | "into" | "onto" | "as"
        | "and" | "or" | "is" | "are" | "was" | "were" | "be" | "been" | "it" | "its" | "this" | "that" | "these"
        | "those" | "i" | "we" | "you" | "your" | "our" | "their" | "they" | "them" | "s" | "t" | "do" | "does" | "did"
        | "can" | "will" | "would" | "should" | "how" | "what" | "which" | "please" | "want" | "need" | "have"
        | "has" | "there" | "some" | "any" | "given" | "specified" | "specific" | "existing" | "so" | "if" | "up"
        | "about" | "out" | "now" | "just" | "then" | "also" | "something" | "one" | "another" | "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_into_words() {
        for (text, expected) in [
            ("listAPIKeys for user_id", "list api keys for user id"),
            ("创建采购订单", "创建 采购订单"),
            ("删除API的蓝牙", "删除 api 蓝牙"),
        ] {
            let whole = words(text).into_iter().filter_map(|word| match word {
                Word::Whole(word) => Some(word),
                Word::Straddling(_) => None,
            });
            assert_eq!(whole.collect::<Vec<_>>().join(" "), expected);
        }
    }
}
