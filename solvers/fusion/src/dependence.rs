//! Whether two accesses can reach the same memory, in iterations that are related in a given way.

use crate::algebra::{Answer, Atom, Fact, Poly};
use crate::ir::Routine;
use crate::trace::{Access, ContextId, Nature, Part, Root, Trace};

/// Marks the second instance of an atom, when a loop is compared with itself.
const SECOND: u32 = 1 << 30;

/// Of the facts from around a pair, only the nearest are used.
const OUTER_FACTS: usize = 24;

/// The setting in which accesses are compared.
#[derive(Clone)]
pub struct Question<'a> {
    pub routine: &'a Routine,
    pub trace: &'a Trace,
    /// What holds around both.
    pub outside: ContextId,
    /// Atoms born from this one on may differ between the two.
    pub first_varying: Atom,
    /// Whether both accesses may be of one loop, so that the second needs atoms of its own.
    pub renames: bool,
    /// How the iterations are related, and whatever else is assumed.
    pub given: Vec<Fact>,
}

/// The subscripts' differences, which are all zero where two accesses meet.
pub struct Equations {
    pub differences: Vec<Poly>,
    /// Whether the accesses are then sure to meet.
    pub is_exact: bool,
}

/// The atom in the second of two iterations.
pub fn second(atom: Atom) -> Atom {
    Atom(atom.0 | SECOND)
}

