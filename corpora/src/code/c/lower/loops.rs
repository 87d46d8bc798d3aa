//! Loops, and which of them are counted.

use highwater_fusion::Reason;
use highwater_fusion::ir::{self, Counting, Direction, Doubt, Expr, Operator};

use super::expressions::common_type;
use super::{Lowering, neutral};
use crate::code::c::syntax::{self, DeclarationId, ExprKind, Loop, LoopForm, StatementKind, TypeKind};
use crate::code::rewrite::{CLoop, LoopText};

/// The parts of a `for` that has the form of a counted loop.
struct Header<'a> {
    index: &'a syntax::Expr,
    start: &'a syntax::Expr,
    /// With the index on its left.
    relation: &'a str,
    limit: &'a syntax::Expr,
    /// `None` is 1.
    step: Option<&'a syntax::Expr>,
    is_decrement: bool,
    declares_index: bool,
}

fn header(repeated: &Loop) -> Option<Header<'_>> {
    let (id, start, declares_index) = match &repeated.initialiser.as_ref()?.kind {
        StatementKind::Declaration(_, declarators) if declarators.len() == 1 => {
            (declarators[0].declaration, declarators[0].initialiser.as_ref()?, true)
        }
        StatementKind::Expression(syntax::Expr { kind: ExprKind::Binary(operator, parts), .. })
            if operator == "=" =>
        {
            (parts[0].as_name()?, &parts[1], false)
        }
        _ => return None,
    };
    let ExprKind::Binary(relation, sides) = &repeated.condition.as_ref()?.kind else { return None };
    let side = sides.iter().position(|side| side.as_name() == Some(id))?;
    let relations = [["<", ">"], [">", "<"], ["<=", ">="], [">=", "<="], ["!=", "!="]];
    let relation = relations.iter().find(|spellings| spellings[side] == relation)?[0];
    let (step, is_decrement) = step(repeated.step.as_ref()?, id)?;
    Some(Header {
        index: &sides[side],
        start,
        relation,
        limit: &sides[1 - side],
        step,
        is_decrement,
        declares_index,
    })
}

