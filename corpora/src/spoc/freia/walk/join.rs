//! What is known where two paths meet.
//!
//! Pointers that differ are not given up at once. If the images can be renamed so that the pointers
//! agree, as when two buffers are swapped, the jump records those moves and nothing may alias.

use std::collections::{BTreeMap, BTreeSet};

use super::memory::{Contents, Memory, Rest};
use super::{Mark, Walk};
use crate::spoc::freia::trace::Symbol;
use crate::spoc::freia::value::{ObjectId, Place, Value};

/// How another memory differs from the current one.
#[derive(Default)]
pub struct Difference {
    /// Each place with its current value and the other.
    pub parts: Vec<(Place, [Value; 2])>,
    /// The objects that differ even where they were not written.
    pub objects: Vec<ObjectId>,
    /// Each object of the other memory, and the current one that stands for it.
    pub moves: Vec<[ObjectId; 2]>,
}

impl Walk<'_> {
    pub(super) fn difference(&mut self, other: &Memory) -> Difference {
        let (mut difference, mut unchanged) = (Difference::default(), Vec::new());
        for object in self.memory.keys().chain(other.keys()).copied().collect::<BTreeSet<_>>() {
            let theirs = other.get(&object).unwrap_or(&self.storage[object].initial).clone();
            let ours = self.contents(object);
            difference.objects.extend((ours.rest != theirs.rest).then_some(object));
            self.steps += 1 + ours.parts.len();
            for path in ours.parts.keys().chain(theirs.parts.keys()).collect::<BTreeSet<_>>() {
                let place = Place { object, path: path.clone() };
                let values = [&ours, &theirs].map(|contents| self.part_of(contents, &place));
                let is_set = !is_unset(&ours, &place) && !is_unset(&theirs, &place);
                match values[0] == values[1] {
                    true => unchanged.push((place, values)),
                    false if is_set || self.moved(&values).is_none() => {
                        difference.parts.push((place, values))
                    }
                    false => difference.parts.push((place, [values[0].clone(), Value::int(0)])),
                }
            }
        }
        self.match_pointers(&mut difference, unchanged);
        difference
    }

    /// The other object and the current one, if both values point to whole nameless objects.
    fn moved(&self, values: &[Value; 2]) -> Option<[ObjectId; 2]> {
        let [Value::Pointer { place: ours, .. }, Value::Pointer { place: theirs, .. }] = values else {
            return None;
        };
        let is_anonymous = self.storage[ours.object].is_anonymous && self.storage[theirs.object].is_anonymous;
        (is_anonymous && ours.path == theirs.path).then_some([theirs.object, ours.object])
    }

    /// Finds a one-to-one renaming, and leaves as different only the pointers that it does not explain.
    fn match_pointers(&mut self, difference: &mut Difference, unchanged: Vec<(Place, [Value; 2])>) {
        let changed: Vec<_> = difference.parts.iter().filter_map(|(_, values)| self.moved(values)).collect();
        let side = |side: usize| changed.iter().map(|pair| pair[side]).collect::<BTreeSet<_>>();
        let kept: Vec<_> = unchanged.iter().filter_map(|(_, values)| self.moved(values)).collect();
        // What a pointer was found to point to is still reachable from where it was found.
        let is_rewritten =
            |holder: ObjectId| difference.parts.iter().any(|(place, _)| place.object == holder);
        let holders = (0..self.storage.len()).filter(|_| !changed.is_empty()).filter(|&it| !is_rewritten(it));
        let found = holders.flat_map(|holder| &self.storage[holder].found_pointees).map(|&it| [it, it]);
        let found: Vec<_> = found.collect();
        let order = if side(0) == side(1) { [&found, &changed, &kept] } else { [&found, &kept, &changed] };
        let (mut renaming, mut is_taken) = (BTreeMap::new(), BTreeSet::new());
        for &[theirs, ours] in order.into_iter().flatten() {
            if !renaming.contains_key(&theirs) && is_taken.insert(ours) {
                renaming.insert(theirs, ours);
            }
        }
        let fits = |pair: [ObjectId; 2]| renaming.get(&pair[0]) == Some(&pair[1]);
        let gains_null = |values: &[Value; 2]| values[0].truth().is_some() && values[1].truth().is_none();
        difference.parts.retain(|(_, values)| !self.moved(values).is_some_and(fits) || gains_null(values));
        for (_, values) in &mut difference.parts {
            if self.moved(values).is_some_and(fits) {
                values[1] = Value::int(0);
            }
        }
        for (place, [ours, _]) in unchanged {
            let pair = self.moved(&[ours.clone(), ours.clone()]).filter(|&pair| !fits(pair));
            if let Some([object, _]) = pair {
                let other = Value::pointer(Place::whole(renaming.get(&object).copied().unwrap_or(object)));
                difference.parts.push((place, [ours, other]));
            }
        }
        difference.moves =
            renaming.into_iter().filter(|(theirs, ours)| theirs != ours).map(Into::into).collect();
    }

    /// Makes the current memory hold for `other` too, which is how things are if `condition` holds.
    pub(super) fn join(
        &mut self,
        other: &Memory,
        mark: Mark,
        condition: Option<&Value>,
    ) -> Vec<[ObjectId; 2]> {
        let Difference { parts, objects, moves } = self.difference(other);
        let mut joined = Vec::new();
        for (place, [ours, theirs]) in parts {
            let is_unset_there =
                is_unset(other.get(&place.object).unwrap_or(&self.storage[place.object].initial), &place);
            let value = match (&ours, &theirs) {
                (Value::Pointer { .. }, _) if is_unset_there => ours,
                (_, Value::Pointer { .. }) if is_unset(&self.contents(place.object), &place) => theirs,
                (Value::Pointer { place, .. }, Value::Number(0, _))
                | (Value::Number(0, _), Value::Pointer { place, .. }) => {
                    Value::Pointer { place: place.clone(), may_be_null: true }
                }
                _ => condition
                    .and_then(|condition| condition.choice(&theirs, &ours))
                    .unwrap_or_else(|| self.mixed_part(&place, &[&ours, &theirs], mark)),
            };
            joined.push((place, value));
        }
        for object in objects.into_iter().chain(moves.iter().map(|pair| pair[1])) {
            let theirs = other.get(&object).map(|contents| contents.rest);
            self.mix_rest(object, theirs, mark);
        }
        for (place, value) in joined {
            self.contents_mut(place.object).parts.insert(place.path, value);
        }
        moves
    }

    /// One of `values`, chosen by what was read since the mark.
    pub(super) fn mixed_part(&mut self, place: &Place, values: &[&Value], mark: Mark) -> Value {
        let mut symbol = self.derived(&self.name_of(place), values);
        symbol.measures.extend(self.measures_since(mark.reads));
        self.unknown(Symbol { is_mixed: true, ..symbol }, &self.type_of(place).kind)
    }

    /// The parts of an object that were not written are as they are now, or as `other` says.
    pub(super) fn mix_rest(&mut self, object: ObjectId, other: Option<Rest>, mark: Mark) {
        let mut mixed = Symbol { measures: self.measures_since(mark.reads), ..Symbol::default() };
        mixed.origins.extend(&self.storage[object].found_pointees);
        for rest in other.into_iter().chain([self.contents(object).rest]) {
            if let Rest::Unknown(rest) = rest {
                let symbol = &self.trace.symbols[rest];
                mixed.measures.extend(&symbol.measures);
                mixed.origins.extend(&symbol.origins);
                mixed.is_mixed |= symbol.is_mixed;
            }
        }
        mixed.origins.sort_unstable();
        mixed.origins.dedup();
        self.contents_mut(object).rest = Rest::Unknown(self.new_symbol(mixed));
    }
}

fn is_unset(contents: &Contents, place: &Place) -> bool {
    matches!(contents.rest, Rest::Unset(_)) && !contents.parts.contains_key(&place.path)
}
