//! Spellings of a minimum or maximum that are branches in the text. As operations, they can be seen to commute.

use super::{Expr, Operator, Routine, StatementKind, Type};

impl Expr {
    /// One of two values, by a condition.
    pub fn choice(condition: Self, if_so: Self, if_not: Self) -> Self {
        extreme(&condition, &if_so, &if_not)
            .unwrap_or_else(|| Self::Choice(Box::new([condition, if_so, if_not])))
    }

    /// Whether evaluating it twice is the same as once.
    pub(crate) fn is_pure(&self) -> bool {
        let mut is_pure = match self {
            Self::Read(place) => !place.is_volatile,
            Self::Assign(_)
            | Self::Touch(_)
            | Self::Outside(..)
            | Self::Allocation(_)
            | Self::Unknown(_)
            | Self::Undecided => false,
            _ => true,
        };
        self.for_each_part(&mut |part| is_pure &= part.is_pure());
        is_pure
    }
}

fn extreme(condition: &Expr, if_so: &Expr, if_not: &Expr) -> Option<Expr> {
    let Expr::Operation(Operator::Less | Operator::LessOrEqual, ty @ Type::Integer { .. }, operands) =
        condition
    else {
        return None;
    };
    let operator = match &operands[..] {
        [small, large] if (small, large) == (if_so, if_not) => Operator::Minimum,
        [small, large] if (large, small) == (if_so, if_not) => Operator::Maximum,
        _ => return None,
    };
    condition.is_pure().then(|| Expr::Operation(operator, *ty, operands.clone()))
}

impl Routine {
    /// `if (x > m) m = x` as `m = max(m, x)`.
    pub(super) fn as_extreme_update(&self, kind: &StatementKind) -> Option<StatementKind> {
        let StatementKind::If(arms) = kind else { return None };
        let [(condition, body)] = &arms[..] else { return None };
        let mut body = &body[..];
        loop {
            let [only] = body else { return None };
            match &self[*only].kind {
                _ if !self[*only].labels.is_empty() => return None,
                StatementKind::Block(inner) => body = inner,
                StatementKind::Evaluate(Expr::Assign(assignment)) => {
                    let target = assignment.target.as_variable().map(|_| &assignment.target)?;
                    let value = extreme(condition, &assignment.value, &Expr::Read(target.clone()))?;
                    return Some(StatementKind::Evaluate(Expr::assign(target.clone(), value)));
                }
                _ => return None,
            }
        }
    }
}
