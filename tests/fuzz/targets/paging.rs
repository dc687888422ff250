//! Any operation, span of pages and run of replies. The read ends, stays on its origin, and invents no row.

#![no_main]

use std::collections::BTreeMap;
use std::sync::LazyLock;

use futures_util::StreamExt;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};
use yuan_fuzz::service::{BASE, Scripted};
use yuan_fuzz::{compiled, tree};
use yuan_shared::backend::{Action, Backend, Request};
use yuan_shared::call::{Account, Call, Pages};
use yuan_shared::event::{Data, Event};
use yuan_shared::operation::{Operation, Risk};
use yuan_shared::reply::Reply;
use yuan_shared::service::Service;
use yuan_shared::{Home, Subtype, json_text};

/// Others could ask for a wait.
const HEADERS: [&str; 3] = ["link", "x-total-count", "x-next-cursor"];

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_time().build().unwrap());

#[derive(Deserialize)]
struct Case<'a> {
    /// As a description would give it.
    get: Value,
    pages: Pages,
    /// Each is a `body` and headers.
    #[serde(borrow)]
    replies: Vec<BTreeMap<String, &'a RawValue>>,
}

fuzz_target!(|bytes: &[u8]| {
    if let Ok(case) = serde_json::from_slice::<Case>(bytes)
        && can_be_typed(&case.pages)
        && let Some(operation) = operation(&case.get)
    {
        check(&case, operation);
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    tree::mutate(
        data,
        size,
        max_size,
        seed,
        include_str!("../words/paging.txt"),
    )
});

fn can_be_typed(pages: &Pages) -> bool {
    [pages.page, pages.size, pages.limit]
        .iter()
        .flatten()
        .all(|number| (1..=u32::MAX.into()).contains(number))
}

fn operation(get: &Value) -> Option<Operation> {
    let document = json!({"openapi": "3.1.0", "paths": {"/items": {"get": get}}}).to_string();
    let index = compiled::compile(document.as_bytes(), None, None)
        .inspect_err(yuan_fuzz::assert_refusal)
        .ok()?;
    let Operation {
        method,
        path,
        paging,
        reply,
        ..
    } = index
        .operation(index.listings().unwrap().first()?.id)
        .unwrap();
    if let Some(inferred) = paging
        .as_ref()
        .filter(|_| get.get("x-yuan-paging").is_none())
    {
        assert_ne!(inferred.param, inferred.size_param);
        assert!(
            inferred
                .max_size
                .is_none_or(|most| most > 0 && Some(most) >= inferred.default_size),
            "{inferred:?}"
        );
    }
    let reply = Reply {
        html_escaped: false,
        ..reply
    };
    Some(Operation {
        method,
        path,
        paging,
        reply,
        risk: Risk::Read,
        ..Operation::default()
    })
}

fn body<'a>(reply: &BTreeMap<String, &'a RawValue>) -> &'a str {
    reply.get("body").map_or("null", |body| body.get())
}

fn check(case: &Case, operation: Operation) {
    let service = Scripted::default();
    for reply in &case.replies {
        let mut response = http::Response::builder().header("content-type", "application/json");
        for (name, value) in reply
            .iter()
            .filter(|(name, _)| HEADERS.contains(&name.as_str()))
        {
            response = response.header(name, value.get().trim_matches('"'));
        }
        let Ok(response) = response.body(body(reply).to_owned().into()) else {
            return;
        };
        service.replies.lock().unwrap().push_back(response);
    }
    let mut rows = Vec::<Value>::new();
    let mut is_list = false;
    let mut events = read(&service, operation, case.pages.clone());
    let ending = events.pop();
    for event in events {
        match event {
            Event::Data(Data::Rows, lines) => {
                is_list = true;
                rows.extend(
                    json_text::lines(&lines)
                        .map(|row| serde_json::from_slice::<Value>(row).unwrap()),
                );
            }
            Event::Data(Data::Record, json) => {
                drop(serde_json::from_slice::<Value>(&json).unwrap())
            }
            Event::Restart => rows.clear(),
            _ => {}
        }
    }
    match ending {
        Some(Event::Done(_)) => {}
        Some(Event::Failed(error)) if error.subtype != Subtype::Bug => return,
        other => panic!("{other:?}"),
    }

    let served = case.replies.iter().take(service.take_requests().len());
    let Ok(bodies) = served
        .map(|reply| serde_json::from_str(body(reply)))
        .collect::<Result<Vec<Value>, _>>()
    else {
        return;
    };
    let lists: Vec<_> = bodies.iter().flat_map(arrays).collect();
    let mut offered = lists.iter().copied().flatten();
    assert!(
        rows.iter().all(|row| offered.any(|it| it == row)),
        "a row was invented, repeated or moved: {rows:?}"
    );
    let wants_all = case.pages
        == Pages {
            all: true,
            ..Pages::default()
        };
    match bodies.as_slice() {
        [Value::Array(bare)] if wants_all && case.get.get("x-yuan-reply").is_none() => {
            assert!(rows == *bare || !is_list, "{rows:?}");
        }
        [_] if wants_all => assert!(
            rows.is_empty() || lists.contains(&&rows),
            "not a whole array: {rows:?}"
        ),
        _ => {}
    }
}

fn read(service: &Scripted, operation: Operation, pages: Pages) -> Vec<Event> {
    let (base_url, conventions) = (BASE.parse().unwrap(), Default::default());
    let shop = Service {
        name: "shop".into(),
        base_url,
        insecure_http: false,
        conventions,
    };
    let account = Account {
        service: shop,
        profile: "default".into(),
        token: None,
    };
    let mut call = Call::new(account, operation, Default::default());
    call.options.pages = pages;
    let request = Request {
        caller: Default::default(),
        action: Action::Call(call.into()),
        attachments: Vec::new(),
    };
    let engine = service.engine(Home::locate(Some(yuan_fuzz::scratch().into())));
    RUNTIME.block_on(async { engine.submit(request).collect().await })
}

/// Every array within a value.
fn arrays(value: &Value) -> Vec<&Vec<Value>> {
    match value {
        Value::Array(items) => [items]
            .into_iter()
            .chain(items.iter().flat_map(arrays))
            .collect(),
        Value::Object(members) => members.values().flat_map(arrays).collect(),
        _ => Vec::new(),
    }
}
