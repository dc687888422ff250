//! How deeply JSON may nest.

use serde_json::Value;

/// Levels of nesting in JSON or YAML.
pub const NESTING: usize = 128;
/// Levels in a value that travels within a request, a job or an event, which add their own and are parsed again.
pub const CARRIED_NESTING: usize = NESTING - 8;

pub fn can_be_carried(value: &Value) -> bool {
    fn fits(value: &Value, levels: usize) -> bool {
        match value {
            Value::Array(items) => levels > 0 && items.iter().all(|item| fits(item, levels - 1)),
            Value::Object(fields) => {
                levels > 0 && fields.values().all(|field| fits(field, levels - 1))
            }
            _ => true,
        }
    }
    fits(value, CARRIED_NESTING)
}
