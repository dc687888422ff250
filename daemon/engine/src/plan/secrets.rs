//! A plan's secret inputs. They are sealed with a key that is kept as a login is, so erasing the key erases them.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::rand::{SystemRandom, generate};
use serde_json::{Value, json};
use yuan_shared::call::Arguments;
use yuan_shared::operation::Operation;
use yuan_shared::secret::{MASK, mask_fields};
use yuan_shared::{Error, Result, Secret};

use super::fields;
use crate::resources::Resources;
use crate::run::Run;
use crate::vault::Key;
use crate::vault::record::Record;

/// No service can have this name.
const FOLDER: &str = "_plans";

pub struct PlanKey(LessSafeKey);

fn vault_key(plan: &str) -> Key {
    Key {
        service: FOLDER.into(),
        profile: plan.into(),
    }
}

fn random<const N: usize>() -> Result<[u8; N]>
where
    [u8; N]: ring::rand::RandomlyConstructable,
{
    Ok(generate(&SystemRandom::new()).map_err(Error::bug)?.expose())
}

impl PlanKey {
    fn of(bytes: &[u8]) -> Result<Self> {
        let key = UnboundKey::new(&CHACHA20_POLY1305, bytes).map_err(Error::bug)?;
        Ok(Self(LessSafeKey::new(key)))
    }

    pub async fn create(run: &Run, plan: &str) -> Result<Self> {
        let (vault, bytes) = (&run.resources.vault, random::<32>()?);
        let record = Record {
            plan_key: Some(Secret::new(hex::encode(bytes))),
            ..Record::default()
        };
        vault
            .save(&run.caller, &vault.lock(&vault_key(plan)).await?, &record)
            .await?;
        Self::of(&bytes)
    }

    pub async fn load(run: &Run, plan: &str) -> Result<Option<Self>> {
        let record = run
            .resources
            .vault
            .load(&run.caller, &vault_key(plan))
            .await?;
        let key = |text: Secret| Self::of(&hex::decode(text.expose()).map_err(Error::bug)?);
        record.plan_key.map(key).transpose()
    }

    pub async fn erase(resources: &Resources, plan: &str) -> Result<()> {
        let vault = &resources.vault;
        vault.delete(&vault.lock(&vault_key(plan)).await?).await
    }

    pub fn seal(&self, arguments: &Arguments) -> Result<String> {
        let nonce = random::<NONCE_LEN>()?;
        let mut bytes = serde_json::to_vec(arguments).map_err(Error::bug)?;
        self.0
            .seal_in_place_append_tag(
                Nonce::assume_unique_for_key(nonce),
                Aad::empty(),
                &mut bytes,
            )
            .map_err(Error::bug)?;
        Ok(STANDARD.encode([&nonce[..], &bytes].concat()))
    }

    pub fn open(&self, sealed: &str) -> Option<Arguments> {
        let mut bytes = STANDARD.decode(sealed).ok()?;
        let (nonce, text) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
        let json = self
            .0
            .open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), text)
            .ok()?;
        serde_json::from_slice(json).ok()
    }
}

/// `arguments` with their secrets masked, if they have any.
pub fn without_secrets(operation: &Operation, arguments: &Arguments) -> Option<Arguments> {
    let is_secret = |name: &str| operation.names_a_secret(name);
    let mut safe = arguments.clone();
    for (flag, value) in &mut safe.values {
        if operation
            .inputs
            .iter()
            .any(|input| input.flag == *flag && operation.is_secret(input))
        {
            *value = MASK.into();
        }
        mask_fields(value, &is_secret);
    }
    safe.body = safe.body.map(|body| fields::masked(operation, body));
    for (name, text) in safe
        .params
        .iter_mut()
        .chain(&mut safe.headers)
        .chain(&mut safe.fields)
    {
        // The text may be JSON.
        let inner: Value = serde_json::from_str(text).unwrap_or_default();
        if operation.handles_secrets()
            || name.split('.').any(is_secret)
            || fields::masked(operation, inner.clone()) != inner
        {
            *text = MASK.into();
        }
    }
    (json!(safe) != json!(arguments)).then_some(safe)
}
