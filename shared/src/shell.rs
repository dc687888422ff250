//! Command lines that run as written.

use std::borrow::Cow;

/// Joins words into a command line in which each stays one literal word.
pub fn join<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    words
        .into_iter()
        .map(|word| quote(word.as_ref()).into_owned())
        .collect::<Vec<_>>()
        .join(" ")
}

/// The command line `yuan WORDS…`.
pub fn yuan<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    format!("yuan {}", join(words)).trim_end().into()
}

/// Leaves a word bare only where both POSIX shells and PowerShell read it literally.
fn quote(word: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_alphanumeric() || "-_./:=+@".contains(c);
    if !word.is_empty() && word.chars().all(plain) && !word.starts_with(['@', '=']) {
        return word.into();
    }
    if !cfg!(windows) {
        return format!("'{}'", word.replace('\'', r"'\''")).into();
    }
    // PowerShell also ends a string at a typographic quote, which Chinese text has.
    let doubled = word
        .chars()
        .flat_map(|c| std::iter::repeat_n(c, 1 + usize::from("'‘’‚‛".contains(c))));
    format!("'{}'", doubled.collect::<String>()).into()
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn a_shell_reads_every_word_back_unchanged() {
        let words = [
            "name:张三",
            "a b",
            "it's",
            "$(id)",
            "",
            "`x`",
            "a;b",
            "*",
            "~",
            "line\nbreak",
            "\\",
            "{a,b}",
        ];
        let script = format!("printf '%s\\0' {}", super::join(words));
        let output = std::process::Command::new("sh")
            .args(["-c", &script])
            .output()
            .unwrap();
        assert_eq!(
            String::from_utf8(output.stdout)
                .unwrap()
                .split_terminator('\0')
                .collect::<Vec<_>>(),
            words
        );
    }
}
