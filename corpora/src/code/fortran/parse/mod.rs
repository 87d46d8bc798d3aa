//! A recursive-descent parser over a file's statements: program units, and the blocks of declarations in them.

mod actions;
mod constructs;
mod cursor;
mod declarations;
mod expressions;

use std::rc::Rc;

use highwater_fusion::ir::Name;
use xxhash_rust::xxh3::Xxh3Default;

use super::lines::{self, Kind, Statements};
use super::syntax::{
    Attributes, Declarations, DerivedType, Entity, Expr, Reference, Statement, TypeSpec, Unit, UnitKind, Word,
};
use crate::code::{MAX_NESTING, SyntaxError};
use cursor::Cursor;
use expressions::PARENTHESES;

type Parsed<T> = Result<T, SyntaxError>;

const UNIT_KEYWORDS: [&str; 7] =
    ["subroutine", "function", "program", "module", "submodule", "blockdata", "procedure"];

struct Parser<'a> {
    statements: &'a Statements,
    at: usize,
    depth: usize,
    /// The unit that is being parsed, and the declarations of its innermost BLOCK or its own.
    unit: Unit,
    declarations: Declarations,
    /// The labels that will end the open DO loops.
    open_labels: Vec<u32>,
    /// The label of the statement just parsed, while it may end more loops.
    ended_label: Option<u32>,
    errors: Vec<SyntaxError>,
    is_skimming: bool,
}

/// The units, and the errors that belong to none of them. Skimming finds the units, and leaves out their statements.
pub fn parse(statements: &Statements, is_skimming: bool) -> (Vec<Rc<Unit>>, Vec<SyntaxError>) {
    let (unit, declarations) = Default::default();
    let mut parser = Parser {
        statements,
        at: 0,
        depth: 0,
        unit,
        declarations,
        open_labels: Vec::new(),
        ended_label: None,
        errors: Vec::new(),
        is_skimming,
    };
    let mut units = Vec::new();
    while parser.statements.list[parser.at..].iter().any(|statement| statement.kind == Kind::Code) {
        units.extend(parser.unit_or_skip(true));
    }
    (units, parser.errors)
}

