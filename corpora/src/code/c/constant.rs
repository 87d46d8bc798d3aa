//! Integer constants, and constant expressions on them.

use super::syntax::{Declaration, Expr, ExprKind, Type};
use crate::code::arithmetic;

/// The value and type of an integer or character literal. A value that needs all 64 bits is `None`.
pub fn integer_literal(text: &str) -> Option<(Option<i64>, Type)> {
    if text.ends_with('\'') {
        let plain =
            text.strip_prefix('\'').filter(|rest| rest.len() == 2).map(|rest| i64::from(rest.as_bytes()[0]));
        return Some((plain.or((text == r"'\0'").then_some(0)), Type::INT));
    }
    let text = text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let (radix, number) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        [b'0', ..] => (8, digits),
        _ => (10, digits),
    };
    let value = u64::from_str_radix(number, radix).ok()?;
    let suffix = &text[digits.len()..];
    let may_be_unsigned = suffix.contains('u') || radix != 10;
    let bits = if suffix.contains('l') || value >> (31 + u32::from(may_be_unsigned)) > 0 { 64 } else { 32 };
    Some((value.try_into().ok(), Type::integer(bits, !suffix.contains('u') && value >> (bits - 1) == 0)))
}

/// Whether an array's length reads no memory and has no effect. It may use the names that `is_given` accepts.
pub fn is_fixed(length: &Expr, declarations: &[Declaration], is_given: &dyn Fn(&str) -> bool) -> bool {
    let of = |part: &Expr| is_fixed(part, declarations, is_given);
    match &length.kind {
        ExprKind::Number(_) | ExprKind::Size(_) | ExprKind::Name(_, None) => true,
        ExprKind::Name(name, Some(id)) => declarations[*id].value.is_some() || is_given(name),
        ExprKind::Prefix(operator, operand) => matches!(&**operator, "-" | "+" | "~" | "!") && of(operand),
        ExprKind::Cast(_, operand) => of(operand),
        ExprKind::Binary(_, parts) => parts.iter().all(of),
        ExprKind::Conditional(parts) => parts.iter().all(of),
        _ => false,
    }
}

/// The value of a constant expression, in 64-bit signed arithmetic.
pub fn value(expr: &Expr, declarations: &[Declaration]) -> Option<i64> {
    let of = |part: &Expr| value(part, declarations);
    match &expr.kind {
        ExprKind::Number(text) => integer_literal(text)?.0,
        ExprKind::Name(_, declaration) => declarations[(*declaration)?].value,
        ExprKind::Conditional(parts) => of(&parts[if of(&parts[0])? != 0 { 1 } else { 2 }]),
        ExprKind::Prefix(operator, operand) => prefix(operator, of(operand)?),
        ExprKind::Binary(operator, parts) => {
            let left = of(&parts[0])?;
            if matches!((&**operator, left != 0), ("&&", false) | ("||", true)) {
                return Some((left != 0).into());
            }
            binary(operator, left, of(&parts[1])?)
        }
        _ => None,
    }
}

pub fn prefix(operator: &str, operand: i64) -> Option<i64> {
    match operator {
        "-" => operand.checked_neg(),
        "+" => Some(operand),
        "~" => Some(!operand),
        "!" => Some((operand == 0).into()),
        _ => None,
    }
}

/// For `&&` and `||`, the left operand must not have decided.
pub fn binary(operator: &str, left: i64, right: i64) -> Option<i64> {
    Some(match operator {
        "&&" | "||" => (right != 0).into(),
        "<<" => left.checked_mul(2i64.checked_pow(right.try_into().ok()?)?)?,
        ">>" => left.checked_shr(right.try_into().ok()?)?,
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        other => arithmetic(other)?.fold(left, right)?,
    })
}
