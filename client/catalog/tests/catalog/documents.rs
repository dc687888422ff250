//! Reading descriptions: other files, bad input, limits, and the index on disk.

use std::fs;

use url::Url;
use yuan_catalog::{Index, Sources, compile};
use yuan_shared::{Error, Subtype, msg};

use crate::{commands, is_own_flag, no_file, operation, source, try_index};

const SMALL: &str = "openapi: 3.0.3\npaths: {/items: {get: {}}}";

#[test]
fn a_yaml_body_keeps_every_digit() {
    let yaml = "base: &b {price: 1.10}\nrows: [{<<: *b, rate: 0.12345678901234567890}, null, 7, .5]\nserial: 12E45\n1: on";
    let json = r#"{"base":{"price":1.10},"rows":[{"rate":0.12345678901234567890,"price":1.10},null,7,0.5],"serial":"12E45","1":"on"}"#;
    assert_eq!(
        yuan_catalog::parse_body("body", yaml.as_bytes())
            .unwrap()
            .to_string(),
        json
    );
}

#[test]
fn references_are_relative_to_the_file_that_holds_them() {
    let document = source(
        "https://shop.test/spec/root.yaml",
        "openapi: 3.0.3\npaths: {/items: {get: {$ref: ops/list.yaml}}}",
    );
    let mut read = |url: &Url| match url.path() {
        "/spec/ops/list.yaml" => Ok(b"parameters: [{$ref: '../shared.yaml#/color'}]".to_vec()),
        "/spec/shared.yaml" => Ok(
            b"color: {name: color, in: query, schema: {$ref: '#/hue'}}\nhue: {enum: [NO, on]}"
                .to_vec(),
        ),
        _ => no_file(url),
    };
    let bytes = compile(Sources::new(document, &mut read, is_own_flag)).unwrap();
    let inputs = operation(&Index::from_bytes(bytes).unwrap(), "items list").inputs;
    assert_eq!(
        inputs[0]
            .choices
            .iter()
            .map(|choice| &choice.value)
            .collect::<Vec<_>>(),
        ["NO", "on"]
    );
}

#[test]
fn a_downloaded_document_reads_only_from_its_own_origin() {
    for reference in [
        "file:///tmp/a.yaml",
        "https://other.test/a",
        "http://shop.test/a",
        "//shop.test:8443/a",
    ] {
        let text = format!(
            "openapi: 3.0.3\npaths: {{/items: {{get: {{}}}}, /more: {{$ref: '{reference}'}}}}"
        );
        let document = source("https://shop.test/openapi.yaml", text);
        let mut read = |url: &Url| panic!("asked for {url}");
        let bytes = compile(Sources::new(document, &mut read, is_own_flag)).unwrap();
        let about = Index::from_bytes(bytes).unwrap().about().unwrap();
        assert_eq!(
            (about.commands, about.warnings[0].key.as_ref()),
            (1, "catalog.foreign_reference")
        );
    }
}

#[test]
fn a_passing_network_fault_makes_no_command_vanish() {
    let document = source(
        "https://shop.test/a.yaml",
        "openapi: 3.0.3\npaths: {/a: {get: {}}, /b: {$ref: b.yaml}}",
    );
    let mut read = |_: &Url| {
        Err(Error::new(
            Subtype::Timeout,
            msg!("catalog.not_an_operation"),
        ))
    };
    let error = compile(Sources::new(document, &mut read, is_own_flag)).unwrap_err();
    assert_eq!(error.subtype, Subtype::Timeout);
}

#[test]
fn what_is_no_description_is_refused_with_its_cause() {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(200), close.repeat(200));
    let aliases: String = (1..12)
        .map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)))
        .collect();
    for (text, key) in [
        ("<html>Sign in</html>".to_owned(), "not_openapi"),
        (String::new(), "not_openapi"),
        ("{\"openapi\": \"3.0.3\",\n oops}".into(), "malformed"),
        ("openapi: 4.0.0".into(), "unknown_version"),
        ("openapi: 3.0.3\npaths: {}".into(), "no_operations"),
        (nested("{\"a\":", "}"), "too_deep"),
        (format!("a: {}", nested("[", "]")), "too_deep"),
        (format!("a0: &a0 x\n{aliases}"), "too_large"),
    ] {
        let error = try_index(&text, None, None).err().unwrap();
        assert_eq!(
            error.message.key,
            format!("catalog.{key}"),
            "{:?}",
            error.message
        );
    }
}

#[test]
fn a_byte_order_mark_is_obeyed() {
    let utf16: Vec<_> = format!("\u{feff}{SMALL}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let document = source("https://shop.test/a.yaml", utf16);
    let bytes = compile(Sources::new(document, &mut no_file, is_own_flag)).unwrap();
    assert_eq!(commands(&Index::from_bytes(bytes).unwrap()), ["items list"]);
}

#[test]
fn an_index_file_that_cannot_be_trusted_says_why() {
    let document = source("https://shop.test/a.yaml", SMALL);
    let bytes = compile(Sources::new(document, &mut no_file, is_own_flag)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("index");
    let read = || {
        Index::open(&path)
            .and_then(|index| index.conventions())
            .map(drop)
            .map_err(|error| error.subtype)
    };
    assert_eq!(read(), Err(Subtype::StateDamaged));
    let changed = |place: usize| [&bytes[..place], &[0xff], &bytes[place + 1..]].concat();
    for (content, expected) in [
        (bytes.clone(), Ok(())),
        (
            bytes[..bytes.len() - 1].to_vec(),
            Err(Subtype::StateDamaged),
        ),
        (changed(60), Err(Subtype::StateDamaged)),
        (changed(4), Err(Subtype::StateTooNew)),
    ] {
        fs::write(&path, content).unwrap();
        assert_eq!(read(), expected);
    }
}
