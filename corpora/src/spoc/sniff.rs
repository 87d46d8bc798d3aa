//! Tells a program from a graph without reading either.

use std::fmt;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

use crate::Record;

/// Whether a JSON record is an image program rather than a graph.
///
/// The first top-level `ops` or `nodes` decides, and nothing after it is read. A record with
/// neither, or one that breaks off earlier, is a program if it got as far as a key that only
/// programs have, so that the right reader reports its fault.
pub fn is_program(record: &Record) -> bool {
    if is_graph(record) {
        return false;
    }
    let mut verdict = false;
    // Stopping early is an error to the parser; real errors are left to the readers.
    let _ = serde_json::Deserializer::from_slice(&record.text).deserialize_map(Keys(&mut verdict));
    verdict
}

/// Whether a JSON record names `nodes` and not `ops`. That settles most graphs without a parser.
pub fn is_graph(record: &Record) -> bool {
    static WORDS: LazyLock<[Finder<'_>; 2]> = LazyLock::new(|| [r#""nodes":"#, r#""ops""#].map(Finder::new));
    WORDS[0].find(&record.text).is_some() && WORDS[1].find(&record.text).is_none()
}

struct Keys<'a>(&'a mut bool);

#[derive(serde::Deserialize, PartialEq, Eq)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Key {
    Ops,
    Nodes,
    #[serde(alias = "outputs", alias = "kernels", alias = "depth")]
    Inputs,
    #[serde(other)]
    Other,
}

impl<'de> Visitor<'de> for Keys<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(key) = map.next_key::<Key>()? {
            if matches!(key, Key::Ops | Key::Nodes) {
                *self.0 = key == Key::Ops;
                break;
            }
            *self.0 |= key == Key::Inputs;
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
