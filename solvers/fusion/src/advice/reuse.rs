//! The data that two loops share.

use crate::algebra::Fact;
use crate::couple::{Couple, Member};
use crate::ir::{Expr, Operator};
use crate::trace::{Access, Root};

/// Uses this many iterations apart still count as close.
const NEAR: i64 = 4;

impl Couple<'_> {
    /// The names of the arrays that both loops use.
    pub fn shared_arrays(&self) -> Vec<String> {
        let arrays = |member: &Member| {
            let accesses = self.trace.accesses[member.trace.body.accesses.clone()].iter();
            self.names(
                accesses.filter(|access| access.location.root != Root::Stream && self.is_array(access)),
            )
        };
        let (mut first, second) = (arrays(&self.first), arrays(&self.second));
        first.retain(|name| second.binary_search(name).is_ok());
        first
    }

    fn is_array(&self, access: &Access) -> bool {
        let is_whole_array = matches!(access.location.root, Root::Variable(id) if access.location.parts.is_empty() && self.routine[id].has_parts);
        is_whole_array || access.location.subscripts().next().is_some()
    }

    fn names<'a>(&self, accesses: impl Iterator<Item = &'a Access>) -> Vec<String> {
        let mut names: Vec<&str> =
            accesses.filter_map(|access| Some(&*self.routine[access.variable?].name)).collect();
        names.sort_unstable();
        names.dedup();
        names.into_iter().map(str::to_owned).collect()
    }

    /// The arrays that both loops sweep, at most a few iterations apart.
    pub(super) fn reused_arrays(&self) -> Vec<String> {
        let [first, second] = self.bodies();
        let lead = self.first.counter() - &self.second.counter();
        let is_near =
            Fact::All(vec![Fact::at_most(&lead, &NEAR.into()), Fact::at_most(&(-NEAR).into(), &lead)]);
        let [near, far] = [is_near.clone(), is_near.negated()].map(|distance| self.question(vec![distance]));
        let sweeps = |access: &Access| {
            access
                .location
                .subscripts()
                .any(|subscript| !self.trace.atoms.is_invariant(subscript, self.first.trace.counter))
        };
        let groups =
            first.groups.iter().flat_map(|ours| second.groups.iter().map(move |theirs| (ours, theirs)));
        let reused = groups
            .filter(|(ours, theirs)| near.is_same_object(ours[0].access, theirs[0].access))
            .filter_map(|(ours, theirs)| {
                let mut pairs = ours.iter().flat_map(|a| theirs.iter().map(move |b| (a.access, b.access)));
                pairs.find(|(a, b)| {
                    sweeps(a)
                        && a.location.root != Root::Stream
                        && near.may_meet(a, b)
                        && (!far.may_meet(a, b) || self.is_same_cell(a, b))
                })
            });
        self.names(reused.map(|(access, _)| access))
    }

    /// Whether two accesses are alike but for their counters, as with a stride that is not known.
    fn is_same_cell(&self, a: &Access, b: &Access) -> bool {
        let aligned = |subscript: &crate::algebra::Poly| {
            subscript.substitute(|atom| (atom == self.second.trace.counter).then(|| self.first.counter()))
        };
        a.location.subscripts().cloned().eq(b.location.subscripts().map(aligned))
    }

    /// Whether a product of one body might end up in a sum of the other.
    pub fn may_contract(&self) -> bool {
        let [first, second] = self.bodies();
        let has = |member: &Member, operators: &[Operator]| {
            let is_wanted = |expr: &Expr| matches!(expr, Expr::Operation(operator, ty, _) if ty.is_real() && operators.contains(operator));
            self.routine.any_expression(&member.source.body, &is_wanted)
        };
        let feeds =
            |from, to| has(from, &[Operator::Multiply]) && has(to, &[Operator::Add, Operator::Subtract]);
        let is_real = |access: &&Access| self.trace.memory.regions[access.region].ty.is_real();
        let mut ours = first.groups.iter().map(|group| group[0].access).filter(is_real);
        (feeds(&self.first, &self.second) || feeds(&self.second, &self.first))
            && ours
                .any(|a| second.groups.iter().any(|group| group[0].access.location.root == a.location.root))
    }
}
