//! The specification statements that take one line.

use std::rc::Rc;

use foldhash::HashMap;
use highwater_fusion::ir::Name;

use super::Parsed;
use super::cursor::Cursor;
use super::expressions::PARENTHESES;
use crate::code::fortran::syntax::{
    Attributes, BaseType, Bounds, Declarations, Entity, TypeSpec, Upper, Use,
};

const ATTRIBUTES: [&str; 23] = [
    "parameter",
    "pointer",
    "target",
    "allocatable",
    "save",
    "volatile",
    "external",
    "intrinsic",
    "value",
    "intent",
    "dimension",
    "codimension",
    "bind",
    "optional",
    "contiguous",
    "asynchronous",
    "protected",
    "public",
    "private",
    "automatic",
    "device",
    "managed",
    "pinned",
];

impl Cursor<'_> {
    /// A type, if one starts here. In IMPLICIT, the last group holds letters and not a kind.
    pub fn type_spec(&mut self, is_implicit: bool) -> Parsed<Option<TypeSpec>> {
        let start = self.at;
        let base = match self.eat_any(&[
            "integer",
            "real",
            "doubleprecision",
            "doublecomplex",
            "complex",
            "logical",
            "character",
            "byte",
            "type(",
            "class(",
        ]) {
            None => return Ok(None),
            Some("integer" | "byte") => BaseType::Integer,
            Some("logical") => BaseType::Logical,
            Some("character") => BaseType::Character,
            Some(keyword @ ("type(" | "class(")) => {
                let name = self.optional_name().unwrap_or_default();
                let lengths = self.lengths().into();
                self.skip_to(")");
                self.expect(")")?;
                let base = if keyword == "type(" { BaseType::Derived(name) } else { BaseType::Class(name) };
                return Ok(Some(TypeSpec { base, spelling: self.since(start), lengths }));
            }
            Some(_) => BaseType::Real,
        };
        let (mut ahead, parameters) = (*self, *self);
        if !self.length() && ahead.skip_group() && (!is_implicit || ahead.is("(")) {
            *self = ahead;
        }
        let has_length = base == BaseType::Character && self.at > parameters.at;
        let lengths = if has_length { parameters.lengths().into() } else { Rc::default() };
        Ok(Some(TypeSpec { base, spelling: self.since(start), lengths }))
    }

    /// Takes the length that may follow a name.
    fn own_length(&mut self, entity: &mut Entity) {
        let parameters = *self;
        if self.length()
            && let Some(spec) = &mut entity.ty
        {
            spec.lengths = parameters.lengths().into();
        }
    }

    /// Skips `*8` or `*(*)`.
    fn length(&mut self) -> bool {
        self.eat("*") && (self.skip_group() || !self.digits().is_empty())
    }

    /// Returns whether the statement is a declaration.
    pub fn declaration(&mut self, declarations: &mut Declarations) -> Parsed<bool> {
        if let Some((common, access)) = self.typed_attributes()? {
            for name in self.entities(&common, &mut declarations.entities)? {
                declarations.access.extend(access.map(|is_public| (name, is_public)));
            }
            return self.expect_end().map(|()| true);
        }
        match self.eat_any(&[
            "use",
            "implicit",
            "parameter(",
            "common",
            "equivalence",
            "data",
            "namelist",
            "public",
            "private",
            "pointer(",
            "import",
            "sequence",
        ]) {
            Some("use") => declarations.uses.push(self.use_statement()?),
            Some("implicit") => self.implicit(declarations)?,
            Some("parameter(") => {
                self.entities(
                    &Entity { attributes: Attributes::PARAMETER, ..Entity::default() },
                    &mut declarations.entities,
                )?;
                self.expect(")")?;
            }
            Some("common") => self.groups(|cursor, block| {
                let names = cursor.entity(
                    &Entity { common: Some(block.clone()), ..Entity::default() },
                    &mut declarations.entities,
                    false,
                )?;
                declarations.commons.entry(block.clone()).or_default().push(names);
                Ok(())
            })?,
            Some("namelist") => self.groups(|cursor, group| {
                cursor.name().map(|name| declarations.namelists.entry(group.clone()).or_default().push(name))
            })?,
            Some("equivalence") => {
                let sets = self.list(|cursor| cursor.enclosed(PARENTHESES, Self::reference))?;
                sets.iter().flatten().for_each(|member| declarations.note(&member.word.name));
                declarations.equivalences.extend(sets);
            }
            Some("data") => self.data(&mut declarations.entities),
            Some(access @ ("public" | "private")) => {
                self.eat("::");
                let names = self.list(|cursor| Ok(cursor.generic_name()))?;
                declarations.access.extend(names.into_iter().map(|name| (name, access == "public")));
            }
            Some(keyword) => {
                declarations.gap = declarations
                    .gap
                    .take()
                    .or((keyword == "pointer(").then(|| "a Cray pointer may point anywhere".into()));
                self.at = self.text.len();
            }
            None if self.rest() == b"save" => declarations.saves_all = self.eat("save"),
            // It may name a variable of a module or the host, and says nothing that matters here.
            None if self.eat("asynchronous") => self.at = self.text.len(),
            None => {
                let mut common = Entity::default();
                if self.attribute(&mut common, false)?.is_none() {
                    return Ok(false);
                }
                self.eat("::");
                for name in self.entities(&common, &mut declarations.entities)? {
                    if common.has(Attributes::VOLATILE) && declarations.entities[&name].ty.is_none() {
                        declarations.gap = Some(
                            format!("VOLATILE may give `{name}` of another scope that attribute").into(),
                        );
                    }
                }
            }
        }
        self.expect_end().map(|()| true)
    }

    /// The start of a type declaration: what its names have in common, and whether they are public.
    pub fn typed_attributes(&mut self) -> Parsed<Option<(Entity, Option<bool>)>> {
        let mut common = Entity { ty: self.type_spec(false)?, ..Entity::default() };
        if common.ty.is_none() {
            if !self.eat("procedure(") {
                return Ok(None);
            }
            (common.interface, common.attributes) = (self.optional_name(), Attributes::EXTERNAL);
            self.skip_to(")");
            self.expect(")")?;
        }
        let (mut access, has_attributes) = (None, { *self }.skip_to("::"));
        while self.eat(",") && has_attributes {
            match self.attribute(&mut common, true)? {
                Some(word @ ("public" | "private")) => access = Some(word == "public"),
                Some(_) => {}
                None => drop((self.name()?, self.skip_group())),
            }
        }
        self.eat("::");
        Ok(Some((common, access)))
    }

    /// `has_shape` is false for an attribute as a statement, where DIMENSION has no group of its own.
    fn attribute(&mut self, entity: &mut Entity, has_shape: bool) -> Parsed<Option<&'static str>> {
        let Some(word) = self.eat_any(&ATTRIBUTES) else { return Ok(None) };
        entity.attributes |= Attributes::from_name(&word.to_ascii_uppercase()).unwrap_or_default();
        entity
            .attributes
            .set(Attributes::INPUT, entity.has(Attributes::INPUT) || word == "intent" && self.is("(in)"));
        if word == "dimension" && has_shape {
            entity.dimensions = self.dimensions()?;
        }
        self.skip_group();
        Ok(Some(word))
    }

    pub fn entities(&mut self, common: &Entity, entities: &mut HashMap<Name, Entity>) -> Parsed<Vec<Name>> {
        self.list(|cursor| match cursor.eat("/") {
            // A COMMON block in SAVE or BIND.
            true => cursor.name().and_then(|_| cursor.expect("/")).map(|()| "/".into()),
            false => cursor.entity(common, entities, true),
        })
    }

    fn entity(
        &mut self,
        common: &Entity,
        entities: &mut HashMap<Name, Entity>,
        may_have_value: bool,
    ) -> Parsed<Name> {
        let name = self.name()?;
        let entity = entities.entry(name.clone()).or_default();
        entity.add(common);
        self.own_length(entity);
        if self.is("(") {
            entity.dimensions = self.dimensions()?;
        }
        if self.skip_group() {
            entity.attributes |= Attributes::CODIMENSION;
        }
        self.own_length(entity);
        if may_have_value && self.eat("/") {
            self.skip_to("/");
            self.expect("/")?;
            entity.attributes |= Attributes::SAVE;
        } else if self.eat("=>") || self.eat("=") {
            entity.value = Some(Rc::new(self.expression()?));
            entity.attributes |= Attributes::SAVE;
        }
        Ok(name)
    }

    fn dimensions(&mut self) -> Parsed<Vec<Bounds>> {
        self.enclosed(PARENTHESES, |cursor| {
            let upper = |cursor: &mut Self| match cursor.rest() {
                [b':' | b',' | b')', ..] => Ok(Upper::Deferred),
                _ if cursor.eat("*") || cursor.eat("..") => Ok(Upper::AssumedSize),
                _ => cursor.expression().map(|bound| Upper::Given(Rc::new(bound))),
            };
            Ok(match (upper(cursor)?, cursor.eat(":")) {
                (Upper::Given(lower), true) => Bounds { lower: Some(lower), upper: upper(cursor)? },
                (upper, _) => Bounds { lower: None, upper },
            })
        })
    }

    /// Lists with names between slashes, as in COMMON and NAMELIST.
    fn groups(&mut self, mut member: impl FnMut(&mut Self, &Name) -> Parsed<()>) -> Parsed<()> {
        let mut group = Name::default();
        while !self.is_at_end() {
            if self.eat("/") {
                group = self.optional_name().unwrap_or_default();
                self.expect("/")?;
            }
            member(self, &group)?;
            self.eat(",");
        }
        Ok(())
    }

    /// Whatever DATA sets is saved.
    fn data(&mut self, entities: &mut HashMap<Name, Entity>) {
        let mut depth = 0;
        while !self.is_at_end() {
            let follows_component = self.text[self.at - 1] == b'%';
            match self.optional_name() {
                Some(name) if !follows_component && (depth == 0 || self.is("(")) => {
                    entities.entry(name).or_default().attributes |= Attributes::SAVE
                }
                Some(_) => {}
                None if depth == 0 && self.eat("/") => self.at += usize::from(self.skip_to("/")),
                None => {
                    depth += i32::from(self.is("(")) - i32::from(self.is(")"));
                    self.at += 1;
                }
            }
        }
    }

    /// A name, or an operator as in `assignment(=)`.
    pub fn generic_name(&mut self) -> Name {
        let start = self.at;
        self.skip_name();
        self.skip_group();
        self.since(start)
    }

    fn use_statement(&mut self) -> Parsed<Use> {
        self.eat_any(&[",intrinsic::", ",non_intrinsic::", "::"]);
        let (module, is_only) = (self.name()?, self.eat(",only:"));
        let rename = |cursor: &mut Self| {
            let local = cursor.generic_name();
            Ok((local.clone(), if cursor.eat("=>") { cursor.generic_name() } else { local }))
        };
        Ok(Use {
            module,
            is_only,
            names: if is_only || self.eat(",") { self.list(rename)? } else { Vec::new() },
        })
    }

    fn implicit(&mut self, declarations: &mut Declarations) -> Parsed<()> {
        if self.eat("none") {
            declarations
                .implicit
                .extend((b'a'..=b'z').map(|letter| (letter, None)).filter(|_| !self.is("(external)")));
            self.skip_group();
            return Ok(());
        }
        let rule = |cursor: &mut Self| {
            let ty = cursor.type_spec(true)?.ok_or_else(|| cursor.expected("a type"))?;
            let ranges = cursor.enclosed(PARENTHESES, |cursor| {
                let first = cursor.name()?.as_bytes()[0];
                Ok(first..=if cursor.eat("-") { cursor.name()?.as_bytes()[0] } else { first })
            });
            ranges.map(|ranges| {
                declarations
                    .implicit
                    .extend(ranges.into_iter().flatten().map(|letter| (letter, Some(ty.clone()))))
            })
        };
        self.list(rule).map(drop)
    }
}

impl Entity {
    /// Adds what another statement says of it.
    fn add(&mut self, more: &Self) {
        self.ty = more.ty.clone().or(self.ty.take());
        self.common = more.common.clone().or(self.common.take());
        self.interface = more.interface.clone().or(self.interface.take());
        if !more.dimensions.is_empty() {
            self.dimensions.clone_from(&more.dimensions);
        }
        self.attributes |= more.attributes;
    }
}
