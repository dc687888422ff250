//! A fictional company, the same on every machine: 300 people, their assets, and two years of stock records.

#[rustfmt::skip]
mod lists;

use jiff::civil::{Date, date};
use lists::*;
use rusqlite::{Connection, Result, params};

use crate::register::people::Employment;
use crate::register::status::Status;

pub const COMPANY: &str = "示例科技 Sample Tech";
/// An offset needs no time zone database.
pub const TIME_ZONE: &str = "+08:00";
pub const ASSETS: u32 = 2000;
const PEOPLE: usize = 300;
/// The last few have left, and hold nothing.
const ACTIVE_PEOPLE: usize = 292;
const STOCK_RECORDS: usize = 5000;
const LAST_DAY: Date = date(2026, 12, 31);

pub fn fill(db: &Connection, assets: u32) -> Result<()> {
    let mut random = Random { state: 2026 };
    tree(db, "departments", DEPARTMENTS)?;
    tree(db, "locations", LOCATIONS)?;
    people(db)?;
    stock(db, &mut random, categories(db)?)?;
    equipment(db, &mut random, assets)?;
    history(db)
}

/// SplitMix64. A library's generator may change between releases, and the sample must not.
struct Random {
    state: u64,
}

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

fn days_before_the_end(days: usize) -> String {
    LAST_DAY
        .saturating_sub(jiff::SignedDuration::from_hours(24 * days as i64))
        .to_string()
}

fn tree(db: &Connection, table: &str, paths: &[&str]) -> Result<()> {
    let mut insert = db.prepare(&format!(
        "INSERT INTO {table} (name, parent, path) VALUES (?, (SELECT id FROM {table} WHERE path = ?), ?)"
    ))?;
    for path in paths {
        let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
        insert.execute([name, parent, path])?;
    }
    Ok(())
}

fn department_of(person: usize) -> i64 {
    (1 + (person * 7 + person / 17) % DEPARTMENTS.len()) as i64
}

fn people(db: &Connection) -> Result<()> {
    let mut insert = db.prepare(
        "INSERT INTO users (name, employee_no, email, job_title, department, status) VALUES (?, ?, ?, ?, ?, ?)",
    )?;
    for person in 1..=PEOPLE {
        let (name, mailbox) = match person {
            1 => ("张三".into(), "zhangsan".into()),
            2 => ("李四".into(), "lisi".into()),
            _ if person % 8 == 0 => {
                let first = FIRST_NAMES[person / 8 % FIRST_NAMES.len()];
                let last = LAST_NAMES[person / 8 % LAST_NAMES.len()];
                (
                    format!("{first} {last}"),
                    first.replace('é', "e").to_lowercase(),
                )
            }
            // The names start over near the end, so a few people share one, as in any company.
            _ => {
                let (surname, surname_pinyin) = SURNAMES[person % SURNAMES.len()];
                let (given, given_pinyin) =
                    GIVEN_NAMES[(person + person % 272 / 17 * 2) % GIVEN_NAMES.len()];
                (
                    format!("{surname}{given}"),
                    format!("{surname_pinyin}{given_pinyin}"),
                )
            }
        };
        let status = if person > ACTIVE_PEOPLE {
            Employment::Left
        } else {
            Employment::Active
        };
        let title = JOB_TITLES[person * 5 % JOB_TITLES.len()];
        insert.execute(params![
            name,
            format!("E{person:04}"),
            format!("{mailbox}{person}@example.com"),
            title,
            department_of(person),
            status
        ])?;
    }
    Ok(())
}

/// Gives the ID of the first category of consumables.
fn categories(db: &Connection) -> Result<i64> {
    let mut insert = db.prepare(
        "INSERT INTO categories (name, tag_prefix, useful_life_months, residual_percent) VALUES (?, ?, ?, ?)",
    )?;
    for category in CATEGORIES {
        insert.execute(params![
            category.name,
            category.prefix,
            category.life_months,
            500
        ])?;
    }
    for name in CONSUMABLE_CATEGORIES {
        insert.execute(params![name, None::<&str>, None::<i64>, 0])?;
    }
    Ok(CATEGORIES.len() as i64 + 1)
}

