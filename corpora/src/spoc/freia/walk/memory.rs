//! Objects and their contents. An image is an object that an operation is applied to.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Walk;
use crate::code::c::File;
use crate::code::c::syntax::{Type, TypeKind};
use crate::spoc::freia::trace::{Event, Object, Symbol};
use crate::spoc::freia::value::{Integer, Key, Kind, ObjectId, Place, SymbolId, Value};

/// The members of an image that can be read without reading its pixels.
pub const SIZES: [&str; 7] = ["bpp", "width", "height", "widthWa", "heightWa", "xStartWa", "yStartWa"];

/// The objects that have been written.
pub type Memory = BTreeMap<ObjectId, Rc<Contents>>;

#[derive(Clone, PartialEq)]
pub struct Contents {
    pub parts: BTreeMap<Vec<Key>, Value>,
    pub rest: Rest,
}

/// What the parts that were not written hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Rest {
    Zero,
    Unset(SymbolId),
    Unknown(SymbolId),
}

pub struct Storage {
    pub ty: Type,
    /// The file whose records the type names.
    pub file: Rc<File>,
    pub initial: Rc<Contents>,
    /// Whether only pointers lead to it, and no variable's name.
    pub is_anonymous: bool,
    /// How deep in calls it got its name; 0 if that is final.
    pub named_at_depth: usize,
    /// What the pointers that were found in it point to.
    pub found_pointees: Vec<ObjectId>,
}

pub fn undeclared_type() -> Type {
    TypeKind::Unknown("".into()).into()
}

