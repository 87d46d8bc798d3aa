//! Directives around and inside a pair.

use crate::couple::Couple;
use crate::ir::{StatementId, StatementKind};
use crate::trace::Event;
use crate::{Reason, Verdict};

impl Couple<'_> {
    /// The directives that fusion would move, or whose meaning it would change.
    pub fn directive_objection(&self, renames: bool) -> Option<Verdict> {
        let directive = |id: StatementId| match &self.routine[id].kind {
            StatementKind::Directive(directive) => Some((directive, self.routine[id].line)),
            _ => None,
        };
        let above =
            self.above.iter().rev().map_while(|&id| directive(id)).filter(|found| found.0.governs_next);
        let between = self.between.iter().filter_map(|&id| directive(id));
        let inside = self.extent().events.filter_map(|at| match self.trace.events[at].0 {
            Event::Directive(id) => directive(id).filter(|found| {
                !found.0.is_self_contained || renames && self.second.trace.body.events.contains(&at)
            }),
            _ => None,
        });
        let (directive, line) = above.chain(between).chain(inside).next()?;
        let message = format!(
            "the directive `{}` at line {line} would have to change too; without it, this can be settled",
            directive.text
        );
        Some(Verdict::new(0, Reason::Directive, message))
    }
}
