//! Consumables, and the stock that comes into and goes out of each location.

use super::asset_fields::CATEGORY;
use super::people::assign_to;
use super::trees::{DEPARTMENT, IN_DEPARTMENT, IN_LOCATION, LOCATION};
use crate::auth::scope::Area;
use crate::database::values::Values;
use crate::operation::call::Call;
use crate::operation::declaration::{Method, Operation};
use crate::operation::field::{
    ACTOR, COUNT, DATE, FROM, Field, ID, Kind, NOTE, TEXT, TO, TOTAL, VERSION, field, search,
};
use crate::operation::listing::Listing;
use crate::operation::record::{Record, always_deletable, save_as_given};
use crate::operation::rows::Rows;
use crate::operation::shape::Shape;
use crate::operation::target;
use crate::problem::{Problem, Result};

pub const CONSUMABLE: Field = field(
    "consumable",
    Kind::Id(&target::CONSUMABLE),
    "Consumable",
    "耗材",
)
.required()
.aliases(&["耗材名称", "物品"]);
pub const UNIT: Field = field("unit", Kind::Text(20), "Unit", "单位").aliases(&["计量单位"]);
const NAME: Field = field("name", TEXT, "Name", "名称")
    .required()
    .aliases(&["耗材名称"]);
const SKU: Field = field("sku", Kind::Text(64), "SKU", "耗材编号").aliases(&["编号"]);
const QUANTITY: Field =
    field("quantity", Kind::Integer(1, 1_000_000), "Quantity", "数量").required();
const STORE: Field = LOCATION.defaulted().help(
    "needed unless it is kept in only one",
    "只存放在一处时可省略",
);
const RECIPIENT: Field = field("recipient", Kind::Id(&target::USER), "Recipient", "领用人");
const SUPPLIER: Field = field("supplier", TEXT, "Supplier", "供应商");
const SEARCH_BY_NAME: Field = search(
    "part of the consumable's name or SKU",
    "耗材名称或编号中的文字",
    r"t.consumable IN (SELECT id FROM consumables WHERE concat_ws(' ', name, sku) LIKE :pattern ESCAPE '\')",
);
const IN_STOCK: Field = field("quantity", COUNT, "In stock", "库存数量")
    .required()
    .read_only()
    .sql("(SELECT coalesce(sum(quantity), 0) FROM stock_levels WHERE consumable = t.id)");
const MIN_QUANTITY: Field = field(
    "min_quantity",
    Kind::Integer(0, 1_000_000_000),
    "Minimum stock",
    "安全库存",
)
.defaulted()
.aliases(&["最低库存"]);
const LOW_STOCK: Field = field("low_stock", Kind::Boolean, "Low stock", "库存不足")
    .defaulted()
    .help("below its minimum", "低于安全库存")
    .sql(
        "((SELECT total(quantity) FROM stock_levels WHERE consumable = t.id) < t.min_quantity)
         = :low_stock",
    );

static CONSUMABLES: Record = Record {
    target: &target::CONSUMABLE,
    area: Area::Consumables,
    listing: Listing {
        shape: &Shape {
            name: "Consumable",
            fields: &[
                ID,
                NAME,
                SKU,
                UNIT,
                CATEGORY,
                IN_STOCK,
                MIN_QUANTITY,
                NOTE,
                VERSION,
            ],
            brief: &["id", "sku", "name", "quantity", "unit", "min_quantity"],
        },
        table: "consumables",
        condition: "true",
        filters: &[
            search(
                "part of the name or SKU",
                "名称或编号中的文字",
                r"concat_ws(' ', t.name, t.sku) LIKE :pattern ESCAPE '\'",
            ),
            NAME.exact(),
            SKU.exact(),
            CATEGORY.defaulted(),
            LOW_STOCK,
        ],
    },
    save: save_as_given,
    before_delete: always_deletable,
};

const LEVELS: Listing = Listing {
    shape: &Shape {
        name: "StockLevel",
        fields: &[
            ID,
            CONSUMABLE,
            LOCATION.required(),
            field("quantity", COUNT, "In stock", "库存数量").required(),
        ],
        brief: &["consumable_name", "location_name", "quantity"],
    },
    table: "stock_levels",
    condition: "true",
    filters: &[SEARCH_BY_NAME, CONSUMABLE.defaulted(), IN_LOCATION],
};

const INS: Listing = Listing {
    shape: &Shape {
        name: "StockIn",
        fields: &[
            ID,
            CONSUMABLE,
            STORE,
            QUANTITY,
            field("unit_price", Kind::Decimal(7), "Unit price", "单价"),
            field("amount", TOTAL, "Amount", "金额")
                .read_only()
                .sql("t.quantity * t.unit_price"),
            SUPPLIER,
            DATE.aliases(&["入库日期"]),
            NOTE,
            ACTOR,
        ],
        brief: &[
            "id",
            "date",
            "consumable_name",
            "quantity",
            "amount",
            "location_name",
        ],
    },
    table: "stock_ins",
    condition: "true",
    filters: &[
        SEARCH_BY_NAME,
        CONSUMABLE.defaulted(),
        IN_LOCATION,
        SUPPLIER.exact(),
        FROM,
        TO,
    ],
};

