//! Turns a callee's summary and a call's arguments into expressions of the caller.

use super::{Beyond, Effects, Formula, Object, Reach, Sure};
use crate::algebra::{Fact, Poly};
use crate::ir::{Doubt, Expr, Name, Operator, Outside, Place, Range, Routine, Step, Touch, Type};
use crate::trace::Part;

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
    fn whole(place: &Place, is_element: bool) -> Place {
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
        // Formulas speak of the arguments on entry, so they cannot use what the call may change.
        let is_changed = |position| {
            self.reaches.iter().any(|reach| reach.is_write && reach.object == Object::Argument(position))
        };
        let writes_elsewhere =
            self.reaches.iter().any(|reach| reach.is_write && matches!(reach.object, Object::Shared(_)));
        for (position, argument) in arguments.iter().enumerate() {
            values[position].take_if(|_| {
                matches!(argument, Argument::Place { .. }) && (is_changed(position) || writes_elsewhere)
            });
        }
        let site = Site { effects: self, arguments: &arguments, values };
        steps.extend(self.sure.iter().filter_map(|(sure, gates)| site.sure(name, sure, gates, caller)));
        let (reads, writes): (Vec<_>, Vec<_>) = self.reaches.iter().partition(|reach| !reach.is_write);
        for reach in reads.into_iter().chain(writes) {
            steps.extend(site.place(reach, caller).map(|(place, is_exact)| {
                Expr::Touch(Box::new(Touch {
                    place,
                    is_write: reach.is_write,
                    is_certain: reach.is_certain && is_exact,
                    by: name.clone(),
                }))
            }));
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
        let result =
            self.result.as_ref().zip(self.result_type).and_then(|(result, ty)| site.expression(result, ty));
        steps.push(result.unwrap_or(Expr::Unknown(Vec::new())));
        Expr::Operation(Operator::Last, Type::Other, steps)
    }
}

fn has_range(place: &Place) -> bool {
    place.steps.iter().any(|step| matches!(step, Step::Range(_)))
}

struct Site<'a> {
    effects: &'a Effects,
    arguments: &'a [Argument],
    /// Each argument's value, where formulas may use it.
    values: Vec<Option<Expr>>,
}

