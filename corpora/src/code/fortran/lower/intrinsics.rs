//! Intrinsic functions.

use highwater_fusion::ir::{self, Expr, Name, Operator, Place, Step};

use super::Lowering;
use super::expressions::Value;
use super::places::Object;
use super::variables::neutral;
use crate::code::fortran::intrinsics::{self, Class, Gives};
use crate::code::fortran::syntax::{self, Argument, Attributes, BaseType};

impl Lowering<'_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &Name,
        (class, gives): (Class, Gives),
        arguments: &[Argument],
        site: u32,
    ) -> Value {
        let has_keywords = arguments.iter().any(|argument| argument.keyword.is_some());
        let mut given = arguments.iter().filter_map(Argument::as_value);
        let subject = match (
            class,
            arguments.first().filter(|first| first.keyword.is_none()).and_then(Argument::as_value),
        ) {
            (Class::Fixed | Class::Inquiring, Some(syntax::Expr::Reference(reference)))
                if self.is_variable(reference) =>
            {
                given.next().map(|_| self.target(reference))
            }
            _ => None,
        };
        let values: Vec<Value> = given.map(|argument| self.value(argument)).collect();
        let first_type =
            subject.as_ref().map(|object| object.ty.clone()).or(values.first().map(|first| first.ty.clone()));
        let base = match gives {
            Gives::Integer => BaseType::Integer,
            Gives::Logical => BaseType::Logical,
            Gives::Text => BaseType::Character,
            Gives::Alike if name == "merge" || values.iter().all(|value| value.ty.base != BaseType::Real) => {
                first_type.as_ref().map_or(BaseType::Real, |ty| ty.base.clone())
            }
            Gives::Real | Gives::Alike => BaseType::Real,
        };
        let (ty, widest) = (neutral(&base), values.iter().map(|value| value.rank).max().unwrap_or(0));
        let is_integer = values.first().is_some_and(|first| first.ty.base == BaseType::Integer);
        let mut operands: Vec<Expr> = values.into_iter().map(|value| value.expr).collect();
        let (expr, rank) = match (class, intrinsics::operator(name).filter(|_| !has_keywords), subject) {
            (Class::Inquiring, _, Some(object)) => {
                let is_vector = name == "shape" || name.ends_with("bound") && operands.is_empty();
                let is_plain = !is_vector
                    && arguments
                        .iter()
                        .skip(1)
                        .all(|argument| argument.keyword.as_deref().is_none_or(|keyword| keyword == "dim"));
                let answer = self.inquiry(name, object, operands, is_plain, ty);
                if is_vector { (Expr::Unknown(vec![answer]), 1) } else { (answer, 0) }
            }
            (Class::Fixed, ..) => {
                (Expr::Constant(format!("{name} {site} {}", self.expansion.is_some()).into()), 0)
            }
            (Class::Elemental, _, _) if name == "int" && is_integer => (operands.swap_remove(0), widest),
            (Class::Elemental, Some(operator), _) if operands.len() > 2 => (
                operands
                    .into_iter()
                    .reduce(|left, right| Expr::binary(operator.clone(), ty, left, right))
                    .unwrap_or(Expr::Undecided),
                widest,
            ),
            (Class::Elemental, operator, _) if !has_keywords => {
                (Expr::Operation(operator.unwrap_or(Operator::Pure(name.clone())), ty, operands), widest)
            }
            (Class::Mathematical, ..) if !has_keywords => {
                (Expr::Operation(Operator::Library(name.clone()), ty, operands), widest)
            }
            (Class::Elemental | Class::Mathematical, ..) => (Expr::Unknown(operands), widest),
            (Class::Reducing, ..) => {
                (Expr::Unknown(operands), usize::from(arguments.len() > 1 && widest > 1))
            }
            (Class::Shaping | Class::Inquiring, ..) => (
                Expr::Unknown(operands),
                usize::from(class == Class::Shaping || name != "size" && name != "len"),
            ),
        };
        let value = Value { rank, ..self.scalar(expr, base) };
        match first_type.filter(|first| first.base == value.ty.base) {
            Some(ty) => Value { ty, ..value },
            None => value,
        }
    }

    /// `is_plain` says that the other operand, if any, is the dimension.
    fn inquiry(
        &mut self,
        name: &Name,
        object: Object,
        mut operands: Vec<Expr>,
        is_plain: bool,
        ty: ir::Type,
    ) -> Expr {
        let is_whole = object.rank == 0 && !object.shape.is_empty() && is_plain;
        let dimension = operands.first().map_or((object.shape.len() == 1).then_some(1), Expr::as_constant);
        let ends = dimension
            .filter(|_| is_whole)
            .and_then(|dimension| object.shape.get(usize::try_from(dimension).ok()?.checked_sub(1)?));
        let starts_at_one = ends.is_some_and(|ends| ends[0] == Some(Expr::Integer(1)));
        let integer = |operator, left, right| Expr::binary(operator, ir::Type::INTEGER, left, right);
        match (&**name, ends) {
            ("lbound", _) if starts_at_one => return Expr::Integer(1),
            ("size" | "ubound", Some([Some(lower), Some(upper)])) if starts_at_one || name == "size" => {
                let extent = integer(
                    Operator::Add,
                    integer(Operator::Subtract, upper.clone(), lower.clone()),
                    Expr::Integer(1),
                );
                return integer(Operator::Maximum, extent, Expr::Integer(0));
            }
            _ => {}
        }
        let question = if name == "ubound" && starts_at_one { "size".into() } else { name.clone() };
        if let Some(dimension) = dimension.filter(|_| is_whole) {
            operands = vec![Expr::Integer(dimension)];
        }
        let is_fixed = !object.attributes.intersects(Attributes::POINTER | Attributes::ALLOCATABLE);
        if let Some(id) =
            object.place.as_variable().filter(|&id| is_fixed && self.draft.routine[id].doubt.is_none())
        {
            operands.push(Expr::Constant(format!("{id:?}").into()));
            return Expr::Operation(Operator::Pure(question), ty, operands);
        }
        if object.is_pointer() {
            operands.push(Expr::Read(object.place.clone()));
        }
        let bounds = |mut place: Place| {
            place.steps.push(Step::Shape);
            Expr::Read(Place { ty: ir::Type::Shape, ..place })
        };
        operands.push(object.followed().used(bounds));
        if is_plain {
            Expr::Operation(Operator::Pure(question), ty, operands)
        } else {
            Expr::Unknown(operands)
        }
    }
}
