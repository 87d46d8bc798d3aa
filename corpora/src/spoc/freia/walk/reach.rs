//! What can be reached through pointers.

use std::collections::BTreeSet;

use super::Walk;
use super::memory::Rest;
use crate::spoc::freia::value::{ObjectId, Value};

impl Walk<'_> {
    /// The objects, and all that pointers lead to from them.
    pub(super) fn reachable(&mut self, objects: impl IntoIterator<Item = ObjectId>) -> BTreeSet<ObjectId> {
        let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(objects));
        while let Some(object) = waiting.pop() {
            self.steps += 1;
            if found.insert(object) {
                let contents = self.contents(object);
                self.steps += contents.parts.len();
                waiting.extend(contents.parts.values().filter_map(|part| Some(self.target(part)?.object)));
                waiting.extend(&self.storage[object].found_pointees);
                let rest = if let Rest::Unknown(rest) = contents.rest { Some(rest) } else { None };
                let symbols = self.trace.objects[object].pointer.into_iter().chain(rest);
                waiting.extend(symbols.flat_map(|symbol| &self.trace.symbols[symbol].origins));
            }
        }
        found
    }

    /// Notes the measures in all that is reachable from the objects, and returns that.
    pub(super) fn read_all(&mut self, objects: impl IntoIterator<Item = ObjectId>) -> BTreeSet<ObjectId> {
        let found = self.reachable(objects);
        for &object in &found {
            let contents = self.contents(object);
            let rest = if let Rest::Unknown(rest) = contents.rest { Some(rest) } else { None };
            let symbols = self.trace.objects[object].pointer.into_iter().chain(rest);
            self.reads.extend(symbols.flat_map(|symbol| &self.trace.symbols[symbol].measures));
            self.reads.extend(contents.parts.values().flat_map(Value::measures));
        }
        found
    }
}
