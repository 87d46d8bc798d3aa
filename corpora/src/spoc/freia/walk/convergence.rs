//! Recognises a loop that repeats a geodesic step until the volume is stable.
//!
//! Such a step only grows the image, or only shrinks it, so a stable volume is a stable image and
//! further steps change nothing. The loop may therefore test the volume less often.

use highwater_spoc::Operation::{Copy, Dilate6c, Dilate8c, Erode6c, Erode8c, GlobalVol, Inf, Sup};

use super::join::Difference;
use super::{Mark, Walk};
use crate::code::c::syntax::{ExprKind, Loop};
use crate::spoc::freia::trace::{Application, Entries, Event, Symbol};
use crate::spoc::freia::value::{Place, SymbolId};

impl Walk<'_> {
    /// `trip` is what the trip that was walked since the mark has changed.
    pub(super) fn mark_convergence(&mut self, repetition: &Loop, trip: &Difference, mark: Mark) {
        let Some((measure, volume)) = self.geodesic_step(mark) else { return };
        let Some(previous) = self.compared_with(volume, repetition, trip) else { return };
        let symbol = self.new_symbol(Symbol { name: self.name_of(&previous), ..Symbol::default() });
        if let Event::Operation(measure) = &mut self.trace.events[measure] {
            measure.previous_volume = Some(symbol);
        }
    }

    /// The event that measures the volume and its result, if the trip is one step and that measure.
    fn geodesic_step(&self, mark: Mark) -> Option<(usize, SymbolId)> {
        let only_tests = self.counts.jumps == mark.counts.jumps + 1
            && self.counts.interruptions == mark.counts.interruptions;
        let mut operations: Vec<(usize, &Application)> = Vec::new();
        for (at, event) in self.trace.events.iter().enumerate().skip(mark.events) {
            match event {
                Event::Operation(it) if it.operation == Copy && it.output == Some(it.inputs[0]) => {}
                Event::Operation(it) => operations.push((at, it)),
                _ => {}
            }
        }
        let [(_, spread), (_, bound), (at, measure)] = operations[..] else { return None };
        let (marker, between) = (spread.inputs.first().copied()?, spread.output?);
        let is_step = matches!(
            (spread.operation, bound.operation, measure.operation),
            (Dilate6c | Dilate8c, Inf, GlobalVol) | (Erode6c | Erode8c, Sup, GlobalVol)
        );
        let masks = bound.inputs.iter().filter(|&&image| image != marker && image != between).count();
        let is_closed = bound.inputs.contains(&between)
            && masks == 1
            && bound.output == Some(marker)
            && measure.inputs == [marker];
        let kernel: SymbolId = spread.params.first()?.trim_matches(['{', '}']).parse().ok()?;
        let has_centre =
            |entries: &Entries| matches!(entries, Entries::Known(known) if known.get(4) != Some(&0));
        (only_tests
            && is_step
            && is_closed
            && self.trace.symbols.get(kernel)?.entries.as_ref().is_some_and(has_centre))
        .then(|| (at, measure.results[0]))
    }

    /// The variable that holds the volume before, if the loop runs while the two differ and counts nothing.
    fn compared_with(&self, volume: SymbolId, repetition: &Loop, trip: &Difference) -> Option<Place> {
        let ExprKind::Binary(operator, operands) = &repetition.condition.as_ref()?.kind else { return None };
        let variable =
            |side: usize| Some(Place::whole(*self.frame.variables.get(&operands[side].as_name()?)?));
        let compared = [variable(0)?, variable(1)?];
        let changes: Vec<_> = trip.parts.iter().filter(|(_, [_, after])| after.number().is_none()).collect();
        let [first, second] = changes[..] else { return None };
        let (current, previous) =
            if first.1[1].measures().eq([volume]) { (first, second) } else { (second, first) };
        let is_volume = |value: &super::Value| value.as_symbol() == Some(volume);
        let is_pair = is_volume(&current.1[1]) && previous.1[1] == current.1[0];
        let is_tested = operator == "!=" && compared.contains(&current.0) && compared.contains(&previous.0);
        (is_pair && is_tested && trip.moves.is_empty()).then(|| previous.0.clone())
    }
}
