//! Finds or makes the results folder, and puts files into it whole.

use std::fs::{self, File};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::{Error, Result};

pub(super) const STORE_FILE: &str = "store.sqlite";

pub fn is_results_folder(folder: &Path) -> bool {
    folder.join(STORE_FILE).is_file()
}

/// A folder that is new, empty, or an earlier run's.
pub(super) fn prepare(given: Option<PathBuf>) -> Result<PathBuf> {
    let Some(folder) = given else { return create_new(Path::new("results")) };
    let refuse =
        |why: String| Error::WrongCall(format!("cannot keep results in {}: {why}", folder.display()));
    let mut entries = fs::create_dir_all(&folder)
        .and_then(|()| folder.read_dir())
        .map_err(|error| refuse(error.to_string()))?;
    if entries.next().is_some() && !is_results_folder(&folder) {
        return Err(refuse(
            "it holds other files; name a new folder, an empty one, or an earlier run's".into(),
        ));
    }
    Ok(folder)
}

/// Named by the time, in UTC.
fn create_new(parent: &Path) -> Result<PathBuf> {
    fs::create_dir_all(parent).map_err(Error::in_file(parent))?;
    let stamp = humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(':', "");
    let mut folder = parent.join(&stamp);
    for attempt in 2.. {
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                folder = parent.join(format!("{stamp}-{attempt}"))
            }
            other => {
                other.map_err(Error::in_file(&folder))?;
                break;
            }
        }
    }
    Ok(folder)
}

/// Writes beside the file and then renames, so that a reader never sees half of it.
pub(super) fn replace_file<T>(
    folder: &Path,
    name: &str,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let (path, partial) = (folder.join(name), folder.join(format!(".{name}.partial")));
    let attempt = || {
        let mut out = BufWriter::with_capacity(64 << 10, File::create(&partial)?);
        let result = write(&mut out)?;
        out.flush()?;
        fs::rename(&partial, &path)?;
        Ok(result)
    };
    attempt().map_err(|error| {
        let _ = fs::remove_file(&partial);
        if let Error::Io(error) = error { Error::in_file(&path)(error) } else { error }
    })
}
