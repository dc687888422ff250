//! Identifiers as words.

use heck::ToKebabCase;

/// A longer identifier is cut short: nobody would type it.
const LONGEST_NAME: usize = 100;

/// Lower-case letters and digits joined by dashes. Everything else, invisible characters included, parts words.
pub fn kebab(identifier: &str) -> String {
    // Most are in snake case, and a large description has a hundred thousand.
    if identifier.len() <= LONGEST_NAME
        && identifier
            .bytes()
            .all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase())
    {
        let words = identifier
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        return words.collect::<Vec<_>>().join("-");
    }
    let mut letters: Vec<char> = identifier.chars().take(LONGEST_NAME).collect();
    // The plural of an acronym is one word: `userIDs` is `user-ids`, not `user-i-ds`.
    for end in 2..letters.len() {
        if letters[end] == 's'
            && letters[end - 2..end].iter().all(char::is_ascii_uppercase)
            && !letters.get(end + 1).is_some_and(char::is_ascii_lowercase)
        {
            letters[end] = 'S';
            if let Some(next) = letters
                .get(end + 1)
                .filter(|next| next.is_ascii_uppercase())
                .copied()
            {
                letters.splice(end + 1..=end + 1, ['-', next]);
            }
        }
    }
    String::from_iter(letters).to_kebab_case()
}

/// A name with its case and punctuation gone, so that `pageSize`, `page_size` and `page[size]` are equal.
pub fn squash(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// Whether `word` is in a list of words parted by white space.
pub fn among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

pub fn is_plural(noun: &str) -> bool {
    let singular_in_s = ["ss", "us", "sis"]
        .iter()
        .any(|ending| noun.ends_with(ending))
        || among(
            noun,
            "alias canvas dns https ios os cors tls sms gps kubernetes redis postgres",
        );
    (noun.ends_with('s') && !singular_in_s) || among(noun, "people children menus skus media")
}

/// Singulars with their plurals.
pub const IRREGULAR: [(&str, &str); 4] = [
    ("person", "people"),
    ("child", "children"),
    ("index", "indices"),
    ("analysis", "analyses"),
];

/// What a noun's singular and plural have in common. It need not be a word.
pub fn number_blind(noun: &str) -> String {
    let singular = IRREGULAR
        .iter()
        .find(|(_, many)| *many == noun)
        .map_or(noun, |(one, _)| one);
    let stem = singular.trim_end_matches(['s', 'e']);
    match stem.strip_suffix('y') {
        Some(stem) => format!("{stem}i"),
        None if stem.len() < 2 => singular.to_owned(),
        None => stem.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_become_kebab_case() {
        for (identifier, name) in [
            ("userIDs", "user-ids"),
            ("importURL", "import-url"),
            ("listAPIsForUser", "list-apis-for-user"),
            ("name__ic", "name-ic"),
            ("files[0]", "files-0"),
            ("a\u{202e}b\u{200b}\u{1b}", "a-b"),
            ("资产", "资产"),
        ] {
            assert_eq!(kebab(identifier), name);
        }
    }

    #[test]
    fn singular_and_plural_meet() {
        for pair in [
            "user users",
            "category categories",
            "status statuses",
            "branch branches",
            "license licenses",
        ] {
            let (one, many) = pair.split_once(' ').unwrap();
            assert_eq!(number_blind(one), number_blind(many));
            assert!(is_plural(many) && !is_plural(one), "{pair}");
        }
    }
}
