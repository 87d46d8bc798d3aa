//! Finds the files of a corpus, cuts them into records, and reads each into a solver's input.
//!
//! The three steps are apart so that one thread can stream a file while workers parse its records:
//! [`discover`] yields each [`Source`], [`Source::records`] each [`Record`], and
//! [`native::read_graph`] the graph in it, or a [`code::Library`] the routines.

pub mod code;
mod discover;
mod error;
pub mod native;
mod records;
mod source;
pub mod spoc;

pub use discover::{Found, discover};
pub use error::{Cause, InputError};
pub use records::{MAX_RECORD_BYTES, Record, Records};
pub use source::Source;
