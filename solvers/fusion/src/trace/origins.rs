//! Where each pointer of a routine may point, at any time, and which addresses leave the routine's sight.

use foldhash::HashSet;
use smallvec::{SmallVec, smallvec};

use crate::ir::{Base, Expr, Operator, Place, Routine, Type, VariableId};

/// A class of memory.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Variable(VariableId),
    /// What a parameter points to on entry, or what a local `restrict` pointer points to.
    Given(VariableId),
    Allocation(u32),
    /// Whatever a pointer that was found in memory, or came from a call, may point to.
    Escaped,
    /// Whatever another routine can reach.
    World,
    /// Input and output, and the order of volatile accesses.
    Stream,
}

#[derive(Clone, Debug, Default, Hash, PartialEq, Eq)]
pub struct Targets {
    /// Sorted.
    pub origins: SmallVec<[Origin; 2]>,
    /// Whether a cast is on the way, after which types prove nothing.
    pub is_cast: bool,
}

impl From<Origin> for Targets {
    fn from(origin: Origin) -> Self {
        Self { origins: smallvec![origin], is_cast: false }
    }
}

impl Targets {
    /// Returns whether it grew.
    fn add(&mut self, other: &Self) -> bool {
        let before = (self.origins.len(), self.is_cast);
        for origin in &other.origins {
            if let Err(at) = self.origins.binary_search(origin) {
                self.origins.insert(at, *origin);
            }
        }
        self.is_cast |= other.is_cast;
        before != (self.origins.len(), self.is_cast)
    }
}

pub struct Origins {
    /// By variable: the targets of a pointer whose every assignment is in sight.
    followed: Vec<Option<Targets>>,
    pub escaped: HashSet<Origin>,
}

impl Origins {
    pub fn new(routine: &Routine) -> Self {
        let followed = (0..).map(VariableId).zip(&routine.variables).map(|(id, variable)| {
            let is_private = !(variable.outlives_call() || variable.is_target || variable.has_unseen_uses);
            let is_followed =
                variable.ty == Type::Pointer && !variable.has_parts && routine.result != Some(id);
            (is_followed && is_private).then(Targets::default)
        });
        let mut origins = Self { followed: followed.collect(), escaped: HashSet::default() };
        let (mut flows, mut leaks) = (Vec::new(), Vec::new());
        for statement in &routine.statements {
            statement.for_each_expression(|expr| origins.collect(expr, &mut flows, &mut leaks));
        }
        for &parameter in &routine.parameters {
            match &mut origins.followed[parameter.index()] {
                Some(targets) => *targets = Origin::Given(parameter).into(),
                None => drop(origins.escaped.insert(Origin::Given(parameter))),
            }
        }
        while flows.iter().fold(false, |grew, (target, value)| origins.flow(routine, target, value) | grew) {}
        for leak in leaks {
            origins.escaped.extend(origins.of_value(leak).origins);
        }
        origins
    }

    fn collect<'a>(
        &mut self,
        expr: &'a Expr,
        flows: &mut Vec<(&'a Place, &'a Expr)>,
        leaks: &mut Vec<&'a Expr>,
    ) {
        let mut lose = |place: &Place| place.as_variable().and_then(|id| self.followed[id.index()].take());
        match expr {
            Expr::Assign(assignment) if matches!(assignment.target.ty, Type::Pointer | Type::Other) => {
                flows.push((&assignment.target, &assignment.value));
            }
            Expr::Address(place) => drop(lose(place)),
            Expr::Touch(touch) if touch.is_write => drop(lose(&touch.place)),
            Expr::Unknown(parts) | Expr::Operation(Operator::Convert, Type::Integer { .. }, parts) => {
                leaks.extend(parts)
            }
            _ => {}
        }
        expr.for_each_part(&mut |part| self.collect(part, flows, leaks));
    }

    /// Returns whether the target's set grew.
    fn flow(&mut self, routine: &Routine, target: &Place, value: &Expr) -> bool {
        let mut sources = self.of_value(value);
        let Some(id) = target.as_variable().filter(|id| self.followed[id.index()].is_some()) else {
            self.escaped.extend(sources.origins);
            return false;
        };
        let is_anonymous = |origin: &Origin| match origin {
            Origin::Given(pointer) => !routine[*pointer].is_restrict,
            other => *other == Origin::Escaped,
        };
        if routine[id].is_restrict
            && !routine.parameters.contains(&id)
            && sources.origins.iter().any(is_anonymous)
        {
            self.escaped.extend(sources.origins.iter().copied().filter(is_anonymous));
            sources.origins.retain(|origin| !is_anonymous(origin));
            sources.add(&Origin::Given(id).into());
        }
        self.followed[id.index()].as_mut().is_some_and(|targets| targets.add(&sources))
    }

    pub fn of_place(&self, place: &Place) -> Targets {
        match &place.base {
            Base::Variable(id) => Origin::Variable(*id).into(),
            Base::Pointee(pointer) => Some(self.of_value(pointer))
                .filter(|targets| !targets.origins.is_empty())
                .unwrap_or(Origin::Escaped.into()),
        }
    }

    fn of_content(&self, place: &Place) -> Targets {
        let followed = place.as_variable().and_then(|id| self.followed[id.index()].clone());
        followed.unwrap_or(Origin::Escaped.into())
    }

    fn of_value(&self, value: &Expr) -> Targets {
        let union = |parts: &[Expr]| {
            parts.iter().fold(Targets::default(), |mut all, part| {
                all.add(&self.of_value(part));
                all
            })
        };
        match value {
            Expr::Integer(_) | Expr::Old => Targets::default(),
            Expr::Read(place) => self.of_content(place),
            Expr::Assign(assignment) => self.of_content(&assignment.target),
            Expr::Address(Place { base: Base::Pointee(pointer), .. }) => self.of_value(pointer),
            Expr::Address(place) => self.of_place(place),
            Expr::Allocation(site) => Origin::Allocation(*site).into(),
            Expr::Choice(parts) => union(&parts[1..]),
            Expr::Operation(Operator::Last, _, parts) => union(&parts[parts.len().saturating_sub(1)..]),
            Expr::Operation(Operator::Convert, Type::Pointer, parts) => {
                Targets { is_cast: true, ..union(parts) }
            }
            Expr::Operation(_, Type::Pointer, parts) => union(&parts[..parts.len().min(1)]),
            _ => Origin::Escaped.into(),
        }
    }
}
