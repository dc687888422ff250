//! Telling a list's wrapper from a record that holds an array.

use serde_json::{Map, json};
use yuan_shared::reply::Shape;

use crate::index;

#[test]
fn a_word_that_records_and_wrappers_share_decides_nothing() {
    for (array, others, shape) in [
        ("rules", "kind metadata", Shape::Record),
        ("rules", "links meta", Shape::Record),
        ("rules", "pagination", Shape::List),
        ("rules", "total_count", Shape::List),
        ("items", "description", Shape::Record),
        ("data", "object has_more url", Shape::List),
    ] {
        let mut fields: Map<_, _> = others
            .split(' ')
            .map(|name| (name.to_owned(), json!({})))
            .collect();
        fields.insert(array.into(), json!({"type": "array"}));
        let content = json!({"application/json": {"schema": {"properties": fields}}});
        let paths = json!({"/roles/{name}": {"get": {"responses": {"200": {"content": content}}}}});
        let index = index(&format!("paths: {paths}"));
        let operation = index.operation(index.listings().unwrap()[0].id).unwrap();
        assert_eq!(operation.reply.shape, shape, "{array} {others}");
    }
}
