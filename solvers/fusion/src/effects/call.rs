//! Turns a callee's summary and a call's arguments into expressions of the caller.

use super::site::{Site, has_range};
use super::{Beyond, Effects};
use crate::ir::{Doubt, Expr, Name, Operator, Outside, Place, Routine, Step, Type};

/// What a call passes.
#[derive(Clone, Debug)]
pub enum Argument {
    /// A value, or the address that C passes for an array.
    Value(Expr),
    /// A Fortran variable, element or section. A section has a range for each of its dimensions.
    Place {
        /// The memory.
        place: Place,
        /// Whether a callee that takes an array sees the elements that follow it.
        is_element: bool,
    },
    /// An optional argument that is left out.
    Absent,
}

impl Argument {
    /// All that a callee could reach through it.
    pub(super) fn whole(place: &Place, is_element: bool) -> Place {
        let mut place = place.clone();
        let subscripts =
            place.steps.iter_mut().rev().take_while(|step| is_element && matches!(step, Step::At(_)));
        subscripts.for_each(|step| *step = Step::Range(Box::default()));
        place
    }

    /// What a callee that may read it, and perhaps write it, does with it.
    pub fn used(&self, by: &Name, may_write: bool, is_scalar: bool) -> Expr {
        match self {
            Self::Value(value) => value.clone(),
            Self::Absent => Expr::Integer(0),
            Self::Place { place, is_element } => {
                let whole = Self::whole(place, *is_element && !is_scalar);
                let writes = may_write.then(|| Expr::touch(whole.clone(), true, by));
                Expr::Unknown(
                    [Self::subscripts(place), Expr::touch(whole, false, by)]
                        .into_iter()
                        .chain(writes)
                        .collect(),
                )
            }
        }
    }

    /// Evaluates its subscripts, whatever the callee does.
    fn subscripts(place: &Place) -> Expr {
        let mut parts = Vec::new();
        place.for_each_part(&mut |part| parts.push(part.clone()));
        Expr::Operation(Operator::Last, Type::Other, parts)
    }
}

impl Effects {
    /// A call of a routine of which nothing is known.
    pub fn unknown_call(name: &Name, arguments: &[Argument]) -> Expr {
        let used = arguments.iter().map(|argument| argument.used(name, true, false));
        Expr::Unknown(used.chain([Expr::Outside(name.clone(), Outside::Anything)]).collect())
    }

    /// A call of the routine, as an expression of the caller, which gains the variables that it needs.
    pub fn call(&self, name: &Name, arguments: Vec<Argument>, caller: &mut Routine) -> Expr {
        let mut steps = Vec::new();
        let mut values = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            let parameter = self.parameters.get(position);
            values.push(match (argument, parameter) {
                (Argument::Value(value), Some(parameter)) => {
                    let copy = caller.add_temporary_for(value, parameter.ty);
                    steps.push(Expr::assign(copy.clone(), value.clone()));
                    let copy = Expr::Read(copy);
                    steps.extend(parameter.is_captured.then(|| Expr::Unknown(vec![copy.clone()])));
                    Some(copy)
                }
                (Argument::Place { place, .. }, Some(parameter)) => {
                    steps.push(if parameter.is_by_value {
                        argument.used(name, false, true)
                    } else {
                        Argument::subscripts(place)
                    });
                    ((place.ty.is_integer() || place.ty == Type::Logical)
                        && parameter.dimensions.is_empty()
                        && !has_range(place))
                    .then(|| Expr::Read(place.clone()))
                }
                (extra, _) => {
                    steps.push(Expr::Unknown(vec![extra.used(name, true, false)]));
                    None
                }
            });
        }
        // An input that the call changes is unknown from then on, which errs on the safe side.
        values.resize(self.parameters.len(), None);
        for input in &self.inputs {
            let input = caller.add_variable(input.clone());
            values.push(Some(Expr::Read(caller.place(input))));
        }
        let site = Site { effects: self, arguments: &arguments, values };
        steps.extend(self.sure.iter().filter_map(|(sure, gates)| site.sure(name, sure, gates, caller)));
        let (reads, writes): (Vec<_>, Vec<_>) = self.reaches.iter().partition(|reach| !reach.is_write);
        for reach in reads.into_iter().chain(writes) {
            steps.extend(site.effect(name, reach, caller));
        }
        steps.extend(self.outside.iter().map(|(by, beyond)| match beyond {
            Beyond::Effect(effect @ (Outside::Anything | Outside::Reads)) => {
                Expr::Outside(by.clone(), effect.clone())
            }
            Beyond::Effect(effect) => Expr::Outside(name.clone(), effect.clone()),
            Beyond::Doubt(doubt) if doubt.message.starts_with("in `") => Expr::Doubt(doubt.clone()),
            Beyond::Doubt(doubt) => {
                Expr::Doubt(Doubt::new(doubt.reason, format!("in `{by}`, {}", doubt.message)))
            }
        }));
        let result = self.result.as_ref().and_then(|(result, ty)| site.expression(result, *ty));
        steps.push(result.unwrap_or(Expr::Unknown(Vec::new())));
        Expr::Operation(Operator::Last, Type::Other, steps)
    }
}
