//! Safe: whether fusion keeps every output and live variable, bit for bit, for every input.

mod between;
pub mod body;
pub mod conflicts;
mod diagnosis;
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
        let (objections, bodies) = self.objections();
        let question = self.question(vec![Fact::below(&self.second.counter(), &self.first.counter())]);
        let is_live = |variable| self.is_live(variable, self.extent().accesses.end);
        let reordering = Reordering {
            earlier: &bodies[0],
            later: &bodies[1],
            question: &question,
            is_live: &is_live,
            keeps_last: true,
        };
        let conflicts = reordering.conflicts().map(|conflict| reordering.diagnose(&conflict));
        gravest(conflicts.chain(objections).chain(self.concurrency_objection(&bodies))).unwrap_or_else(|| {
            let note = if self.may_contract(&bodies) {
                "; a compiler that contracts multiply-adds may round differently once they are in one body"
            } else {
                ""
            };
            Verdict::new(1, Reason::NoDependenceReversed, format!("no dependence is reversed{note}"))
        })
    }

    /// All that stands in the way apart from dependences, and the bodies as they will be once fused.
    pub fn objections(&self) -> (Vec<Verdict>, [Body<'a>; 2]) {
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
        objections.extend(self.moves().objections);
        let renames = self.index_change().map(|change| change.renames).unwrap_or_else(|message| {
            objections.push(Verdict::new(0, Reason::IndexClash, message));
            [false; 2]
        });
        objections.extend(self.directive_objection(renames[1]));

        // The second header goes. So do the second body's dealings with an index whose name it gives up.
        let [kept, dropped] =
            [self.first.header, self.second.header].map(|header| Root::Variable(header.index));
        let remains = |root: Root| kept == dropped || root != dropped && !(renames[0] && root == kept);
        let mut second = self.second.trace.body.clone();
        second.accesses.start = self.second.trace.header.end;
        let first = Body::new(self.trace, self.first.trace.body.clone(), Some(self.first.trace), |_| true);
        (
            objections,
            [
                first,
                Body::new(self.trace, second, Some(self.second.trace), |access| {
                    remains(access.location.root)
                }),
            ],
        )
    }

    /// A DO CONCURRENT promises that its iterations are independent, and the fused loop must keep the promise.
    fn concurrency_objection(&self, bodies: &[Body; 2]) -> Option<Verdict> {
        let shares_scalar = || {
            let question = self.question(Vec::new());
            bodies[0].rivals(&bodies[1], &question).any(|(a, _)| a.access.location.parts.is_empty())
        };
        let is_kept = || {
            self.second.header.is_concurrent && !self.carries_dependence_across(bodies) && !shares_scalar()
        };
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
