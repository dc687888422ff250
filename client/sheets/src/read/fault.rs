//! What can be wrong with one cell.

use yuan_shared::{Message, msg};

/// Why a cell cannot be read.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Formula,
    Uncalculated,
    LostDigits,
    NotNumber,
    /// With the two numbers that it could be.
    AmbiguousNumber(String, String),
    NotDate,
    /// With the two dates that it could be.
    AmbiguousDate(String, String),
    ShortYear,
    DayCount,
    Conflict,
}

impl Fault {
    pub fn message(&self, column: &str, value: &str) -> Message {
        match self {
            Self::Formula => msg!("sheet.formula_failed", column = column, value = value),
            Self::Uncalculated => msg!("sheet.uncalculated", column = column),
            Self::LostDigits => msg!("sheet.lost_digits", column = column, value = value),
            Self::NotNumber => msg!("sheet.not_number", column = column, value = value),
            Self::AmbiguousNumber(one, other) => {
                msg!(
                    "sheet.ambiguous_number",
                    column = column,
                    value = value,
                    one = one,
                    other = other
                )
            }
            Self::NotDate => msg!("sheet.not_date", column = column, value = value),
            Self::AmbiguousDate(one, other) => {
                msg!(
                    "sheet.ambiguous_date",
                    column = column,
                    value = value,
                    one = one,
                    other = other
                )
            }
            Self::ShortYear => msg!("sheet.short_year", column = column, value = value),
            Self::DayCount => msg!("sheet.day_count", column = column, value = value),
            Self::Conflict => msg!("sheet.conflict", column = column),
        }
    }
}
