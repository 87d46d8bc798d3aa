//! Values, with C's conversions.

use highwater_fusion::ir::{self, Assignment, Expr, Name, Operator};

use super::places::Lvalue;
use super::{Lowering, neutral};
use crate::code::c::syntax::{self, DeclarationKind, ExprKind, Type, TypeKind};
use crate::code::c::{constant, standard};

pub type Typed = (Expr, Type);

/// By the usual arithmetic conversions.
pub fn common_type(left: &Type, right: &Type) -> Type {
    let promoted = |ty: &Type| match ty.kind {
        TypeKind::Bool | TypeKind::Integer { bits: ..32, .. } => Type::INT.kind,
        _ => ty.kind.clone(),
    };
    match (promoted(left), promoted(right)) {
        (
            TypeKind::Integer { bits, is_signed },
            TypeKind::Integer { bits: other, is_signed: other_is_signed },
        ) => {
            let (bits, is_unsigned) = (bits, !is_signed).max((other, !other_is_signed));
            Type::integer(bits, !is_unsigned)
        }
        (
            TypeKind::Real { bits, is_complex },
            TypeKind::Real { bits: other, is_complex: other_is_complex },
        ) => TypeKind::Real { bits: bits.max(other), is_complex: is_complex || other_is_complex }.into(),
        (TypeKind::Integer { .. }, other) | (other, _) => other.into(),
    }
}

pub fn convert((value, from): Typed, to: &Type) -> Expr {
    let converted = |operator, value| Expr::Operation(operator, neutral(to), vec![value]);
    match (&from.kind, &to.kind) {
        (from, to) if from == to && !matches!(from, TypeKind::Pointer(_)) => value,
        (_, TypeKind::Bool) => truth((value, from)).negated().negated(),
        (TypeKind::Bool, TypeKind::Integer { .. }) => value,
        (
            TypeKind::Integer { bits, is_signed },
            TypeKind::Integer { bits: wanted, is_signed: wants_sign },
        ) => match bits.cmp(wanted) {
            std::cmp::Ordering::Less if !is_signed => converted(Operator::Widen, value),
            _ if *wanted >= 32.max(*bits) || bits < wanted && *wants_sign => value,
            _ if *wanted >= 32 && matches!(value.as_constant(), Some(0..0x8000_0000)) => value,
            _ => converted(Operator::Convert, value),
        },
        (TypeKind::Pointer(from), TypeKind::Pointer(to))
            if std::rc::Rc::ptr_eq(from, to) || is_same_layout(from, to) || is_new_memory(&value) =>
        {
            value
        }
        (_, TypeKind::Pointer(_)) if value == Expr::Integer(0) => value,
        (TypeKind::Pointer(_), TypeKind::Unknown(_)) => Expr::Unknown(vec![value]),
        (_, TypeKind::Array(_) | TypeKind::Record(_) | TypeKind::Unknown(_)) => value,
        _ => converted(Operator::Convert, value),
    }
}

fn is_new_memory(value: &Expr) -> bool {
    matches!(value, Expr::Operation(Operator::Last, _, parts) if matches!(parts.last(), Some(Expr::Allocation(_))))
}

/// Arrays' lengths are not kept, so pointers to arrays are known to step alike only if they share a declaration.
fn is_same_layout(one: &Type, other: &Type) -> bool {
    match (&one.kind, &other.kind) {
        (TypeKind::Pointer(one), TypeKind::Pointer(other)) => is_same_layout(one, other),
        (one, other) => one == other && !matches!(one, TypeKind::Array(_)),
    }
}

/// Whether a value is not zero.
fn truth((value, ty): Typed) -> Expr {
    match neutral(&ty) {
        ir::Type::Integer { .. } | ir::Type::Logical => value,
        other => Expr::binary(Operator::Equal, other, value, Expr::Integer(0)).negated(),
    }
}

