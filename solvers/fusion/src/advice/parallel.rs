//! Whether a loop's iterations are independent, before and after fusion.

use crate::algebra::{Fact, Poly};
use crate::couple::{Couple, Member};
use crate::dependence::{Question, second};
use crate::safe::body::Body;
use crate::safe::conflicts::Reordering;
use crate::trace::{ContextKind, Event, Manner, Root};
use crate::{Reason, Verdict};

impl Couple<'_> {
    /// What a loop had on its own that the fused one lacks.
    pub(super) fn loss(&self) -> Option<Verdict> {
        let bodies = self.bodies();
        let members = [&self.first, &self.second];
        let is_parallel = [0, 1].map(|side| !self.carries_dependence(members[side], &bodies[side], true));
        let parallel = members[is_parallel.iter().position(|&is_parallel| is_parallel)?].line;
        let refuse = |reason, message| Some(Verdict::new(-1, reason, message));
        if let Some(side) = is_parallel.iter().position(|&is_parallel| !is_parallel) {
            let message = format!(
                "the loop at line {parallel} is parallel, but the one at line {} is not",
                members[side].line
            );
            return refuse(Reason::LosesParallelism, message);
        }
        if self.carries_dependence_across() {
            return refuse(
                Reason::LosesParallelism,
                "both loops are parallel, but fused, one iteration would depend on another".into(),
            );
        }
        let [first, second] = members.map(|member| self.is_vectorisable(member));
        let (fast, slow) = if first { (&self.first, &self.second) } else { (&self.second, &self.first) };
        let message = format!(
            "the loop at line {} can be vectorised, but the one at line {} has a loop, call or jump inside",
            fast.line, slow.line
        );
        refuse(Reason::LosesVectorisation, message).filter(|_| first != second)
    }

    /// Whether one iteration of the loop may depend on another.
    pub fn carries_dependence(&self, member: &Member, body: &Body, allows_last_values: bool) -> bool {
        let given = vec![Fact::equal(&member.counter(), &Poly::from(second(member.trace.counter))).negated()];
        let question = Question {
            outside: member.trace.outside,
            first_varying: member.trace.counter,
            renames: true,
            given,
            ..self.question(Vec::new())
        };
        let is_live = |variable| {
            variable != member.header.index && self.is_live(variable, member.trace.body.accesses.end)
        };
        let reordering = Reordering {
            earlier: body,
            later: body,
            question: &question,
            is_live: &is_live,
            keeps_last: allows_last_values,
        };
        // Compilers do reorder sums of integers, and see through induction variables.
        let is_tame = |access: &crate::trace::Access| match access.location.root {
            Root::Variable(id) if allows_last_values => {
                member.trace.inductions.contains(&id)
                    || access.fold.is_some()
                        && !self.routine[id].ty.is_real()
                        && access.location.parts.is_empty()
            }
            _ => false,
        };
        reordering
            .conflicts()
            .any(|conflict| !(is_tame(conflict.earlier.access) && is_tame(conflict.later.access)))
    }

    /// Whether, once fused, the second body may depend on an earlier iteration of the first.
    pub fn carries_dependence_across(&self) -> bool {
        let [earlier, later] = self.bodies();
        let question = self.question(vec![Fact::below(&self.first.counter(), &self.second.counter())]);
        let is_live = |variable| self.is_live(variable, self.extent().accesses.end);
        let reordering =
            Reordering { earlier, later, question: &question, is_live: &is_live, keeps_last: true };
        reordering.conflicts().any(|conflict| {
            conflict.earlier.access.fold.is_none() || !conflict.earlier.access.location.parts.is_empty()
        })
    }

    pub(super) fn is_innermost(&self, member: &Member) -> bool {
        let mut accesses = self.trace.accesses[member.trace.body.accesses.clone()].iter();
        accesses.all(|access| {
            let inner =
                self.trace.contexts_from(access.context).take_while(|(id, _)| *id > member.trace.outside);
            inner.filter(|(_, context)| context.kind == ContextKind::Repeated).count() <= 1
        })
    }

    fn is_vectorisable(&self, member: &Member) -> bool {
        let body = &member.trace.body;
        let has_call = self.trace.accesses[body.accesses.clone()]
            .iter()
            .any(|access| matches!(access.manner, Manner::Call(_)));
        let has_jump = self.trace.events[body.events.clone()]
            .iter()
            .any(|(event, _)| matches!(event, Event::Jump(label) if *label != member.source.next));
        self.is_innermost(member)
            && !has_call
            && !has_jump
            && !super::pressure::calls_library(self.routine, member.source)
    }
}
