//! Image programs and their mappings: the JSON formats of `docs/spoc.md`, and mapped programs as C.

mod c;
mod error;
mod mapping;
mod program;
mod sniff;

pub use c::{HEADER, HEADER_NAME, regenerate_c};
pub use error::SpocFault;
pub use mapping::MappingRecord;
pub use program::{NamedProgram, read_program};
pub use sniff::is_program;
