//! One named value of a request or a reply.

use super::target::Target;
use crate::named::Choice;
use crate::words::Words;

/// The largest ID that every JSON reader keeps exact.
pub const MAX_ID: i64 = (1 << 53) - 1;
pub const MAX_TAG_CHARS: usize = 64;
pub const MAX_TAGS: usize = 5000;
pub const MAX_CUSTOM_FIELDS: usize = 50;
pub const MAX_NOTE_CHARS: usize = 2000;

#[derive(Clone, Copy)]
pub enum Kind {
    /// With its greatest length in characters.
    Text(usize),
    /// With its least and greatest value.
    Integer(i64, i64),
    /// Exact to two places, with its greatest number of digits before the point.
    Decimal(usize),
    Date,
    Instant,
    Boolean,
    Choice(&'static [Choice]),
    Id(&'static Target),
    /// An object of the company's own fields.
    Custom,
    /// A list of asset tags.
    Tags,
}

pub const TEXT: Kind = Kind::Text(200);
pub const COUNT: Kind = Kind::Integer(0, MAX_ID);
pub const MONEY: Kind = Kind::Decimal(10);
/// A sum of money, which only replies hold.
pub const TOTAL: Kind = Kind::Decimal(17);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Required,
    /// May be left out, and is never null.
    Defaulted,
    Nullable,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub kind: Kind,
    /// Its heading in a spreadsheet, which also starts its help.
    pub title: Words,
    /// Other headings that people give it.
    pub aliases: &'static [&'static str],
    pub help: Option<Words>,
    pub presence: Presence,
    /// For a column, its expression; for a filter, its condition. The default uses the column of the same name.
    pub sql: Option<&'static str>,
    pub read_only: bool,
    /// A filter that few rows are expected to match, because it compares the whole value.
    pub exact: bool,
}

pub const fn field(name: &'static str, kind: Kind, en: &'static str, zh: &'static str) -> Field {
    Field {
        name,
        kind,
        title: Words::new(en, zh),
        aliases: &[],
        help: None,
        presence: Presence::Nullable,
        sql: None,
        read_only: false,
        exact: false,
    }
}

impl Field {
    pub const fn required(self) -> Self {
        Self {
            presence: Presence::Required,
            ..self
        }
    }

    pub const fn defaulted(self) -> Self {
        Self {
            presence: Presence::Defaulted,
            ..self
        }
    }

    pub const fn read_only(self) -> Self {
        Self {
            read_only: true,
            ..self
        }
    }

    pub const fn help(self, en: &'static str, zh: &'static str) -> Self {
        Self {
            help: Some(Words::new(en, zh)),
            ..self
        }
    }

    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub const fn sql(self, sql: &'static str) -> Self {
        Self {
            sql: Some(sql),
            ..self
        }
    }

    /// The same field as an exact filter of a list.
    pub const fn exact(self) -> Self {
        Self {
            exact: true,
            ..self
        }
        .defaulted()
        .help("exact match", "精确匹配")
    }
}

pub const ID: Field = field("id", COUNT, "ID", "ID").required().read_only();
pub const VERSION: Field = field("version", COUNT, "Version", "版本")
    .required()
    .read_only();
pub const NOTE: Field = field("note", Kind::Text(MAX_NOTE_CHARS), "Note", "备注");
pub const ACTOR: Field = field("actor", TEXT, "Recorded by", "经办人")
    .required()
    .read_only();
pub const DATE: Field = field("date", Kind::Date, "Date", "日期")
    .defaulted()
    .help("when it took effect; default today", "生效日期，默认今天");
pub const FROM: Field = field("from", Kind::Date, "First day", "开始日期")
    .defaulted()
    .help("included", "含当天")
    .sql("t.date >= :from");
pub const TO: Field = field("to", Kind::Date, "Last day", "结束日期")
    .defaulted()
    .help("included", "含当天")
    .sql("t.date <= :to");

/// The filter for a piece of text. Its condition gets `:pattern`, for `LIKE … ESCAPE '\'`.
pub const fn search(en: &'static str, zh: &'static str, sql: &'static str) -> Field {
    field("search", TEXT, "Search", "搜索")
        .defaulted()
        .help(en, zh)
        .sql(sql)
}

pub const FIRST_PAGE: i64 = 1;
pub const MAX_PAGE_SIZE: i64 = 1000;
pub const DEFAULT_PAGE_SIZE: i64 = 20;
pub const PAGE: Field = field(
    "page",
    Kind::Integer(FIRST_PAGE, i32::MAX as i64),
    "Page",
    "页码",
)
.defaulted()
.help("from 1", "从 1 开始");
pub const PAGE_SIZE: Field = field(
    "page_size",
    Kind::Integer(1, MAX_PAGE_SIZE),
    "Rows per page",
    "每页条数",
)
.defaulted();
pub const SNAPSHOT: Field = field("snapshot", TEXT, "Snapshot", "快照")
    .defaulted()
    .help(
        "`new` on the first page, then that reply's `snapshot`, so that all pages show one moment",
        "首页传 `new`，之后传首页返回的 `snapshot`，使各页取自同一时刻",
    );
