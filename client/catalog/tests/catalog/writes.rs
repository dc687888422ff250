//! What a plan needs to know of a write: its record, its list, its inverse and its trial mode.

use serde_json::{Value, json};
use yuan_catalog::Index;
use yuan_shared::operation::Operation;

use crate::{holds, index, overlay, try_index};

const NOTES: &str = "
components:
  schemas:
    Note: {properties: {id: {readOnly: true}, title: {}, body: {}, pin: {writeOnly: true}}}
  requestBodies:
    Note: {content: {application/json: {schema: {allOf: [$ref: '#/components/schemas/Note'], properties: {notify: {}}}}}}
  responses:
    Note: {content: {application/json: {schema: {$ref: '#/components/schemas/Note'}}}}
    Notes: {content: {application/json: {schema: {items: {$ref: '#/components/schemas/Note'}}}}}
    Titles: {content: {application/json: {schema: {items: {properties: {id: {}, title: {}}}}}}}
    Wrapped: {content: {application/json: {schema: {properties: {body: {}, note: {$ref: '#/components/schemas/Note'}}}}}}
";
const BODY: &str = "requestBody: {$ref: '#/components/requestBodies/Note'}";

fn replying(name: &str) -> String {
    format!("responses: {{'200': {{$ref: '#/components/responses/{name}'}}}}")
}

/// `route` is a method and a path as the description spells it.
fn at(index: &Index, route: &str) -> Operation {
    let listings = index.listings().unwrap();
    let is_at = |it: &&yuan_catalog::Listing| format!("{} {}", it.method, it.path) == route;
    index
        .operation(listings.iter().find(is_at).unwrap().id)
        .unwrap()
}

#[track_caller]
fn assert_holds(index: &Index, route: &str, expected: Value) {
    let actual = json!(at(index, route));
    assert!(holds(&actual, &expected), "{route} is {actual}");
}

#[test]
fn a_body_field_is_readable_if_the_record_reports_it() {
    let (note, notes, wrapped) = (replying("Note"), replying("Notes"), replying("Wrapped"));
    let index = index(&format!(
        "{NOTES}paths:
  /notes: {{get: {{{notes}}}, post: {{{BODY}}}}}
  /notes/{{id}}: {{get: {{{note}}}, patch: {{{BODY}, parameters: [{{name: body, in: query}}]}}}}
  /wrapped/{{id}}: {{get: {{{wrapped}, x-yuan-reply: {{data: note}}}}, put: {{{BODY}}}}}
  /untold/{{id}}: {{get: {{}}, put: {{{BODY}}}}}"
    ));
    for (route, expected) in [
        ("PATCH /notes/{id}", &["title", "body"][..]),
        ("PUT /wrapped/{id}", &["title", "body"]),
        ("PUT /untold/{id}", &[]),
        ("POST /notes", &[]),
    ] {
        let inputs = at(&index, route).inputs;
        let readable = inputs.iter().filter(|input| input.readable);
        let names: Vec<_> = readable.map(|input| input.name.as_str()).collect();
        assert_eq!(names, expected, "{route}");
    }
}

#[test]
fn an_update_knows_the_list_whose_rows_can_stand_for_its_record() {
    let (note, notes, titles) = (replying("Note"), replying("Notes"), replying("Titles"));
    let item = format!("{{get: {{{note}}}, patch: {{{BODY}}}, delete: {{}}}}");
    let index = index(&format!(
        "{NOTES}paths:
  /books/{{book}}/notes:
    get:
      {notes}
      parameters: [{{name: page, in: query}}, {{name: q, in: query}}, {{name: state, in: query, x-yuan-default: all}}]
  /books/{{id}}/notes/{{note}}: {item}
  /memos: {{get: {{}}}}
  /memos/{{id}}: {{get: {{{note}}}, post: {{{BODY}}}}}
  /memos/{{id}}#close: {{patch: {{}}}}
  /memos/{{id}}/lock: {{put: {{}}}}
  /brief: {{get: {{{titles}}}}}
  /brief/{{id}}: {item}
  /asked: {{get: {{{notes}, parameters: [{{name: q, in: query, required: true}}]}}}}
  /asked/{{id}}: {item}
  /single: {{get: {{{note}}}}}
  /single/{{id}}: {item}
  /unread: {{get: {{{notes}}}}}
  /unread/{{id}}: {{patch: {{{BODY}}}}}"
    ));
    let list =
        json!({"inputs": [{"name": "book"}, {"name": "state"}], "paging": {"param": "page"}});
    assert_holds(
        &index,
        "PATCH /books/{id}/notes/{note}",
        json!({"listed_by": list}),
    );
    for route in ["POST /memos/{id}", "PATCH /memos/{id}#close"] {
        let reads = json!({"read_back": {"path": "/memos/{id}"}, "listed_by": {"path": "/memos"}});
        assert_holds(&index, route, reads);
    }
    for route in [
        "DELETE /books/{id}/notes/{note}",
        "PUT /memos/{id}/lock",
        "PATCH /brief/{id}",
        "PATCH /asked/{id}",
        "PATCH /single/{id}",
        "PATCH /unread/{id}",
    ] {
        assert_eq!(at(&index, route).listed_by, None, "{route}");
    }
}

