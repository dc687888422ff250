use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use yuan_catalog::parse_document;

fn sources(folder: &Path) -> String {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .map(|path| {
            if path.is_dir() {
                sources(&path)
            } else {
                fs::read_to_string(path).unwrap()
            }
        })
        .collect()
}

fn between<'a>(text: &'a str, start: &str, end: char) -> BTreeSet<&'a str> {
    text.split(start)
        .skip(1)
        .filter_map(|rest| rest.split(end).next())
        .collect()
}

#[test]
fn each_message_is_worded_in_both_languages() {
    let file = include_str!("../../../../shared/messages/catalog.yml");
    let code = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let keys = between(&code, "\"catalog.", '"');
    assert_eq!(keys, between(file, "\ncatalog.", ':'));
    let messages = parse_document("messages", file.as_bytes()).unwrap();
    for key in keys {
        let [en, zh] = ["en", "zh"].map(|language| {
            messages[format!("catalog.{key}")][language]
                .as_str()
                .unwrap()
        });
        assert_eq!(between(en, "%{", '}'), between(zh, "%{", '}'), "{key}");
    }
}