/// What is added to the index, or taken from it.
fn step(expr: &syntax::Expr, index: DeclarationId) -> Option<(Option<&syntax::Expr>, bool)> {
    let is_index = |expr: &syntax::Expr| expr.as_name() == Some(index);
    match &expr.kind {
        ExprKind::Prefix(operator, operand) | ExprKind::Postfix(operator, operand) if is_index(operand) => {
            matches!(&**operator, "++" | "--").then_some((None, operator == "--"))
        }
        ExprKind::Binary(operator, parts) if is_index(&parts[0]) => match (&**operator, &parts[1].kind) {
            ("+=" | "-=", _) => Some((Some(&parts[1]), operator == "-=")),
            ("=", ExprKind::Binary(sign, terms)) if is_index(&terms[0]) && matches!(&**sign, "+" | "-") => {
                Some((Some(&terms[1]), sign == "-"))
            }
            ("=", ExprKind::Binary(sign, terms)) if is_index(&terms[1]) && sign == "+" => {
                Some((Some(&terms[0]), false))
            }
            _ => None,
        },
        _ => None,
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn repetition(&mut self, repeated: &'a Loop) -> ir::Loop {
        let mut lowered = ir::Loop::new(&mut self.draft.routine);
        lowered.counting = header(repeated).and_then(|header| self.counting(&header, repeated.header.span));
        if lowered.counting.is_none() {
            lowered.control[0]
                .extend(repeated.initialiser.as_ref().map(|statement| self.statement(statement)));
            if let Some(condition) = &repeated.condition {
                let mut holds = self.condition(condition);
                if repeated.form == LoopForm::Macro {
                    holds = Expr::Undecided.after(holds);
                }
                let is_once = holds == Expr::Integer(0);
                let leave = self.jump(lowered.exit);
                let test = if is_once {
                    leave
                } else {
                    self.part(ir::StatementKind::If(vec![(holds.negated(), vec![leave])]))
                };
                lowered.control[if repeated.form == LoopForm::Do { 2 } else { 1 }].push(test);
            }
            if let Some(step) = &repeated.step {
                let step = ir::StatementKind::Evaluate(self.value(step).0);
                lowered.control[2].push(self.part(step));
            }
        }
        self.breaks.push(lowered.exit);
        self.continues.push(lowered.next);
        lowered.body = match &repeated.body.kind {
            StatementKind::Block(body) if repeated.body.labels.is_empty() => self.sequence(body),
            _ => vec![self.statement(&repeated.body)],
        };
        self.breaks.pop();
        self.continues.pop();
        let edges =
            [repeated.header, repeated.body.extent].into_iter().chain(repeated.braces.into_iter().flatten());
        let is_clean = edges.into_iter().all(|edge| edge.is_clean);
        let macro_obstacle = (!is_clean)
            .then(|| Doubt::new(Reason::Macro, "begins or ends inside a macro, so it cannot be edited"));
        lowered.obstacle = self.draft.obstacle_in(self.span).or(macro_obstacle);
        lowered.body_span = repeated.is_written.then_some(repeated.body.extent.span);
        lowered
    }

    fn counting(&mut self, header: &Header, text: ir::Span) -> Option<Counting> {
        let (Expr::Read(place), ty) = self.value(header.index) else { return None };
        let index = place.as_variable().filter(|_| !place.is_volatile && !ty.qualifiers.is_atomic)?;
        let (limit, limit_type) = self.value(header.limit);
        let (step, step_type) =
            header.step.map_or((Expr::Integer(1), syntax::Type::INT), |step| self.value(step));
        if [&ty, &limit_type, &step_type]
            .iter()
            .any(|ty| matches!(ty.kind, TypeKind::Real { .. } | TypeKind::Bool | TypeKind::Record(_)))
        {
            return None;
        }
        let mut start = self.converted(header.start, &ty);
        let step = if header.is_decrement {
            Expr::binary(Operator::Subtract, ir::Type::INTEGER, Expr::Integer(0), step)
        } else {
            step
        };
        let is_unsigned = [&ty, &common_type(&ty, &limit_type)]
            .iter()
            .any(|ty| matches!(ty.kind, TypeKind::Integer { is_signed: false, bits: 32.. }));
        let (is_up, is_inclusive) = match (header.relation, step.as_constant()) {
            ("<" | "<=", None | Some(1..)) => (true, header.relation == "<="),
            (">" | ">=", None | Some(..0)) => (false, header.relation == ">="),
            // An unsigned index that starts past its limit would wrap around to it.
            ("!=", Some(1)) if !is_unsigned || start == Expr::Integer(0) => (true, false),
            ("!=", Some(-1)) if !is_unsigned || limit == Expr::Integer(0) => (false, false),
            _ => return None,
        };
        let may_pass_zero = step.as_constant() != Some(-1)
            || is_inclusive && limit.as_constant().is_none_or(|limit| limit < 1);
        if is_unsigned && !is_up && may_pass_zero {
            return None;
        }
        if let ir::Type::Integer { bits: ..32, .. } = neutral(&ty)
            && ![&start, &limit, &step].iter().all(|end| matches!(end.as_constant(), Some(0..64)))
        {
            start = start.after(Expr::Doubt(Doubt::new(
                Reason::Unsupported,
                "the index is so narrow that it might wrap around",
            )));
        }
        let [from, to] = [header.start, header.limit].map(|end| self.file.quote(end.span));
        let by = header.step.map_or("1".to_owned(), |step| self.file.quote(step.span));
        let sign = if header.is_decrement { "-" } else { "" };
        let is_written =
            self.file.quote(text).strip_prefix("for").is_some_and(|rest| rest.trim_start().starts_with('('));
        let spelling = if is_written {
            format!("from {from} while {} {to} by {sign}{by}", header.relation)
        } else {
            self.file.quote(text)
        }
        .into();
        let direction = Direction::Compared { is_up, is_inclusive, is_unsigned };
        Some(Counting {
            index,
            start,
            limit,
            step,
            direction,
            declares_index: header.declares_index,
            is_concurrent: false,
            is_written,
            spelling,
        })
    }

    pub(super) fn loop_text(&self, repeated: &Loop) -> LoopText {
        let declared = match &repeated.body.kind {
            StatementKind::Block(body) => &body[..],
            _ => &[],
        };
        let names = |statement: &syntax::Statement| {
            if let StatementKind::Declaration(names, _) = &statement.kind {
                names.clone()
            } else {
                Vec::new()
            }
        };
        LoopText::C(CLoop {
            header: repeated.header.span,
            body: repeated.body.extent.span,
            braces: repeated.braces.map(|braces| braces.map(|brace| brace.span)),
            declared: declared.iter().flat_map(names).collect(),
            initialiser: repeated.initialiser.as_ref().map(|initialiser| initialiser.extent.span),
            step: repeated.step.as_ref().map(|step| step.span),
        })
    }
}
