//! Mutations of JSON and YAML that keep them well-formed, since most changes to bytes get no further than the parser.

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;
use serde_json::{Value, json};

/// A libFuzzer mutator. `dictionary` is the text of the target's dictionary, whose words become keys and strings.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32, dictionary: &str) -> usize {
    let mut random = Rng::with_seed(seed.into());
    if random.u8(..4) > 0
        && let Ok(mut root) = yuan_catalog::parse_document("", &data[..size])
    {
        edit(&mut root, &mut random, dictionary);
        let text = root.to_string();
        if text.len() <= max_size {
            data[..text.len()].copy_from_slice(text.as_bytes());
            return text.len();
        }
    }
    fuzzer_mutate(data, size, max_size)
}

fn edit(root: &mut Value, random: &mut Rng, dictionary: &str) {
    let mut places = Vec::new();
    pointers(root, String::new(), &mut places);
    let words: Vec<_> = dictionary.split_whitespace().collect();
    let (word, other) = (
        random.choice(&words).unwrap().to_string(),
        random.choice(&places).unwrap(),
    );
    let new = match random.u8(..8) {
        0 => json!(format!("#{other}")),
        1 => json!({"$ref": format!("#{other}")}),
        2 => json!(random.choice(&words)),
        3 => json!(random.choice([0, 1, 2, 3, 100, u32::MAX.into(), u64::MAX])),
        4 => random
            .choice([
                json!(null),
                json!(true),
                json!(false),
                json!(-1),
                json!(""),
                json!([]),
                json!({}),
            ])
            .unwrap(),
        _ => root.pointer(other).unwrap().clone(),
    };
    match (
        root.pointer_mut(random.choice(&places).unwrap()).unwrap(),
        random.u8(..5),
    ) {
        (Value::String(text), 0..3) => *text = mutated(text),
        (Value::Array(items), 0..3) => items.insert(random.usize(..=items.len()), new),
        (Value::Array(items), 3) => drop(items.pop()),
        (Value::Object(members), 0..2) => drop(members.insert(word, new)),
        (Value::Object(members), action @ 2..4) if !members.is_empty() => {
            let (key, member) = random
                .choice(members.iter())
                .map(|(key, it)| (key.clone(), it.clone()))
                .unwrap();
            if action == 2 {
                members.shift_remove(&key);
            }
            members.insert(if random.bool() { word } else { mutated(&key) }, member);
        }
        (value, _) => *value = new,
    }
}

fn mutated(text: &str) -> String {
    let room = text.len() + 24;
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(room, 0);
    let size = fuzzer_mutate(&mut bytes, text.len(), room);
    String::from_utf8_lossy(&bytes[..size]).into()
}

fn pointers(value: &Value, path: String, found: &mut Vec<String>) {
    let escaped = |key: &str| key.replace('~', "~0").replace('/', "~1");
    let named = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, it)| (escaped(key), it));
    let numbered = value
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(place, it)| (place.to_string(), it));
    named
        .chain(numbered)
        .for_each(|(step, inner)| pointers(inner, format!("{path}/{step}"), found));
    found.push(path);
}
