//! Sending a write that the ledger has cleared, and recording what became of it.

use std::sync::Arc;

use serde_json::{Value, json};
use url::Url;
use yuan_shared::event::Meta;
use yuan_shared::field_path::plain_text;
use yuan_shared::{Delivery, Error, Subtype, msg};

use super::effect::made_by;
use super::result::{Applied, Reply, Undone};
use crate::auth::session::Session;
use crate::http::redirect::{is_sign_in_address, is_sign_in_page};
use crate::net::response::Response;
use crate::net::throttle::Window;
use crate::reply::answer::{Answer, meta_of};
use crate::reply::raw::Raw;
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::send::attempts::Sending;
use crate::send::read::send_read;
use crate::send::write::{Fate, outcome_unknown_after, send_raw_write, send_write};
use crate::store::guard::Receipt;
use crate::store::ledger::{Effect, EffectKind, Settlement, Ticket};

/// A larger result is given to its own caller, but not kept for a later one.
const LARGEST_KEPT_RESULT: usize = 1 << 20;

/// All that sending needs, owned, so that it can go on without its caller.
pub struct Courier {
    pub run: Run,
    pub session: Arc<Session>,
    pub request: Prepared,
    pub effect: Effect,
    /// The window of the batch that it is a row of.
    pub window: Option<Arc<Window>>,
    pub download: bool,
}

/// What the service gave back for a write that it applied.
struct Received {
    /// Only under `--raw` is it anything but applied.
    delivery: Delivery,
    reply: Reply,
    meta: Meta,
    location: Option<Url>,
}

impl Courier {
    pub async fn deliver(mut self, ticket: Ticket) -> Result<Applied, Undone> {
        let entry = ticket.entry;
        let received = self.send(&ticket).await;
        let settlement = match &received {
            Ok(received) => self.settlement_of(received),
            Err(undone) => Settlement {
                delivery: undone.delivery,
                error: Some(undone.error.subtype),
                receipt: Receipt {
                    request_id: undone.error.request_id.clone(),
                    ..Receipt::default()
                },
                effect: self.effect.clone(),
            },
        };
        if let Err(error) = self.run.resources.store.settle(ticket, settlement).await {
            tracing::warn!(cause = ?error.message, "a write's outcome was not recorded");
        }
        let Received { reply, meta, .. } = received?;
        Ok(Applied {
            entry,
            reply,
            meta,
            earlier: None,
        })
    }

    async fn send(&mut self, ticket: &Ticket) -> Result<Received, Undone> {
        let service = &self.session.account.service;
        if let Some(name) = &service.conventions.idempotency_header
            && !self.request.headers.contains_key(name)
        {
            self.request
                .set_header(name, &ticket.service_key)
                .map_err(Undone::not_sent)?;
        }
        let how = Sending {
            window: self.window.as_deref(),
            download: self.download,
            is_optional: false,
        };
        let sent = if self.request.is_raw {
            match send_raw_write(&self.run, &self.session, &self.request).await {
                Ok((delivery, response)) => return Ok(self.raw(delivery, &response)),
                Err(sent) => sent,
            }
        } else {
            send_write(
                &self.run,
                &self.session,
                &self.request,
                how,
                ticket.is_resend,
            )
            .await
        };
        let (delivery, error) = match sent {
            Fate::Applied(response) => {
                let (meta, location) = (self.meta_of(&response), response.location());
                match self.read(*response) {
                    Ok(reply) => {
                        return Ok(Received {
                            delivery: Delivery::Applied,
                            reply,
                            meta,
                            location,
                        });
                    }
                    // A page where data was due is a gateway's or a sign-in's, and says nothing of the write.
                    Err(page) => (
                        Delivery::Unknown,
                        outcome_unknown_after(&self.session.account, &self.request, &page),
                    ),
                }
            }
            Fate::SeeOther(response) => match self.fetch_result(&response).await {
                Ok(reply) => {
                    return Ok(Received {
                        delivery: Delivery::Applied,
                        reply,
                        meta: self.meta_of(&response),
                        location: response.location(),
                    });
                }
                Err(error) => (Delivery::Unknown, error),
            },
            Fate::NotSent(error) => (Delivery::NotSent, error),
            Fate::Refused(error) => (Delivery::Refused, error),
            Fate::Unknown(error) => (Delivery::Unknown, error),
        };
        Err(Undone {
            delivery,
            error,
            is_fresh: true,
        })
    }

