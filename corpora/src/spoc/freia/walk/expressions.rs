//! Expressions.

use highwater_fusion::ir::Name;

use super::memory::undeclared_type;
use super::{Walk, Walked};
use crate::code::c::syntax::{DeclarationId, Expr, ExprKind, TypeKind};
use crate::spoc::freia::FreiaFault;
use crate::spoc::freia::functions::is_operation;
use crate::spoc::freia::value::{Key, Place, Value};

impl Walk<'_> {
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Walked<Value> {
        self.spend(1)?;
        Ok(match &expr.kind {
            ExprKind::Number(text) => self.or_opaque(Value::literal(text), &[]),
            ExprKind::Name(name, id) => match self.constant(name, *id)? {
                Some(number) => Value::int(number),
                None => self.place(expr).map(|place| self.load(&place))?,
            },
            ExprKind::Prefix(operator, operand) if operator == "&" => Value::pointer(self.place(operand)?),
            ExprKind::Prefix(operator, operand) | ExprKind::Postfix(operator, operand)
                if operator == "++" || operator == "--" =>
            {
                let place = self.place(operand)?;
                let before = self.load(&place);
                let after = self.combine(&before, &operator[..1], &Value::int(1));
                let after = self.store(&place, &after);
                if matches!(expr.kind, ExprKind::Prefix(..)) { after } else { before }
            }
            ExprKind::Prefix(operator, operand) if operator != "*" => {
                let operand = self.evaluate(operand)?;
                self.or_opaque(operand.prefixed(operator), &[&operand])
            }
            ExprKind::Prefix(..) | ExprKind::Index(_) | ExprKind::Member(..) => {
                self.place(expr).map(|place| self.load(&place))?
            }
            ExprKind::Binary(operator, parts) => self.binary(operator, &parts[0], &parts[1])?,
            ExprKind::Conditional(parts) => {
                let condition = self.evaluate(&parts[0])?;
                self.branch(&condition, |walk| walk.evaluate(&parts[1]), |walk| walk.evaluate(&parts[2]))?
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments)?,
            ExprKind::Cast(ty, operand) if matches!(operand.kind, ExprKind::List(_)) => {
                let literal = Place::whole(self.new_object("literal", ty.clone(), false));
                self.initialise(&literal, operand)?;
                self.load(&literal)
            }
            ExprKind::Cast(ty, operand) => {
                let operand = self.evaluate(operand)?;
                self.convert(&operand, &ty.kind, "value")
            }
            _ => self.or_opaque(None, &[]),
        })
    }

    fn constant(&mut self, name: &Name, id: Option<DeclarationId>) -> Walked<Option<i64>> {
        let declaration = id.map(|id| &self.frame.file.unit.declarations[id]);
        if declaration.is_none_or(|it| matches!(it.ty.kind, TypeKind::Function(_))) {
            let callee = declaration.and_then(|_| self.functions.find(&self.frame.file, name, id));
            if is_operation(name) || callee.is_some_and(|it| self.functions.works_on_images(&it)) {
                return Err(FreiaFault::Indirect(name.to_string()).at(self.line));
            }
        }
        Ok(match (declaration, &**name) {
            (Some(declaration), _) => declaration.value,
            (None, "false" | "NULL" | "FREIA_OK") => Some(0),
            (None, "true") => Some(1),
            _ => None,
        })
    }

    pub(super) fn or_opaque(&mut self, value: Option<Value>, sources: &[&Value]) -> Value {
        value.unwrap_or_else(|| {
            let symbol = self.derived("value", sources);
            self.unknown(symbol, &TypeKind::Void)
        })
    }

    fn binary(&mut self, operator: &str, left: &Expr, right: &Expr) -> Walked<Value> {
        let compares = matches!(operator, "==" | "!=" | "<=" | ">=");
        if let Some(operator) = operator.strip_suffix('=').filter(|_| !compares) {
            let mut value = self.evaluate(right)?;
            let place = self.place(left)?;
            if !operator.is_empty() {
                let before = self.load(&place);
                value = self.combine(&before, operator, &value);
            }
            return Ok(self.store(&place, &value));
        }
        let left = self.evaluate(left)?;
        let is_true = |walk: &mut Self| {
            let right = walk.evaluate(right)?;
            Ok(walk.combine(&right, "!=", &Value::int(0)))
        };
        match operator {
            "," => self.evaluate(right),
            "&&" => self.branch(&left, is_true, |_| Ok(Value::int(0))),
            "||" => self.branch(&left, |_| Ok(Value::int(1)), is_true),
            _ => self.evaluate(right).map(|right| self.combine(&left, operator, &right)),
        }
    }

    pub(super) fn combine(&mut self, left: &Value, operator: &str, right: &Value) -> Value {
        match (left, operator, right) {
            (Value::Pointer { .. }, "-", Value::Pointer { .. }) => self.or_opaque(None, &[]),
            (Value::Pointer { place, .. }, "+", by) | (by, "+", Value::Pointer { place, .. }) => {
                self.offset(place.clone(), by.number())
            }
            (Value::Pointer { place, .. }, "-", by) => {
                self.offset(place.clone(), by.number().and_then(i64::checked_neg))
            }
            _ => self.or_opaque(left.combined(operator, right), &[left, right]),
        }
    }

    /// A pointer with an unknown offset must remember the measures that chose it.
    fn offset(&mut self, place: Place, by: Option<i64>) -> Value {
        let pointer = Value::pointer(place.offset(by));
        self.or_opaque(by.map(|_| pointer.clone()), &[&pointer])
    }

    pub(super) fn place(&mut self, expr: &Expr) -> Walked<Place> {
        Ok(match &expr.kind {
            ExprKind::Name(name, id) => Place::whole(self.variable(name, *id)?),
            ExprKind::Prefix(operator, pointer) if operator == "*" => {
                self.evaluate(pointer).map(|pointer| self.pointee(&pointer))?
            }
            ExprKind::Index(parts) => {
                let (pointer, index) = (self.evaluate(&parts[0])?, self.evaluate(&parts[1])?);
                self.pointee(&pointer).offset(index.number())
            }
            ExprKind::Member(record, name) => {
                let record = self.place(record)?;
                let records = &self.storage[record.object].file.unit.records;
                let is_union = matches!(self.type_of(&record).kind,
                    TypeKind::Record(id) if records.get(id).is_some_and(|record| record.is_union));
                record.part(if is_union { Key::Any } else { Key::Member(name.clone()) })
            }
            _ => {
                let value = self.evaluate(expr)?;
                let temporary = Place::whole(self.new_object("value", undeclared_type(), false));
                self.store(&temporary, &value);
                temporary
            }
        })
    }

    fn pointee(&mut self, pointer: &Value) -> Place {
        self.target(pointer)
            .unwrap_or_else(|| self.new_pointee("value", undeclared_type(), true).part(Key::Any))
    }
}
