//! Input and output, and the other statements that have a list of controls.

use highwater_fusion::ir::{self, Expr, Label, Name, Outside, StatementId, Touch};
use highwater_fusion::{Argument as Passed, Effects};

use super::Lowering;
use super::places::{Object, has_hooks};
use crate::code::MAX_NESTING;
use crate::code::fortran::scope::Meaning;
use crate::code::fortran::syntax::{self, Argument, BaseType, Operand, Reference, Suffix};

/// The controls that a statement sets.
const RESULTS: [&str; 7] = ["iostat", "iomsg", "size", "id", "newunit", "stat", "errmsg"];

/// How a statement treats the variables in its list.
#[derive(Clone, Copy, PartialEq)]
enum Transfer {
    Out,
    In,
    /// Input that may leave a variable as it was.
    MaybeIn,
}

impl Lowering<'_> {
    pub(super) fn listed(
        &mut self,
        keyword: &Name,
        controls: &[Argument],
        items: &[syntax::Expr],
    ) -> ir::StatementKind {
        let by = Name::from(keyword.to_uppercase());
        let is_storage = keyword.ends_with("allocate") || keyword == "nullify";
        let (mut effects, mut jumps) = (Vec::new(), Vec::<Label>::new());
        let mut transfer = if keyword == "read" { Transfer::In } else { Transfer::Out };
        let mut unit = (!is_storage).then_some(None);
        for (position, control) in controls.iter().enumerate() {
            let role = control.keyword.as_deref().unwrap_or(if is_storage {
                "object"
            } else if position == 0 {
                "unit"
            } else {
                "fmt"
            });
            let reference = control.as_value().and_then(|value| {
                if let syntax::Expr::Reference(reference) = value { Some(reference) } else { None }
            });
            let variable = reference.filter(|reference| self.is_variable(reference));
            match (role, &control.value, variable) {
                ("err" | "end" | "eor", Operand::Value(syntax::Expr::Integer(label)), _) => {
                    jumps.push(self.label(*label as u32).0)
                }
                ("unit", Operand::Star(_), _) => {
                    unit = Some(Some(Expr::Integer(if keyword == "read" { 5 } else { 6 })))
                }
                (_, Operand::Star(_) | Operand::Range(_), _) => transfer = transfer.weakened(),
                ("object", _, Some(variable)) => effects.push(self.storage_change(&by, variable)),
                ("unit", Operand::Value(value), _) => match variable.map(|variable| self.target(variable)) {
                    Some(text) if text.ty.base == BaseType::Character => {
                        unit = None;
                        effects.push(self.transferred(
                            &by,
                            text,
                            if keyword == "read" { Transfer::Out } else { Transfer::In },
                        ));
                    }
                    Some(number) => unit = Some(Some(number.data().used(Expr::Read))),
                    None => unit = Some(Some(self.value(value).expr)),
                },
                (_, _, Some(variable))
                    if RESULTS.contains(&role) || keyword == "inquire" && role != "file" =>
                {
                    transfer = transfer.weakened();
                    let result = self.target(variable);
                    effects.push(self.transferred(
                        &by,
                        result,
                        if role == "iostat" || role == "stat" { Transfer::In } else { Transfer::MaybeIn },
                    ));
                }
                (_, Operand::Value(value), _) => effects
                    .push(self.namelist(&by, value, transfer).unwrap_or_else(|| self.value(value).expr)),
            }
        }
        effects.extend(unit.map(|unit| Expr::Outside(by.clone(), Outside::Stream(unit.map(Box::new)))));
        let mut parts =
            vec![self.evaluate(Expr::Operation(ir::Operator::Pure(by.clone()), ir::Type::Other, effects))];
        parts.extend(
            items.iter().map(|item| {
                self.item(&by, item, if jumps.is_empty() { transfer } else { transfer.weakened() })
            }),
        );
        parts.extend((!jumps.is_empty()).then(|| self.maybe_jump(Expr::Unknown(Vec::new()), jumps)));
        ir::StatementKind::Block(parts)
    }

    fn item(&mut self, by: &Name, item: &syntax::Expr, transfer: Transfer) -> StatementId {
        let effect = match item {
            syntax::Expr::ImpliedDo(items, control) => {
                let mut repeated = ir::Loop::new(&mut self.draft.routine);
                self.count(&mut repeated, control);
                repeated.body = items.iter().map(|item| self.item(by, item, transfer)).collect();
                return self.part(ir::StatementKind::Loop(Box::new(repeated)));
            }
            syntax::Expr::Reference(reference) if transfer != Transfer::Out => {
                let object = self.target(reference);
                self.transferred(by, object, transfer)
            }
            _ => {
                let value = self.value(item);
                if self.may_call_for(&value.ty) {
                    Effects::unknown_call(by, &[Passed::Value(value.expr)])
                } else {
                    value.expr
                }
            }
        };
        self.evaluate(effect)
    }

    /// Whether assigning or transferring a value of the type may run a procedure.
    pub(super) fn may_call_for(&self, ty: &super::variables::Typed) -> bool {
        matches!(ty.base, BaseType::Derived(_) | BaseType::Class(_))
            && (has_hooks(ty, &mut MAX_NESTING.clone()) || self.scope.may_overload_assignment())
    }

    fn transferred(&mut self, by: &Name, object: Object, transfer: Transfer) -> Expr {
        let may_call = self.may_call_for(&object.ty);
        object.data().used(|place| {
            let write = |place| {
                Expr::Touch(Box::new(Touch { place, is_write: true, is_certain: true, by: by.clone() }))
            };
            match transfer {
                _ if may_call => Effects::unknown_call(by, &[Passed::Place { place, is_element: false }]),
                Transfer::Out => Expr::Read(place),
                Transfer::In => write(place),
                Transfer::MaybeIn => write(place.clone()).after(Expr::touch(place, false, by)),
            }
        })
    }

    fn namelist(&mut self, by: &Name, group: &syntax::Expr, transfer: Transfer) -> Option<Expr> {
        let word = group.as_word()?;
        let Meaning::Namelist(scope, name) = self.scope.resolve(&word.name) else { return None };
        let outer = (std::mem::replace(&mut self.scope, scope.clone()), std::mem::take(&mut self.bindings));
        let member = |name: &Name| {
            let object = self.target(&Reference {
                word: syntax::Word { name: name.clone(), span: word.span, is_written: false },
                suffixes: Vec::new(),
            });
            self.transferred(by, object, transfer.weakened())
        };
        let members = scope.declarations.namelists[&name].iter().map(member).collect();
        (self.scope, self.bindings) = outer;
        Some(Expr::Unknown(members))
    }

    /// ALLOCATE, DEALLOCATE or NULLIFY of one object.
    fn storage_change(&mut self, by: &Name, reference: &Reference) -> Expr {
        let (suffixes, bounds) = match reference.suffixes.split_last() {
            Some((Suffix::Arguments(bounds), before)) if by == "ALLOCATE" => (before, &bounds[..]),
            _ => (&reference.suffixes[..], &[][..]),
        };
        let ends = bounds.iter().flat_map(|bounds| match &bounds.value {
            Operand::Value(upper) => vec![upper],
            Operand::Range(ends) => ends.iter().flatten().collect(),
            Operand::Star(_) => Vec::new(),
        });
        let mut parts: Vec<Expr> = ends.map(|end| self.value(end).expr).collect();
        let object = self.target_of(&reference.word, suffixes);
        parts.extend(
            (by != "NULLIFY" && has_hooks(&object.ty, &mut MAX_NESTING.clone()))
                .then(|| Effects::unknown_call(by, &[])),
        );
        let is_pointer = object.is_pointer();
        let change = object.used(|place| {
            let whole = |place| Expr::touch(ir::Place { ty: ir::Type::Other, ..place }, true, by);
            match &**by {
                _ if !is_pointer => whole(place.clone()).after(Expr::touch(
                    ir::Place { ty: ir::Type::Other, ..place },
                    false,
                    by,
                )),
                "ALLOCATE" => Expr::assign(place, Expr::Allocation(reference.word.span.start)),
                "NULLIFY" => Expr::assign(place, Expr::Integer(0)),
                _ => Expr::assign(place.clone(), Expr::Integer(0)).after(whole(ir::Place::pointee(
                    Expr::Read(place),
                    Vec::new(),
                    ir::Type::Other,
                ))),
            }
        });
        change.after(Expr::Unknown(parts))
    }
}

impl Transfer {
    fn weakened(self) -> Self {
        if self == Self::In { Self::MaybeIn } else { self }
    }
}
