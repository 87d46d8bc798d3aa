//! Walks sequences, branches and jumps.

use std::ops::Range;

use super::state::Point;
use super::{ContextKind, Event, Extent, Nature, Position, RegionId, Walker, entry_into};
use crate::algebra::Fact;
use crate::ir::{Label, StatementId, StatementKind, Type, VariableId};

impl Walker<'_> {
    pub(super) fn sequence(&mut self, statements: &[StatementId]) {
        for (at, &id) in statements.iter().enumerate() {
            let (statement, start) = (&self.routine[id], self.here());
            self.line = statement.line;
            statement.labels.iter().for_each(|&label| self.reach(label));
            self.allow_for_backward_jumps(&statements[at..]);
            match &statement.kind {
                StatementKind::Empty => {}
                StatementKind::Evaluate(expr) => self.effect(expr),
                StatementKind::Declare(_, initialisers) => {
                    initialisers.iter().for_each(|expr| self.effect(expr))
                }
                StatementKind::Block(body) => self.sequence(body),
                StatementKind::If(arms) => {
                    let mut ends = Vec::new();
                    for (condition, body) in arms {
                        self.line = statement.line;
                        let holds = self.condition(condition);
                        ends.extend(self.side_branch(holds, |walker| walker.sequence(body)).0);
                    }
                    self.join(ends);
                }
                StatementKind::Loop(repeated) => self.repeat(id, repeated),
                StatementKind::Jump(labels) => {
                    labels.iter().for_each(|&label| self.jump(label));
                    self.is_reachable = false;
                }
                StatementKind::Directive(_) => self.note(Event::Directive(id)),
            }
            self.trace.extents[id.index()] = start.to(&self.here());
        }
    }

    /// Walks a branch, and returns its end. The walk goes on from where the condition failed.
    pub(super) fn side_branch<T>(
        &mut self,
        holds: Fact,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> (Option<Point>, T) {
        let (fork, context, fails) = (self.point(), self.context, holds.negated());
        let is_certain = holds == Fact::TRUE;
        self.assume(holds, ContextKind::Guard);
        let taken = self.context;
        let result = walk(self);
        let end = self.point();
        self.is_reachable = false;
        self.join(Vec::from_iter(fork));
        self.is_reachable &= !is_certain;
        self.context = context;
        self.assume(fails, ContextKind::Guard);
        self.trace.contexts[taken].opposite = Some(self.context);
        self.trace.contexts[self.context].opposite = Some(taken);
        (end, result)
    }

    pub(super) fn point(&self) -> Option<Point> {
        self.is_reachable.then(|| Point { changes: self.trace.state.changes(), context: self.context })
    }

    /// Control comes here from the points too.
    pub(super) fn join(&mut self, mut points: Vec<Point>) {
        if points.is_empty() {
            return;
        }
        points.extend(self.point());
        self.trace.state.merge(&points, &mut self.trace.atoms);
        let contexts = points.iter().map(|point| point.context);
        self.context = contexts.reduce(|one, other| self.trace.common_context(one, other)).unwrap_or(0);
        self.is_reachable = true;
    }

    fn jump(&mut self, label: Label) {
        self.trace.jumps[label.index()].push(self.trace.events.len());
        self.note(Event::Jump(label));
        self.trace.contexts[self.context].returns |= label == Label::RETURN;
        let point = self.point();
        self.waiting[label.index()].extend(point);
    }

    pub(super) fn reach(&mut self, label: Label) {
        self.trace.labels[label.index()] = Some(self.trace.events.len());
        self.note(Event::Label(label));
        let points = std::mem::take(&mut self.waiting[label.index()]);
        self.join(points);
    }

    /// If jumps come back to the first of the statements, forgets what may have changed on the way.
    fn allow_for_backward_jumps(&mut self, statements: &[StatementId]) {
        let Some(survey) = &self.survey else { return };
        let extent = |id: &StatementId| &survey.extents[id.index()];
        let (first, labels) = (extent(&statements[0]), &self.routine[statements[0]].labels);
        let last_jump = labels.iter().filter_map(|label| survey.jumps[label.index()].last()).max();
        let Some(last_jump) = last_jump.filter(|&&jump| jump >= first.events.start) else { return };
        let last = statements.iter().map(extent).find(|extent| extent.events.contains(last_jump));
        let has_one_entry = |cycle: &Extent| {
            entry_into(&survey.events, &survey.jumps, &(cycle.events.start + labels.len()..cycle.events.end))
                .is_none()
        };
        match last.map(|last| first.to(last)).filter(has_one_entry) {
            Some(cycle) => {
                let counter = self.trace.atoms.fresh(Nature::Counter, Type::INTEGER, None);
                self.forget_writes(cycle.accesses.clone());
                self.assume(Fact::Nonnegative(counter.into()), ContextKind::Repeated);
                self.trace.cycles.push(cycle.accesses);
            }
            None => self.forget_everything(),
        }
    }

    /// For a place that control may reach from anywhere.
    pub(super) fn forget_everything(&mut self) {
        for variable in self.forget_writes(0..self.survey.as_ref().map_or(0, |survey| survey.accesses.len()))
        {
            self.trace.state.forget(variable, 0, &mut self.trace.atoms);
        }
        self.note(Event::Tangle);
        (self.context, self.is_reachable) = (0, true);
    }

    /// Forgets all that the accesses may write. Returns the scalars among it.
    pub(super) fn forget_writes(&mut self, accesses: Range<Position>) -> Vec<VariableId> {
        let Some(survey) = &self.survey else { return Vec::new() };
        let writes = survey.accesses[accesses].iter().filter(|access| access.is_write);
        let mut regions: Vec<RegionId> = writes.map(|access| access.region).collect();
        regions.sort_unstable();
        regions.dedup();
        self.clobber(&regions)
    }

    /// Forgets what the regions hold. Returns the scalars in them.
    pub(super) fn clobber(&mut self, regions: &[RegionId]) -> Vec<VariableId> {
        if self.survey.is_none() {
            return Vec::new();
        }
        let trace = &mut self.trace;
        let version = trace.atoms.fresh(Nature::Opaque, Type::Other, None);
        regions.iter().for_each(|&region| trace.memory.versions[region] = Some(version));
        let mut scalars: Vec<_> =
            regions.iter().flat_map(|&region| &trace.memory.scalars[region]).copied().collect();
        scalars.sort_unstable();
        scalars.dedup();
        scalars.retain(|&scalar| self.open_loops.iter().all(|open| open.1 != Some(scalar)));
        for &scalar in &scalars {
            trace.state.forget(scalar, trace.state.get(scalar).defined_at, &mut trace.atoms);
        }
        scalars
    }
}