impl Site<'_> {
    fn expression(&self, formula: &Formula, ty: Type) -> Option<Expr> {
        if let [(monomial, 1)] = formula.terms()
            && let ([atom], 0) = (&Poly::factors(monomial).collect::<Vec<_>>()[..], formula.constant_term())
        {
            return self.values.get(atom.0 as usize)?.clone();
        }
        formula.terms().iter().try_fold(
            Expr::Integer(formula.constant_term()),
            |sum, (monomial, coefficient)| {
                let product =
                    Poly::factors(monomial).try_fold(Expr::Integer(*coefficient), |product, atom| {
                        Some(Expr::binary(
                            Operator::Multiply,
                            ty,
                            product,
                            self.values.get(atom.0 as usize)?.clone()?,
                        ))
                    });
                Some(Expr::binary(Operator::Add, ty, sum, product?))
            },
        )
    }

    fn condition(&self, fact: &Fact) -> Option<Expr> {
        let all = |parts: &[Fact]| parts.iter().map(|part| self.condition(part)).collect::<Option<_>>();
        let compare = |operator, value| {
            Some(Expr::binary(
                operator,
                Type::INTEGER,
                Expr::Integer(0),
                self.expression(value, Type::INTEGER)?,
            ))
        };
        match fact {
            Fact::Zero(value) => compare(Operator::Equal, value),
            Fact::Nonnegative(value) => compare(Operator::LessOrEqual, value),
            Fact::All(parts) => Some(Expr::Operation(Operator::And, Type::Logical, all(parts)?)),
            Fact::Any(parts) => Some(Expr::Operation(Operator::Or, Type::Logical, all(parts)?)),
        }
    }

    /// An effect under its gates, and under a test of data, so that nothing takes it to happen always.
    fn sure(&self, by: &Name, sure: &Sure, gates: &[Fact], caller: &mut Routine) -> Option<Expr> {
        let effect = match sure {
            Sure::Stream(unit) => Expr::Outside(by.clone(), Outside::Stream(Some(Box::new(unit.clone())))),
            Sure::Reach(reach) => {
                let place = self
                    .first_element(reach)
                    .or_else(|| Some(self.place(reach, caller).filter(|found| found.1)?.0))?;
                Expr::Touch(Box::new(Touch {
                    place,
                    is_write: reach.is_write,
                    is_certain: true,
                    by: by.clone(),
                }))
            }
        };
        let conditions = gates
            .iter()
            .map(|gate| self.condition(gate))
            .chain([Some(Expr::Sometimes)])
            .collect::<Option<_>>()?;
        Some(Expr::Choice(Box::new([
            Expr::Operation(Operator::And, Type::Logical, conditions),
            effect,
            Expr::Integer(0),
        ])))
    }

    /// The first element of a Fortran argument, whatever shape the callee gives it.
    fn first_element(&self, reach: &Reach) -> Option<Place> {
        let Object::Argument(position) = reach.object else { return None };
        let Argument::Place { place, .. } = self.arguments.get(position)? else { return None };
        let first = |step: &Step| {
            if let Step::Range(range) = step { range.from.clone().map(Step::At) } else { Some(step.clone()) }
        };
        Some(Place { steps: place.steps.iter().map(first).collect::<Option<_>>()?, ..place.clone() })
    }

    /// The steps, and whether all of them are known.
    fn steps(&self, parts: &[Option<Part>]) -> (Vec<Step>, bool) {
        let step = |part: &Option<Part>| match part.as_ref()? {
            Part::At(subscript) => self.expression(subscript, Type::INTEGER).map(Step::At),
            Part::Field(name) => Some(Step::Field(name.clone())),
            Part::Somewhere => Some(Step::Somewhere),
            Part::Shape => Some(Step::Shape),
        };
        let steps: Vec<_> = parts.iter().map(step).collect();
        let is_known = steps.iter().all(Option::is_some);
        (steps.into_iter().map(|step| step.unwrap_or(Step::Range(Box::default()))).collect(), is_known)
    }

    /// The caller's place for what the callee reaches, and whether it is no larger.
    fn place(&self, reach: &Reach, caller: &mut Routine) -> Option<(Place, bool)> {
        let (steps, is_known) = self.steps(&reach.parts);
        let (position, place, is_element) = match reach.object {
            Object::Shared(ref variable) => {
                let id = caller.add_variable((**variable).clone());
                return Some((Place { steps, ty: reach.ty, ..caller.place(id) }, is_known));
            }
            Object::Pointee(position) => {
                return Some((
                    Place::pointee(self.values.get(position)?.clone()?, steps, reach.ty),
                    is_known,
                ));
            }
            Object::Argument(position) => match self.arguments.get(position)? {
                Argument::Place { place, is_element } => (position, place, *is_element),
                Argument::Value(_) | Argument::Absent => return None,
            },
        };
        let rank = self.effects.parameters[position].dimensions.len();
        let is_known = is_known && (rank > 0 || !has_range(place));
        let (subscripts, rest) = steps.split_at(rank.min(steps.len()));
        let element = if rank == 0 {
            Some(place.clone())
        } else {
            self.element(position, place, is_element, subscripts)
        };
        Some(match element.filter(|_| steps.len() >= rank) {
            // A callee may take its argument for another type.
            Some(element) if rest.is_empty() => {
                (element, is_known && (reach.ty == place.ty) && place.ty != Type::Other)
            }
            Some(element) => {
                (Place { steps: [&element.steps, rest].concat(), ty: reach.ty, ..element }, is_known)
            }
            None if steps.first() == Some(&Step::Shape) && !reach.is_write => return None,
            None => (Argument::whole(place, is_element), false),
        })
    }

    /// The part of an actual array that some subscripts of the dummy array stand for.
    fn element(
        &self,
        position: usize,
        actual: &Place,
        is_element: bool,
        subscripts: &[Step],
    ) -> Option<Place> {
        let dimensions = &self.effects.parameters[position].dimensions;
        let mut place = actual.clone();
        if let (true, [.., before, Step::At(_)]) = (is_element, &place.steps[..])
            && matches!(before, Step::At(_))
        {
            return None;
        }
        if let (true, Some(last @ Step::At(_))) = (is_element, place.steps.last_mut())
            && let Step::At(from) = last.clone()
        {
            *last = Step::Range(Box::new(Range { from: Some(from), ..Range::default() }));
        }
        let sections: Vec<&mut Step> =
            place.steps.iter_mut().filter(|step| matches!(step, Step::Range(_))).collect();
        if sections.len() != dimensions.len() || subscripts.len() != dimensions.len() {
            return None;
        }
        for (at, (section, subscript)) in sections.into_iter().zip(subscripts).enumerate() {
            let (Step::Range(range), (lower, upper)) = (&*section, &dimensions[at]) else { return None };
            let declared = |bound: &Option<Formula>| self.expression(bound.as_ref()?, Type::INTEGER);
            if let Some(upper) = upper.as_ref().filter(|_| at + 1 < dimensions.len()) {
                // Columns line up only if they are equally long.
                let ends = declared(lower).zip(declared(upper))?;
                (range.stride.is_none() && range.from == Some(ends.0) && range.to == Some(ends.1))
                    .then_some(())?;
            }
            match subscript {
                Step::At(subscript) => {
                    let offset =
                        Expr::binary(Operator::Subtract, Type::INTEGER, subscript.clone(), declared(lower)?);
                    let distance = Expr::binary(
                        Operator::Multiply,
                        Type::INTEGER,
                        offset,
                        range.stride.clone().unwrap_or(Expr::Integer(1)),
                    );
                    *section =
                        Step::At(Expr::binary(Operator::Add, Type::INTEGER, range.from.clone()?, distance));
                }
                Step::Range(_) => {}
                _ => return None,
            }
        }
        Some(place)
    }
}
