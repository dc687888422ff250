//! Scopes, written `resource:action`, and the roles that cap them.

use std::collections::BTreeSet;
use std::fmt;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};

use crate::Words;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    Org,
    Assets,
    Consumables,
    Stocktakes,
    Reports,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Read,
    Write,
    Delete,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope(pub Area, pub Action);

const MEANINGS: [(Area, Action, Words); 13] = [
    (
        Area::Org,
        Action::Read,
        Words(
            "See people, departments and locations",
            "查看员工、部门和地点",
        ),
    ),
    (
        Area::Org,
        Action::Write,
        Words(
            "Add and change people, departments and locations",
            "新增和修改员工、部门和地点",
        ),
    ),
    (
        Area::Org,
        Action::Delete,
        Words(
            "Delete people, departments and locations",
            "删除员工、部门和地点",
        ),
    ),
    (
        Area::Assets,
        Action::Read,
        Words("See assets, categories and history", "查看资产、分类和履历"),
    ),
    (
        Area::Assets,
        Action::Write,
        Words(
            "Add, change, hand out and take back assets",
            "新增、修改、发放和收回资产",
        ),
    ),
    (
        Area::Assets,
        Action::Delete,
        Words(
            "Scrap assets, and delete assets and categories",
            "报废资产，删除资产和分类",
        ),
    ),
    (
        Area::Consumables,
        Action::Read,
        Words("See consumables and stock", "查看耗材和库存"),
    ),
    (
        Area::Consumables,
        Action::Write,
        Words(
            "Add, change, receive and issue consumables",
            "新增和修改耗材，办理入库和出库",
        ),
    ),
    (
        Area::Consumables,
        Action::Delete,
        Words("Delete consumables", "删除耗材"),
    ),
    (
        Area::Stocktakes,
        Action::Read,
        Words("See stocktakes", "查看盘点"),
    ),
    (
        Area::Stocktakes,
        Action::Write,
        Words("Open, record and close stocktakes", "发起、登记和结束盘点"),
    ),
    (
        Area::Stocktakes,
        Action::Delete,
        Words("Delete open stocktakes", "删除进行中的盘点"),
    ),
    (
        Area::Reports,
        Action::Read,
        Words(
            "See reports on assets, holders and stock",
            "查看资产、使用人和库存的报表",
        ),
    ),
];

impl Area {
    pub fn name(self) -> &'static str {
        ["org", "assets", "consumables", "stocktakes", "reports"][self as usize]
    }
}

impl Scope {
    pub fn all() -> impl Iterator<Item = Self> {
        MEANINGS
            .iter()
            .map(|(area, action, _)| Self(*area, *action))
    }

    pub fn meaning(self) -> Words {
        MEANINGS
            .iter()
            .find(|(area, action, _)| Self(*area, *action) == self)
            .map_or(Words("", ""), |entry| entry.2)
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{}:{}",
            self.0.name(),
            ["read", "write", "delete"][self.1 as usize]
        )
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Scopes(pub BTreeSet<Scope>);

impl Scopes {
    /// The error is the first word that is no scope. A refresh token always comes, so `offline_access` adds nothing.
    pub fn parse(text: &str) -> Result<Self, &str> {
        let words = text
            .split_whitespace()
            .filter(|word| *word != "offline_access");
        words
            .map(|word| {
                Scope::all()
                    .find(|scope| scope.to_string() == word)
                    .ok_or(word)
            })
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn within(&self, cap: &Self) -> Self {
        Self(&self.0 & &cap.0)
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(Scope::to_string).collect()
    }
}

impl fmt::Display for Scopes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.names().join(" "))
    }
}

impl ToSql for Scopes {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.to_string().into())
    }
}

impl FromSql for Scopes {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Self::parse(value.as_str()?).map_err(|_| FromSqlError::InvalidType)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Viewer,
    Operator,
    Admin,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Viewer, Self::Operator, Self::Admin];

    pub fn name(self) -> &'static str {
        ["viewer", "operator", "admin"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.name() == name)
    }

    pub fn scopes(self) -> Scopes {
        let most = [Action::Read, Action::Write, Action::Delete][self as usize];
        Scopes(Scope::all().filter(|scope| scope.1 <= most).collect())
    }
}

impl FromSql for Role {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Self::named(value.as_str()?).ok_or(FromSqlError::InvalidType)
    }
}
