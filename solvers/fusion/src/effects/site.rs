//! One call: what the callee's formulas and objects are in the caller's terms.

use super::{Argument, Effects, Formula, Object, Reach, Sure};
use crate::algebra::{Fact, Poly};
use crate::ir::{Expr, Name, Operator, Outside, Place, Range, Routine, Step, Touch, Type};
use crate::trace::Part;

pub fn has_range(place: &Place) -> bool {
    place.steps.iter().any(|step| matches!(step, Step::Range(_)))
}

pub struct Site<'a> {
    pub effects: &'a Effects,
    pub arguments: &'a [Argument],
    /// The value of each atom of a formula, where it is known.
    pub values: Vec<Option<Expr>>,
}

impl Site<'_> {
    pub fn effect(&self, by: &Name, reach: &Reach, caller: &mut Routine) -> Option<Expr> {
        let (place, is_exact) = self.place(reach, caller)?;
        let Some(fold) = reach.fold.as_ref().filter(|_| is_exact) else {
            let is_certain = reach.is_certain && is_exact;
            return Some(Expr::Touch(Box::new(Touch {
                place,
                is_write: reach.is_write,
                is_certain,
                by: by.clone(),
            })));
        };
        // An update stays one, so that it can be seen to commute. Only the sign of a constant matters.
        let operand = if fold.sign == 0 { Expr::Unknown(Vec::new()) } else { Expr::Integer(fold.sign) };
        let update =
            Expr::assign(place.clone(), Expr::binary(fold.operator.clone(), place.ty, Expr::Old, operand));
        let happens = if reach.is_certain { Expr::Sometimes } else { Expr::Undecided };
        reach
            .is_write
            .then(|| Expr::Choice(Box::new([happens, Expr::Integer(0).after(update), Expr::Integer(0)])))
    }

    pub fn expression(&self, formula: &Formula, ty: Type) -> Option<Expr> {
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
    pub fn sure(&self, by: &Name, sure: &Sure, gates: &[Fact], caller: &mut Routine) -> Option<Expr> {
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
