//! What the forms of an English word have in common.

use rust_stemmers::{Algorithm, Stemmer};

pub fn stem(word: &str) -> String {
    match word {
        "people" => "person".into(),
        "children" => "child".into(),
        // The stemmer would make these the same as `custom`, `organ`, `set` and `local`.
        "customer" | "customers" => "customer".into(),
        "organization" | "organizations" => "organization".into(),
        "setting" | "settings" => "setting".into(),
        "locale" | "locales" => "locale".into(),
        _ if !word.is_ascii() => word.into(),
        // It leaves the plural of an abbreviation alone: `dbs`, `vms`.
        _ if word.len() == 3 && !word.contains(['a', 'e', 'i', 'o', 'u']) => {
            word.trim_end_matches('s').into()
        }
        _ => Stemmer::create(Algorithm::English).stem(word).into_owned(),
    }
}
