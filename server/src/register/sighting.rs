//! One tag that was seen in a stocktake, and what that says of its asset.

use rusqlite::{Connection, OptionalExtension, Result, params};

use super::status::Status;
use crate::named::named_enum;

named_enum! {
    pub enum Finding {
        Pending = "pending" ["Pending", "待盘"],
        Found = "found" ["Found", "正常"],
        Missing = "missing" ["Missing", "盘亏"],
        Misplaced = "misplaced" ["Misplaced", "错位"],
        Surplus = "surplus" ["Surplus", "盘盈"],
    }
}

pub struct Sighting<'a> {
    pub db: &'a Connection,
    pub stocktake: i64,
    pub tag: &'a str,
    /// Where it was seen. A stocktake of a department may not say.
    pub location: Option<i64>,
}

struct KnownAsset {
    id: i64,
    location: Option<i64>,
    status: Status,
}

impl Sighting<'_> {
    /// An asset may have been given a new tag since the stocktake was opened.
    pub fn follow_new_tag(&self) -> Result<()> {
        let mut update = self.db.prepare_cached(
            "UPDATE OR IGNORE stocktake_items SET tag = ?2
             WHERE stocktake = ?1 AND asset = (SELECT id FROM assets WHERE tag = ?2) AND tag != ?2",
        )?;
        update.execute(params![self.stocktake, self.tag])?;
        Ok(())
    }

    /// Takes back any earlier sighting of the tag.
    pub fn forget(&self) -> Result<()> {
        let mut remove = self.db.prepare_cached(
            "DELETE FROM stocktake_items WHERE stocktake = ? AND tag = ? AND NOT expected",
        )?;
        remove.execute(params![self.stocktake, self.tag])?;
        let mut reset = self.db.prepare_cached(
            "UPDATE stocktake_items SET result = ?, found_location = NULL
             WHERE stocktake = ? AND tag = ?",
        )?;
        reset.execute(params![Finding::Pending, self.stocktake, self.tag])?;
        Ok(())
    }

    pub fn record(&self) -> Result<()> {
        let mut update = self.db.prepare_cached(
            "UPDATE stocktake_items SET found_location = ?3,
               result = iif(?3 IS NULL OR location IN (SELECT id FROM locations_within WHERE top = ?3), ?4, ?5)
             WHERE stocktake = ?1 AND tag = ?2",
        )?;
        let expected_items = update.execute(params![
            self.stocktake,
            self.tag,
            self.location,
            Finding::Found,
            Finding::Misplaced
        ])?;
        if expected_items == 0 {
            self.record_unexpected()?;
        }
        Ok(())
    }

    /// An asset from elsewhere is misplaced. A tag that is unknown, or was written off, is surplus.
    fn record_unexpected(&self) -> Result<()> {
        let asset = self.known_asset()?;
        let finding = match &asset {
            Some(asset) if asset.status != Status::Scrapped => Finding::Misplaced,
            _ => Finding::Surplus,
        };
        let mut insert = self.db.prepare_cached(
            "INSERT INTO stocktake_items (stocktake, tag, asset, expected, result, location, found_location)
             VALUES (?, ?, ?, false, ?, ?, ?)",
        )?;
        insert.execute(params![
            self.stocktake,
            self.tag,
            asset.as_ref().map(|asset| asset.id),
            finding,
            asset.as_ref().and_then(|asset| asset.location),
            self.location
        ])?;
        Ok(())
    }

    fn known_asset(&self) -> Result<Option<KnownAsset>> {
        let sql = "SELECT id, location, status FROM assets WHERE tag = ?";
        let read = |row: &rusqlite::Row| {
            Ok(KnownAsset {
                id: row.get("id")?,
                location: row.get("location")?,
                status: row.get("status")?,
            })
        };
        self.db
            .prepare_cached(sql)?
            .query_row([self.tag], read)
            .optional()
    }
}
