//! Expressions that stand for memory.

use highwater_fusion::Reason;
use highwater_fusion::ir::{self, Doubt, Expr, Name, Place, Shared, Step, Storage, Variable};

use super::{Lowering, neutral, undeclared};
use crate::code::c::syntax::{self, DeclarationKind, ExprKind, Type, TypeKind};

/// A place, with its type in C.
pub struct Lvalue {
    pub place: Place,
    pub ty: Type,
    /// What is unknown about it, to be raised wherever it is used.
    pub doubt: Option<Doubt>,
}

impl Lvalue {
    fn new(mut place: Place, ty: Type, doubt: Option<Doubt>) -> Self {
        let element = ty.element();
        (place.ty, place.is_volatile) = (neutral(&ty), element.qualifiers.is_volatile);
        let doubt = doubt.or_else(|| match &element.kind {
            _ if element.qualifiers.is_atomic => {
                Some(Doubt::new(Reason::Atomic, "an atomic access may order others between threads"))
            }
            TypeKind::Unknown(name) if place.as_variable().is_none() => Some(undeclared(name)),
            _ => None,
        });
        Self { place, ty, doubt }
    }

    /// The expression that `make` builds on the place, with the doubt.
    pub fn used(self, make: impl FnOnce(Place) -> Expr) -> Expr {
        let expr = make(self.place);
        match self.doubt {
            Some(doubt) => expr.after(Expr::Doubt(doubt)),
            None => expr,
        }
    }

    fn step(mut self, step: Step, ty: Type) -> Self {
        self.place.steps.push(step);
        Self::new(self.place, ty, self.doubt)
    }

    /// Its value. That of an array is the address of its first element.
    pub fn value(self) -> (Expr, Type) {
        match self.ty.kind.clone() {
            TypeKind::Array(element) => (
                self.step(Step::At(Expr::Integer(0)), (*element).clone()).used(Expr::Address),
                TypeKind::Pointer(element).into(),
            ),
            TypeKind::Function(_) => (Expr::Undecided, self.ty.pointer_to()),
            _ => {
                let ty = self.ty.clone();
                (self.used(Expr::Read), ty)
            }
        }
    }
}

impl Lowering<'_> {
    /// `None`, with nothing lowered, unless the expression has the form of one that stands for memory.
    pub(super) fn lvalue(&mut self, expr: &syntax::Expr) -> Option<Lvalue> {
        Some(match &expr.kind {
            ExprKind::Name(_, Some(id)) => {
                let declaration = &self.file.unit.declarations[*id];
                let is_object =
                    !matches!(declaration.kind, DeclarationKind::Typedef | DeclarationKind::Enumerator)
                        && !matches!(declaration.ty.kind, TypeKind::Function(_));
                let variable = is_object.then(|| self.variable(*id))?;
                Lvalue::new(self.draft.routine.place(variable), declaration.ty.clone(), None)
            }
            ExprKind::Name(name, None) => {
                let storage =
                    Storage::Shared(Shared { area: Name::default(), layout: 0, member: name.clone() });
                let variable = Variable {
                    is_target: true,
                    doubt: Some(undeclared(name)),
                    ..Variable::new(name.clone(), ir::Type::INTEGER, storage)
                };
                let variable = self.draft.routine.add_variable(variable);
                Lvalue {
                    place: self.draft.routine.place(variable),
                    ty: Type::INT,
                    doubt: Some(undeclared(name)),
                }
            }
            ExprKind::Prefix(operator, pointer) if operator == "*" => self.element(pointer, None),
            ExprKind::Index(parts) => self.element(&parts[0], Some(&parts[1])),
            ExprKind::Member(record, name) => {
                let record = self.lvalue(record).unwrap_or_else(|| self.in_temporary(record));
                self.member(record, name)
            }
            _ => return None,
        })
    }

    /// A value, as a place that holds it.
    pub(super) fn in_temporary(&mut self, expr: &syntax::Expr) -> Lvalue {
        let (value, ty) = self.value(expr);
        let pointer = Expr::Allocation(expr.span.start).after(Expr::Unknown(vec![value]));
        Lvalue::new(Place::pointee(pointer, vec![Step::At(Expr::Integer(0))], ir::Type::Other), ty, None)
    }

    fn element(&mut self, base: &syntax::Expr, subscript: Option<&syntax::Expr>) -> Lvalue {
        let array = self.lvalue(base);
        let (subscript, subscript_type) =
            subscript.map_or((Expr::Integer(0), Type::INT), |subscript| self.value(subscript));
        let (pointer, ty) = match array {
            Some(array) => match array.ty.kind.clone() {
                TypeKind::Array(element) => return array.step(Step::At(subscript), (*element).clone()),
                _ => array.value(),
            },
            None => self.value(base),
        };
        let (pointer, subscript, element) = match (ty.kind, subscript_type.kind) {
            (TypeKind::Pointer(element), _) => (pointer, subscript, (*element).clone()),
            (_, TypeKind::Pointer(element)) => (subscript, pointer, (*element).clone()),
            (TypeKind::Unknown(name), _) => (pointer, subscript, TypeKind::Unknown(name).into()),
            _ => {
                let name = if let ExprKind::Name(name, _) = &base.kind {
                    name.clone()
                } else {
                    "a pointer's type".into()
                };
                (pointer, subscript, TypeKind::Unknown(name).into())
            }
        };
        Lvalue::new(Place::pointee(pointer, vec![Step::At(subscript)], ir::Type::Other), element, None)
    }

    fn member(&self, record: Lvalue, name: &Name) -> Lvalue {
        let found = if let TypeKind::Record(id) = record.ty.kind { self.find_member(id, name) } else { None };
        let Some((steps, ty)) = found else {
            let unknown = if let TypeKind::Unknown(ty) = &record.ty.kind { ty } else { name };
            let unknown = TypeKind::Unknown(unknown.clone()).into();
            return record.step(Step::Somewhere, unknown);
        };
        let ty = ty.qualified(record.ty.qualifiers);
        steps.into_iter().fold(record, |record, step| record.step(step, ty.clone()))
    }

    fn find_member(&self, record: usize, name: &Name) -> Option<(Vec<Step>, Type)> {
        let record = &self.file.unit.records[record];
        let (mut steps, ty) = record.members.iter().find_map(|member| match member.ty.kind {
            TypeKind::Record(inner)
                if member.name.is_empty()
                    && !self.file.unit.records[inner].members.is_empty()
                    && !std::ptr::eq(record, &self.file.unit.records[inner]) =>
            {
                self.find_member(inner, name)
            }
            // Its values are cut to its width, which no integer type has.
            _ if member.name == *name && member.is_bit_field => {
                Some((vec![Step::Field(name.clone())], TypeKind::Void.into()))
            }
            _ => (member.name == *name).then(|| (vec![Step::Field(name.clone())], member.ty.clone())),
        })?;
        if record.is_union {
            steps.insert(0, Step::Somewhere);
        }
        Some((steps, ty))
    }
}
