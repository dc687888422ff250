//! What the command line says about a batch file.

use yuan_shared::operation::Operation;

/// How to read a batch file.
pub struct Reading<'a> {
    pub operation: &'a Operation,
    pub sheet: Option<&'a str>,
    pub encoding: Option<&'a str>,
    /// Columns, each with the flag it fills.
    pub map: &'a [(String, String)],
    pub ignore: &'a [String],
    /// The flags set on the command line for every row.
    pub given: &'a [String],
    /// The fields of the operation's result. An export has them, though some cannot be set.
    pub reported: &'a [String],
}
