//! Scopes, written `area:access`, and the roles that cap them.

use std::collections::BTreeSet;
use std::fmt;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};

use crate::named::{Named, named_enum};
use crate::words::Words;

named_enum! {
    pub enum Area {
        Org = "org",
        Assets = "assets",
        Consumables = "consumables",
        Stocktakes = "stocktakes",
        Reports = "reports",
    }
}

named_enum! {
    /// Ordered from harmless to harmful.
    pub enum Access {
        Read = "read",
        Write = "write",
        Delete = "delete",
    }
}

named_enum! {
    pub enum Role {
        Viewer = "viewer",
        Operator = "operator",
        Admin = "admin",
    }
}

impl Role {
    pub fn scopes(self) -> Scopes {
        let highest = match self {
            Self::Viewer => Access::Read,
            Self::Operator => Access::Write,
            Self::Admin => Access::Delete,
        };
        Scope::all()
            .filter(|scope| scope.access <= highest)
            .collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope {
    pub area: Area,
    pub access: Access,
}

impl Scope {
    /// Reports can only be read.
    pub fn all() -> impl Iterator<Item = Self> {
        let of_area = |&area| Access::ALL.iter().map(move |&access| Self { area, access });
        Area::ALL
            .iter()
            .flat_map(of_area)
            .filter(|scope| scope.area != Area::Reports || scope.access == Access::Read)
    }

    pub fn meaning(self) -> Words {
        use Access::{Delete, Read, Write};
        use Area::{Assets, Consumables, Org, Reports, Stocktakes};
        let (en, zh) = match (self.area, self.access) {
            (Org, Read) => (
                "See people, departments and locations",
                "查看员工、部门和地点",
            ),
            (Org, Write) => (
                "Add and change people, departments and locations",
                "新增和修改员工、部门和地点",
            ),
            (Org, Delete) => (
                "Delete people, departments and locations",
                "删除员工、部门和地点",
            ),
            (Assets, Read) => ("See assets, categories and history", "查看资产、分类和履历"),
            (Assets, Write) => (
                "Add, change, hand out and take back assets",
                "新增、修改、发放和收回资产",
            ),
            (Assets, Delete) => (
                "Scrap assets, and delete assets and categories",
                "报废资产，删除资产和分类",
            ),
            (Consumables, Read) => ("See consumables and stock", "查看耗材和库存"),
            (Consumables, Write) => (
                "Add, change, receive and issue consumables",
                "新增和修改耗材，办理入库和出库",
            ),
            (Consumables, Delete) => ("Delete consumables", "删除耗材"),
            (Stocktakes, Read) => ("See stocktakes", "查看盘点"),
            (Stocktakes, Write) => ("Open, record and close stocktakes", "发起、登记和结束盘点"),
            (Stocktakes, Delete) => ("Delete open stocktakes", "删除进行中的盘点"),
            (Reports, _) => (
                "See reports on assets, holders and stock",
                "查看资产、使用人和库存的报表",
            ),
        };
        Words { en, zh }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.area, self.access)
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Scopes {
    members: BTreeSet<Scope>,
}

impl Scopes {
    /// The error is the first word that is no scope. A person's login always gets a refresh token, so
    /// `offline_access` is accepted and adds nothing.
    pub fn parse(text: &str) -> Result<Self, &str> {
        text.split_whitespace()
            .filter(|word| *word != "offline_access")
            .map(|word| {
                Scope::all()
                    .find(|scope| scope.to_string() == word)
                    .ok_or(word)
            })
            .collect()
    }

    pub fn contains(&self, scope: Scope) -> bool {
        self.members.contains(&scope)
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = Scope> {
        self.members.iter().copied()
    }

    pub fn within(&self, cap: &Self) -> Self {
        self.iter().filter(|scope| cap.contains(*scope)).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.iter().map(|scope| scope.to_string()).collect()
    }
}

impl FromIterator<Scope> for Scopes {
    fn from_iter<I: IntoIterator<Item = Scope>>(scopes: I) -> Self {
        Self {
            members: scopes.into_iter().collect(),
        }
    }
}

impl fmt::Display for Scopes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.names().join(" "))
    }
}

impl ToSql for Scopes {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.to_string().into())
    }
}

impl FromSql for Scopes {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Self::parse(value.as_str()?)
            .map_err(|word| FromSqlError::Other(format!("{word:?} is not a known scope").into()))
    }
}
