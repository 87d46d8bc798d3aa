//! Looks for one step that would make a refused pair fusable.

use super::conflicts::Reordering;
use crate::Unlock;
use crate::algebra::{Answer, Fact, Poly};
use crate::couple::Couple;

const LONGEST_SHIFT: i64 = 64;

impl Couple<'_> {
    /// Each candidate is put to the same dependence test as fusion itself.
    pub fn unlock(&self) -> Option<Unlock> {
        let is_clear =
            || self.jump_between().or_else(|| self.objection()).or_else(|| self.moves().objection).is_none();
        self.step_that_keeps_dependences().filter(|_| is_clear())
    }

    fn step_that_keeps_dependences(&self) -> Option<Unlock> {
        let (first, second) = (self.first.bounds, self.second.bounds);
        let step = first.step.as_constant().filter(|&step| step != 0)?;
        let is_safe_ahead_by = |lead: i64, keeps_last| {
            self.is_safe_unless(
                Fact::below(&(self.second.counter() + lead), &self.first.counter()),
                keeps_last,
            )
        };
        let is_safe_reversed = || {
            let last = (&first.limit - &first.start) * &step.into();
            let comes_later = Fact::below(&(last - &self.second.counter()), &self.first.counter());
            step.abs() == 1
                && !self.carries_dependence(&self.second, &self.bodies()[1], false)
                && self.is_safe_unless(comes_later, false)
        };
        if second.step.as_constant() == step.checked_neg() {
            return (first.start == second.limit && first.limit == second.start && is_safe_reversed())
                .then_some(Unlock::Reverse);
        }
        let in_steps = |later: &Poly, earlier: &Poly| {
            (later - earlier).divide_exactly(step)?.as_constant().filter(|_| first.step == second.step)
        };
        match (in_steps(&second.start, &first.start)?, in_steps(&second.limit, &first.limit)?) {
            (0, 0) => {
                // A shift by half the trips or more would leave little to fuse.
                let overlaps = |lead: &i64| {
                    let still_runs =
                        vec![first.runs.clone(), Fact::equal(&self.first.counter(), &(2 * lead).into())];
                    self.question(Vec::new()).solve(still_runs, self.first.trace.outside, 0) != Answer::No
                };
                let leads = (1..=LONGEST_SHIFT).take_while(overlaps);
                let leads = is_safe_ahead_by(LONGEST_SHIFT, true).then_some(leads);
                let shift = leads.and_then(|mut leads| leads.find(|&lead| is_safe_ahead_by(lead, true)));
                shift
                    .map(|lead| Unlock::Shift(lead.unsigned_abs()))
                    .or_else(|| is_safe_reversed().then_some(Unlock::Reverse))
            }
            (front, back) if front == back => {
                is_safe_ahead_by(0, true).then_some(Unlock::Shift(front.unsigned_abs()))
            }
            (0, back) => is_safe_ahead_by(0, back > 0).then_some(Unlock::Peel(back.unsigned_abs())),
            (front, 0) => is_safe_ahead_by(front, true).then_some(Unlock::Peel(front.unsigned_abs())),
            _ => None,
        }
    }

    /// Whether nothing breaks if the iterations for which `swapped` holds change places.
    fn is_safe_unless(&self, swapped: Fact, keeps_last: bool) -> bool {
        let [earlier, later] = self.bodies();
        let is_live = |variable| self.is_live(variable, self.extent().accesses.end);
        Reordering { earlier, later, question: &self.question(vec![swapped]), is_live: &is_live, keeps_last }
            .conflicts()
            .next()
            .is_none()
    }
}