impl Walk<'_> {
    pub(super) fn new_object(&mut self, name: &str, ty: Type, is_outside: bool) -> ObjectId {
        let symbol = self.new_symbol(Symbol::default());
        let rest = if is_outside { Rest::Unknown(symbol) } else { Rest::Unset(symbol) };
        self.trace.objects.push(Object { name: name.into(), pointer: None, is_outside });
        let (file, initial) = (self.frame.file.clone(), Rc::new(Contents { parts: BTreeMap::new(), rest }));
        let named_at_depth = if name.is_empty() { usize::MAX } else { 0 };
        self.storage.push(Storage {
            ty,
            file,
            initial,
            named_at_depth,
            is_anonymous: false,
            found_pointees: Vec::new(),
        });
        self.storage.len() - 1
    }

    /// The first element of an object that only pointers lead to.
    pub(super) fn new_pointee(&mut self, name: &str, element: Type, is_outside: bool) -> Place {
        let object = self.new_object(name, TypeKind::Array(element.into()).into(), is_outside);
        self.storage[object].is_anonymous = true;
        Place::whole(object).part(Key::Index(0))
    }

    /// Where a value points, if it may be a pointer.
    pub(super) fn target(&mut self, value: &Value) -> Option<Place> {
        if let Value::Pointer { place, .. } = value {
            return Some(place.clone());
        }
        let symbol = value.as_symbol().filter(|_| value.kind() == Kind::Opaque)?;
        if !self.pointees.contains_key(&symbol) {
            let name = self.trace.symbols[symbol].name.clone();
            let object = self.new_pointee(&name, undeclared_type(), true).object;
            self.trace.objects[object].pointer = Some(symbol);
            self.pointees.insert(symbol, object);
        }
        Some(Place::whole(self.pointees[&symbol]).part(Key::Index(0)))
    }

    pub(super) fn type_of(&self, place: &Place) -> Type {
        let Storage { ty, file, .. } = &self.storage[place.object];
        place.path.iter().fold(ty.clone(), |ty, key| match (&ty.kind, key) {
            (TypeKind::Array(element), Key::Index(_) | Key::Any) => (**element).clone(),
            // The same with and without FREIA's headers.
            (_, Key::Member(name)) if SIZES.contains(&&**name) && self.may_be_image(&ty, file) => Type::INT,
            (TypeKind::Record(id), Key::Member(name)) => {
                let members = file.unit.records.get(*id).into_iter().flat_map(|record| &record.members);
                let mut plain = members.filter(|member| !member.is_bit_field);
                plain.find(|member| member.name == *name).map_or_else(undeclared_type, |it| it.ty.clone())
            }
            _ => undeclared_type(),
        })
    }

    fn may_be_image(&self, ty: &Type, file: &File) -> bool {
        let TypeKind::Record(id) = ty.kind else { return true };
        file.unit.records.get(id).is_some_and(|record| record.members.iter().any(|it| it.name == "widthWa"))
    }

    /// As in `state_sizes_2`.
    pub(super) fn name_of(&self, place: &Place) -> String {
        let is_first = self.storage[place.object].is_anonymous && place.path.first() == Some(&Key::Index(0));
        let keys = place.path.iter().skip(is_first.into());
        keys.fold(self.trace.objects[place.object].name.clone(), |name, key| match key {
            Key::Index(index) => format!("{name}_{index}"),
            Key::Member(member) => format!("{name}_{member}"),
            Key::Any => name,
        })
    }

    pub(super) fn contents(&self, object: ObjectId) -> Rc<Contents> {
        self.memory.get(&object).unwrap_or(&self.storage[object].initial).clone()
    }

    pub(super) fn contents_mut(&mut self, object: ObjectId) -> &mut Contents {
        Rc::make_mut(self.memory.entry(object).or_insert_with(|| self.storage[object].initial.clone()))
    }

    /// A value of which only the type, the measures and the possible targets are known.
    pub(super) fn unknown(&mut self, symbol: Symbol, ty: &TypeKind) -> Value {
        let kind = Integer::of(ty).filter(|integer| integer.bits <= 32).map_or(Kind::Opaque, Kind::Integer);
        let measures = symbol.measures.clone();
        Value::symbol(self.new_symbol(symbol), kind, measures)
    }

    /// A symbol that depends on all that the statement has read, and may point where `sources` do.
    pub(super) fn derived(&mut self, name: &str, sources: &[&Value]) -> Symbol {
        let mut measures = self.measures_since(self.frame.first_read);
        measures.extend(sources.iter().flat_map(|source| source.measures()));
        let origins: Vec<_> = sources.iter().filter_map(|it| Some(self.target(it)?.object)).collect();
        Symbol { name: name.into(), measures, entries: None, is_mixed: !origins.is_empty(), origins }
    }

    pub(super) fn convert(&mut self, value: &Value, ty: &TypeKind, name: &str) -> Value {
        value.converted(ty).unwrap_or_else(|| {
            let symbol = self.derived(name, &[value]);
            self.unknown(symbol, ty)
        })
    }

    /// Whether a write to something else may change it.
    fn is_shared(&self, object: ObjectId) -> bool {
        self.trace.objects[object]
            .pointer
            .is_some_and(|it| self.trace.symbols[it].is_mixed || !self.trace.symbols[it].origins.is_empty())
    }

    /// An access to an image's pixels is a use of it. Which objects are images shows only later.
    fn note_access(&mut self, place: &Place) {
        let names = |names: &[&str]| {
            place.path.iter().any(|key| matches!(key, Key::Member(it) if names.contains(&&**it)))
        };
        if names(&["raw", "row"]) || self.is_shared(place.object) && !names(&SIZES) {
            self.emit(Event::Touch(place.object));
        }
    }

    pub(super) fn load(&mut self, place: &Place) -> Value {
        let ty = self.type_of(place);
        if matches!(ty.kind, TypeKind::Array(_)) {
            return Value::pointer(place.clone().part(Key::Index(0)));
        }
        self.note_access(place);
        let contents = self.contents(place.object);
        let has_parts = contents
            .parts
            .range(place.path.clone()..)
            .next()
            .is_some_and(|(path, _)| path.len() > place.path.len() && path.starts_with(&place.path));
        let is_whole = has_parts || matches!(ty.kind, TypeKind::Record(_));
        let value =
            if !place.is_exact() || self.is_shared(place.object) || is_whole || ty.qualifiers.is_volatile {
                let origins = self.read_all([place.object]).into_iter().collect();
                let symbol = Symbol { origins, is_mixed: true, ..self.derived(&self.name_of(place), &[]) };
                self.unknown(symbol, &ty.kind)
            } else {
                self.part_of(&contents, place)
            };
        self.steps += value.measures().count();
        self.reads.extend(value.measures());
        value
    }

    pub(super) fn part_of(&mut self, contents: &Contents, place: &Place) -> Value {
        if let Some(value) = contents.parts.get(&place.path) {
            return value.clone();
        }
        let (Rest::Unset(rest) | Rest::Unknown(rest)) = contents.rest else {
            return Value::int(0).converted(&self.type_of(place).kind).unwrap_or(Value::int(0));
        };
        if let Some(value) = self.found.get(&(rest, place.clone())) {
            return value.clone();
        }
        let (name, ty) = (self.name_of(place), self.type_of(place));
        let Symbol { measures, origins, is_mixed, .. } = &self.trace.symbols[rest];
        let mut symbol = Symbol {
            name,
            measures: measures.clone(),
            entries: None,
            origins: origins.clone(),
            is_mixed: *is_mixed,
        };
        if matches!(place.path.last(), Some(Key::Member(name)) if name == "raw" || name == "row") {
            symbol.origins.push(place.object);
        }
        let value = match &ty.kind {
            TypeKind::Pointer(element) if symbol.origins.is_empty() && !symbol.is_mixed => {
                let is_outside = matches!(contents.rest, Rest::Unknown(_));
                let pointee = self.new_pointee(&symbol.name, (**element).clone(), is_outside);
                self.storage[pointee.object].file = self.storage[place.object].file.clone();
                let (Rest::Unset(own) | Rest::Unknown(own)) = self.storage[pointee.object].initial.rest
                else {
                    return Value::pointer(pointee);
                };
                self.trace.symbols[own].measures = symbol.measures;
                Value::Pointer { place: pointee, may_be_null: true }
            }
            other => self.unknown(symbol, other),
        };
        let pointee = self.target(&value).map(|target| target.object);
        self.storage[place.object].found_pointees.extend(pointee);
        self.found.insert((rest, place.clone()), value.clone());
        value
    }

    /// Returns the value as it is stored.
    pub(super) fn store(&mut self, place: &Place, value: &Value) -> Value {
        self.note_access(place);
        let (ty, name) = (self.type_of(place), self.name_of(place));
        // A whole structure of an undeclared type may bring pointers along.
        let is_whole = matches!(ty.kind, TypeKind::Record(_))
            || value.as_symbol().is_some_and(|it| self.trace.symbols[it].is_mixed)
                && matches!(ty.kind, TypeKind::Unknown(_));
        let value = self.convert(value, &ty.kind, &name);
        // A new object is named after the outermost variable that it is first given to.
        if let Some(Place { object, .. }) = self.target(&value).filter(|_| *place != self.frame.result)
            && self.storage[object].named_at_depth > self.frame.depth
        {
            (self.trace.objects[object].name, self.storage[object].named_at_depth) = (name, self.frame.depth);
        }
        if !place.is_exact() || self.is_shared(place.object) || matches!(ty.kind, TypeKind::Record(_)) {
            let mut origins: Vec<_> = self.read_all([place.object]).into_iter().collect();
            let symbol = self.derived("", &[&value]);
            origins.extend(&symbol.origins);
            let rest = self.new_symbol(Symbol { origins, is_mixed: true, ..symbol });
            self.trace.overlapping(place.object).into_iter().for_each(|object| self.forget(object, rest));
            // A constant is written once, by its initialiser.
            *self.contents_mut(place.object) = Contents { parts: BTreeMap::new(), rest: Rest::Unknown(rest) };
        } else {
            let rest = value.as_symbol().filter(|_| is_whole && place.path.is_empty());
            rest.into_iter().for_each(|rest| self.forget(place.object, rest));
            self.contents_mut(place.object).parts.insert(place.path.clone(), value.clone());
        }
        value
    }

    /// Something has written the object, unless it is constant.
    pub(super) fn forget(&mut self, object: ObjectId, rest: SymbolId) {
        let storage = &self.storage[object];
        if storage.is_anonymous || !storage.ty.element().qualifiers.is_const {
            self.memory
                .insert(object, Rc::new(Contents { parts: BTreeMap::new(), rest: Rest::Unknown(rest) }));
        }
    }
}
