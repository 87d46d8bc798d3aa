//! What a call does to its caller's memory: worked out from the callee's trace, and put in at each call.

mod call;
mod sure;

use crate::algebra::{Atom, Poly};
use crate::ir::{Doubt, Expr, Language, Name, Outside, Routine, Storage, Type, Variable, VariableId};
use crate::trace::{Access, Event, Manner, Origin, Part, Root, Trace};
pub use call::Argument;
use sure::{Gates, Sure};

/// Past so many ways into one object, a call is taken to reach all of it.
const MOST_PATHS: usize = 12;

/// The summary of a routine.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// Its parameters. Their dimensions are in terms of [`VariableId`]s of the callee.
    parameters: Vec<Parameter>,
    reaches: Vec<Reach>,
    /// What it does beyond the objects that it names, and the routine that does it.
    outside: Vec<(Name, Beyond)>,
    /// What it does for sure, for some data, where the gates hold.
    sure: Vec<(Sure, Gates)>,
    /// Its value, if that is a formula.
    result: Option<Formula>,
    result_type: Option<Type>,
}

/// A polynomial in which atom `k` is the value of parameter `k` on entry.
type Formula = Poly;

#[derive(Clone, Debug)]
struct Parameter {
    ty: Type,
    is_by_value: bool,
    /// Whether the callee may keep or return a pointer that it is given.
    is_captured: bool,
    /// For an array: each dimension's first subscript, and its last unless the shape is the caller's.
    dimensions: Vec<(Option<Formula>, Option<Option<Formula>>)>,
}

/// A read or write of an object that the caller can name.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    object: Object,
    parts: Vec<Option<Part>>,
    ty: Type,
    is_write: bool,
    is_certain: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Object {
    /// A Fortran argument.
    Argument(usize),
    /// What an argument points to.
    Pointee(usize),
    Shared(Box<Variable>),
}

#[derive(Clone, Debug, PartialEq)]
enum Beyond {
    Effect(Outside),
    Doubt(Doubt),
}

impl Effects {
    pub(crate) fn of(routine: &Routine, trace: &Trace) -> Self {
        let summariser = Summariser { routine, trace };
        let result = routine.result.filter(|&id| !routine[id].has_parts);
        let mut effects = Self {
            parameters: routine.parameters.iter().map(|&id| summariser.parameter(id)).collect(),
            result: result
                .filter(|&id| routine[id].ty.is_integer())
                .and_then(|id| summariser.formula(trace.at_exit(id).0)),
            result_type: result.map(|id| routine[id].ty),
            ..Self::default()
        };
        // A read of a scalar that the callee has set itself needs nothing of the caller.
        for access in trace.accesses.iter().filter(|access| access.is_write || access.defined_at == 0) {
            trace.memory.regions[access.region]
                .targets
                .origins
                .iter()
                .for_each(|&origin| summariser.add(&mut effects, access, origin));
        }
        effects.sure = summariser.sure_effects(&effects);
        let doubts = trace
            .events
            .iter()
            .filter_map(|(event, _)| if let Event::Doubt(doubt) = event { Some(doubt) } else { None });
        if let Some(doubt) = doubts.min_by_key(|doubt| doubt.reason) {
            effects.outside.push((routine.name.clone(), Beyond::Doubt(doubt.clone())));
            effects.result = None;
        }
        effects
    }

    fn add_reach(&mut self, reach: Reach) {
        let is_alike = |other: &Reach| (&other.object, other.is_write) == (&reach.object, reach.is_write);
        let is_whole = |other: &Reach| {
            other.parts == [Some(Part::Somewhere)] && (other.ty == reach.ty || other.ty == Type::Other)
        };
        if self.reaches.iter().any(|other| *other == reach || is_alike(other) && is_whole(other)) {
            return;
        }
        if self.reaches.iter().filter(|other| is_alike(other)).count() < MOST_PATHS {
            return self.reaches.push(reach);
        }
        self.reaches.retain(|other| !is_alike(other));
        self.reaches.push(Reach {
            parts: vec![Some(Part::Somewhere)],
            ty: Type::Other,
            is_certain: false,
            ..reach
        });
    }

    fn add_outside(&mut self, by: &Name, effect: Outside) {
        let effect = Beyond::Effect(effect);
        if self.outside.iter().all(|known| known.1 != effect) {
            self.outside.push((by.clone(), effect));
        }
    }
}

