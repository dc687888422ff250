//! Matching columns to inputs.

use serde_json::json;
use yuan_shared::operation::{Input, Place};

use crate::fixture::*;

#[test]
fn the_suggestion_for_unmatched_columns_makes_the_file_readable() {
    let content =
        "nmae,价格（元）,created_at,owner,owner_id,notes,notes,\na,5,x,张三,7,b,c,stray\n";
    let error = read("a.csv", content, &[]).unwrap_err();
    assert_eq!(
        brief(&error.message),
        "unmatched nmae, 价格（元）, created_at, owner (= owner_id), col:G, col:H"
    );
    let words = suggested(&error);
    assert_eq!(
        words[..6],
        [
            "--batch-map",
            "nmae=name",
            "--batch-map",
            "价格（元）=price",
            "--batch-ignore",
            "created_at"
        ]
    );
    let file = read("a.csv", content, &words).unwrap();
    assert_eq!(
        file.values(),
        json!([{"name": "a", "price": "5", "owner-id": "7", "notes": "b"}])
    );
    assert_eq!(file.source.column_of("price"), Some("价格（元）"));
    assert_eq!(file.rows[0].cells.len(), 8);
}

#[test]
fn many_unmatched_columns_are_ignored_by_their_object() {
    let fields: String = (0..50).map(|number| format!(",user.f{number}")).collect();
    let content = format!("name{fields}\na,1\n");
    let error = read("a.csv", &content, &[]).unwrap_err();
    assert_eq!(suggested(&error), ["--batch-ignore", "user"]);
    assert_eq!(
        read("a.csv", &content, &suggested(&error))
            .unwrap()
            .values(),
        json!([{"name": "a"}])
    );
}

#[test]
fn a_row_with_only_ignored_cells_is_not_sent() {
    let file = read(
        "a.csv",
        "序号,name\n1,a\n2,\n3,\n",
        &["--batch-ignore", "序号"],
    )
    .unwrap();
    assert_eq!(
        (file.numbers(), file.notices()),
        (vec![2], vec!["hollow_rows 2".into()])
    );
}

#[test]
fn dotted_columns_are_gathered() {
    let content = "custom_fields.ram,custom_fields.Code,custom_fields.a.b,内存,custom_fields.id\n16,007,TRUE,'8,110101199001011234\n,,,x,\n";
    let file = read(
        "a.csv",
        content,
        &["--batch-map", "内存=--custom-fields.slots"],
    )
    .unwrap();
    let first = json!({"ram": 16, "Code": "007", "a": {"b": true}, "slots": "8", "id": "110101199001011234"});
    assert_eq!(
        file.values(),
        json!([{"custom-fields": first}, {"custom-fields": {"slots": "x"}}])
    );
    assert_eq!(file.source.column_of("custom-fields.slots"), Some("内存"));
    for content in [
        "custom_fields.a,custom_fields.a.b\n1,2",
        "custom_fields.a.b,custom_fields.a\n1,2",
    ] {
        assert_eq!(
            csv(content).rows[0].error.as_ref().unwrap().message.key,
            "sheet.conflict"
        );
    }
}

#[test]
fn a_mistyped_option_is_refused() {
    let key = |words: &[&str]| {
        read("a.csv", "name,price\na,1", words)
            .unwrap_err()
            .message
            .key
            .clone()
    };
    assert_eq!(key(&["--batch-ignore", "prise"]), "sheet.no_such_column");
    assert_eq!(key(&["--batch-map", "price=cost"]), "sheet.no_such_flag");
    assert_eq!(
        key(&["--batch-ignore", "price", "--batch-ignore", "NAME"]),
        "sheet.nothing_to_send"
    );
    assert_eq!(key(&["--batch-sheet", "a"]), "sheet.has_no_sheets");
}

#[test]
fn an_argument_comes_from_a_column_or_the_command_line() {
    let mut update = operation();
    let id = Input {
        name: "id".into(),
        flag: "id".into(),
        place: Place::Path,
        ..Input::default()
    };
    update.inputs.insert(
        0,
        Input {
            positional: true,
            required: true,
            ..id
        },
    );
    assert_eq!(
        brief(
            &read_for(&update, "a.csv", "name\na", &[])
                .unwrap_err()
                .message
        ),
        "no_column_for id"
    );
    // Ignoring the column would not make the command run.
    assert_eq!(
        read_for(&update, "a.csv", "name,编号\na,1", &[])
            .unwrap_err()
            .suggestion,
        None
    );
    let file = read_for(
        &update,
        "a.csv",
        "name\na",
        &["given", "id", "given", "name"],
    )
    .unwrap();
    assert_eq!(file.notices(), ["column_wins name name"]);
}
