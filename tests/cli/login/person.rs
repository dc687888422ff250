//! Answers the asset service's consent page through its forms.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::Value;
use url::{Position, Url};

struct Visit {
    link: Url,
    cookie: String,
    page: String,
}

fn between<'a>(text: &'a str, start: &str, end: char) -> impl Iterator<Item = &'a str> {
    text.split(start)
        .skip(1)
        .filter_map(move |rest| rest.split(end).next())
}

impl Visit {
    fn send(&mut self, method: &str, target: &str, body: &str) {
        let (host, cookie, length) = (self.link.authority(), &self.cookie, body.len());
        let request = format!(
            "{method} {target} HTTP/1.1\r\nhost: {host}\r\ncookie: {cookie}\r\nconnection: close\r\n\
             content-type: application/x-www-form-urlencoded\r\ncontent-length: {length}\r\n\r\n{body}"
        );
        let mut stream = TcpStream::connect(host).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        self.page.clear();
        stream.read_to_string(&mut self.page).unwrap();
        if let Some(cookie) = between(&self.page, "set-cookie: ", ';').next() {
            self.cookie = cookie.to_owned();
        }
    }

    fn open(&mut self) {
        self.send("GET", &self.link.clone()[Position::BeforePath..], "");
    }

    fn submit(&mut self, fields: &[(&str, &str)]) {
        let first = |start| {
            between(&self.page, start, '"')
                .next()
                .unwrap_or_else(|| panic!("{}", self.page))
        };
        let action = first(r#"action=""#).replace("&#38;", "&");
        let mut form = url::form_urlencoded::Serializer::new(String::new());
        form.append_pair("csrf", first(r#"name="csrf" value=""#))
            .extend_pairs(fields);
        self.send("POST", &action, &form.finish());
    }
}

/// Signs in at the link of a `pending` login, and grants all that it asks for.
pub fn approve(pending: &Value, name: &str, password: &str) {
    let link = pending["verification_url"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    let mut visit = Visit {
        link,
        cookie: String::new(),
        page: String::new(),
    };
    visit.open();
    visit.submit(&[("username", name), ("password", password)]);
    visit.open();
    let scopes = pending["scopes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|scope| ("scope", scope.as_str().unwrap()));
    visit.submit(&scopes.chain([("decision", "approve")]).collect::<Vec<_>>());
    assert!(visit.page.contains("Approved"), "{}", visit.page);
}
