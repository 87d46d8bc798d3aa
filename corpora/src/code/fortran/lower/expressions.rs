//! Values.

use highwater_fusion::ir::{self, Expr, Name, Operator};
use highwater_fusion::{Argument, Effects};

use super::Lowering;
use super::variables::{Typed, neutral};
use crate::code::fortran::scope::Meaning;
use crate::code::fortran::syntax::{self, Attributes, BaseType, Control, Reference, Suffix};
use crate::code::{MAX_NESTING, arithmetic};

pub struct Value {
    pub expr: Expr,
    pub ty: Typed,
    /// Only whether it is 0 is sure.
    pub rank: usize,
}

impl Value {
    pub fn into_integer(self) -> Expr {
        if self.ty.base == BaseType::Real {
            Expr::Operation(Operator::Convert, ir::Type::INTEGER, vec![self.expr])
        } else {
            self.expr
        }
    }
}

impl Lowering<'_> {
    pub(super) fn scalar(&self, expr: Expr, base: BaseType) -> Value {
        Value { expr, ty: Typed { base, scope: self.scope.clone() }, rank: 0 }
    }

    /// A value whose type is not known.
    pub(super) fn untyped(&self, expr: Expr) -> Value {
        self.scalar(expr, BaseType::Class(Name::default()))
    }

    pub(super) fn value(&mut self, expr: &syntax::Expr) -> Value {
        match expr {
            syntax::Expr::Integer(value) => self.scalar(Expr::Integer(*value), BaseType::Integer),
            syntax::Expr::Real(text) => self.scalar(Expr::Constant(text.clone()), BaseType::Real),
            syntax::Expr::Logical(value) => self.scalar(Expr::Integer((*value).into()), BaseType::Logical),
            syntax::Expr::Text(text) => self.scalar(Expr::Constant(text.clone()), BaseType::Character),
            syntax::Expr::Reference(reference) => self.reference(reference),
            syntax::Expr::Operation(operator, operands) => {
                let operands = operands.iter().map(|operand| self.value(operand)).collect();
                self.operation(operator, operands)
            }
            syntax::Expr::List(items) => self.list(items, Vec::new()),
            syntax::Expr::ImpliedDo(items, control) => {
                let (bindings, start) = (self.bindings.len(), self.scoped_index(control));
                let value = self.list(items, vec![start]);
                self.bindings.truncate(bindings);
                value
            }
        }
    }

    fn list(&mut self, items: &[syntax::Expr], mut parts: Vec<Expr>) -> Value {
        let values: Vec<Value> = items.iter().map(|item| self.value(item)).collect();
        let ty = values
            .first()
            .map_or_else(|| self.scalar(Expr::Undecided, BaseType::Integer).ty, |first| first.ty.clone());
        parts.extend(values.into_iter().map(|value| value.expr));
        Value { expr: Expr::Unknown(parts), ty, rank: 1 }
    }

    pub(super) fn ends(&mut self, control: &Control) -> [Expr; 3] {
        [Some(&control.start), Some(&control.limit), control.step.as_ref()]
            .map(|end| end.map_or(Expr::Integer(1), |end| self.value(end).into_integer()))
    }

    /// Binds an index that is local to its construct, and gives it some value.
    pub(super) fn scoped_index(&mut self, control: &Control) -> Expr {
        let ends = self.ends(control);
        let index = self.bind(
            &control.index,
            self.scalar(Expr::Undecided, BaseType::Integer).ty,
            0,
            Attributes::empty(),
        );
        Expr::assign(self.draft.routine.place(index), Expr::Unknown(ends.into()))
    }

    fn operation(&mut self, operator: &Name, mut operands: Vec<Value>) -> Value {
        let all = |base: BaseType| operands.iter().all(|operand| operand.ty.base == base);
        let is_numeric =
            operands.iter().all(|operand| matches!(operand.ty.base, BaseType::Integer | BaseType::Real));
        let number =
            if all(BaseType::Integer) && operator != "complex" { BaseType::Integer } else { BaseType::Real };
        let (rank, pure) = (
            operands.iter().map(|operand| operand.rank).max().unwrap_or(0),
            Operator::Pure(operator.clone()),
        );
        let is_comparable = is_numeric || all(BaseType::Character);
        let (operator, base) = match (&**operator, &operands[..]) {
            ("(", _) | ("+", [_]) => return operands.remove(0),
            ("-", [_]) if number == BaseType::Integer => {
                operands.insert(0, self.scalar(Expr::Integer(0), BaseType::Integer));
                (Operator::Subtract, number)
            }
            ("**", [base, power])
                if number == BaseType::Integer
                    && power.expr == Expr::Integer(2)
                    && matches!(base.expr, Expr::Read(_)) =>
            {
                operands[1].expr = base.expr.clone();
                (Operator::Multiply, number)
            }
            ("**", [_, power]) if is_numeric && power.expr.as_constant().is_none() => {
                (Operator::Library(operator.clone()), number)
            }
            ("-", [_]) | ("**" | "complex", _) if is_numeric => (pure, number),
            ("+" | "-" | "*" | "/", _) if is_numeric => (arithmetic(operator).unwrap_or(pure), number),
            ("<" | "<=" | ">" | ">=" | "==" | "/=", [_, _]) if is_comparable => {
                let ty = if is_numeric { neutral(&number) } else { ir::Type::Other };
                return Value { rank, ..self.scalar(comparison(operator, ty, operands), BaseType::Logical) };
            }
            ("and", _) if all(BaseType::Logical) => (Operator::And, BaseType::Logical),
            ("or", _) if all(BaseType::Logical) => (Operator::Or, BaseType::Logical),
            ("not", _) if all(BaseType::Logical) => (Operator::Not, BaseType::Logical),
            ("eqv" | "neqv" | "xor", _) if all(BaseType::Logical) => (pure, BaseType::Logical),
            ("//", _) if all(BaseType::Character) => (pure, BaseType::Character),
            _ => {
                let operands: Vec<_> =
                    operands.into_iter().map(|operand| Argument::Value(operand.expr)).collect();
                return Value {
                    rank,
                    ..self.untyped(Effects::unknown_call(&format!("operator({operator})").into(), &operands))
                };
            }
        };
        let expr = Expr::Operation(
            operator,
            neutral(&base),
            operands.into_iter().map(|operand| operand.expr).collect(),
        );
        Value { rank, ..self.scalar(expr, base) }
    }

    /// Whether a reference starts with a variable, and not with a constant or a function.
    pub(super) fn is_variable(&self, Reference { word, suffixes }: &Reference) -> bool {
        if self.bindings.iter().any(|binding| binding.0 == word.name) {
            return true;
        }
        let is_section = |argument: &syntax::Argument| matches!(argument.value, syntax::Operand::Range(_));
        let may_be_call = matches!(suffixes.first(), Some(Suffix::Arguments(arguments)) if !arguments.iter().any(is_section));
        match self.scope.resolve(&word.name) {
            Meaning::Entity(scope, name) => {
                let entity = scope.entity(&name);
                let is_constant =
                    entity.has(Attributes::PARAMETER) && suffixes.is_empty() && entity.dimensions.is_empty();
                !entity.has(Attributes::EXTERNAL | Attributes::INTRINSIC)
                    && !is_constant
                    && (!may_be_call || !entity.dimensions.is_empty())
            }
            Meaning::Undeclared if suffixes.is_empty() => {
                self.scope.implicit_type(&word.name).is_some() || !self.scope.uses_intrinsic_module()
            }
            Meaning::Undeclared | Meaning::Missing(_) => !may_be_call || self.is_assigned_array(&word.name),
            _ => false,
        }
    }

    /// Whether a name that is not declared has been given subscripts on the left of an assignment.
    fn is_assigned_array(&self, name: &Name) -> bool {
        self.scope.chain().any(|scope| self.variables.contains_key(&(scope.path.clone(), name.clone())))
    }

    fn reference(&mut self, reference: &Reference) -> Value {
        if self.is_variable(reference) {
            return match self.object(reference) {
                Ok(object) => {
                    let object = object.data();
                    Value { ty: object.ty.clone(), rank: object.rank, expr: object.used(Expr::Read) }
                }
                Err(bound) => {
                    let call = self.bound_call(bound.0, bound.1);
                    self.untyped(call)
                }
            };
        }
        if !reference.suffixes.is_empty() {
            return self.function(reference);
        }
        self.mention(&reference.word, None);
        let Meaning::Entity(scope, name) = self.scope.resolve(&reference.word.name) else {
            return self.scalar(Expr::Constant(reference.word.name.clone()), BaseType::Integer);
        };
        let value = scope.named_constant(&name, &mut MAX_NESTING.clone());
        let mut expr =
            value.map_or_else(|| Expr::Constant(format!("{}::{name}", scope.path).into()), Expr::Integer);
        if let Some(why) =
            scope.declarations.disputed.contains(&name).then(|| scope.doubt_about(&name)).flatten()
        {
            expr = expr
                .after(Expr::Doubt(ir::Doubt::new(highwater_fusion::Reason::ConditionalCompilation, why)));
        }
        Value { expr, ty: self.type_of_name(&reference.word.name).0, rank: 0 }
    }
}

fn comparison(operator: &str, ty: ir::Type, operands: Vec<Value>) -> Expr {
    let mut operands: Vec<Expr> = operands.into_iter().map(|operand| operand.expr).collect();
    if operator.starts_with('>') {
        operands.reverse();
    }
    match operator {
        "<" | ">" => Expr::Operation(Operator::Less, ty, operands),
        "<=" | ">=" => Expr::Operation(Operator::LessOrEqual, ty, operands),
        "==" => Expr::Operation(Operator::Equal, ty, operands),
        _ => Expr::Operation(Operator::Equal, ty, operands).negated(),
    }
}