fn arithmetic(operator: &str, left: Typed, right: Typed) -> Typed {
    let is_pointer = |typed: &Typed| matches!(typed.1.kind, TypeKind::Pointer(_));
    let is_comparison = matches!(operator, "<" | ">" | "<=" | ">=" | "==" | "!=");
    let opaque = || Operator::Pure(operator.into());
    match (is_pointer(&left), is_pointer(&right)) {
        (true, true) if !is_comparison => {
            return (Expr::binary(opaque(), ir::Type::INTEGER, left.0, right.0), Type::integer(64, true));
        }
        (false, true) if !is_comparison => return arithmetic(operator, right, left),
        (true, false) if !is_comparison => {
            return (
                Expr::binary(
                    crate::code::arithmetic(operator).unwrap_or_else(opaque),
                    ir::Type::Pointer,
                    left.0,
                    right.0,
                ),
                left.1,
            );
        }
        _ => {}
    }
    if let ("<<" | ">>", ty) = (operator, common_type(&left.1, &Type::INT)) {
        let factor = right.0.as_constant().filter(|count| (0..31).contains(count) && operator == "<<");
        let (operator, right) =
            factor.map_or((opaque(), right.0), |count| (Operator::Multiply, Expr::Integer(1 << count)));
        return (Expr::binary(operator, neutral(&ty), left.0, right), ty);
    }
    let ty = common_type(&left.1, &right.1);
    let [left, right] = [left, right]
        .map(|operand| if neutral(&ty) == ir::Type::Pointer { operand.0 } else { convert(operand, &ty) });
    let build = |operator, left, right| Expr::binary(operator, neutral(&ty), left, right);
    let value = match operator {
        "<" => build(Operator::Less, left, right),
        ">" => build(Operator::Less, right, left),
        "<=" => build(Operator::LessOrEqual, left, right),
        ">=" => build(Operator::LessOrEqual, right, left),
        "==" => build(Operator::Equal, left, right),
        "!=" => build(Operator::Equal, left, right).negated(),
        other => build(crate::code::arithmetic(other).unwrap_or_else(opaque), left, right),
    };
    (value, if is_comparison { Type::INT } else { ty })
}

