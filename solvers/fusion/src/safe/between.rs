//! Moves the statements between two loops out of the way.

use super::body::Body;
use super::conflicts::Reordering;
use crate::couple::{Couple, exit_from};
use crate::ir::{StatementId, StatementKind};
use crate::trace::Event;
use crate::{Reason, Verdict};

/// Where the statements between the loops go, each list in its old order.
#[derive(Default)]
pub struct Moves {
    pub before: Vec<StatementId>,
    pub after: Vec<StatementId>,
    /// About the statements that can go neither way.
    pub objections: Vec<Verdict>,
}

impl Couple<'_> {
    /// Each statement goes before the first loop if it can, which leaves the most freedom to the rest.
    pub fn moves(&self) -> Moves {
        let mut moves = Moves::default();
        let is_entered = self.is_jump_target(self.first.id);
        for &id in self.between {
            let (statement, extent) = (&self.routine[id], &self.trace.extents[id.index()]);
            let line = statement.line;
            let objection = |code, reason, why: &str| {
                Verdict::new(code, reason, format!("the statement at line {line} {why}"))
            };
            if exit_from(self.trace, extent).is_some() || self.trace.entry_into(&extent.events).is_some() {
                moves.objections.push(objection(
                    -1,
                    Reason::JumpBetween,
                    "jumps or is jumped to, so one loop can run without the other",
                ));
            }
            if !statement.is_movable {
                moves.objections.push(objection(
                    0,
                    Reason::Macro,
                    "comes from a macro or another file, and cannot be moved",
                ));
            }
            let mut passed = [self.first.id].into_iter().chain(moves.after.iter().copied());
            let cannot_rise = match is_entered {
                true => Some(Verdict::new(0, Reason::JumpIn, "a jump to the first loop would skip it")),
                false => passed.find_map(|other| self.clash(other, id)),
            };
            let Some(cannot_rise) = cannot_rise else {
                moves.before.push(id);
                continue;
            };
            moves.after.push(id);
            let cannot_sink = match self.second.source.can_be_followed {
                true => self.clash(id, self.second.id),
                false => {
                    Some(Verdict::new(0, Reason::Unsupported, "the second loop ends with the loop around it"))
                }
            };
            if let Some(cannot_sink) = cannot_sink {
                let why = format!(
                    "can move neither up ({}) nor down ({})",
                    cannot_rise.message, cannot_sink.message
                );
                moves.objections.push(objection(
                    cannot_rise.code.max(cannot_sink.code),
                    Reason::StatementBetween,
                    &why,
                ));
            }
        }
        moves
    }

    pub fn is_jump_target(&self, id: StatementId) -> bool {
        self.routine[id].labels.iter().any(|label| !self.trace.jumps[label.index()].is_empty())
    }

    /// Why two statements cannot change places.
    fn clash(&self, earlier: StatementId, later: StatementId) -> Option<Verdict> {
        for (declaring, other) in [(earlier, later), (later, earlier)] {
            if let StatementKind::Declare(names, _) = &self.routine[declaring].kind
                && let Some(used) =
                    self.mentions(self.routine[other].span).iter().find(|used| names.contains(&used.name))
            {
                let message = format!(
                    "`{}` is declared at line {} and named at line {}",
                    used.name, self.routine[declaring].line, self.routine[other].line
                );
                return Some(Verdict::new(0, Reason::StatementBetween, message));
            }
        }
        let [earlier, later] = [earlier, later].map(|id| {
            let mut extent = self.trace.extents[id.index()].clone();
            if id == self.second.id {
                // Its header goes, and its index's first value with it.
                extent.accesses.start = self.second.trace.header.end;
            }
            Body::new(self.trace, extent, None, |_| true)
        });
        let is_live = |variable| self.is_live(variable, later.extent.accesses.end);
        let question = self.question(Vec::new());
        let reordering = Reordering {
            earlier: &earlier,
            later: &later,
            question: &question,
            is_live: &is_live,
            keeps_last: false,
        };
        let verdicts = reordering.conflicts().map(|conflict| reordering.diagnose(&conflict));
        let mut verdict = super::gravest(verdicts)?;
        verdict.message.truncate(verdict.message.find(';').unwrap_or(usize::MAX));
        Some(verdict)
    }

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
