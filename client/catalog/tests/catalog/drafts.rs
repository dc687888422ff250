use serde_json::json;
use yuan_catalog::draft_overlay;
use yuan_shared::operation::Risk;

use crate::{operation, try_index};

const RPC: &str = r##"
openapi: 3.0.3
info: {title: "a: 'b' #c"}
paths:
  /user/getUserList:
    post:
      requestBody: {content: {application/json: {schema: {properties: {page: {}, pageSize: {}}}}}}
      responses: &wrapped {"200": {content: {application/json: {schema: {properties: {code: {}, msg: {}, data: {}}}}}}}
  /user/setName: {post: {responses: *wrapped}}
  /it's/logout: {get: {}}
  /events: {get: {parameters: [{name: cursor, in: query}]}}
"##;

#[test]
fn a_draft_declares_wrappers_reads_and_the_paging_that_was_inferred() {
    let plain = try_index(RPC, None, None).unwrap();
    let drafted = try_index(RPC, Some(&draft_overlay(&plain).unwrap()), None).unwrap();
    let risks = ["user list", "user set-name", "it-s logout"]
        .map(|command| operation(&drafted, command).risk);
    assert_eq!(risks, [Risk::Read, Risk::Write, Risk::Write]);
    for command in ["user list", "events list"] {
        assert_eq!(
            operation(&drafted, command).paging.unwrap(),
            operation(&plain, command).paging.unwrap()
        );
    }
    let write = operation(&drafted, "user set-name");
    assert_eq!(
        (write.reply.data, &write.errors[0].when[0].at),
        (Some("data".into()), &"body.code".into())
    );
}

#[test]
fn a_draft_with_nothing_to_say_still_loads() {
    let document = "openapi: 3.0.3\npaths: {/items: {get: {}}}";
    let draft = draft_overlay(&try_index(document, None, None).unwrap()).unwrap();
    assert!(draft.ends_with("actions: []\n"));
    try_index(document, Some(&draft), None).unwrap();
}

#[test]
fn a_draft_loads_whatever_characters_a_name_holds() {
    let (path, cursor) = (
        "/users/{a\\'\"\u{2028}\u{FEFF}\u{FFFF}b}/logout",
        "cursor\u{7F}\u{85}\u{9F}",
    );
    let get = json!({"parameters": [{"name": cursor, "in": "query"}]});
    let document = json!({"openapi": "3.0.3", "paths": {path: {"get": get}}}).to_string();
    let draft = draft_overlay(&try_index(&document, None, None).unwrap()).unwrap();
    assert!(draft.contains(r#""cursor\u007f\u0085\u009f""#), "{draft}");
    assert_eq!(
        try_index(&document, Some(&draft), None)
            .unwrap()
            .listings()
            .unwrap()[0]
            .risk,
        Risk::Write
    );
}
