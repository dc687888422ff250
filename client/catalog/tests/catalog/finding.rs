//! Finding a command by name, by request and by task.

use yuan_catalog::{Index, Resolution};

use crate::{best_hit, index};

fn shop() -> Index {
    index(
        "
x-yuan-recipes: [{name: month-end, title: Close the books, title_zh: 月末结转, steps: [{say: Export the orders.}]}]
paths:
  /orders: {get: {summary: List orders}, post: {summary: Create an order}}
  /orders/{id}: {get: {summary: Get an order}, patch: {summary: Update an order}, delete: {summary: Delete an order}}
  /orders/search: {get: {summary: Search orders}}
  /orders/{id}/comments: {get: {summary: List comments}, post: {summary: Create a comment}}
  /orders/{id}/refund: {post: {summary: Refund an order}}
  /old-orders: {get: {summary: List orders, deprecated: true}}
  /categories: {get: {}}
  /giftcards: {post: {description: Sells a card as a gift.}}
  /files/{path}: {get: {}}
  /bt/pair: {post: {summary: 配对蓝牙耳机}}
  /qx/rm: {post: {summary: 删除角色}}
  /rpc#read: {post: {x-yuan-risk: read, x-yuan-command: rpc read}}
  /rpc#wipe: {post: {x-yuan-risk: destructive, x-yuan-command: rpc wipe}}",
    )
}

#[test]
fn a_task_finds_its_command() {
    let index = shop();
    for (question, command) in [
        ("show me all orders", "orders list"),
        ("order list", "orders list"),
        ("look at an order", "orders get"),
        ("how do I remove an order?", "orders delete"),
        ("comment on an order", "orders comments create"),
        ("give the customer their money back", "orders refund"),
        ("new gift card", "giftcards create"),
        ("把这个订单删掉", "orders delete"),
        ("给订单添加评论", "orders comments create"),
        ("蓝牙", "bt pair"),
        ("delete a role", "qx rm"),
        ("close the books", "recipe month-end"),
        ("月末结转", "recipe month-end"),
        ("zebra", "nothing"),
        ("", "nothing"),
    ] {
        assert_eq!(best_hit(&index, question), command, "{question}");
    }
}

#[test]
fn scores_compare_across_services() {
    let other =
        index("paths: {/users: {post: {summary: Create a user}}, /refund-policies: {get: {}}}");
    let best = |index: &Index| index.search("refund an order", 1).unwrap()[0].score;
    assert!(best(&shop()) > 2.0 * best(&other));
}

#[test]
fn words_lead_to_a_command_or_to_the_nearest_names() {
    let index = shop();
    for (typed, expected) in [
        ("orders get 7", "orders get, 2"),
        ("order get 7", "orders get, 2"),
        ("category", "categories list, 1"),
        ("orders comments 7", "orders comments list, 2"),
        ("rpc", "group rpc"),
        ("orders show", "did you mean get"),
        ("ordres list", "did you mean orders"),
    ] {
        let found = match index
            .resolve(&typed.split(' ').collect::<Vec<_>>())
            .unwrap()
        {
            Resolution::Command { id, used, .. } => {
                format!("{}, {used}", index.operation(id).unwrap().command.join(" "))
            }
            Resolution::Group { path } => format!("group {}", path.join(" ")),
            Resolution::Unknown { nearest, .. } => format!("did you mean {}", nearest[0]),
        };
        assert_eq!(found, expected, "{typed}");
    }
}

#[test]
fn a_request_leads_to_its_operation() {
    let index = shop();
    for (method, path, expected) in [
        ("get", "/orders/7?a=b", Some("orders get")),
        ("GET", "/orders/%73earch/", Some("orders search")),
        ("GET", "/files/a/b.txt", Some("files get")),
        (
            "POST",
            "/orders/7/comments/../refund",
            Some("orders refund"),
        ),
        ("POST", "/rpc", Some("rpc wipe")),
        ("PUT", "/orders/7", None),
    ] {
        let found = index
            .route(method, path)
            .unwrap()
            .map(|id| index.operation(id).unwrap().command.join(" "));
        assert_eq!(found.as_deref(), expected, "{method} {path}");
    }
}
