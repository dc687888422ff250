//! Conversion between our types and protobuf's: the trait, its plain cases, and the macros that `shapes` uses.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;
use indexmap::IndexMap;
use jiff::Timestamp;
use serde_json::{Map, Value};
use url::Url;
use yuan_shared::operation::Operation;
use yuan_shared::service::Conventions;
use yuan_shared::{Error, Result, Secret, Subtype};

use crate::wire;

/// A type that travels as the protobuf type `W`. Both ends are one build, so a failure to decode is a bug.
pub trait Wire<W>: Sized {
    fn encode(&self) -> W;
    fn decode(wire: W) -> Result<Self>;
}

pub fn decode<T: Wire<W>, W>(wire: W) -> Result<T> {
    T::decode(wire)
}

/// Protobuf makes every field optional whose type is a message. This lets a value that we require fill one.
macro_rules! required {
    ($ours:ty, $wire:ty) => {
        impl Wire<Option<$wire>> for $ours {
            fn encode(&self) -> Option<$wire> {
                Some(self.encode())
            }

            fn decode(wire: Option<$wire>) -> Result<Self> {
                decode(wire.ok_or_else(|| Error::bug(concat!(stringify!($wire), " is absent")))?)
            }
        }
    };
}

/// A struct and a message with the same fields. It compiles only if the list has every field of both.
macro_rules! message {
    ($ours:ty, $wire:ident, [$($field:ident),+ $(,)?]) => {
        impl Wire<wire::$wire> for $ours {
            fn encode(&self) -> wire::$wire {
                wire::$wire { $($field: self.$field.encode()),+ }
            }

            fn decode(wire: wire::$wire) -> Result<Self> {
                Ok(Self { $($field: decode(wire.$field)?),+ })
            }
        }

        $crate::convert::required!($ours, wire::$wire);
    };
}

/// Two enums with the same variants, none of which has fields. It compiles only if the list has every variant of both.
macro_rules! enumeration {
    ($ours:ty, $wire:ident, [$($variant:ident),+ $(,)?]) => {
        impl Wire<i32> for $ours {
            fn encode(&self) -> i32 {
                match self {
                    $(Self::$variant => wire::$wire::$variant.into()),+
                }
            }

            fn decode(number: i32) -> Result<Self> {
                Ok(match wire::$wire::try_from(number).map_err(Error::bug)? {
                    $(wire::$wire::$variant => Self::$variant),+
                })
            }
        }
    };
}

/// An enum, and a message whose one field is `oneof kind`. It compiles only if the list has every case of both.
///
/// A case is `Name`, `Name(value)`, or `Name { fields } in Message`.
macro_rules! one_of {
    ($ours:ty, $wire:ident in $module:ident, [
        $($case:ident $(($value:ident))? $({ $($field:ident),+ } in $fields:ident)?),+ $(,)?
    ]) => {
        // The inner parentheses are the `()` of a case without a value.
        #[allow(unused_parens)]
        impl Wire<wire::$wire> for $ours {
            fn encode(&self) -> wire::$wire {
                let kind = match self {
                    $(Self::$case $(($value))? $({ $($field),+ })? => wire::$module::Kind::$case((
                        $($value.encode())? $(wire::$fields { $($field: $field.encode()),+ })?
                    ))),+
                };
                wire::$wire { kind: Some(kind) }
            }

            fn decode(wire: wire::$wire) -> Result<Self> {
                Ok(match wire.kind {
                    $(Some(wire::$module::Kind::$case(($($value)? $(wire::$fields { $($field),+ })?))) => {
                        Self::$case $((decode($value)?))? $({ $($field: decode($field)?),+ })?
                    })+
                    None => return Err(Error::bug(concat!(stringify!($wire), " is empty"))),
                })
            }
        }

        $crate::convert::required!($ours, wire::$wire);
    };
}

pub(crate) use {enumeration, message, one_of, required};

/// One conversion, as an expression for each direction.
macro_rules! convert {
    ($ours:ty, $wire:ty, |$value:ident| $encode:expr, |$encoded:ident| $decode:expr) => {
        impl Wire<$wire> for $ours {
            fn encode(&self) -> $wire {
                let $value = self;
                $encode
            }

            fn decode($encoded: $wire) -> Result<Self> {
                $decode
            }
        }
    };
}

