//! Markdown and HTML from a description, as short plain text.

use crate::words::among;

/// How far to look for the end of a tag or link, which keeps the work linear.
const LONGEST_MARKUP: usize = 400;
const BLOCK_TAGS: &str = "p br li div tr td ul ol h1 h2 h3 h4";
const INLINE_TAGS: &str = "a b i u em strong code span pre tt sup sub img small";

/// The text on one line, without markup, in at most `limit` characters.
pub fn plain(marked: &str, limit: usize) -> String {
    let mut text = String::new();
    let mut rest = &marked[..marked.floor_char_boundary(limit * 4 + LONGEST_MARKUP)];
    while let Some(first) = rest.chars().next() {
        let (shown, used) = markup(rest).unwrap_or((Some(first), first.len_utf8()));
        match shown {
            Some(c) if !c.is_whitespace() && !c.is_control() => text.push(c),
            Some(_) if !text.is_empty() && !text.ends_with(' ') => text.push(' '),
            _ => {}
        }
        rest = &rest[used..];
    }
    clip(text.trim_end(), limit)
}

/// If the text starts with markup: what to show in its place, and its length.
fn markup(text: &str) -> Option<(Option<char>, usize)> {
    let through = |end: u8| {
        text.bytes()
            .take(LONGEST_MARKUP)
            .position(|byte| byte == end)
            .map(|at| at + 1)
    };
    match text.as_bytes() {
        [b'`', ..] => Some((None, 1)),
        [b'*', b'*', ..] => Some((None, 2)),
        [b'[', b'!', ..] => Some((None, through(b']')?)),
        [b'[', ..] if text[through(b']')?..].starts_with('(') => Some((None, 1)),
        [b']', b'(', ..] => Some((None, through(b')')?)),
        [b'\n', b'>' | b'#', ..] => Some((
            Some(' '),
            1 + text[1..].bytes().take_while(|b| b"#>".contains(b)).count(),
        )),
        [b'&', ..] => {
            let entity = &text[..through(b';')?];
            let decoded = html_escape::decode_html_entities(entity);
            match decoded.chars().collect::<Vec<_>>()[..] {
                [only] => Some((Some(only), entity.len())),
                _ => None,
            }
        }
        [b'<', ..] => {
            let length = through(b'>')?;
            let tag = text[1..length]
                .trim_start_matches('/')
                .split([' ', '/', '>'])
                .next()?;
            if among(tag, BLOCK_TAGS) {
                Some((Some(' '), length))
            } else if among(tag, INLINE_TAGS) {
                Some((None, length))
            } else {
                None
            }
        }
        _ => None,
    }
}

/// The first sentence of the first paragraph, without its full stop.
pub fn headline(marked: &str, limit: usize) -> String {
    let marked = marked[..marked.floor_char_boundary(4000)].trim_start();
    // Headings and call-outs come before the sentence that says what a thing is.
    let paragraph = marked
        .split("\n\n")
        .find(|paragraph| !paragraph.starts_with(['#', '>']));
    let text = plain(
        paragraph.unwrap_or(marked.trim_start_matches(['#', '>'])),
        limit + 2,
    );
    let abbreviated = |end: usize| {
        ["e.g", "i.e", "etc", "vs"]
            .iter()
            .any(|short| text[..end].ends_with(short))
    };
    let stop = text
        .match_indices(". ")
        .map(|(end, _)| end)
        .find(|end| !abbreviated(*end));
    let end = stop
        .into_iter()
        .chain(text.find('。'))
        .min()
        .unwrap_or(text.len());
    clip(text[..end].trim_end_matches('.'), limit)
}

/// At most `limit` characters, cut between words where there are any.
pub fn clip(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    let kept: String = text.chars().take(limit - 1).collect();
    let end = kept
        .rfind(' ')
        .filter(|space| *space > kept.len() / 2)
        .unwrap_or(kept.len());
    format!("{}…", kept[..end].trim_end_matches([',', ' ']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_goes_and_text_stays() {
        let marked = "<p>See **the** [guide](https://x.test/a) &amp; R&D&#x27;s `a[0]`.</p><p>Use <name> if a < b.</p>";
        assert_eq!(
            plain(marked, 100),
            "See the guide & R&D's a[0]. Use <name> if a < b."
        );
    }

    #[test]
    fn a_headline_is_one_short_sentence() {
        assert_eq!(
            headline("> [!NOTE]\n> Beta.\n\nLists tags, e.g. red. More.", 60),
            "Lists tags, e.g. red"
        );
        assert_eq!(headline("列出资产。更多", 60), "列出资产");
        assert_eq!(headline("one two three four", 12), "one two…");
    }
}
