//! Variables with subscripts, sections and components.

use std::rc::Rc;

use highwater_fusion::Reason;
use highwater_fusion::ir::{self, Doubt, Expr, Name, Place, Range, Step};

use super::Lowering;
use super::variables::{Ends, Typed};
use crate::code::fortran::scope::Scope;
use crate::code::fortran::syntax::{
    Argument, Attributes, BaseType, Entity, Operand, Reference, Suffix, Word,
};

/// Some memory, as far as a reference has named it.
pub struct Object {
    /// For a pointer that is not yet followed, the pointer.
    pub place: Place,
    pub ty: Typed,
    /// The dimensions of its last name, if they have no subscripts yet.
    pub shape: Vec<Ends>,
    pub attributes: Attributes,
    /// The sections in `place`.
    pub rank: usize,
    /// Whether its last name has subscripts and no section.
    pub is_element: bool,
    pub doubt: Option<Doubt>,
}

/// An object whose procedure is called, and the suffixes that are left.
pub type Bound<'s> = Box<(Object, &'s [Suffix])>;

impl Object {
    pub fn is_pointer(&self) -> bool {
        self.attributes.contains(Attributes::POINTER)
    }

    /// For a pointer, its target.
    pub fn followed(mut self) -> Self {
        if self.is_pointer() {
            let is_volatile = self.place.is_volatile;
            self.place = Place {
                is_volatile,
                ..Place::pointee(Expr::Read(self.place), Vec::new(), self.ty.neutral())
            };
            self.attributes = Attributes::empty();
        }
        self
    }

    /// The data, with a section for each dimension that has no subscript.
    pub fn data(self) -> Self {
        let mut object = self.followed();
        object.rank += object.shape.len();
        object.place.steps.extend(
            object.shape.drain(..).map(|[from, to]| Step::Range(Box::new(Range { from, to, stride: None }))),
        );
        object
    }

    /// The expression that `make` builds on the place, with the doubt.
    pub fn used(self, make: impl FnOnce(Place) -> Expr) -> Expr {
        let expr = make(self.place);
        self.doubt.into_iter().fold(expr, |expr, doubt| expr.after(Expr::Doubt(doubt)))
    }

    /// A pointer to it. A whole array keeps its bounds.
    pub fn into_address(self) -> Expr {
        if self.is_pointer() { self.used(Expr::Read) } else { self.used(Expr::Address) }
    }

    fn lose_track(&mut self, reason: Reason, message: String) {
        self.doubt.get_or_insert(Doubt::new(reason, message));
        self.place.steps.push(Step::Somewhere);
    }
}

/// A component of a type or of its ancestors, with its scope; no entity if the name is an ancestor's.
fn component(ty: &Typed, name: &Name) -> Option<(Rc<Scope>, Option<Entity>)> {
    let (BaseType::Derived(type_name) | BaseType::Class(type_name)) = &ty.base else { return None };
    let parent = |(scope, type_name): &(Rc<Scope>, Name)| {
        scope.find_type(scope.declarations.types[type_name].parent.as_ref()?)
    };
    std::iter::successors(ty.scope.find_type(type_name), parent).take(64).find_map(|(scope, type_name)| {
        let definition = &scope.declarations.types[&type_name];
        let entity = definition.components.get(name).cloned();
        (entity.is_some() || definition.parent.as_ref() == Some(name)).then(|| (scope.clone(), entity))
    })
}

/// Whether assigning, freeing or printing a value of the type may call a procedure.
pub fn has_hooks(ty: &Typed, budget: &mut usize) -> bool {
    let name = match &ty.base {
        BaseType::Derived(name) => name,
        other => return matches!(other, BaseType::Class(_)),
    };
    let (Some((scope, name)), Some(left)) = (ty.scope.find_type(name), budget.checked_sub(1)) else {
        return true;
    };
    let definition = &scope.declarations.types[&name];
    *budget = left;
    let held = definition
        .components
        .values()
        .filter(|part| !part.has(Attributes::POINTER))
        .filter_map(|part| Some(part.ty.as_ref()?.base.clone()));
    let mut held = held.chain(definition.parent.clone().map(BaseType::Derived));
    definition.has_hooks || held.any(|base| has_hooks(&Typed { base, scope: scope.clone() }, budget))
}

