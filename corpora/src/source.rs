//! One file of a corpus.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::{Cause, InputError, Records};

const BUNDLED: &[u8] = include_bytes!("../data/graphs.jsonl.zst");
const BUNDLED_NAME: &str = "bundled:graphs.jsonl.zst";

/// A file of graphs, on disk or built in.
#[derive(Clone, Debug)]
pub struct Source {
    /// Its path as reached from the path given.
    pub name: String,
    /// The same however the path given was spelt.
    pub absolute_name: String,
    /// The top folder below the path given, if it lies in one.
    pub folder: Option<String>,
    /// `None` for the bundled corpus.
    path: Option<PathBuf>,
}

/// How a file's name says that it is stored.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub compression: Option<Compression>,
    pub one_record_a_line: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Compression {
    Gzip,
    Zstd,
}

impl Source {
    /// The corpus of real graphs that is built into the program.
    pub fn bundled() -> Self {
        Self {
            name: BUNDLED_NAME.to_owned(),
            absolute_name: BUNDLED_NAME.to_owned(),
            folder: None,
            path: None,
        }
    }

    /// A file that is named directly.
    pub fn file(path: &Path) -> Self {
        Self::new(path, &path.canonicalize().unwrap_or_else(|_| path.to_owned()), None)
    }

    pub(crate) fn new(path: &Path, absolute: &Path, folder: Option<&Path>) -> Self {
        Self {
            name: text_of(path),
            absolute_name: text_of(absolute),
            folder: folder.map(text_of),
            path: Some(path.to_owned()),
        }
    }

    /// Its size as stored; 0 if that cannot be read.
    pub fn size(&self) -> u64 {
        self.path.as_ref().map_or(BUNDLED.len() as u64, |path| path.metadata().map_or(0, |data| data.len()))
    }

    /// Opens it, to stream its records.
    pub fn records(&self) -> Result<Records, InputError> {
        let stored: Box<dyn Read + Send> = match &self.path {
            Some(path) => Box::new(File::open(path).map_err(InputError::in_file)?),
            None => Box::new(BUNDLED),
        };
        let format = self.format().ok_or(InputError::in_file(Cause::UnknownKind))?;
        Records::new(stored, format).map_err(InputError::in_file)
    }

    pub(crate) fn format(&self) -> Option<Format> {
        let name = self.name.to_ascii_lowercase();
        let (plain, compression) = match name.rsplit_once('.')? {
            (plain, "gz") => (plain, Some(Compression::Gzip)),
            (plain, "zst") => (plain, Some(Compression::Zstd)),
            _ => (&*name, None),
        };
        match plain.rsplit_once('.')?.1 {
            "json" => Some(Format { compression, one_record_a_line: false }),
            "jsonl" | "ndjson" => Some(Format { compression, one_record_a_line: true }),
            _ => None,
        }
    }
}

/// A path as text. Bytes that are not UTF-8 are escaped, so that distinct files keep distinct names.
fn text_of(path: &Path) -> String {
    path.to_str()
        .map_or_else(|| path.as_os_str().as_encoded_bytes().escape_ascii().to_string(), str::to_owned)
}
