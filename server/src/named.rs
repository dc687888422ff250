//! Enums that are stored and sent by name, such as statuses and roles. An unknown name is an error.

/// A value of an enum, as an operation declares it.
pub struct Choice {
    pub name: &'static str,
    /// What people call it in a spreadsheet.
    pub titles: &'static [&'static str],
}

pub trait Named: Copy + 'static {
    const ALL: &'static [Self];
    const CHOICES: &'static [Choice];

    fn name(self) -> &'static str;

    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|value| value.name() == name)
    }
}

/// Declares an enum with each variant's name and, optionally, its titles: `Idle = "idle" ["Idle", "闲置"]`.
macro_rules! named_enum {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $type:ident {
            $($variant:ident = $name:literal $([$($title:literal),+])?,)+
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        $visibility enum $type {
            $($variant,)+
        }

        impl $crate::named::Named for $type {
            const ALL: &'static [Self] = &[$(Self::$variant),+];
            const CHOICES: &'static [$crate::named::Choice] =
                &[$($crate::named::Choice { name: $name, titles: &[$($($title),+)?] }),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str($crate::named::Named::name(*self))
            }
        }

        impl From<$type> for rusqlite::types::Value {
            fn from(value: $type) -> Self {
                Self::Text(value.to_string())
            }
        }

        impl rusqlite::ToSql for $type {
            fn to_sql(&self) -> rusqlite::Result<rusqlite::types::ToSqlOutput<'_>> {
                Ok($crate::named::Named::name(*self).into())
            }
        }

        impl rusqlite::types::FromSql for $type {
            fn column_result(value: rusqlite::types::ValueRef) -> rusqlite::types::FromSqlResult<Self> {
                let name = value.as_str()?;
                <Self as $crate::named::Named>::from_name(name).ok_or_else(|| {
                    let cause = format!("{name:?} is not a known {}", stringify!($type));
                    rusqlite::types::FromSqlError::Other(cause.into())
                })
            }
        }
    };
}

pub(crate) use named_enum;
