//! Saturation as integer programs, solved through good_lp by the back end that a feature selects.
//!
//! A back end may overrun its time limit, and CBC lets one thread in at a time. A caller who needs
//! a hard limit, or several cores, runs these solvers in separate processes.

mod backend;
mod compact;
mod intervals;
mod program;

pub use backend::ILP_BACKEND;
pub use compact::ilp;
pub use intervals::ilp_intervals;

/// The back end failed for a reason other than a limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{ILP_BACKEND} failed: {0}")]
pub struct IlpError(String);