    fn raw(&self, delivery: Delivery, response: &Response) -> Received {
        let mut meta = Meta {
            applied: delivery == Delivery::Applied,
            ..self.meta_of(response)
        };
        match delivery {
            Delivery::Applied => {}
            Delivery::Unknown => meta.notices.push(msg!("write.unknown_hint")),
            Delivery::NotSent | Delivery::Refused => meta.notices.push(msg!("write.raw_refused")),
        }
        Received {
            delivery,
            reply: Reply::Kept(json!(Raw::of(response))),
            meta,
            location: response.location(),
        }
    }

    fn meta_of(&self, response: &Response) -> Meta {
        let created = Some(response.header("idempotent-replayed") != Some("true"));
        Meta {
            applied: true,
            created,
            ..meta_of(&self.session.account.service, response)
        }
    }

    /// Fails only for an HTML page where data was due.
    fn read(&self, response: Response) -> Result<Reply, Error> {
        if response.stream.is_some() {
            return Ok(Reply::Stream(response.into()));
        }
        match Answer::read(&self.request, &response) {
            Ok(answer) => Ok(Reply::Answer {
                answer: answer.into(),
                response: response.into(),
            }),
            Err(error) if response.is_html() => Err(error),
            Err(error) => Ok(Reply::Lost(error)),
        }
    }

    /// Reads the address that a 303 names. It fails only where that leads to a sign-in page.
    async fn fetch_result(&self, see_other: &Response) -> Result<Reply, Error> {
        let account = &self.session.account;
        let redirected = |target: &str| {
            Error::new(
                Subtype::InvalidReply,
                msg!(
                    "reply.redirected",
                    service = account.service.name,
                    target = target
                ),
            )
        };
        let Some(address) = see_other.location() else {
            return Ok(Reply::Lost(redirected("")));
        };
        self.run.on_timeout(
            Error::new(Subtype::Timeout, msg!("write.applied_timeout")).delivery(Delivery::Applied),
        );
        // A row's result is not shown, so it is not worth waiting for.
        let is_optional = self.window.is_some() && self.request.operation.poll.is_none();
        let mut read = self.request.read_of(address);
        for (name, value) in &account.service.conventions.headers {
            read.set_header(name, value)?;
        }
        let response = match send_read(
            &self.run,
            &self.session,
            &read,
            Sending {
                window: None,
                download: self.download,
                is_optional,
            },
        )
        .await
        {
            Ok(response) => response,
            Err(error) => return Ok(Reply::Lost(error)),
        };
        if is_sign_in_page(&response) || is_sign_in_address(&response.url, &self.request.url) {
            return Err(outcome_unknown_after(
                account,
                &self.request,
                &redirected(response.url.path()),
            ));
        }
        Ok(self.read(response).unwrap_or_else(Reply::Lost))
    }

    fn settlement_of(&self, received: &Received) -> Settlement {
        let record = received.reply.record();
        let mut effect = self.effect.clone();
        if let EffectKind::Creates(made) = &mut effect.kind {
            // A 202's `Location` is its status, and not the record.
            let location = if received.meta.status_url.is_some() {
                None
            } else {
                received.location.clone()
            };
            *made = made_by(&self.request, location, &record);
        }
        let mut receipt = Receipt {
            request_id: received.meta.request_id.clone(),
            status_url: received.meta.status_url.clone(),
            ..Receipt::default()
        };
        if received.reply.status() == Some(http::StatusCode::CREATED)
            && !self.request.operation.handles_secrets()
        {
            let in_result = record["url"].as_str().and_then(|url| Url::parse(url).ok());
            // A record's `url` may be any address that it holds, such as a webhook's.
            let own = in_result.filter(|url| url.path().starts_with(self.request.url.path()));
            let address = received.location.clone().or(own);
            receipt.created = Some(address.map(|url| url.path().to_owned()).unwrap_or_default());
        }
        if record != Value::Null && !self.request.operation.handles_secrets() {
            let kept = self.request.without_secrets(record);
            receipt.record = kept.get("id").map(plain_text);
            receipt.result =
                Some(kept.to_string()).filter(|kept| kept.len() <= LARGEST_KEPT_RESULT);
        }
        Settlement {
            delivery: received.delivery,
            error: None,
            receipt,
            effect,
        }
    }
}
