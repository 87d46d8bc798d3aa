//! Works out a routine's summary from its trace.

use super::{Beyond, Effects, Formula, Object, Parameter, Reach};
use crate::Reason;
use crate::algebra::{Atom, Poly};
use crate::ir::{
    Doubt, Expr, Language, Outside, Routine, StatementKind, Storage, Type, Variable, VariableId,
};
use crate::trace::{Access, Event, Manner, Origin, Part, Root, Trace};

pub struct Summariser<'a> {
    pub routine: &'a Routine,
    pub trace: &'a Trace,
    /// The shared scalars that formulas may use.
    inputs: Vec<VariableId>,
}

impl Effects {
    pub(crate) fn of(routine: &Routine, trace: &Trace) -> Self {
        let mut summariser = Summariser { routine, trace, inputs: Vec::new() };
        // A read of a scalar that the callee has set itself needs nothing of the caller.
        let accesses = trace.accesses.iter().filter(|access| access.is_write || access.defined_at == 0);
        for access in accesses.clone().filter(|access| !access.is_write && access.location.parts.is_empty()) {
            if let Root::Variable(id) = access.location.root
                && summariser.is_exported(id)
                && !routine[id].has_parts
                && !summariser.inputs.contains(&id)
            {
                summariser.inputs.push(id);
            }
        }
        let mut effects = Self {
            parameters: routine.parameters.iter().map(|&id| summariser.parameter(id)).collect(),
            inputs: summariser.inputs.iter().map(|&id| summariser.exported(id)).collect(),
            ..Self::default()
        };
        for access in accesses {
            for &origin in &trace.memory.regions[access.region].targets.origins {
                summariser.add(&mut effects, access, origin);
            }
        }
        effects.sure = summariser.sure_effects(&effects);
        match (
            summariser.doubt(),
            routine.result.filter(|&id| !routine[id].has_parts && routine[id].ty.is_integer()),
        ) {
            (Some(doubt), _) => effects.outside.push((routine.name.clone(), Beyond::Doubt(doubt))),
            (None, Some(id)) => {
                effects.result =
                    summariser.formula(trace.at_exit(id).0).map(|formula| (formula, routine[id].ty))
            }
            (None, None) => {}
        }
        effects
    }
}

impl Summariser<'_> {
    fn doubt(&self) -> Option<Doubt> {
        let in_text = self
            .routine
            .text_doubts
            .iter()
            .filter(|it| it.harmless_within.is_none())
            .map(|it| it.doubt.clone());
        let in_trace = self.trace.events.iter().filter_map(|(event, _)| match event {
            Event::Doubt(doubt) => Some(doubt.clone()),
            Event::Directive(id) => match &self.routine[*id].kind {
                StatementKind::Directive(found) if !found.is_self_contained => Some(Doubt::new(
                    Reason::Directive,
                    format!("the directive `{}` may order threads", found.text),
                )),
                _ => None,
            },
            _ => None,
        });
        in_text.chain(in_trace).min_by_key(|doubt| doubt.reason)
    }

    /// Whether callers know a variable as a shared one.
    fn is_exported(&self, id: VariableId) -> bool {
        matches!(&self.routine[id].storage, Storage::Shared(key) if self.routine.own_area.as_ref() != Some(&key.area))
    }

    fn position(&self, id: VariableId) -> Option<usize> {
        self.routine.parameters.iter().position(|&parameter| parameter == id)
    }

    pub(super) fn formula(&self, value: &Poly) -> Option<Formula> {
        let position = |atom: Atom| {
            let position = self.routine.parameters.iter().chain(&self.inputs).position(|id| id.0 == atom.0);
            position.filter(|_| {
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
            Origin::Variable(id) => match self.position(id).filter(|_| self.routine[id].is_argument) {
                Some(position) => (Object::Argument(position), Root::Variable(id)),
                None if self.is_exported(id) => {
                    (Object::Shared(Box::new(self.exported(id))), Root::Variable(id))
                }
                None => return,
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
        let fold = access
            .fold
            .clone()
            .filter(|_| access.defined_at == 0 && is_direct && parts.iter().all(Option::is_some));
        effects.add_reach(Reach { object, parts, ty, is_write: access.is_write, is_certain, fold });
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