fn equipment(db: &Connection, random: &mut Random, count: u32) -> Result<()> {
    const COLUMNS: &str = "tag, name, serial, model, category, status, holder, department, location, purchase_date, \
                           price, due_date, scrap_date, entry_date";
    // The text index is written out after every statement, so all assets go in with one.
    db.execute_batch(&format!("CREATE TEMP TABLE draft ({COLUMNS})"))?;
    let mut insert = db.prepare(
        "INSERT INTO draft VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?10)",
    )?;
    let turns: Vec<_> = CATEGORIES
        .iter()
        .enumerate()
        .flat_map(|(index, category)| std::iter::repeat_n(index, category.share))
        .collect();
    let mut numbers = vec![0; CATEGORIES.len()];
    for &index in turns.iter().cycle().take(count as usize) {
        let category = &CATEGORIES[index];
        numbers[index] += 1;
        let tag = format!("{}-{:04}", category.prefix, numbers[index]);
        let (name, model, price) = random.pick(category.products);
        let age = 45 + random.below(5 * 365);
        let status = match random.below(100) {
            // The recipes check this one out.
            _ if tag == "LT-0042" => Status::Idle,
            0..70 => Status::InUse,
            70..88 => Status::Idle,
            88..91 => Status::OnLoan,
            91..94 => Status::InRepair,
            _ => Status::Scrapped,
        };
        let holder = match status {
            Status::InUse | Status::OnLoan => Some(1 + random.below(ACTIVE_PEOPLE)),
            _ => None,
        };
        let location = match holder {
            Some(_) if matches!(category.prefix, "SV" | "NW") => SERVER_ROOM,
            Some(person) => OFFICES[person % OFFICES.len()],
            None => random.pick(&STORES),
        };
        let due_date = match status {
            Status::OnLoan if random.below(3) == 0 => Some(days_before_the_end(random.below(30))),
            Status::OnLoan => Some("2027-12-31".into()),
            _ => None,
        };
        let serial = format!("SN{:010}", random.below(1 << 31));
        let price = price * (100 - random.below(10) as i64);
        let scrap_date = match status {
            Status::Scrapped => Some(days_before_the_end(random.below(age / 2))),
            _ => None,
        };
        insert.execute(params![
            tag,
            name,
            serial,
            model,
            index as i64 + 1,
            status,
            holder.map(|person| person as i64),
            holder.map_or(DEPARTMENTS.len() as i64, department_of),
            location,
            days_before_the_end(age),
            price,
            due_date,
            scrap_date,
        ])?;
    }
    db.execute_batch(&format!(
        "INSERT INTO assets ({COLUMNS}) SELECT * FROM draft; DROP TABLE draft;
         INSERT INTO asset_text (asset_text) VALUES ('optimize')"
    ))?;
    for (id, last) in (1..).zip(numbers) {
        db.execute(
            "UPDATE categories SET last_tag_number = ? WHERE id = ?",
            [last, id],
        )?;
    }
    Ok(())
}

/// Each asset was entered idle when it was bought, and one action brought it to where it is.
fn history(db: &Connection) -> Result<()> {
    db.execute_batch(
        "INSERT INTO history (asset, tag, action, date, status, actor, recorded_at)
         SELECT id, tag, 'create', purchase_date, 'idle', 'sample', unixepoch(purchase_date) * 1000 FROM assets;

         INSERT INTO history (asset, tag, action, date, from_status, status, holder, holder_name,
                              department_name, location_name, due_date, actor, recorded_at)
         SELECT a.id, tag,
                CASE a.status WHEN 'in_use' THEN 'checkout' WHEN 'on_loan' THEN 'lend'
                              WHEN 'in_repair' THEN 'repair' ELSE 'scrap' END,
                day, 'idle', a.status, holder, u.name, d.path, l.path, due_date, 'sample', unixepoch(day) * 1000
         FROM (SELECT *, coalesce(scrap_date, date(purchase_date, '+7 days')) AS day
               FROM assets WHERE +status != 'idle') a
         LEFT JOIN users u ON u.id = holder LEFT JOIN departments d ON d.id = a.department
         LEFT JOIN locations l ON l.id = location",
    )
}

fn stock(db: &Connection, random: &mut Random, first_category: i64) -> Result<()> {
    let mut insert = db.prepare(
        "INSERT INTO consumables (name, sku, unit, category, min_quantity) VALUES (?, ?, ?, ?, 40)",
    )?;
    for (index, (name, unit, _)) in (0..).zip(CONSUMABLES) {
        insert.execute(params![
            name,
            format!("HC-{:03}", index + 1),
            unit,
            first_category + index / 20
        ])?;
    }
    let mut receive = db.prepare(
        "INSERT INTO stock_ins (consumable, location, quantity, unit_price, supplier, date, actor)
         VALUES (?, ?, ?, ?, ?, ?, 'sample')",
    )?;
    let mut issue = db.prepare(
        "INSERT INTO stock_outs (consumable, location, quantity, recipient, department, date, actor)
         VALUES (?, ?, ?, ?, ?, ?, 'sample')",
    )?;
    let mut levels = std::collections::BTreeMap::new();
    for record in 0..STOCK_RECORDS {
        let index = random.below(CONSUMABLES.len());
        let location = random.pick(&STORES);
        let consumable = index as i64 + 1;
        let (_, _, unit_price) = CONSUMABLES[index];
        let day = days_before_the_end((STOCK_RECORDS - 1 - record) * 730 / STOCK_RECORDS);
        let level = levels.entry((consumable, location)).or_insert(0);
        let wanted = 1 + random.below(24) as i64;
        if *level < wanted + 5 {
            let quantity = 10 * (2 + random.below(4) as i64);
            *level += quantity;
            receive.execute(params![
                consumable,
                location,
                quantity,
                unit_price,
                random.pick(SUPPLIERS),
                day
            ])?;
        } else {
            let person = 1 + random.below(ACTIVE_PEOPLE);
            *level -= wanted;
            issue.execute(params![
                consumable,
                location,
                wanted,
                person as i64,
                department_of(person),
                day
            ])?;
        }
    }
    let mut insert =
        db.prepare("INSERT INTO stock_levels (consumable, location, quantity) VALUES (?, ?, ?)")?;
    for ((consumable, location), quantity) in levels {
        insert.execute([consumable, location, quantity])?;
    }
    Ok(())
}
