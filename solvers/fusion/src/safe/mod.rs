//! Safe: whether fusion keeps every output and live variable, bit for bit, for every input.

mod between;
pub mod body;
pub mod conflicts;
mod diagnosis;
mod directives;
mod handover;
mod unlock;

use crate::algebra::Fact;
use crate::couple::Couple;
use crate::ir::Span;
use crate::trace::{Event, Root};
use crate::{Reason, Verdict};
use body::Body;
use conflicts::Reordering;
pub use diagnosis::describe;

impl<'a> Couple<'a> {
    pub fn safe(&self) -> Verdict {
        let question = self.question(vec![Fact::below(&self.second.counter(), &self.first.counter())]);
        let is_live = |variable| self.is_live(variable, self.extent().accesses.end);
        let [earlier, later] = self.bodies();
        let reordering =
            Reordering { earlier, later, question: &question, is_live: &is_live, keeps_last: true };
        let verdict = self.jump_between().or_else(|| reordering.gravest(self.objection()));
        let others = std::iter::once_with(|| self.moves().objection)
            .chain(std::iter::once_with(|| self.concurrency_objection()));
        gravest(verdict.into_iter().chain(others.flatten())).unwrap_or_else(|| {
            let note = if self.may_contract() {
                "; a compiler that contracts multiply-adds may round differently once they are in one body"
            } else {
                ""
            };
            Verdict::new(1, Reason::NoDependenceReversed, format!("no dependence is reversed{note}"))
        })
    }

    /// The gravest doubt that is not about dependences.
    pub fn objection(&self) -> Option<Verdict> {
        let text = self.routine[self.first.id].span.to(self.routine[self.second.id].span);
        let is_harmless =
            |part: Span| self.first.body_span().holds(part) || self.second.body_span().holds(part);
        let in_text = self
            .routine
            .text_doubts
            .iter()
            .filter(|it| it.span.overlaps(text) && !it.harmless_within.is_some_and(is_harmless));
        let in_trace =
            self.trace.events[self.extent().events].iter().filter_map(|(event, line)| match event {
                Event::Doubt(doubt) => Some((doubt, *line)),
                _ => None,
            });
        let doubt =
            in_text.map(|it| (&it.doubt, it.line)).chain(in_trace).min_by_key(|(doubt, _)| doubt.reason);
        let mut objections = Vec::from_iter(doubt.map(|(doubt, line)| {
            Verdict::new(0, doubt.reason, format!("at line {line}, {}", doubt.message))
        }));
        objections.extend(self.doubt.clone());
        let change = self.index_change();
        objections.extend(self.directive_objection(change.as_ref().is_ok_and(|change| change.renames[1])));
        objections.extend(change.err().map(|message| Verdict::new(0, Reason::IndexClash, message)));
        gravest(objections.into_iter())
    }

    /// The two bodies as they will be once fused.
    pub fn bodies(&self) -> &[Body<'a>; 2] {
        self.bodies.get_or_init(|| self.fused_bodies())
    }

    fn fused_bodies(&self) -> [Body<'a>; 2] {
        let renames = self.index_change().map_or([false; 2], |change| change.renames);
        // The second header goes. So do the second body's dealings with an index whose name it gives up.
        let [kept, dropped] =
            [self.first.header, self.second.header].map(|header| Root::Variable(header.index));
        let remains = |root: Root| kept == dropped || root != dropped && !(renames[0] && root == kept);
        let mut second = self.second.trace.body.clone();
        second.accesses.start = self.second.trace.header.end;
        let first = Body::new(self.trace, self.first.trace.body.clone(), Some(self.first.trace), |_| true);
        [
            first,
            Body::new(self.trace, second, Some(self.second.trace), |access| remains(access.location.root)),
        ]
    }

    /// A DO CONCURRENT promises that its iterations are independent, and the fused loop must keep the promise.
    fn concurrency_objection(&self) -> Option<Verdict> {
        let bodies = self.bodies();
        let shares_scalar = || {
            let question = self.question(Vec::new());
            bodies[0].rivals(&bodies[1], &question).any(|(a, _)| a.access.location.parts.is_empty())
        };
        let is_kept =
            || self.second.header.is_concurrent && !self.carries_dependence_across() && !shares_scalar();
        (self.first.header.is_concurrent && !is_kept()).then(|| {
            Verdict::new(0, Reason::Directive, "the fused iterations may not be independent, as DO CONCURRENT demands; a plain DO would settle it")
        })
    }
}

/// The first sure objection, or else the doubt whose reason ranks first.
fn gravest(verdicts: impl Iterator<Item = Verdict>) -> Option<Verdict> {
    let mut gravest: Option<Verdict> = None;
    for verdict in verdicts {
        if verdict.code < 0 {
            return Some(verdict);
        }
        gravest = gravest.filter(|known| known.reason <= verdict.reason).or(Some(verdict));
    }
    gravest
}