#[test]
fn a_creation_knows_the_delete_below_it() {
    let index = index(
        "paths:
  /notes/: {get: {}, post: {}}
  /notes/{id}/:
    get: {}
    post: {}
    delete: {parameters: [{name: force, in: query}, {name: If-Match, in: header, required: true}]}
  /notes/{id}/{part}: {delete: {}}
  /notes/{id}/tags: {put: {}}
  /notes/{id}/tags/{tag}: {delete: {}}
  /kept: {post: {}}
  /kept/{id}: {delete: {x-yuan-hidden: true}}
  /asked: {post: {}}
  /asked/{id}: {delete: {parameters: [{name: reason, in: query, required: true}]}}
  /mails: {post: {x-yuan-undo: false}}
  /mails/{id}: {delete: {}}",
    );
    let delete = json!({
        "path": "/notes/{id}/", "inputs": [{"name": "id"}, {"name": "If-Match"}], "read_back": {"path": "/notes/{id}/"},
    });
    assert_holds(&index, "POST /notes/", json!({"undo": {"delete": delete}}));
    assert_holds(&index, "POST /mails", json!({"undo": "never"}));
    for route in [
        "POST /notes/{id}/",
        "PUT /notes/{id}/tags",
        "POST /kept",
        "POST /asked",
    ] {
        assert_eq!(at(&index, route).undo, None, "{route}");
    }
}

#[test]
fn a_declared_inverse_takes_its_arguments_by_flag() {
    let index = index(
        "x-yuan-lookups: {user: {operation: GET /users, keys: [{prefix: name, field: name}]}}
paths:
  /users: {get: {}}
  /books/{book_id}: {get: {}}
  /books/{book_id}/lend:
    post:
      parameters: [{name: to_user, in: query}]
      x-yuan-undo:
        operation: takeBack
        arguments: {from_user: {input: to_user}, loan: {result: loan.id}, shelf: {before: shelf.id}, fine: {value: 0}}
  /books/{id}/loans/{loan}:
    get: {}
    put:
      operationId: takeBack
      x-yuan-undo: false
      parameters: [{name: from_user, in: query, x-yuan-lookup: user}, {name: shelf, in: query}, {name: fine, in: query}]
  /books/{id}/loans: {get: {}}",
    );
    let undo = &json!(at(&index, "POST /books/{book_id}/lend"))["undo"]["declared"];
    let arguments = json!({
        "id": {"input": "book-id"}, "from-user": {"input": "to-user"}, "loan": {"result": "loan.id"},
        "shelf": {"before": "shelf.id"}, "fine": {"value": 0},
    });
    assert_eq!(undo["arguments"], arguments);
    let inverse = json!({
        "read_back": {"path": "/books/{id}/loans/{loan}"}, "lookups": [], "listed_by": null, "undo": null,
        "inputs": [{}, {}, {"lookup": null}, {}, {}],
    });
    assert!(holds(&undo["operation"], &inverse), "{undo}");
}

const TRIALS: &str = "openapi: 3.1.0
components:
  parameters:
    dryRun: {name: dryRun, in: query, schema: {type: string}}
paths:
  /pods:
    get: {parameters: [$ref: '#/components/parameters/dryRun']}
    post: {parameters: [$ref: '#/components/parameters/dryRun']}
    put: {parameters: [{name: dryRun, in: query, schema: {type: boolean}}]}
    patch: {parameters: [{name: X-Check, in: header}]}
    delete:
      parameters: [$ref: '#/components/parameters/dryRun']
      requestBody: {content: {application/json: {schema: {properties: {dryRun: {items: {type: string}}}}}}}";

/// The trials of GET, POST, PUT, PATCH and DELETE.
fn trials(actions: Option<&str>) -> Value {
    let index = try_index(TRIALS, actions.map(overlay).as_deref(), None).unwrap();
    let trial = |method| json!(at(&index, &format!("{method} /pods")).trial);
    json!(["GET", "POST", "PUT", "PATCH", "DELETE"].map(trial))
}

#[test]
fn a_trial_is_only_declared_and_only_where_it_fits() {
    assert_eq!(trials(None), json!([null, null, null, null, null]));
    let common = "- {target: $, update: {x-yuan-dry-run: {param: dryRun, value: All}}}";
    let query = json!({"place": "query", "name": "dryRun", "value": "All"});
    assert_eq!(trials(Some(common)), json!([null, query, null, null, null]));

    let own = format!(
        "{common}
- {{target: $.paths.*.post, update: {{x-yuan-dry-run: false}}}}
- {{target: $.paths.*.patch, update: {{x-yuan-dry-run: {{param: x-check, value: 1}}}}}}
- {{target: $.paths.*.delete, update: {{x-yuan-dry-run: {{param: dryRun, value: All, in: body}}}}}}"
    );
    let header = json!({"place": "header", "name": "X-Check", "value": 1});
    let body = json!({"place": "body", "name": "dryRun", "value": ["All"]});
    assert_eq!(trials(Some(&own)), json!([null, null, null, header, body]));
}

#[test]
fn a_patch_is_sent_in_the_form_that_takes_an_object() {
    let document = "swagger: '2.0'
paths:
  /pods/{name}:
    patch:
      consumes:
        [application/json-patch+json, application/merge-patch+json, application/strategic-merge-patch+json, application/apply-patch+yaml]
      parameters: [{name: body, in: body, schema: {type: object}}]";
    let index = try_index(document, None, None).unwrap();
    let body =
        json!({"media_type": "application/merge-patch+json", "encoding": "json", "array": false});
    assert_holds(&index, "PATCH /pods/{name}", json!({"body": body}));
}
