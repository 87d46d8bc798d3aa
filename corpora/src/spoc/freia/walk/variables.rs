//! Declarations, initialisers, and the objects that names stand for.

use std::collections::BTreeMap;
use std::rc::Rc;

use highwater_fusion::ir::Name;

use super::memory::{Contents, Rest, undeclared_type};
use super::{Frame, Walk, Walked};
use crate::code::c::File;
use crate::code::c::syntax::{DeclarationId, DeclarationKind, Declarator, Expr, ExprKind, Type, TypeKind};
use crate::spoc::freia::FreiaFault;
use crate::spoc::freia::functions::hides_operation;
use crate::spoc::freia::value::{Key, ObjectId, Place};

impl Walk<'_> {
    pub(super) fn declare(&mut self, declarator: &Declarator) -> Walked {
        let file = self.frame.file.clone();
        let declaration = &file.unit.declarations[declarator.declaration];
        if hides_operation(&declaration.ty) {
            return Err(FreiaFault::Unsupported("a call with no `;` after it").at(self.line));
        }
        let is_constant = declaration.ty.element().qualifiers.is_const && declarator.initialiser.is_some();
        if declaration.kind != DeclarationKind::Automatic && !is_constant {
            return Ok(());
        }
        declarator.sizes.iter().try_for_each(|size| self.evaluate(size).map(drop))?;
        let object = self.local(declarator.declaration);
        self.memory.remove(&object);
        declarator
            .initialiser
            .iter()
            .try_for_each(|initialiser| self.initialise(&Place::whole(object), initialiser))
    }

    pub(super) fn local(&mut self, id: DeclarationId) -> ObjectId {
        if !self.frame.variables.contains_key(&id) {
            let file = self.frame.file.clone();
            let declaration = &file.unit.declarations[id];
            let object = self.new_object(&declaration.name, declaration.ty.clone(), false);
            self.frame.variables.insert(id, object);
        }
        self.frame.variables[&id]
    }

    pub(super) fn initialise(&mut self, place: &Place, initialiser: &Expr) -> Walked {
        let ExprKind::List(items) = &initialiser.kind else {
            let value = self.evaluate(initialiser)?;
            let is_array = matches!(self.type_of(place).kind, TypeKind::Array(_));
            self.store(&if is_array { place.clone().part(Key::Any) } else { place.clone() }, &value);
            return Ok(());
        };
        if place.path.is_empty() {
            self.memory.insert(place.object, Rc::new(Contents { parts: BTreeMap::new(), rest: Rest::Zero }));
        }
        let (ty, file) = (self.type_of(place), self.storage[place.object].file.clone());
        let mut is_in_order = items.iter().all(|item| item.kind != ExprKind::Type);
        for (index, item) in items.iter().enumerate() {
            let key = match &ty.kind {
                TypeKind::Array(_) => Some(Key::Index(index as i64)),
                TypeKind::Record(id) => (file.unit.records.get(*id).filter(|record| !record.is_union))
                    .and_then(|record| Some(Key::Member(record.members.get(index)?.name.clone()))),
                TypeKind::Unknown(_) => None,
                _ if items.len() == 1 => return self.initialise(place, item),
                _ => None,
            };
            let part = place.clone().part(key.unwrap_or(Key::Any));
            // Where inner braces are left out, the items no longer line up with the parts.
            let is_aggregate = matches!(self.type_of(&part).kind, TypeKind::Array(_) | TypeKind::Record(_));
            is_in_order &= part.is_exact() && is_aggregate == matches!(item.kind, ExprKind::List(_));
            self.initialise(&if is_in_order { part } else { place.clone().part(Key::Any) }, item)?;
        }
        Ok(())
    }

    pub(super) fn variable(&mut self, name: &Name, id: Option<DeclarationId>) -> Walked<ObjectId> {
        let file = self.frame.file.clone();
        let declaration = id.map(|id| &file.unit.declarations[id]);
        let kind = declaration.map_or(DeclarationKind::External, |it| it.kind);
        if let Some(id) =
            id.filter(|id| kind == DeclarationKind::Automatic || self.frame.variables.contains_key(id))
        {
            return Ok(self.local(id));
        }
        let key = (
            id.filter(|_| kind != DeclarationKind::External).map(|id| (Rc::as_ptr(&file), id)),
            name.clone(),
        );
        if let Some(&object) = self.globals.get(&key) {
            return Ok(object);
        }
        let own = id.and_then(|id| file.unit.initialised.iter().find(|it| it.declaration == id));
        let built_in = self.functions.built_in.clone();
        let is_namesake = |it: &&Declarator| built_in.unit.declarations[it.declaration].name == *name;
        let (home, definition) = match built_in.unit.initialised.iter().find(is_namesake) {
            Some(kernel) if own.is_none() => (&built_in, Some(kernel)),
            _ => (&file, own),
        };
        let mut ty = definition
            .map(|it| &home.unit.declarations[it.declaration])
            .or(declaration)
            .map_or_else(undeclared_type, |it| it.ty.clone());
        // As a rule, such a name is a macro of a missing header.
        ty.qualifiers.is_const |= id.is_none() && !name.contains(char::is_lowercase);
        let is_constant = ty.element().qualifiers.is_const;
        let object = self.new_global(name, ty, home);
        self.globals.insert(key, object);
        if let Some(initialiser) = definition.and_then(|it| it.initialiser.as_ref()).filter(|_| is_constant) {
            self.initialise_constant(object, initialiser, home)?;
        }
        Ok(object)
    }

    fn new_global(&mut self, name: &str, ty: Type, home: &Rc<File>) -> ObjectId {
        let is_constant = ty.element().qualifiers.is_const;
        let is_number = !matches!(ty.element().kind, TypeKind::Pointer(_));
        let object = self.new_object(name, ty, true);
        self.storage[object].file = home.clone();
        if let (Rest::Unknown(rest), false, true) =
            (self.storage[object].initial.rest, is_constant, is_number)
        {
            self.trace.symbols[rest].measures = self.leaked.clone();
        }
        object
    }

    fn initialise_constant(&mut self, object: ObjectId, initialiser: &Expr, home: &Rc<File>) -> Walked {
        let frame = Frame { first_read: self.reads.len(), ..Frame::new(home.clone(), self.frame.depth) };
        let outer = std::mem::replace(&mut self.frame, frame);
        let initialised = self.initialise(&Place::whole(object), initialiser);
        self.frame = outer;
        if let Some(contents) = self.memory.remove(&object) {
            self.storage[object].initial = contents;
        }
        initialised
    }
}