impl Lowering<'_> {
    pub(super) fn converted(&mut self, expr: &syntax::Expr, to: &Type) -> Expr {
        convert(self.value(expr), to)
    }

    pub(super) fn condition(&mut self, expr: &syntax::Expr) -> Expr {
        truth(self.value(expr))
    }

    pub(super) fn value(&mut self, expr: &syntax::Expr) -> Typed {
        if let Some(constant) = self.named_constant(expr) {
            return constant;
        }
        if let Some(lvalue) = self.lvalue(expr) {
            return lvalue.value();
        }
        match &expr.kind {
            ExprKind::Number(text) => literal(text),
            ExprKind::String(text) => (Expr::Constant(text.clone()), Type::integer(8, true).pointer_to()),
            ExprKind::Size(text) => (
                Expr::Operation(
                    Operator::Widen,
                    neutral(&Type::integer(64, false)),
                    vec![Expr::Constant(text.clone())],
                ),
                Type::integer(64, false),
            ),
            ExprKind::Prefix(operator, operand) => self.prefix(operator, operand),
            ExprKind::Postfix(operator, operand) => self.assign(operand, &operator[..1], None, true),
            ExprKind::Binary(operator, parts) => self.binary(operator, &parts[0], &parts[1]),
            ExprKind::Conditional(parts) => {
                let (holds, if_so, if_not) =
                    (self.condition(&parts[0]), self.value(&parts[1]), self.value(&parts[2]));
                let ty = common_type(&if_so.1, &if_not.1);
                (Expr::choice(holds, convert(if_so, &ty), convert(if_not, &ty)), ty)
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments),
            ExprKind::Cast(ty, operand) if matches!(operand.kind, ExprKind::List(_)) => {
                (self.value(operand).0, ty.clone())
            }
            ExprKind::Cast(ty, operand) => (self.converted(operand, ty), ty.clone()),
            ExprKind::List(items) => {
                (Expr::Unknown(items.iter().map(|item| self.value(item).0).collect()), TypeKind::Void.into())
            }
            ExprKind::Name(name, _) => {
                (Expr::Constant(name.clone()), Type::from(TypeKind::Void).pointer_to())
            }
            ExprKind::Type | ExprKind::Index(_) | ExprKind::Member(..) => {
                (Expr::Undecided, TypeKind::Void.into())
            }
        }
    }

    pub(super) fn named_constant(&self, expr: &syntax::Expr) -> Option<Typed> {
        match &expr.kind {
            ExprKind::Name(name, None) if matches!(&**name, "NULL" | "false" | "true") => {
                Some((Expr::Integer((name == "true").into()), Type::INT))
            }
            ExprKind::Name(name, None) => {
                Some((Expr::Constant(name.clone()), standard::constant_named(name)?))
            }
            ExprKind::Name(name, Some(id)) => {
                let declaration = &self.file.unit.declarations[*id];
                let (ty, qualifiers) = (&declaration.ty, declaration.ty.qualifiers);
                let is_number = matches!(ty.kind, TypeKind::Integer { .. } | TypeKind::Real { .. });
                let is_fixed = is_number
                    && declaration.kind != DeclarationKind::Automatic
                    && qualifiers.is_const
                    && !qualifiers.is_volatile;
                let value = declaration.value.map_or_else(
                    || Expr::Constant(format!("{name} {:x} {id}", self.file.key).into()),
                    Expr::Integer,
                );
                (is_fixed || declaration.kind == DeclarationKind::Enumerator).then(|| (value, ty.clone()))
            }
            _ => None,
        }
    }

    fn prefix(&mut self, operator: &Name, operand: &syntax::Expr) -> Typed {
        match &**operator {
            "++" | "--" => self.assign(operand, &operator[..1], None, false),
            "!" => (self.condition(operand).negated(), Type::INT),
            "&" => match self.lvalue(operand) {
                Some(lvalue) => {
                    let ty = lvalue.ty.clone().pointer_to();
                    (lvalue.used(Expr::Address), ty)
                }
                None => (Expr::Unknown(vec![self.value(operand).0]), Type::from(TypeKind::Void).pointer_to()),
            },
            _ => {
                let (value, ty) = self.value(operand);
                let promoted = common_type(&ty, &Type::INT);
                match (&**operator, neutral(&promoted)) {
                    ("+", _) => (value, promoted),
                    ("-", ty @ ir::Type::Integer { .. }) => {
                        (Expr::binary(Operator::Subtract, ty, Expr::Integer(0), value), promoted)
                    }
                    (_, ty) => (Expr::Operation(Operator::Pure(operator.clone()), ty, vec![value]), promoted),
                }
            }
        }
    }

    fn binary(&mut self, operator: &Name, left: &syntax::Expr, right: &syntax::Expr) -> Typed {
        match &**operator {
            "," => {
                let (effect, (value, ty)) = (self.value(left).0, self.value(right));
                (value.after(effect), ty)
            }
            "&&" | "||" => {
                let connective = if operator == "&&" { Operator::AndThen } else { Operator::OrElse };
                (
                    Expr::binary(connective, ir::Type::Logical, self.condition(left), self.condition(right)),
                    Type::INT,
                )
            }
            "<=" | ">=" | "==" | "!=" => arithmetic(operator, self.value(left), self.value(right)),
            _ => match operator.strip_suffix('=') {
                Some(combining) => self.assign(left, combining, Some(right), false),
                None => arithmetic(operator, self.value(left), self.value(right)),
            },
        }
    }

    /// `combining` is empty for a plain assignment. No operand is 1.
    fn assign(
        &mut self,
        target: &syntax::Expr,
        combining: &str,
        operand: Option<&syntax::Expr>,
        yields_old: bool,
    ) -> Typed {
        let target: Lvalue = self.lvalue(target).unwrap_or_else(|| self.in_temporary(target));
        let ty = target.ty.clone();
        let value = match operand {
            Some(operand) if combining.is_empty() => self.converted(operand, &ty),
            _ => {
                let operand = operand.map_or((Expr::Integer(1), Type::INT), |operand| self.value(operand));
                convert(arithmetic(combining, (Expr::Old, ty.clone()), operand), &ty)
            }
        };
        (target.used(|target| Expr::Assign(Box::new(Assignment { target, value, yields_old }))), ty)
    }
}

fn literal(text: &Name) -> Typed {
    match constant::integer_literal(text) {
        // As an unsigned number, a large one may stand for a small negative one.
        Some((Some(value), ty))
            if value < 1 << 31 || matches!(ty.kind, TypeKind::Integer { is_signed: true, .. }) =>
        {
            (Expr::Integer(value), ty)
        }
        Some((_, ty)) => (Expr::Constant(text.clone()), ty),
        None => (
            Expr::Constant(text.clone()),
            TypeKind::Real { bits: if text.ends_with(['f', 'F']) { 32 } else { 64 }, is_complex: false }
                .into(),
        ),
    }
}