struct Summariser<'a> {
    routine: &'a Routine,
    trace: &'a Trace,
}

impl Summariser<'_> {
    fn position(&self, id: VariableId) -> Option<usize> {
        self.routine.parameters.iter().position(|&parameter| parameter == id)
    }

    fn formula(&self, value: &Poly) -> Option<Formula> {
        let position = |atom: Atom| {
            self.position(VariableId(atom.0)).filter(|_| {
                matches!(self.routine[VariableId(atom.0)].ty, Type::Integer { .. } | Type::Logical)
            })
        };
        let formula = value.substitute(|atom| Some(Atom(position(atom)? as u32).into()));
        (value.atoms().all(|atom| position(atom).is_some()) && !formula.is_lost()).then_some(formula)
    }

    /// A declared bound, if it is a constant or a parameter.
    fn bound(&self, bound: &Expr) -> Option<Formula> {
        match bound {
            Expr::Read(place) => self.formula(&Atom(place.as_variable()?.0).into()),
            other => other.as_constant().map(Poly::from),
        }
    }

    fn parameter(&self, id: VariableId) -> Parameter {
        let Variable { ty, dimensions, is_argument, .. } = &self.routine[id];
        let escaped = &self.trace.memory.origins.escaped;
        Parameter {
            ty: *ty,
            is_by_value: !is_argument,
            is_captured: escaped.contains(&Origin::Given(id)),
            dimensions: dimensions
                .iter()
                .map(|it| (self.bound(&it.lower), it.upper.as_ref().map(|upper| self.bound(upper))))
                .collect(),
        }
    }

    fn add(&self, effects: &mut Effects, access: &Access, origin: Origin) {
        let ty = self.trace.memory.regions[access.region].ty;
        let by = if let Manner::Call(by) = &access.manner { by } else { &self.routine.name };
        let through_pointer = Outside::Pointee(ty, access.is_write);
        let (object, root) = match origin {
            Origin::Variable(id) => match (&self.routine[id].storage, self.position(id)) {
                (_, Some(position)) if self.routine[id].is_argument => {
                    (Object::Argument(position), Root::Variable(id))
                }
                (Storage::Shared(key), _) if self.routine.own_area.as_ref() != Some(&key.area) => {
                    (Object::Shared(Box::new(self.exported(id))), Root::Variable(id))
                }
                _ => return,
            },
            Origin::Given(id) => match self.position(id).filter(|_| self.routine.language == Language::C) {
                Some(position) => (Object::Pointee(position), Root::Pointee(Atom(id.0))),
                None => return effects.add_outside(by, through_pointer),
            },
            Origin::Allocation(_) if !self.trace.memory.origins.escaped.contains(&origin) => return,
            Origin::Allocation(_) | Origin::Escaped => return effects.add_outside(by, through_pointer),
            Origin::World => {
                return effects
                    .add_outside(by, if access.is_write { Outside::Anything } else { Outside::Reads });
            }
            Origin::Stream => return effects.add_outside(by, Outside::Stream(None)),
        };
        let export = |part: &Part| match part {
            Part::At(subscript) => self.formula(subscript).map(Part::At),
            other => Some(other.clone()),
        };
        let is_direct = access.location.root == root;
        let parts: Vec<_> = if is_direct {
            access.location.parts.iter().map(export).collect()
        } else {
            vec![Some(Part::Somewhere)]
        };
        let always_happens = match root {
            Root::Variable(id) if access.is_write && parts.is_empty() && !self.routine[id].has_parts => {
                self.trace.at_exit(id).1 || self.is_unconditional(access)
            }
            _ => self.is_unconditional(access),
        };
        let is_certain = always_happens && is_direct && parts.iter().all(Option::is_some);
        effects.add_reach(Reach { object, parts, ty, is_write: access.is_write, is_certain });
    }

    /// Whether it happens in every call. That is known only of a routine with no branch.
    fn is_unconditional(&self, access: &Access) -> bool {
        let has_goto = self.trace.jumps[1..].iter().any(|jumps| !jumps.is_empty());
        access.is_certain && self.trace.contexts.len() == 1 && !has_goto && self.trace.jumps[0].len() <= 1
    }

    /// A shared variable, without what belongs to this routine.
    fn exported(&self, id: VariableId) -> Variable {
        Variable { dimensions: Vec::new(), declared_at: None, ..self.routine[id].clone() }
    }
}
