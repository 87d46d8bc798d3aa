//! Evaluates expressions to polynomials, and conditions to facts.

use super::atoms::Key;
use super::state::Slot;
use super::{Event, Fold, Manner, Nature, Walker};
use crate::algebra::{Fact, Poly};
use crate::ir::{Assignment, Expr, Operator, Outside, Place, Type};

/// An unsigned value that has wrapped around is at least this.
const WRAPPED: i64 = 1 << 31;

const UNSIGNED: Type = Type::Integer { bits: 64, is_signed: false };

impl Walker<'_> {
    /// Evaluates an expression whose value is not used.
    pub(super) fn effect(&mut self, expr: &Expr) {
        match expr {
            Expr::Assign(assignment) => {
                let Assignment { target, value, .. } = &**assignment;
                self.assign(assignment, fold_in(target, value, Some(target.ty)));
            }
            Expr::Operation(Operator::Last, _, parts) => parts.iter().for_each(|part| self.effect(part)),
            _ => drop(self.value(expr)),
        }
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Poly {
        match expr {
            Expr::Integer(value) => (*value).into(),
            Expr::Constant(text) => {
                self.trace.atoms.derive(Key::Constant(text.clone()), Type::Other, |_| None)
            }
            Expr::Read(place) => {
                let location = self.location(place);
                self.read(place, location)
            }
            Expr::Old => self.old_values.last().cloned().unwrap_or_default(),
            Expr::Address(place) => self.address(place),
            Expr::Allocation(_) => self.opaque(Type::Pointer),
            Expr::Operation(Operator::Last, _, parts) => {
                let Some((last, before)) = parts.split_last() else { return Poly::default() };
                before.iter().for_each(|part| self.effect(part));
                self.value(last)
            }
            Expr::Operation(operator, ty, operands) => match self.comparison(operator, *ty, operands) {
                Some(holds) => self.select(holds, 1.into(), 0.into(), Type::Logical),
                None => {
                    let operands = operands.iter().map(|operand| self.value(operand)).collect();
                    self.operate(operator, *ty, operands)
                }
            },
            Expr::Choice(parts) => {
                let holds = self.condition(&parts[0]);
                let (end, if_so) = self.side_branch(holds.clone(), |walker| walker.value(&parts[1]));
                let if_not = self.value(&parts[2]);
                self.join(Vec::from_iter(end));
                let atoms = &self.trace.atoms;
                if if_so.atoms().chain(if_not.atoms()).any(|atom| atoms[atom].ty == Type::Pointer) {
                    return self.opaque(Type::Pointer);
                }
                let is_natural = atoms.is_natural(&if_so) && atoms.is_natural(&if_not);
                self.select(holds, if_so, if_not, if is_natural { UNSIGNED } else { Type::INTEGER })
            }
            Expr::Assign(assignment) => self.assign(assignment, None),
            Expr::Touch(touch) => {
                self.touch(touch);
                Poly::default()
            }
            Expr::Outside(by, effect) => {
                self.outside(by, effect);
                Poly::default()
            }
            Expr::Unknown(parts) => {
                parts.iter().for_each(|part| drop(self.value(part)));
                self.data(Type::Other)
            }
            Expr::Sometimes => self.unknown(Nature::Chance, Type::Logical),
            Expr::Undecided => self.opaque(Type::Logical),
            Expr::Doubt(doubt) => {
                self.note(Event::Doubt(doubt.clone()));
                self.opaque(Type::Other)
            }
        }
    }

    fn assign(&mut self, Assignment { target, value, yields_old }: &Assignment, fold: Option<Fold>) -> Poly {
        let (location, first) = (self.location(target), self.trace.accesses.len());
        let old = if uses_old(value) { self.read(target, location.clone()) } else { Poly::default() };
        self.old_values.push(old);
        let events = self.trace.events.len();
        let mut new = self.value(value);
        let old = self.old_values.pop().unwrap_or_default();
        let doubtful =
            target.first_variable().map(|id| &self.routine[id]).filter(|variable| variable.doubt.is_some());
        let is_trusted = doubtful.is_some() || !self.has_doubt_since(events);
        let is_address = new.atoms().any(|atom| self.trace.atoms[atom].ty == Type::Pointer);
        if !is_trusted || target.ty == Type::Pointer && !is_address {
            new = self.opaque(target.ty);
        }
        let own_read =
            (first..self.trace.accesses.len()).find(|&at| self.trace.accesses[at].location == location);
        let (scalar, is_exact) = (self.scalar(&location), location.is_exact());
        self.write(target, location, Some(new.clone()), Manner::Direct);
        if let (Some(fold), Some(read), true) = (fold, own_read, is_exact && !target.is_volatile) {
            let write = self.trace.accesses.len() - 1;
            [read, write].into_iter().for_each(|at| self.trace.accesses[at].fold = Some(fold.clone()));
            // What is read after an update still comes in part from before it.
            if let Some(id) = scalar {
                let value = self.trace.state.get(id).value.clone();
                self.trace.state.set(id, Slot { value, defined_at: self.trace.accesses[read].defined_at });
            }
        }
        if let Some(doubtful) = doubtful {
            // It may be a pointer.
            self.outside(&doubtful.name, &Outside::Pointee(Type::Other, true));
        }
        if *yields_old { old } else { new }
    }

    fn has_doubt_since(&self, events: usize) -> bool {
        self.trace.events[events..].iter().any(|(event, _)| matches!(event, Event::Doubt(_)))
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> Fact {
        let events = self.trace.events.len();
        let compared = match expr {
            Expr::Integer(1) => return Fact::TRUE,
            Expr::Operation(operator, ty, operands) => self.comparison(operator, *ty, operands),
            _ => None,
        };
        let holds = compared.unwrap_or_else(|| {
            let value = self.value(expr);
            if self.trace.atoms.is_natural(&value) {
                Fact::positive(&value)
            } else {
                Fact::Zero(value).negated()
            }
        });
        if self.has_doubt_since(events) { Fact::positive(&self.data(Type::Logical)) } else { holds }
    }

    /// Evaluates an operation if it is a comparison or a connective.
    fn comparison(&mut self, operator: &Operator, ty: Type, operands: &[Expr]) -> Option<Fact> {
        Some(match (operator, operands) {
            (Operator::Not, [operand]) => self.condition(operand).negated(),
            (Operator::And, _) => Fact::All(operands.iter().map(|operand| self.condition(operand)).collect()),
            (Operator::Or, _) => Fact::Any(operands.iter().map(|operand| self.condition(operand)).collect()),
            (Operator::AndThen | Operator::OrElse, [left, right]) => {
                let left = self.condition(left);
                let goes_on = if *operator == Operator::AndThen { left.clone() } else { left.negated() };
                let (end, right) = self.side_branch(goes_on, |walker| walker.condition(right));
                self.join(Vec::from_iter(end));
                if *operator == Operator::AndThen {
                    Fact::All(vec![left, right])
                } else {
                    Fact::Any(vec![left, right])
                }
            }
            (Operator::Less | Operator::LessOrEqual | Operator::Equal, [left, right]) => {
                let (mut left, mut right) = (self.value(left), self.value(right));
                if !self.trace.atoms.keeps_values {
                    return Some(Fact::Any(Vec::new()));
                }
                if !ty.is_integer() {
                    return Some(Fact::positive(&self.function(operator, Type::Logical, vec![left, right])));
                }
                if ty.is_unsigned() && *operator != Operator::Equal {
                    (left, right) = (self.natural(left), self.natural(right));
                }
                match operator {
                    Operator::Less => Fact::below(&left, &right),
                    Operator::LessOrEqual => Fact::at_most(&left, &right),
                    _ => Fact::equal(&left, &right),
                }
            }
            _ => return None,
        })
    }

    fn select(&mut self, holds: Fact, if_so: Poly, if_not: Poly, ty: Type) -> Poly {
        let define = |value: &Poly| Some(choice(value, &holds, &if_so, &if_not));
        let key =
            Key::Truth(Fact::All(vec![holds.clone(), Fact::Zero(if_so.clone()), Fact::Zero(if_not.clone())]));
        self.trace.atoms.derive(key, ty, define)
    }

    /// Unsigned values are kept as if they were signed. This is the number that one really is.
    pub(super) fn natural(&mut self, value: Poly) -> Poly {
        if self.trace.atoms.is_natural(&value) {
            return value;
        }
        let key = Key::Operation(Operator::Widen, UNSIGNED, vec![value.clone()]);
        self.trace.atoms.derive(key, UNSIGNED, |natural| {
            let kept = Fact::All(vec![Fact::Nonnegative(value.clone()), Fact::equal(natural, &value)]);
            let wrapped = Fact::All(vec![Fact::negative(&value), Fact::at_most(&WRAPPED.into(), natural)]);
            Some(Fact::Any(vec![kept, wrapped]))
        })
    }

    pub(super) fn operate(&mut self, operator: &Operator, ty: Type, mut operands: Vec<Poly>) -> Poly {
        if !self.trace.atoms.keeps_values {
            return Poly::default();
        }
        if !(ty.is_integer() || ty == Type::Pointer) {
            return self.function(operator, ty, operands);
        }
        let is_ring = matches!(operator, Operator::Add | Operator::Subtract | Operator::Multiply);
        if ty.is_unsigned() && !is_ring && *operator != Operator::Convert || *operator == Operator::Widen {
            operands = operands.into_iter().map(|operand| self.natural(operand)).collect();
        }
        let value = match (operator, &operands[..]) {
            (Operator::Add, [left, right]) => Some(left.clone() + right),
            (Operator::Subtract, [left, right]) => Some(left - right),
            (Operator::Multiply, [left, right]) => Some(left.clone() * right),
            (Operator::Widen, [value]) => Some(value.clone()),
            (Operator::Convert, [value]) if matches!(value.as_constant(), Some(0..128)) => {
                Some(value.clone())
            }
            (Operator::Absolute, [value]) => {
                Some(self.extreme(&Operator::Maximum, ty, value.clone(), -value))
            }
            (Operator::Minimum | Operator::Maximum, [left, right]) => {
                Some(self.extreme(operator, ty, left.clone(), right.clone()))
            }
            (_, [left, right]) => match (left.as_constant(), right.as_constant(), operator) {
                (Some(left), Some(right), _) => operator.fold(left, right).map(Poly::from),
                (_, Some(divisor), Operator::Divide) => self.quotient(left, divisor, ty),
                (_, Some(divisor), Operator::Remainder) => {
                    self.quotient(left, divisor, ty).map(|quotient| left - &(quotient * &divisor.into()))
                }
                _ => None,
            },
            _ => None,
        };
        // A large factor would wrap around at once.
        let is_small = |value: &Poly| {
            let coefficients = value.terms().iter().map(|term| term.1).chain([value.constant_term()]);
            !ty.is_unsigned()
                || coefficients.into_iter().all(|coefficient| (-WRAPPED..WRAPPED).contains(&coefficient))
        };
        value
            .filter(|value| !value.is_lost() && is_small(value))
            .unwrap_or_else(|| self.function(operator, ty, operands))
    }

    fn extreme(&mut self, operator: &Operator, ty: Type, one: Poly, other: Poly) -> Poly {
        let (small, large) = if one <= other { (one, other) } else { (other, one) };
        let (if_ordered, if_not) =
            if *operator == Operator::Minimum { (&small, &large) } else { (&large, &small) };
        match (&large - &small).as_constant() {
            Some(0..) => if_ordered.clone(),
            Some(_) => if_not.clone(),
            None => self.select(Fact::at_most(&small, &large), if_ordered.clone(), if_not.clone(), ty),
        }
    }

    fn quotient(&mut self, dividend: &Poly, divisor: i64, ty: Type) -> Option<Poly> {
        let slack = Poly::from(divisor.checked_abs().filter(|&size| size > 0)? - 1);
        if let Some(exact) = dividend.divide_exactly(divisor) {
            return Some(exact);
        }
        let key = Key::Operation(Operator::Divide, ty, vec![dividend.clone(), divisor.into()]);
        Some(self.trace.atoms.derive(key, ty, |quotient| {
            let remainder = dividend - &(quotient.clone() * &divisor.into());
            let with_sign = |sign: i64| {
                let [dividend, remainder] = [dividend, &remainder].map(|value| value.clone() * &sign.into());
                Fact::All(vec![
                    Fact::Nonnegative(dividend),
                    Fact::at_most(&remainder, &slack),
                    Fact::Nonnegative(remainder),
                ])
            };
            Some(Fact::Any(vec![with_sign(1), with_sign(-1)]))
        }))
    }

    /// A value of which only this is known: equal operands give equal values.
    fn function(&mut self, operator: &Operator, ty: Type, operands: Vec<Poly>) -> Poly {
        let atoms = &self.trace.atoms;
        let is_new_data = |atom| {
            atoms[atom].nature == Nature::Data && atoms[atom].variable.is_none() && atoms[atom].ty.is_real()
        };
        if ty.is_real() && operands.iter().flat_map(Poly::atoms).any(is_new_data) {
            return self.data(ty);
        }
        self.trace.atoms.derive(Key::Operation(operator.clone(), ty, operands), ty, |_| None)
    }
}

fn choice(value: &Poly, holds: &Fact, if_so: &Poly, if_not: &Poly) -> Fact {
    let case = |holds: Fact, result| Fact::All(vec![holds, Fact::equal(value, result)]);
    Fact::Any(vec![case(holds.clone(), if_so), case(holds.negated(), if_not)])
}

fn uses_old(value: &Expr) -> bool {
    match value {
        Expr::Operation(_, _, operands) => operands.iter().any(uses_old),
        other => *other == Expr::Old,
    }
}

/// How the value combines the target's old value with others, if it is such an update.
/// `exact_type` is the type that it must compute in; with none, any integer will do.
fn fold_in(target: &Place, value: &Expr, exact_type: Option<Type>) -> Option<Fold> {
    let Expr::Operation(operator, ty, operands) = value else { return None };
    if *operator == Operator::Convert && ty.is_unsigned() && *ty == target.ty {
        // Dropping high bits commutes with all but a comparison.
        let fold = fold_in(target, operands.first()?, None)?;
        return (!matches!(fold.operator, Operator::Minimum | Operator::Maximum)).then_some(fold);
    }
    let is_old =
        |operand: &Expr| *operand == Expr::Old || matches!(operand, Expr::Read(place) if place == target);
    let (kind, candidates) = match operator {
        Operator::Subtract => (Operator::Add, operands.get(..1)?),
        Operator::Add | Operator::Multiply | Operator::Minimum | Operator::Maximum => {
            (operator.clone(), &operands[..])
        }
        Operator::And | Operator::Or | Operator::BitAnd | Operator::BitOr | Operator::BitXor => {
            (operator.clone(), &operands[..])
        }
        _ => return None,
    };
    if exact_type.map_or(!ty.is_integer(), |exact| *ty != exact) {
        return None;
    }
    let Some(old) = candidates.iter().position(is_old) else {
        let inner = candidates
            .iter()
            .find_map(|operand| fold_in(target, operand, exact_type).filter(|fold| fold.operator == kind));
        return inner.map(|fold| Fold { sign: 0, ..fold });
    };
    let added = operands.get(1 - old.min(1)).and_then(Expr::as_constant).filter(|_| kind == Operator::Add);
    let sign = added.map_or(0, i64::signum) * if *operator == Operator::Subtract { -1 } else { 1 };
    Some(Fold { operator: kind, sign })
}
