//! Moves the statements between two loops out of the way.

use super::body::Body;
use super::conflicts::Reordering;
use crate::couple::{Couple, exit_from};
use crate::ir::{StatementId, StatementKind};
use crate::trace::{Access, Root};
use crate::{Reason, Verdict};

/// Where the statements between the loops go, each list in its old order.
#[derive(Default)]
pub struct Moves {
    pub before: Vec<StatementId>,
    pub after: Vec<StatementId>,
    /// About a statement that can safely go neither way.
    pub objection: Option<Verdict>,
    /// About one whose text cannot be moved at all.
    pub stuck: Option<Verdict>,
}

impl<'a> Couple<'a> {
    pub fn jump_between(&self) -> Option<Verdict> {
        let jumps = |id: &&StatementId| {
            let extent = &self.trace.extents[id.index()];
            exit_from(self.trace, extent).is_some() || self.trace.entry_into(&extent.events).is_some()
        };
        let line = self.routine[*self.between.iter().find(jumps)?].line;
        let message = format!(
            "the statement at line {line} jumps or is jumped to, so one loop can run without the other"
        );
        Some(Verdict::new(-1, Reason::JumpBetween, message))
    }

    /// Each statement goes before the first loop if it can, which leaves the most freedom to the rest.
    pub fn moves(&self) -> Moves {
        let mut moves = Moves::default();
        if self.between.is_empty() {
            return moves;
        }
        let part = |id: StatementId| {
            (id, Body::new(self.trace, self.trace.extents[id.index()].clone(), None, |_| true))
        };
        // The first loop and the statements that stay after it, each with the doubt about whether it must.
        let mut passed = vec![(part(self.first.id), None)];
        for &id in self.between {
            let objection = |code, reason, why: &str| {
                Verdict::new(code, reason, format!("the statement at line {} {why}", self.routine[id].line))
            };
            if !self.routine[id].is_movable {
                moves.stuck = Some(objection(
                    0,
                    Reason::Macro,
                    "comes from a macro or another file, and cannot be moved",
                ));
            }
            if moves.objection.as_ref().is_some_and(|known| known.code < 0) {
                moves.after.push(id);
                continue;
            }
            let own = part(id);
            let cannot_rise = match self.is_jump_target(self.first.id) {
                true => {
                    Some(Verdict::new(0, Reason::StatementBetween, "a jump to the first loop would skip it"))
                }
                false => super::gravest(passed.iter().filter_map(|(other, doubt)| {
                    let clash = self.clash(other, &own)?;
                    Some(if let Some(reason) = *doubt { Verdict { code: 0, reason, ..clash } } else { clash })
                })),
            };
            let Some(cannot_rise) = cannot_rise else {
                moves.before.push(id);
                continue;
            };
            let cannot_sink = match self.second.source.can_be_followed {
                true => self.clash(&own, &self.second_loop_for(&own.1)),
                false => Some(
                    moves
                        .stuck
                        .insert(objection(
                            0,
                            Reason::Unsupported,
                            "cannot follow a loop that ends with the loop around it",
                        ))
                        .clone(),
                ),
            };
            if let Some(cannot_sink) = cannot_sink {
                let doubts = [&cannot_rise, &cannot_sink].into_iter().filter(|clash| clash.code == 0);
                let (code, reason) =
                    doubts.map(|doubt| (0, doubt.reason)).min().unwrap_or((-1, Reason::StatementBetween));
                let why = format!(
                    "can move neither up ({}) nor down ({})",
                    cannot_rise.message, cannot_sink.message
                );
                moves.objection =
                    super::gravest(moves.objection.into_iter().chain([objection(code, reason, &why)]));
            }
            moves.after.push(id);
            passed.push((own, (cannot_rise.code == 0).then_some(cannot_rise.reason)));
        }
        moves.objection = super::gravest(moves.objection.into_iter().chain(moves.stuck.clone()));
        moves
    }

    pub fn is_jump_target(&self, id: StatementId) -> bool {
        self.routine[id].labels.iter().any(|label| !self.trace.jumps[label.index()].is_empty())
    }

    /// The second loop without its header, which goes. An index that both loops use ends as the first left it,
    /// so a statement that only reads that does not see the loop at all.
    fn second_loop_for(&self, statement: &Body) -> (StatementId, Body<'a>) {
        let mut extent = self.trace.extents[self.second.id.index()].clone();
        extent.accesses.start = self.second.trace.header.end;
        let is_index = |access: &Access| access.location.root == Root::Variable(self.second.header.index);
        let may_set = |access: &Access| {
            access.is_write && self.trace.memory.scalars[access.region].contains(&self.second.header.index)
        };
        let is_unseen = self.first.header.index == self.second.header.index
            && !statement.uses().any(|found| may_set(found.access));
        (self.second.id, Body::new(self.trace, extent, None, |access| !(is_unseen && is_index(access))))
    }

    /// Why two statements cannot change places.
    fn clash(
        &self,
        (one, earlier): &(StatementId, Body<'a>),
        (other, later): &(StatementId, Body<'a>),
    ) -> Option<Verdict> {
        for [declaring, naming] in [[one, other], [other, one]].map(|ids| ids.map(|&id| &self.routine[id])) {
            let is_its_own = |used| {
                !matches!(naming.kind, StatementKind::Declare(..)) && self.is_declared_in(naming.span, used)
            };
            if let StatementKind::Declare(names, _) = &declaring.kind
                && let Some(used) = self
                    .mentions(naming.span)
                    .iter()
                    .find(|used| names.contains(&used.name) && !is_its_own(used))
            {
                let is_needed = declaring.span.start < naming.span.start;
                let message = format!(
                    "`{}` is declared at line {} and named at line {}",
                    used.name, declaring.line, naming.line
                );
                return Some(Verdict::new(-i8::from(is_needed), Reason::StatementBetween, message));
            }
        }
        let is_live = |variable| self.is_live(variable, later.extent.accesses.end);
        let question = self.question(Vec::new());
        let mut verdict =
            Reordering { earlier, later, question: &question, is_live: &is_live, keeps_last: false }
                .gravest(None)?;
        verdict.message.truncate(verdict.message.find(';').unwrap_or(usize::MAX));
        Some(verdict)
    }
}