convert!(bool, bool, |flag| *flag, |flag| Ok(flag));
convert!(u32, u32, |number| *number, |number| Ok(number));
convert!(u64, u64, |number| *number, |number| Ok(number));
convert!(i64, i64, |number| *number, |number| Ok(number));
convert!(u16, u32, |number| u32::from(*number), |number| number
    .try_into()
    .map_err(Error::bug));
convert!(usize, u64, |number| *number as u64, |number| number
    .try_into()
    .map_err(Error::bug));
convert!(String, String, |text| text.clone(), |text| Ok(text));
convert!(Cow<'static, str>, String, |text| text.to_string(), |text| {
    Ok(text.into())
});
convert!(Secret, String, |secret| secret.expose().into(), |text| Ok(
    Secret::new(text)
));
convert!(Url, String, |url| url.as_str().into(), |text| text
    .parse()
    .map_err(Error::bug));
convert!(Timestamp, String, |time| time.to_string(), |text| text
    .parse()
    .map_err(Error::bug));

impl Wire<String> for Subtype {
    fn encode(&self) -> String {
        self.name().into()
    }

    fn decode(name: String) -> Result<Self> {
        let known = Self::ALL.iter().find(|subtype| subtype.name() == name);
        known
            .copied()
            .ok_or_else(|| Error::bug(format!("no subtype is named {name}")))
    }
}

impl Wire<wire::Duration> for Duration {
    fn encode(&self) -> wire::Duration {
        wire::Duration {
            seconds: self.as_secs(),
            nanoseconds: self.subsec_nanos(),
        }
    }

    fn decode(wire: wire::Duration) -> Result<Self> {
        Ok(Self::from_secs(wire.seconds).saturating_add(Self::from_nanos(wire.nanoseconds.into())))
    }
}

required!(Duration, wire::Duration);

/// Writing these as JSON cannot fail, since all their keys are text.
macro_rules! as_json {
    ($($ours:ty),+) => {$(
        convert!(
            $ours,
            Bytes,
            |value| serde_json::to_vec(value).unwrap_or_default().into(),
            |json| serde_json::from_slice(&json).map_err(Error::bug)
        );
    )+};
}

as_json!(Value, Operation, Conventions);

impl<T: Wire<W>, W> Wire<W> for Box<T> {
    fn encode(&self) -> W {
        T::encode(self)
    }

    fn decode(wire: W) -> Result<Self> {
        T::decode(wire).map(Box::new)
    }
}

impl<T: Wire<W>, W> Wire<Option<W>> for Option<T> {
    fn encode(&self) -> Option<W> {
        self.as_ref().map(T::encode)
    }

    fn decode(wire: Option<W>) -> Result<Self> {
        wire.map(T::decode).transpose()
    }
}

impl<T: Wire<W>, W> Wire<Vec<W>> for Vec<T> {
    fn encode(&self) -> Vec<W> {
        self.iter().map(T::encode).collect()
    }

    fn decode(wire: Vec<W>) -> Result<Self> {
        wire.into_iter().map(T::decode).collect()
    }
}

/// A list, and a message whose one field is `repeated … items`.
macro_rules! list {
    ($item:ty, $wire:ident) => {
        impl Wire<wire::$wire> for Vec<$item> {
            fn encode(&self) -> wire::$wire {
                wire::$wire {
                    items: self.encode(),
                }
            }

            fn decode(wire: wire::$wire) -> Result<Self> {
                decode(wire.items)
            }
        }
    };
}

pub(crate) use list;

list!(String, Words);

impl<N: Wire<String>> Wire<wire::Pair> for (N, String) {
    fn encode(&self) -> wire::Pair {
        let (name, value) = self;
        wire::Pair {
            name: name.encode(),
            value: value.clone(),
        }
    }

    fn decode(pair: wire::Pair) -> Result<Self> {
        Ok((decode(pair.name)?, pair.value))
    }
}

/// A map with text for keys, as a list of pairs in the map's order.
macro_rules! pairs {
    ($map:ty, $pair:ident) => {
        convert!(
            $map,
            Vec<wire::$pair>,
            |map| map
                .iter()
                .map(|(name, value)| wire::$pair {
                    name: name.clone(),
                    value: value.encode()
                })
                .collect(),
            |pairs| pairs
                .into_iter()
                .map(|pair| Ok((pair.name, decode(pair.value)?)))
                .collect()
        );
    };
}

pairs!(BTreeMap<String, Secret>, Pair);
pairs!(BTreeMap<String, Url>, Pair);
pairs!(IndexMap<String, Value>, JsonPair);
pairs!(Map<String, Value>, JsonPair);
