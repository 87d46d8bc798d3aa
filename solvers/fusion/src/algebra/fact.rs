//! Formulas over polynomials.

use super::omega::{Answer, Row, System};
use super::poly::{Atom, Monomial, Poly};

/// The eliminations that one question may take.
const BUDGET: u32 = 4000;

/// A condition on integers. Negation is pushed down to the comparisons.
#[derive(Clone, Debug, Hash, PartialEq, Eq)]
pub enum Fact {
    Zero(Poly),
    Nonnegative(Poly),
    All(Vec<Fact>),
    Any(Vec<Fact>),
}

impl Fact {
    pub const TRUE: Self = Self::All(Vec::new());

    pub fn at_most(small: &Poly, large: &Poly) -> Self {
        Self::Nonnegative(large - small)
    }

    pub fn below(small: &Poly, large: &Poly) -> Self {
        Self::Nonnegative(large - small + -1)
    }

    pub fn equal(left: &Poly, right: &Poly) -> Self {
        Self::Zero(left - right)
    }

    pub fn positive(value: &Poly) -> Self {
        Self::below(&0.into(), value)
    }

    pub fn negative(value: &Poly) -> Self {
        Self::below(value, &0.into())
    }

    pub fn negated(&self) -> Self {
        match self {
            Self::Zero(value) => Self::Any(vec![Self::positive(value), Self::negative(value)]),
            Self::Nonnegative(value) => Self::negative(value),
            Self::All(parts) => Self::Any(parts.iter().map(Self::negated).collect()),
            Self::Any(parts) => Self::All(parts.iter().map(Self::negated).collect()),
        }
    }

    pub fn map(&self, change: &impl Fn(&Poly) -> Poly) -> Self {
        match self {
            Self::Zero(value) => Self::Zero(change(value)),
            Self::Nonnegative(value) => Self::Nonnegative(change(value)),
            Self::All(parts) => Self::All(parts.iter().map(|part| part.map(change)).collect()),
            Self::Any(parts) => Self::Any(parts.iter().map(|part| part.map(change)).collect()),
        }
    }

    fn visit(&self, see: &mut impl FnMut(&Poly)) {
        match self {
            Self::Zero(value) | Self::Nonnegative(value) => see(value),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.visit(see)),
        }
    }

    /// With repeats.
    pub fn atoms(&self) -> Vec<Atom> {
        let mut atoms = Vec::new();
        self.visit(&mut |value| atoms.extend(value.atoms()));
        atoms
    }

    /// Whether integers exist that make all the facts true. Each product of atoms counts as an unknown of
    /// its own, so `No` is always a proof, and `Yes` is one if the facts are linear.
    pub fn solve<'a>(facts: impl IntoIterator<Item = &'a Self>) -> Answer {
        let facts: Vec<&Self> = facts.into_iter().collect();
        let (mut columns, mut is_exact) = (Vec::new(), true);
        for fact in &facts {
            fact.visit(&mut |value| {
                columns.extend(value.terms().iter().map(|term| term.0));
                is_exact &= !value.is_lost();
            });
        }
        columns.sort_unstable();
        columns.dedup();
        let answer = Search { columns, budget: BUDGET }.branch(System::default(), facts, Vec::new());
        if is_exact { answer } else { answer.min(Answer::Maybe) }
    }
}

struct Search {
    columns: Vec<Monomial>,
    budget: u32,
}

impl Search {
    fn branch<'a>(
        &mut self,
        mut system: System,
        mut added: Vec<&'a Fact>,
        mut choices: Vec<&'a [Fact]>,
    ) -> Answer {
        // The first fact's choices end on top, so that the question is split before its context.
        while let Some(fact) = added.pop() {
            match fact {
                Fact::Zero(value) => system.zero.extend(self.row(value)),
                Fact::Nonnegative(value) => system.nonnegative.extend(self.row(value)),
                Fact::All(parts) => added.extend(parts),
                Fact::Any(parts) => choices.push(parts),
            }
        }
        let Some(options) = choices.pop() else { return system.solve(&mut self.budget) };
        if system.clone().solve(&mut self.budget) == Answer::No {
            return Answer::No;
        }
        let mut answer = Answer::No;
        for option in options {
            if self.budget == 0 {
                return Answer::Maybe;
            }
            answer = answer.max(self.branch(system.clone(), vec![option], choices.clone()));
            if answer == Answer::Yes {
                break;
            }
        }
        answer
    }

    fn row(&self, value: &Poly) -> Option<Row> {
        let mut row = vec![0; self.columns.len() + 1];
        row[0] = value.constant_term();
        for (monomial, coefficient) in value.terms() {
            row[1 + self.columns.binary_search(monomial).ok()?] = *coefficient;
        }
        (!value.is_lost()).then_some(row)
    }
}