const OUTS: Listing = Listing {
    shape: &Shape {
        name: "StockOut",
        fields: &[
            ID,
            CONSUMABLE,
            STORE,
            QUANTITY,
            RECIPIENT,
            DEPARTMENT.help("default: the recipient's", "默认取领用人的部门"),
            DATE.aliases(&["出库日期"]),
            NOTE,
            ACTOR,
        ],
        brief: &[
            "id",
            "date",
            "consumable_name",
            "quantity",
            "recipient_name",
            "location_name",
        ],
    },
    table: "stock_outs",
    condition: "true",
    filters: &[
        SEARCH_BY_NAME,
        CONSUMABLE.defaulted(),
        IN_LOCATION,
        RECIPIENT.defaulted(),
        IN_DEPARTMENT,
        FROM,
        TO,
    ],
};

pub fn operations() -> Vec<Operation> {
    let list = |path, listing| Operation::list(path, Area::Consumables, listing).verb("list");
    let create = |path, listing: &'static Listing, handler: fn(&Call) -> Result<Rows>| {
        Operation::new(
            Method::Post,
            path,
            Area::Consumables,
            listing.shape,
            handler,
        )
        .inputs(&listing.shape.writable())
        .creates()
    };
    let stock = [
        list("/consumables/stock-levels", &LEVELS).summary(
            "List how much is in stock at each location",
            "查询各地点的耗材库存",
        ),
        list("/consumables/stock-ins", &INS)
            .summary("List stock-ins: consumables received", "查询耗材入库记录"),
        create("/consumables/stock-ins", &INS, receive)
            .summary("Receive consumables into stock", "耗材入库"),
        list("/consumables/stock-outs", &OUTS).summary(
            "List stock-outs: consumables issued",
            "查询耗材出库（领用）记录",
        ),
        create("/consumables/stock-outs", &OUTS, issue)
            .summary("Issue consumables from stock", "耗材出库（领用、发放）"),
    ];
    CONSUMABLES.operations().into_iter().chain(stock).collect()
}

fn receive(call: &Call) -> Result<Rows> {
    let movement = movement(call)?;
    movement.execute(
        call.db,
        "INSERT INTO stock_levels (consumable, location, quantity) VALUES (:consumable, :location, :quantity)
         ON CONFLICT DO UPDATE SET quantity = quantity + :quantity",
    )?;
    let id = movement.insert(call.db, INS.table)?;
    INS.shape.record(call, INS.table, id)
}

fn issue(call: &Call) -> Result<Rows> {
    let mut movement = movement(call)?;
    assign_to(call, &mut movement, "recipient")?;
    let take = "UPDATE stock_levels SET quantity = quantity - :quantity
                WHERE consumable = :consumable AND location = :location AND quantity >= :quantity";
    if movement.execute(call.db, take)? == 0 {
        let message = format!(
            "Not enough in stock there. In stock: {}.",
            stock_by_location(call)?
        );
        return Err(Problem::conflict("insufficient_stock", message).about("quantity"));
    }
    let id = movement.insert(call.db, OUTS.table)?;
    OUTS.shape.record(call, OUTS.table, id)
}

/// The row of a stock-in or a stock-out.
fn movement(call: &Call) -> Result<Values> {
    let mut movement = call.input.clone();
    movement.set_text("date", call.effective_date()?);
    movement.set_text("actor", call.actor.name()?);
    if !movement.has("location")? {
        movement.set("location", only_location(call)?);
    }
    Ok(movement)
}

fn only_location(call: &Call) -> Result<i64> {
    let sql = "SELECT location FROM stock_levels WHERE consumable = :consumable";
    let locations: Vec<i64> = call.input.column(call.db, sql)?;
    if let [only] = locations[..] {
        return Ok(only);
    }
    let fault = format!("is required here. In stock: {}", stock_by_location(call)?);
    Err(Problem::invalid("location", fault))
}

/// For a message: how much the ten fullest locations have.
fn stock_by_location(call: &Call) -> Result<String> {
    let sql = "SELECT quantity || ' at ' || path FROM stock_levels JOIN locations ON locations.id = location
               WHERE consumable = :consumable ORDER BY quantity DESC LIMIT 10";
    let places: Vec<String> = call.input.column(call.db, sql)?;
    Ok(if places.is_empty() {
        "none".into()
    } else {
        places.join(", ")
    })
}
