//! Headings: dotted paths, and how loosely two of them are compared.

/// The heading of the field `key` within `parent`. A dot in a key is written `\.`.
pub fn join(parent: Option<&str>, key: &str) -> String {
    let key = key.replace('\\', "\\\\").replace('.', "\\.");
    match parent {
        Some(parent) => format!("{parent}.{key}"),
        None => key,
    }
}

/// The keys that [`join`] joined.
pub fn split(heading: &str) -> Vec<String> {
    let (mut keys, mut key, mut chars) = (Vec::new(), String::new(), heading.chars().peekable());
    while let Some(c) = chars.next() {
        match c {
            '.' => keys.push(std::mem::take(&mut key)),
            '\\' => key.push(
                chars
                    .next_if(|next| matches!(next, '.' | '\\'))
                    .unwrap_or(c),
            ),
            _ => key.push(c),
        }
    }
    keys.push(key);
    keys
}

/// A heading without case, spaces, word separators, hidden characters, or the star that marks it as required.
pub fn loose(heading: &str) -> String {
    let visible = yuan_shared::unsafe_text::strip(heading, &mut 0);
    let kept = visible
        .chars()
        .map(narrow)
        .filter(|c| !c.is_whitespace() && !"_-.\\*:".contains(*c));
    kept.flat_map(char::to_lowercase).collect()
}

/// A [`loose`] heading without a remark such as `(USD)` after it.
pub fn without_remark(heading: &str) -> &str {
    heading.split(['(', '[', '【']).next().unwrap_or_default()
}

/// The ASCII twin of a full-width character, as Chinese keyboards type them.
pub fn narrow(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xFEE0).unwrap_or(c),
        _ => c,
    }
}

/// The letters by which a spreadsheet knows the column at `place`, from 0.
pub fn letters(place: usize) -> String {
    let last = char::from(b'A' + (place % 26) as u8);
    if place < 26 {
        last.into()
    } else {
        format!("{}{last}", letters(place / 26 - 1))
    }
}