impl Lowering<'_> {
    /// What a variable and its suffixes name.
    pub(super) fn object<'s>(&mut self, reference: &'s Reference) -> Result<Object, Bound<'s>> {
        self.object_of(&reference.word, &reference.suffixes)
    }

    fn object_of<'s>(&mut self, word: &Word, suffixes: &'s [Suffix]) -> Result<Object, Bound<'s>> {
        let binding = self.variable(word);
        let place = Place {
            is_volatile: binding.attributes.contains(Attributes::VOLATILE),
            ..self.draft.routine.place(binding.variable)
        };
        let (ty, shape, attributes) = (binding.ty.clone(), binding.shape.clone(), binding.attributes);
        let mut object = Object { place, ty, shape, attributes, rank: 0, is_element: false, doubt: None };
        for (at, suffix) in suffixes.iter().enumerate() {
            object = match suffix {
                Suffix::Brackets(_) if object.attributes.contains(Attributes::CODIMENSION) => object,
                Suffix::Arguments(subscripts) | Suffix::Brackets(subscripts) => {
                    self.subscripted(object, subscripts)
                }
                Suffix::Component(name) => match (component(&object.ty, name), &suffixes[at + 1..]) {
                    (Some((scope, entity)), _) => self.selected(object, name, &scope, entity),
                    (None, rest @ [Suffix::Arguments(_), ..]) => return Err(Box::new((object, rest))),
                    (None, _) => {
                        let mut object = object.data();
                        match object.ty.base {
                            BaseType::Real => object.place.steps.push(Step::Somewhere),
                            _ => object.lose_track(
                                Reason::UnknownDeclaration,
                                format!("the type that has the component `{name}` was not found"),
                            ),
                        }
                        object
                    }
                },
            };
        }
        Ok(object)
    }

    /// As `object`, where a call cannot be meant.
    pub(super) fn target(&mut self, reference: &Reference) -> Object {
        self.target_of(&reference.word, &reference.suffixes)
    }

    pub(super) fn target_of(&mut self, word: &Word, suffixes: &[Suffix]) -> Object {
        self.object_of(word, suffixes).unwrap_or_else(|unknown| {
            let (mut object, rest) = (unknown.0.data(), unknown.1);
            object.lose_track(Reason::UnknownDeclaration, "the type of a variable was not found".into());
            let subscripts = rest.iter().flat_map(|suffix| {
                if let Suffix::Arguments(subscripts) = suffix { &subscripts[..] } else { &[] }
            });
            object.place.steps.extend(subscripts.map(|subscript| self.subscript(subscript, [None, None]).0));
            object
        })
    }

    fn selected(&mut self, record: Object, name: &Name, scope: &Rc<Scope>, entity: Option<Entity>) -> Object {
        let mut object = record.data();
        let Some(entity) = entity else {
            return Object {
                ty: Typed { base: BaseType::Derived(name.clone()), scope: scope.clone() },
                ..object
            };
        };
        let ty = Typed {
            base: entity.ty.as_ref().map_or(BaseType::Character, |spec| spec.base.clone()),
            scope: scope.clone(),
        };
        object.place.steps.push(Step::Field(name.clone()));
        object.place.ty = if entity.has(Attributes::POINTER) { ir::Type::Pointer } else { ty.neutral() };
        Object {
            ty,
            shape: self.shape(scope, &entity),
            attributes: entity.attributes,
            is_element: false,
            ..object
        }
    }

    fn subscripted(&mut self, object: Object, subscripts: &[Argument]) -> Object {
        let mut object = object.followed();
        let shape = std::mem::take(&mut object.shape);
        let is_substring = shape.is_empty() && object.ty.base == BaseType::Character;
        let is_doubtful =
            object.place.first_variable().is_some_and(|id| self.draft.routine[id].doubt.is_some());
        if subscripts.is_empty() || !is_substring && !is_doubtful && shape.len() != subscripts.len() {
            object.lose_track(Reason::Unsupported, "an array's subscripts do not match its rank".into());
        }
        let mut ends = shape.into_iter();
        let rank = object.rank;
        for subscript in subscripts {
            let (step, is_section) = self.subscript(
                subscript,
                ends.next().unwrap_or([is_substring.then_some(Expr::Integer(1)), None]),
            );
            object.place.steps.push(step);
            object.rank += usize::from(is_section && !is_substring);
        }
        Object { attributes: Attributes::empty(), is_element: object.rank == rank && !is_substring, ..object }
    }

    /// Also says whether it gives more than one element.
    fn subscript(&mut self, subscript: &Argument, [lower, upper]: Ends) -> (Step, bool) {
        match &subscript.value {
            Operand::Value(value) => match self.value(value) {
                value if value.rank == 0 => (Step::At(value.into_integer()), false),
                vector => (Step::At(Expr::Unknown(vec![vector.expr])), true),
            },
            Operand::Range(ends) => {
                let [from, to, stride] =
                    ends.each_ref().map(|end| Some(self.value(end.as_ref()?).into_integer()));
                (Step::Range(Box::new(Range { from: from.or(lower), to: to.or(upper), stride })), true)
            }
            Operand::Star(_) => (Step::Somewhere, true),
        }
    }
}
