//! The rows of a highwater run, the CSV files that hold them, and their summaries. It knows no solver.

pub mod fusion;
mod row;
pub mod saturation;
pub mod spoc;
mod table;

pub use row::{Row, Status};
pub use table::{Cell, Column, CsvWriter};
