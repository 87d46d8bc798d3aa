//! The dependences between two bodies that a change of order would break.
//!
//! If no two accesses to one location, one of them a write, change places, every read sees what it saw
//! before. Some may change places all the same: a read of what its own iteration wrote, updates that
//! commute, stores of one value, and stores that nothing sees.

use super::body::{Body, Use};
use crate::dependence::{Equations, Question};
use crate::ir::{Operator, Type, VariableId};
use crate::trace::{Access, Root};

/// Two accesses that may meet in the wrong order.
pub struct Conflict<'s, 'a> {
    pub earlier: &'s Use<'a>,
    pub later: &'s Use<'a>,
    pub equations: Equations,
}

/// Two bodies, and how their order changes.
pub struct Reordering<'s, 'a> {
    pub earlier: &'s Body<'a>,
    pub later: &'s Body<'a>,
    /// Its given facts say which iterations change places.
    pub question: &'s Question<'a>,
    /// Whether a variable may be read after both.
    pub is_live: &'s dyn Fn(VariableId) -> bool,
    /// Whether the later body's last iteration still comes last.
    pub keeps_last: bool,
}

impl<'s, 'a> Reordering<'s, 'a> {
    pub fn conflicts(&self) -> impl Iterator<Item = Conflict<'s, 'a>> {
        self.candidates().filter(|candidate| self.stands(candidate))
    }

    /// The pairs that their subscripts' constants do not tell apart.
    pub fn candidates(&self) -> impl Iterator<Item = Conflict<'s, 'a>> {
        self.earlier.rivals(self.later, self.question).filter_map(|(earlier, later)| {
            let equations = self.question.equations(earlier.access, later.access)?;
            (!self.commute(earlier.access, later.access)).then_some(Conflict { earlier, later, equations })
        })
    }

    pub fn stands(&self, Conflict { earlier, later, equations }: &Conflict) -> bool {
        let (a, b, question) = (earlier.access, later.access, self.question);
        let is_harmless = || match a.is_write && b.is_write {
            true => self.is_unseen(a, b),
            false => {
                self.earlier.is_covered(earlier, question)
                    || self.later.is_covered(later, question)
                    || self.keeps_type(a, b)
            }
        };
        // For a scalar, the cheaper question comes first.
        match equations.differences.is_empty() {
            true => !is_harmless() && question.can_hold(equations, a, b),
            false => question.can_hold(equations, a, b) && !is_harmless(),
        }
    }

    /// In C a store may give memory a new type, but not while the same loop goes on reading it as the old one.
    fn keeps_type(&self, read: &Access, write: &Access) -> bool {
        let Question { routine, trace, .. } = self.question;
        !read.is_write
            && !self.question.is_same_object(read, write)
            && !trace.memory.may_overlap(routine, write.region, read.region, true)
            && self.later.reads_again(&read.location, write)
    }

    fn commute(&self, a: &Access, b: &Access) -> bool {
        let trace = self.question.trace;
        let ty = trace.memory.regions[a.region].ty;
        if ty != trace.memory.regions[b.region].ty {
            return false;
        }
        if let (Some(one), Some(other)) = (&a.fold, &b.fold)
            && one.operator == other.operator
        {
            return match (&one.operator, ty) {
                // In another order, a signed sum might overflow on the way, unless it only ever grows.
                (Operator::Add, Type::Integer { is_signed: true, .. }) => {
                    one.sign != 0 && one.sign == other.sign
                }
                (Operator::Multiply, Type::Integer { is_signed: true, .. }) => false,
                _ => ty.is_integer() || ty == Type::Logical,
            };
        }
        let is_steady = |value| trace.atoms.is_invariant(value, self.question.first_varying);
        ty != Type::Other && a.stored == b.stored && a.stored.as_ref().is_some_and(is_steady)
    }

    /// Whether nothing can tell which of two writes came last.
    fn is_unseen(&self, a: &Access, b: &Access) -> bool {
        let is_dead =
            |access: &Access| matches!(access.location.root, Root::Variable(id) if !(self.is_live)(id));
        (is_dead(a) || is_dead(b) || self.keeps_last && self.later.always_repeats(b))
            && !self.earlier.needs(a, self.question)
            && !self.later.needs(a, self.question)
    }
}
