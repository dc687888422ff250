//! Values and columns as a person wants to see them.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;
use yuan_shared::field_path::plain_text;
use yuan_shared::unsafe_text;

use super::flatten::{Cell, Column};

const MOST_DEFAULT_COLUMNS: usize = 8;
/// The fields that name a record, the likeliest first.
const LABELS: [&str; 7] = [
    "name",
    "title",
    "login",
    "username",
    "display_name",
    "full_name",
    "label",
];

/// The cell as safe text, with a moment in local time and a list as its items.
pub fn text(cell: &Cell, zone: &TimeZone) -> String {
    let text = match cell {
        Cell::Blank => String::new(),
        Cell::Bool(truth) => truth.to_string(),
        Cell::Number(text) => (*text).to_owned(),
        Cell::Text(text) => moment(text, zone).unwrap_or_else(|| text.to_string()),
        Cell::Json(json) => match serde_json::from_str::<Vec<Value>>(json) {
            Ok(items) => items.iter().map(label).collect::<Vec<_>>().join(", "),
            Err(_) => (*json).to_owned(),
        },
    };
    safe(&text)
}

/// Text that cannot move the cursor, other than by a newline.
pub fn safe(text: &str) -> String {
    unsafe_text::strip(text, &mut 0)
        .replace('\r', "")
        .replace('\t', " ")
}

fn moment(text: &str, zone: &TimeZone) -> Option<String> {
    let [_, _, _, _, b'-', _, _, b'-', _, _, b'T', ..] = text.as_bytes() else {
        return None;
    };
    Some(
        zone.to_datetime(text.parse::<Timestamp>().ok()?)
            .strftime("%Y-%m-%d %H:%M")
            .to_string(),
    )
}

fn label(item: &Value) -> String {
    plain_text(
        LABELS
            .iter()
            .find_map(|key| item.get(key).filter(|label| label.is_string()))
            .unwrap_or(item),
    )
}

/// The places of the columns to show: those of `wanted` that the rows have, else the ones that tell most.
pub fn choose(columns: &[Column], wanted: &[String]) -> Vec<usize> {
    let chosen: Vec<usize> = wanted
        .iter()
        .flat_map(|path| columns_for(columns, path))
        .collect();
    if !chosen.is_empty() {
        return chosen;
    }
    let mut places: Vec<usize> = (0..columns.len()).collect();
    if columns.len() <= MOST_DEFAULT_COLUMNS {
        return places;
    }
    places.sort_by_cached_key(|&place| rank(columns, &columns[place]));
    let worthwhile = places
        .iter()
        .filter(|&&place| rank(columns, &columns[place]) < Rank::Noise)
        .count();
    places.truncate(if worthwhile == 0 {
        MOST_DEFAULT_COLUMNS
    } else {
        worthwhile.min(MOST_DEFAULT_COLUMNS)
    });
    places
}

/// The column at `path`. For an object, that of its name, else all of its columns.
fn columns_for(columns: &[Column], path: &str) -> Vec<usize> {
    let find = |heading: &str| columns.iter().position(|column| column.heading == heading);
    let one = find(path).or_else(|| {
        LABELS
            .iter()
            .find_map(|label| find(&format!("{path}.{label}")))
    });
    if let Some(place) = one {
        return vec![place];
    }
    let prefix = format!("{path}.");
    (0..columns.len())
        .filter(|&place| columns[place].heading.starts_with(&prefix))
        .collect()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Id,
    Name,
    State,
    Related,
    Changed,
    Other,
    Noise,
}

fn rank(columns: &[Column], column: &Column) -> Rank {
    let name = column.heading.to_lowercase();
    let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    match (column.level, name.as_str()) {
        _ if !column.filled => Rank::Noise,
        (0, "id" | "number" | "key" | "code" | "tag") => Rank::Id,
        (0, name) if LABELS.contains(&name) => Rank::Name,
        (0, "status" | "state" | "type" | "kind") => Rank::State,
        (0, "updated_at" | "updatedat" | "updated") => Rank::Changed,
        (0, "body" | "content" | "url" | "href") => Rank::Noise,
        (0, _) if ends(&["url", "_id", "_html", "uuid"]) => Rank::Noise,
        (0, _) => Rank::Other,
        (1, _) => match column.heading.rsplit_once('.') {
            Some((parent, key))
                if LABELS.contains(&key) && is_label_of(columns, parent, column) =>
            {
                Rank::Related
            }
            _ => Rank::Noise,
        },
        _ => Rank::Noise,
    }
}

fn is_label_of(columns: &[Column], parent: &str, column: &Column) -> bool {
    columns_for(columns, parent)
        .first()
        .is_some_and(|&place| columns[place].heading == column.heading)
}