impl Question<'_> {
    /// The same question between any two iterations of one loop.
    pub fn in_any_iterations(&self) -> Self {
        Self { renames: true, given: Vec::new(), ..*self }
    }

    pub fn assuming(&self, facts: impl IntoIterator<Item = Fact>) -> Self {
        Self { given: self.given.iter().cloned().chain(facts).collect(), ..*self }
    }

    fn in_second(&self, value: &Poly) -> Poly {
        if !self.renames {
            return value.clone();
        }
        value
            .substitute(|atom| self.trace.atoms.varies(atom, self.first_varying).then(|| second(atom).into()))
    }

    pub fn is_same_object(&self, a: &Access, b: &Access) -> bool {
        a.location.root == b.location.root
            && match a.location.root {
                Root::Pointee(pointer) => {
                    !(self.renames && self.trace.atoms.varies(pointer, self.first_varying))
                }
                root => root != Root::Unknown,
            }
    }

    /// Whether the objects of two accesses may overlap. `a` comes first.
    pub fn may_share_object(&self, a: &Access, b: &Access) -> bool {
        match (a.location.root, b.location.root) {
            _ if self.is_same_object(a, b) => true,
            // Where a pointer's target is known, its region may still be wider.
            (Root::Variable(one), Root::Variable(other)) => {
                self.trace.memory.may_overlap(self.routine, one.index(), other.index(), false)
            }
            _ => self.trace.memory.may_overlap(self.routine, a.region, b.region, !b.is_write),
        }
    }

    /// `None` if the accesses can never meet.
    pub fn equations(&self, a: &Access, b: &Access) -> Option<Equations> {
        let mut equations = Equations { differences: Vec::new(), is_exact: false };
        if !self.is_same_object(a, b) {
            return self.may_share_object(a, b).then_some(equations);
        }
        if a.location.root == Root::Stream {
            // Two units may be one terminal.
            return Some(Equations {
                is_exact: a.location == b.location && a.location.is_exact(),
                ..equations
            });
        }
        for parts in a.location.parts.iter().zip(&b.location.parts) {
            match parts {
                (Part::At(one), Part::At(other)) => match one - &self.in_second(other) {
                    difference if difference.is_never_zero() => return None,
                    difference if difference.as_constant().is_none() => {
                        equations.differences.push(difference)
                    }
                    _ => {}
                },
                (Part::Field(one), Part::Field(other)) if one != other => return None,
                (Part::Shape, Part::At(_) | Part::Field(_)) | (Part::At(_) | Part::Field(_), Part::Shape) => {
                    return None;
                }
                (one, other) if one == other && *one != Part::Somewhere => {}
                _ => return Some(equations),
            }
        }
        Some(Equations { is_exact: a.location.is_exact() && b.location.is_exact(), ..equations })
    }

    pub fn may_meet(&self, a: &Access, b: &Access) -> bool {
        self.equations(a, b).is_some_and(|equations| self.can_hold(&equations, a, b))
    }

    pub fn can_hold(&self, equations: &Equations, a: &Access, b: &Access) -> bool {
        let goal: Vec<Fact> =
            equations.differences.iter().map(|difference| self.vanishes(difference, false)).collect();
        // Most pairs are settled by their subscripts alone.
        Fact::solve(goal.iter().chain(&self.given)) != Answer::No
            && self.solve(goal, a.context, b.context) != Answer::No
    }

    /// Whether the equations have a solution for sure, which products of unknowns can hide.
    pub fn do_hold(&self, equations: &Equations, a: &Access, b: &Access) -> bool {
        let goal = equations.differences.iter().map(|difference| self.vanishes(difference, true)).collect();
        self.solve(goal, a.context, b.context) == Answer::Yes
    }

    /// That a polynomial is zero. Where an unknown `s` multiplies a counter, as in `i*n + j`, the polynomial
    /// is `s*q + r`. Either `s*q` and `r` are both zero, or `r` is at least as large as `s`, with the opposite
    /// sign to `s*q`. That follows from the equation; its first case alone, which `is_strict` asks for, implies it.
    fn vanishes(&self, value: &Poly, is_strict: bool) -> Fact {
        let is_counter = |atom: Atom| self.trace.atoms[Atom(atom.0 & !SECOND)].nature == Nature::Counter;
        let products = value.terms().iter().map(|term| Poly::factors(&term.0));
        let products =
            products.filter(|factors| factors.clone().count() > 1 && factors.clone().any(is_counter));
        let factors: Vec<Atom> = products.flatten().filter(|&atom| !is_counter(atom)).collect();
        let uses = |factor: &&Atom| factors.iter().filter(|other| other == factor).count();
        let Some(&scale) = factors.iter().max_by_key(uses) else { return Fact::Zero(value.clone()) };
        let (quotient, remainder) = value.divide_by(scale);
        let remainder_vanishes = self.vanishes(&remainder, is_strict);
        let both_vanish = Fact::All(vec![self.vanishes(&quotient, is_strict), remainder_vanishes.clone()]);
        if is_strict {
            return both_vanish;
        }
        let mut cases = vec![both_vanish, Fact::All(vec![Fact::Zero(scale.into()), remainder_vanishes])];
        for (quotient_sign, scale_sign) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
            let size = Poly::from(scale) * &scale_sign.into();
            let opposite = remainder.clone() * &(-quotient_sign * scale_sign).into();
            let quotient = quotient.clone() * &quotient_sign.into();
            cases.push(Fact::All(vec![
                Fact::positive(&quotient),
                Fact::positive(&size),
                Fact::at_most(&size, &opposite),
            ]));
        }
        Fact::All(vec![Fact::Zero(value.clone()), Fact::Any(cases)])
    }

    /// Whether the goal can hold together with all that is known in two contexts.
    pub fn solve(&self, mut goal: Vec<Fact>, first: ContextId, second: ContextId) -> Answer {
        goal.extend(self.given.iter().cloned());
        let inside = |context| self.trace.contexts_from(context).take_while(|(id, _)| *id > self.outside);
        let mut known: Vec<Fact> = inside(first).map(|(_, context)| context.fact.clone()).collect();
        known.extend(inside(second).map(|(_, context)| context.fact.map(&|value| self.in_second(value))));
        let around =
            self.trace.contexts_from(self.trace.common_context(first, self.outside)).take(OUTER_FACTS);
        let inner_count = known.len();
        known.extend(around.map(|(_, context)| context.fact.clone()));
        let mut known: Vec<_> =
            known.into_iter().enumerate().map(|(at, fact)| (at < inner_count, fact.atoms(), fact)).collect();
        known.retain(|(_, _, fact)| *fact != Fact::TRUE);
        // Facts that share no atom with the goal are solved apart, so that their cases do not multiply.
        let mut answer = Answer::Yes;
        loop {
            self.connect(&mut goal, &mut known);
            answer = answer.min(Fact::solve(&goal));
            match known.iter().position(|(is_inner, ..)| *is_inner) {
                Some(next) if answer != Answer::No => goal = vec![known.remove(next).2],
                _ => return answer,
            }
        }
    }

    /// Adds to the goal the definitions of its atoms, and the known facts that bear on it.
    fn connect(&self, goal: &mut Vec<Fact>, known: &mut Vec<(bool, Vec<Atom>, Fact)>) {
        let (mut seen, mut next) = (Vec::new(), 0);
        // Leaving a fact out is sound, and a long chain of them would cost more than it gives.
        while next < goal.len() && seen.len() < 48 {
            for atom in goal[next].atoms() {
                if seen.contains(&atom) {
                    continue;
                }
                seen.push(atom);
                let definition = self.trace.atoms[Atom(atom.0 & !SECOND)].definition.as_ref();
                let is_second = atom.0 & SECOND != 0;
                goal.extend(definition.map(|fact| {
                    if is_second { fact.map(&|value| self.in_second(value)) } else { fact.clone() }
                }));
                goal.extend(
                    known.extract_if(.., |(_, atoms, _)| atoms.contains(&atom)).map(|(_, _, fact)| fact),
                );
            }
            next += 1;
        }
    }
}
