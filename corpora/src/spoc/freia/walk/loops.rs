//! Loops. One whose trips are known is unrolled; any other is walked once, for any trip.

use std::collections::BTreeSet;

use super::control::Target;
use super::join::Difference;
use super::{MAX_HOST_STEPS, Mark, Walk, Walked};
use crate::code::c::syntax::{Loop, LoopForm};
use crate::spoc::freia::trace::Event;
use crate::spoc::freia::value::{Measures, ObjectId, Place, Value};

/// A loop that the host interrupts, such as one over frames, gives the same programs on every trip.
const MAX_INTERRUPTED_TRIPS: usize = 16;

/// What changes from one trip to the next.
#[derive(Default)]
struct Varying {
    places: BTreeSet<Place>,
    objects: BTreeSet<ObjectId>,
    measures: Measures,
}

impl Walk<'_> {
    pub(super) fn repeat(&mut self, repetition: &Loop, line: u32) -> Walked {
        repetition.initialiser.iter().try_for_each(|statement| self.statement(statement))?;
        if !self.is_reachable {
            return Ok(());
        }
        let (mark, memory) = (self.mark(), self.snapshot());
        if !self.unroll(repetition, line, mark)? {
            self.rewind(mark, memory);
            self.walk_any_trip(Some(repetition), mark, |walk| walk.trip(repetition, line, false).map(drop))?;
            self.land(&Target::Break, mark, None);
        }
        self.close_region(mark);
        Ok(())
    }

    /// Walks one trip. Returns whether its condition was known.
    fn trip(&mut self, repetition: &Loop, line: u32, stops_at_doubt: bool) -> Walked<bool> {
        let mark = self.mark();
        let is_do = repetition.form == LoopForm::Do;
        let is_known = is_do || self.test(repetition, line)?;
        if !is_known && stops_at_doubt {
            return Ok(false);
        }
        self.statement(&repetition.body)?;
        self.land(&Target::Continue, mark, None);
        if let Some(step) = repetition.step.as_ref().filter(|_| self.is_reachable) {
            self.enter_line(line);
            self.evaluate(step)?;
        }
        if is_do && self.is_reachable { self.test(repetition, line) } else { Ok(is_known) }
    }

    fn test(&mut self, repetition: &Loop, line: u32) -> Walked<bool> {
        self.enter_line(line);
        let condition = repetition.condition.as_ref().map_or(Ok(Value::int(1)), |it| self.evaluate(it))?;
        let holds = condition.truth().filter(|_| repetition.form != LoopForm::Macro);
        match holds {
            Some(true) => {}
            Some(false) => self.jump(Target::Break),
            None => self.fork(Target::Break),
        }
        Ok(holds.is_some())
    }

    /// Returns whether it came to the end.
    fn unroll(&mut self, repetition: &Loop, line: u32, mark: Mark) -> Walked<bool> {
        let (mut trips, first_step) = (0, self.steps);
        while self.is_reachable {
            let before = (trips == 1).then(|| self.snapshot());
            let is_interrupted = self.counts.interruptions > mark.counts.interruptions;
            if self.counts.operations == mark.counts.operations && self.steps - first_step > MAX_HOST_STEPS {
                self.long_loops.insert(repetition);
            }
            if self.routes.len() > mark.routes
                || is_interrupted && trips > MAX_INTERRUPTED_TRIPS
                || self.long_loops.contains(&std::ptr::from_ref(repetition))
                || !self.trip(repetition, line, true)?
                // A trip that changes no variable is followed by others without end.
                || self.is_reachable && before.is_some_and(|before| before == self.memory)
            {
                return Ok(false);
            }
            trips += 1;
        }
        self.land(&Target::Break, mark, None);
        Ok(true)
    }

    /// Walks a trip again and again, each time knowing less at its start, until that holds at its end too.
    pub(super) fn walk_any_trip(
        &mut self,
        repetition: Option<&Loop>,
        mark: Mark,
        trip: impl Fn(&mut Self) -> Walked,
    ) -> Walked {
        let first_symbol = self.trace.symbols.len();
        let (mut varying, mut was_stable) = (Varying::default(), false);
        loop {
            let (head, first_new) = (self.snapshot(), self.storage.len());
            self.emit(Event::Label);
            trip(self)?;
            if !self.is_reachable {
                // No second trip: the label would only cut a program.
                self.trace.events[mark.events] = Event::Nothing;
                break;
            }
            let end = std::mem::replace(&mut self.memory, head);
            let mut difference = self.difference(&end);
            // An object that this pass met first may be new on each trip. Only another pass can tell.
            let has_new = difference.parts.iter().any(|(place, _)| place.object >= first_new)
                || difference.objects.iter().any(|&object| object >= first_new);
            difference.parts.retain(|(place, _)| place.object < first_new);
            difference.objects.retain(|&object| object < first_new);
            // What changes depends on each earlier measure that the loop reads, if only through its trip count.
            let mut earlier = self.measures_since(mark.reads);
            earlier.retain(|&measure| measure < first_symbol);
            if !earlier.is_subset(&varying.measures) {
                varying = Varying { measures: &earlier | &varying.measures, ..Varying::default() };
            }
            let is_stable = !self.widen(&difference, &mut varying, mark);
            if is_stable && (was_stable || !has_new) {
                repetition.into_iter().for_each(|it| self.mark_convergence(it, &difference, mark));
                self.emit(Event::Jump { to: mark.events, is_conditional: false, moves: difference.moves });
                self.counts.interruptions += usize::from(self.counts.operations > mark.counts.operations);
                self.is_reachable = false;
                break;
            }
            was_stable = is_stable;
            let widened = std::mem::take(&mut self.memory);
            self.rewind(mark, widened);
        }
        Ok(())
    }

    /// Forgets, in the memory at the start of a trip, what a trip changes. Returns whether that was news.
    fn widen(&mut self, difference: &Difference, varying: &mut Varying, mark: Mark) -> bool {
        let mut has_changed = false;
        for &object in difference.objects.iter().chain(difference.moves.iter().map(|pair| &pair[1])) {
            if varying.objects.insert(object) {
                self.mix_rest(object, None, mark);
                has_changed = true;
            }
        }
        for (place, [ours, theirs]) in &difference.parts {
            let value = match (ours, theirs) {
                (Value::Pointer { may_be_null: true, .. }, Value::Number(0, _)) => continue,
                (Value::Pointer { place, .. }, Value::Number(0, _)) => {
                    Value::Pointer { place: place.clone(), may_be_null: true }
                }
                _ if varying.places.insert(place.clone()) => self.mixed_part(place, &[ours, theirs], mark),
                _ => {
                    if let Some((symbol, target)) = ours.as_symbol().zip(self.target(theirs)) {
                        self.trace.symbols[symbol].origins.push(target.object);
                    }
                    continue;
                }
            };
            self.contents_mut(place.object).parts.insert(place.path.clone(), value);
            has_changed = true;
        }
        has_changed
    }
}
