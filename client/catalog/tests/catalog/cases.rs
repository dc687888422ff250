//! The cases of `cases/`: routes and their names, fragments and their operations, overlays and their errors.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use yuan_catalog::parse_document;

use crate::{assert_sound, commands, holds, operation, overlay, try_index};

#[test]
fn routes_get_the_names_that_a_person_would_guess() {
    let (_, text) = include_str!("cases/names.txt").split_once("\n\n").unwrap();
    for service in text.split("\n\n") {
        let (mut paths, mut names) = (json!({}), Vec::new());
        for line in service.lines() {
            let (route, name) = line.split_once(" => ").unwrap();
            let [method, path, summary @ ..] = &route.split_whitespace().collect::<Vec<_>>()[..]
            else {
                panic!("{line}")
            };
            paths[path][method.to_lowercase()] = json!({"summary": summary.join(" ")});
            names.push(name);
        }
        let index = try_index(
            &json!({"openapi": "3.0.3", "paths": paths}).to_string(),
            None,
            None,
        )
        .unwrap();
        assert_eq!(commands(&index), names);
        assert_sound(&index);
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    document: Value,
    /// For each command, parts of its operation, and its `example`.
    #[serde(default)]
    commands: Map<String, Value>,
    /// Parts of the conventions, and of what the index says about itself.
    #[serde(default)]
    service: Map<String, Value>,
}

#[test]
fn fragments_compile_to_their_operations() {
    let cases = parse_document("cases", include_bytes!("cases/operations.yaml")).unwrap();
    for mut case in serde_json::from_value::<Vec<Case>>(cases).unwrap() {
        assert!(
            case.commands.len() + case.service.len() > 0,
            "{}",
            case.name
        );
        if case.document["swagger"].is_null() {
            case.document["openapi"] = "3.1.0".into();
        }
        let index = try_index(&case.document.to_string(), None, None).unwrap();
        assert_sound(&index);
        for (command, expected) in &case.commands {
            let mut actual = json!(operation(&index, command));
            let listing = index
                .listings()
                .unwrap()
                .into_iter()
                .find(|it| it.command.join(" ") == *command)
                .unwrap();
            actual["example"] = listing.example.join(" ").into();
            assert!(
                holds(&actual, expected),
                "{}: {command} is {actual}",
                case.name
            );
        }
        let mut service = json!(index.conventions().unwrap());
        service["about"] = json!(index.about().unwrap());
        assert!(
            holds(&service, &case.service.into()),
            "{}: {service}",
            case.name
        );
    }
}

#[test]
fn a_faulty_overlay_is_refused_at_its_line() {
    let document = "openapi: 3.0.3
paths:
  /a: {get: {parameters: [{name: q, in: query}]}, post: {}}
  /c/{id}:
    put: {parameters: [{name: password, in: query}, {name: check, in: query}, {name: check, in: header}]}
    delete: {parameters: [{name: soft, in: query, schema: {type: boolean}}, {name: v, in: query, x-yuan-constant: 2}]}
  /d/{id}: {post: {parameters: [{name: reason, in: query, required: true}]}}";
    let (_, text) = include_str!("cases/faults.txt").split_once("\n\n").unwrap();
    for actions in text.split("\n\n") {
        let text = overlay(actions);
        let (line, key) = text
            .lines()
            .zip(1..)
            .find_map(|(text, line)| text.split_once("# ").map(|(_, key)| (line, key)))
            .unwrap();
        let error = try_index(document, Some(&text), None)
            .err()
            .unwrap_or_else(|| panic!("accepted: {actions}"));
        let argument = |name| {
            error
                .message
                .args
                .iter()
                .find(|(known, _)| known == name)
                .map(|(_, value)| value.as_str())
        };
        assert_eq!(error.message.key, format!("catalog.{key}"), "{actions}");
        assert_eq!(
            argument("line"),
            Some(line.to_string().as_str()),
            "{actions}"
        );
        assert_eq!(
            argument("file"),
            Some("https://shop.test/overlay.yaml"),
            "{actions}"
        );
        assert_eq!(error.subtype, yuan_shared::Subtype::InvalidOverlay);
    }
}