impl<'a> Parser<'a> {
    fn current(&self) -> Option<&'a lines::Statement> {
        self.statements.list.get(self.at)
    }

    /// On the current statement; on an empty one past the end.
    fn cursor(&self) -> Cursor<'a> {
        let range = self.current().map_or(0..0, |statement| statement.text.clone());
        let line = self.current().or(self.statements.list.last()).map_or(1, |statement| statement.line);
        Cursor {
            text: &self.statements.text[range.clone()],
            positions: &self.statements.positions[range],
            at: 0,
            line,
            depth: self.depth,
        }
    }

    /// On the next statement of code. `None` at the end.
    fn next_code(&mut self) -> Option<Cursor<'a>> {
        while self.current()?.kind != Kind::Code {
            if let Some(Kind::MissingInclude(name)) = self.current().map(|marker| &marker.kind) {
                self.declarations.note_missing_include(name);
            }
            self.at += 1;
        }
        Some(self.cursor())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        // A construct takes several times the stack of an operator.
        self.depth += 4;
        let parsed = if self.depth > MAX_NESTING {
            Err(SyntaxError::too_deep(self.cursor().line))
        } else {
            parse(self)
        };
        self.depth -= 4;
        parsed
    }

    fn is_at_unit_end(&self) -> bool {
        let mut cursor = self.cursor();
        cursor.is("end")
            && !cursor.is_assignment()
            && cursor.eat("end")
            && (cursor.is_at_end() || cursor.eat_any(&UNIT_KEYWORDS).is_some())
    }

    /// A unit whose blocks do not nest is skipped up to the next END.
    fn unit_or_skip(&mut self, is_outermost: bool) -> Option<Rc<Unit>> {
        let outer = (
            std::mem::take(&mut self.unit),
            std::mem::take(&mut self.declarations),
            std::mem::take(&mut self.open_labels),
        );
        let parsed = self.nested(|parser| parser.unit(is_outermost));
        let unit = std::mem::replace(&mut self.unit, outer.0);
        let declarations = Rc::new(std::mem::replace(&mut self.declarations, outer.1));
        self.open_labels = outer.2;
        if let Err(error) = parsed {
            self.errors.push(unit.error.unwrap_or(error));
            while self.current().is_some() && !self.is_at_unit_end() {
                self.at += 1;
            }
            self.at = self.statements.list.len().min(self.at + 1);
            // Its name must not seem free, or mean something else.
            self.declarations.entities.entry(unit.name.name).or_default().attributes |= Attributes::EXTERNAL;
            return None;
        }
        Some(Rc::new(Unit { declarations, ..unit }))
    }

    fn unit(&mut self, is_outermost: bool) -> Parsed<()> {
        let start = self.at;
        let mut cursor = self.next_code().unwrap_or_else(|| self.cursor());
        match self.heading(&mut cursor, is_outermost) {
            Some(kind) => (self.unit.kind, self.at) = (kind, self.at + 1),
            None if is_outermost => {
                (self.unit, self.declarations, self.at) = (Unit::default(), Declarations::default(), start)
            }
            None => return Err(self.cursor().expected("a procedure")),
        }
        self.unit.body = if self.is_skimming { self.skim()? } else { self.block()? };
        if self.cursor().text == b"contains" {
            self.at += 1;
            while self.next_code().is_some() && !self.is_at_unit_end() {
                let inner = self.unit_or_skip(false);
                self.unit.contains.extend(inner);
            }
        }
        if self.is_at_unit_end() {
            let end = self.end_statement();
            self.unit.body.push(end);
            self.unit.kind =
                if self.unit.kind == UnitKind::Fragment { UnitKind::Program } else { self.unit.kind };
        } else if self.current().is_some() || self.unit.kind != UnitKind::Fragment {
            return Err(self.cursor().expected("END"));
        }
        let (own, mut hash) = (&self.statements.list[start..self.at], Xxh3Default::new());
        for statement in own {
            hash.update(&statement.label.unwrap_or(0).to_le_bytes());
            hash.update(&self.statements.text[statement.text.clone()]);
        }
        (self.unit.span, self.unit.hash) = (own[0].span.to(own[own.len() - 1].span), hash.digest());
        Ok(())
    }

    fn skim(&mut self) -> Parsed<Vec<Statement>> {
        while let Some(mut cursor) =
            self.next_code().filter(|cursor| cursor.text != b"contains" && !self.is_at_unit_end())
        {
            self.at += 1;
            match cursor
                .eat_any(&["interface", "abstractinterface", "entry"])
                .filter(|_| !Cursor { at: 0, ..cursor }.is_assignment())
            {
                Some("entry") => self.unit.entries.extend(cursor.optional_name()),
                Some(keyword) if keyword.ends_with("interface") => self.interface(Name::default())?,
                // A type's own CONTAINS ends nothing.
                _ if cursor.is("type")
                    && !cursor.is("type(")
                    && !cursor.is("typeis(")
                    && !cursor.is_assignment() =>
                {
                    self.members("endtype", |_, _| Ok(()))?
                }
                _ => {}
            }
        }
        Ok(Vec::new())
    }

    /// Reads a statement that starts a unit, if it is one.
    fn heading(&mut self, cursor: &mut Cursor, is_outermost: bool) -> Option<UnitKind> {
        if cursor.is_assignment() {
            return None;
        }
        if is_outermost
            && let Some(keyword) = cursor.eat_any(&["program", "module", "submodule", "blockdata"])
        {
            if cursor.skip_group() {
                self.declarations.gap = Some("a submodule sees its parent's private names".into());
            }
            self.unit.name = cursor.word().unwrap_or_default();
            return Some(match keyword {
                "program" => UnitKind::Program,
                "module" => UnitKind::Module,
                _ => UnitKind::Submodule,
            });
        }
        let mut ty = None;
        let keyword = loop {
            match cursor.eat_any(&[
                "subroutine",
                "function",
                "moduleprocedure",
                "pure",
                "elemental",
                "impure",
                "recursive",
                "non_recursive",
                "module",
                "attributes",
            ]) {
                Some(keyword @ ("subroutine" | "function" | "moduleprocedure")) => break keyword,
                Some(prefix) => {
                    self.unit.is_pure |= prefix == "pure"
                        || prefix == "elemental" && !cursor.text.windows(6).any(|word| word == b"impure")
                }
                None => ty = Some(cursor.type_spec(false).ok()??),
            }
            cursor.skip_group();
        };
        self.unit.name = cursor.word().ok()?;
        if keyword == "moduleprocedure" {
            self.declarations.gap = Some("its arguments are declared in its interface".into());
        }
        if keyword == "function" || cursor.is("(") {
            self.unit.dummies = dummies(cursor).ok()?;
        }
        self.unit.result = (keyword == "function").then(|| self.unit.name.name.clone());
        while let Some(suffix) = cursor.eat_any(&["result", "bind"]) {
            match suffix {
                "result" => {
                    self.unit.result = cursor.parenthesised().ok()?.as_word().map(|word| word.name.clone())
                }
                _ => self.unit.is_foreign = cursor.skip_group(),
            }
        }
        self.declarations
            .entities
            .extend(self.unit.result.clone().map(|result| (result, Entity { ty, ..Entity::default() })));
        self.unit.dummies.iter().for_each(|dummy| self.declarations.note(dummy));
        cursor.is_at_end().then_some(UnitKind::Procedure)
    }

    /// Parses an interface block, a type or an enumeration, if one starts here.
    fn declaration_block(&mut self, mut cursor: Cursor) -> Option<Parsed<()>> {
        let keyword = cursor
            .eat_any(&["interface", "abstractinterface", "enum,", "type"])
            .filter(|&keyword| keyword != "type" || !cursor.is("("))?;
        self.at += 1;
        Some(match keyword {
            "type" => self.derived_type(cursor),
            "enum," => self.enumeration(),
            _ => self.interface(cursor.generic_name()),
        })
    }

    /// Runs `member` on each statement up to one that starts with `end`.
    fn members(&mut self, end: &str, mut member: impl FnMut(&mut Self, Cursor) -> Parsed<()>) -> Parsed<()> {
        loop {
            let cursor = self
                .next_code()
                .filter(|_| !self.is_at_unit_end())
                .ok_or_else(|| self.cursor().expected(&format!("`{end}`")))?;
            self.at += 1;
            if cursor.is(end) {
                return Ok(());
            }
            member(self, cursor)?;
        }
    }

    fn interface(&mut self, generic: Name) -> Parsed<()> {
        let mut specifics = Vec::new();
        self.members("endinterface", |parser, mut cursor| {
            if cursor.eat("moduleprocedure") || cursor.eat("procedure") {
                cursor.eat("::");
                return cursor.list(Cursor::name).map(|names| specifics.extend(names));
            }
            parser.at -= 1;
            let body = parser.unit_or_skip(false);
            specifics.push(body.as_ref().map(|body| body.name.name.clone()).unwrap_or_default());
            parser.declarations.interfaces.extend(body.map(|body| (body.name.name.clone(), body)));
            Ok(())
        })?;
        self.declarations.overloads_assignment |=
            ["assignment(", "read(", "write("].iter().any(|start| generic.starts_with(start));
        if !generic.is_empty() {
            self.declarations.generics.entry(generic).or_default().extend(specifics);
        }
        Ok(())
    }

    fn derived_type(&mut self, mut heading: Cursor) -> Parsed<()> {
        let (mut definition, mut access) = (DerivedType::default(), None);
        while heading.eat(",") {
            match &*heading.name()? {
                "extends" => {
                    definition.parent = heading.parenthesised()?.as_word().map(|word| word.name.clone())
                }
                word @ ("public" | "private") => access = Some(word == "public"),
                _ => drop(heading.skip_group()),
            }
        }
        heading.eat("::");
        let name = heading.name()?;
        self.members("endtype", |_, mut cursor| {
            definition.has_hooks |= cursor.is("final") || cursor.is("generic") && cursor.text.contains(&b'(');
            match cursor.typed_attributes()? {
                Some((common, _)) if common.ty.is_some() => {
                    cursor.entities(&common, &mut definition.components).map(drop)
                }
                _ => Ok(()),
            }
        })?;
        self.declarations.access.extend(access.map(|is_public| (name.clone(), is_public)));
        self.declarations.types.insert(name, definition);
        Ok(())
    }

    fn enumeration(&mut self) -> Parsed<()> {
        let mut previous: Option<Name> = None;
        self.members("endenum", |parser, mut cursor| {
            cursor.expect("enumerator")?;
            cursor.eat("::");
            let integer = Some(TypeSpec::implicit(b'i'));
            let entities = &mut parser.declarations.entities;
            for name in cursor.entities(
                &Entity { ty: integer, attributes: Attributes::PARAMETER, ..Entity::default() },
                entities,
            )? {
                let last = previous
                    .replace(name.clone())
                    .map(|name| Reference { word: Word { name, ..Word::default() }, suffixes: Vec::new() });
                let next = last.map_or(Expr::Integer(0), |last| {
                    Expr::Operation("+".into(), vec![Expr::Reference(last), Expr::Integer(1)])
                });
                entities.entry(name).or_default().value.get_or_insert(Rc::new(next));
            }
            Ok(())
        })
    }
}

fn dummies(cursor: &mut Cursor) -> Parsed<Vec<Name>> {
    cursor.enclosed(PARENTHESES, |cursor| if cursor.eat("*") { Ok("*".into()) } else { cursor.name() })
}
