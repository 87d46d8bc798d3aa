//! Declarations, types and function definitions.

use std::rc::Rc;

use highwater_fusion::ir::Name;

use super::{Parsed, Parser, Scope};
use crate::code::c::syntax::{
    DeclarationKind, Declarator, Expr, Member, Qualifiers, Record, StatementKind, Type, TypeKind,
};
use crate::code::c::{constant, standard};
use crate::code::preprocess::token::{Token, spell};

/// The part that a keyword plays among a declaration's specifiers.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Storage(DeclarationKind),
    Qualifier,
    Basic,
    Tagged,
    /// It has a parenthesised operand.
    Attribute,
    Ignored,
}

fn role(word: &str) -> Option<Role> {
    Some(match word {
        "typedef" => Role::Storage(DeclarationKind::Typedef),
        "extern" => Role::Storage(DeclarationKind::External),
        "static" => Role::Storage(DeclarationKind::Static),
        "const" | "__const" | "volatile" | "__volatile__" | "restrict" | "__restrict" | "__restrict__"
        | "_Atomic" => Role::Qualifier,
        "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned" | "_Bool"
        | "_Complex" | "__int128" => Role::Basic,
        "struct" | "union" | "enum" => Role::Tagged,
        "__attribute__" | "__declspec" | "_Alignas" | "alignas" | "__asm__" | "__asm" => Role::Attribute,
        "auto" | "register" | "inline" | "__inline" | "__inline__" | "_Noreturn" | "_Thread_local"
        | "__thread" | "__extension__" => Role::Ignored,
        _ => return None,
    })
}

#[derive(Default)]
struct Specifiers {
    storage: Option<DeclarationKind>,
    /// From `__attribute__((const))` or `pure`.
    purity: Option<bool>,
    /// From `__attribute__((alias))` or an assembler name.
    is_alias: bool,
}

/// A declarator, as the name and the steps from the specifiers' type to the name's.
#[derive(Default)]
struct Shape {
    name: Option<Token>,
    steps: Vec<Derivation>,
    sizes: Vec<Expr>,
}

enum Derivation {
    Pointer(Qualifiers),
    Array(Qualifiers),
    Function(Vec<(Token, Type)>),
    Unknown(Name),
}

impl Shape {
    fn apply(&self, base: &Type, is_parameter: bool) -> Type {
        let ty = self.steps.iter().fold(base.clone(), |inner, step| match step {
            Derivation::Pointer(qualifiers) => inner.pointer_to().qualified(*qualifiers),
            Derivation::Array(qualifiers) => {
                Type { kind: TypeKind::Array(Rc::new(inner)), qualifiers: *qualifiers }
            }
            Derivation::Function(_) => TypeKind::Function(Rc::new(inner)).into(),
            Derivation::Unknown(name) => TypeKind::Unknown(name.clone()).into(),
        });
        match ty.kind {
            TypeKind::Array(element) if is_parameter => Type { kind: TypeKind::Pointer(element), ..ty },
            TypeKind::Function(_) if is_parameter => ty.pointer_to(),
            _ => ty,
        }
    }
}

impl Parser<'_> {
    fn named_type(&self, name: &str) -> Option<Type> {
        match self.look_up(name).map(|id| &self.unit.declarations[id]) {
            Some(declaration) => {
                (declaration.kind == DeclarationKind::Typedef).then(|| declaration.ty.clone())
            }
            None => standard::type_named(name),
        }
    }

    pub(super) fn is_undeclared(&self, ahead: usize) -> bool {
        self.is_name(ahead)
            && self.look_up(self.text(ahead)).is_none()
            && standard::constant_named(self.text(ahead)).is_none()
    }

    /// Whether it is a word and no keyword.
    pub(super) fn is_name(&self, ahead: usize) -> bool {
        let word = self.text(ahead);
        let is_keyword = matches!(
            word,
            "return"
                | "goto"
                | "else"
                | "do"
                | "case"
                | "sizeof"
                | "if"
                | "for"
                | "while"
                | "switch"
                | "break"
                | "continue"
        );
        self.is_word(ahead) && !is_keyword && role(word).is_none()
    }

    /// How far ahead the token after an undeclared name, or a call of one, is.
    pub(super) fn past_unknown(&self, ahead: usize) -> Option<usize> {
        let is_call = self.text(ahead + 1) == "(";
        self.is_undeclared(ahead).then(|| if is_call { self.past_group(ahead + 1) } else { ahead + 1 })
    }

    /// `enders` are the tokens that may follow the declared name, or the type if it has none.
    pub(super) fn starts_type(&self, ahead: usize, enders: &[&str]) -> bool {
        if role(self.text(ahead)).is_some()
            || self.is_word(ahead) && self.named_type(self.text(ahead)).is_some()
        {
            return true;
        }
        let Some(after) = self.past_unknown(ahead) else { return false };
        let stars = (after..).take_while(|&at| self.text(at) == "*").count();
        let (next, is_on_one_line) =
            (after + stars, self.tokens.get(self.at + after).is_some_and(|next| !next.starts_line));
        match (self.is_word(next), role(self.text(next))) {
            (true, Some(_)) => after == ahead + 1 || is_on_one_line || stars > 0,
            (true, None) if stars == 0 && after == ahead + 1 => true,
            (true, None) => {
                !enders.contains(&")")
                    && (stars > 0 || is_on_one_line)
                    && enders.contains(&self.text(next + 1))
            }
            (false, _) => stars > 0 && matches!(self.text(next), ")" | ","),
        }
    }

    /// With the lengths of its arrays, if they may vary and so are worked out where it stands.
    pub(super) fn type_name(&mut self) -> Parsed<(Type, Vec<Expr>)> {
        let base = self.specifiers(&mut Specifiers::default(), true)?;
        let shape = self.shape(&mut Specifiers::default())?;
        let may_vary = self.may_vary(&shape.sizes, &[]);
        self.gathered.varying_types += usize::from(may_vary);
        Ok((shape.apply(&base, false), if may_vary { shape.sizes } else { Vec::new() }))
    }

    /// Whether array lengths depend on more than constants and these parameters.
    fn may_vary(&self, lengths: &[Expr], parameters: &[(Token, Type)]) -> bool {
        let is_parameter = |name: &str| parameters.iter().any(|parameter| parameter.0.is(name));
        !lengths.iter().all(|length| constant::is_fixed(length, &self.unit.declarations, &is_parameter))
    }

    /// For lengths that no statement would be seen to read.
    fn distrust_lengths(&mut self, lengths: &[Expr], parameters: &[(Token, Type)]) {
        if self.scopes.len() > 1 && self.may_vary(lengths, parameters) {
            self.distrust("a type whose length is not followed");
        }
    }

    fn distrust(&mut self, what: &'static str) {
        self.gathered.unfollowed = self.gathered.unfollowed.or(Some((self.line(), what)));
    }

    fn qualifier(&mut self, qualifiers: &mut Qualifiers) {
        let word = self.text(0);
        qualifiers.is_const |= word.contains("const");
        qualifiers.is_volatile |= word.contains("volatile");
        qualifiers.is_restrict |= word.contains("restrict");
        qualifiers.is_atomic |= word == "_Atomic";
        self.at += 1;
    }

    fn attributes(&mut self, specifiers: &mut Specifiers) {
        while role(self.text(0)) == Some(Role::Attribute) {
            let end = self.at + if self.text(1) == "(" { self.past_group(1) } else { 1 };
            for token in &self.tokens[self.at..end] {
                let promise = match token.text.trim_matches('_') {
                    "const" => Some(true),
                    "pure" => Some(false),
                    _ => None,
                };
                specifiers.purity = specifiers.purity.or(promise);
                specifiers.is_alias |= matches!(token.text.trim_matches('_'), "alias" | "weakref" | "asm");
                if token.text.trim_matches('_') == "cleanup" {
                    self.distrust("a variable with a cleanup function");
                }
            }
            self.at = end;
        }
    }

    /// With `needs_type`, a first name that nothing declares is a type whatever follows it.
    fn specifiers(&mut self, specifiers: &mut Specifiers, needs_type: bool) -> Parsed<Type> {
        let (mut qualifiers, mut words, mut named, mut unknown) =
            (Qualifiers::default(), Vec::new(), None, None);
        loop {
            let (word, has_type) = (self.text(0), named.is_some() || !words.is_empty());
            match role(word) {
                Some(Role::Qualifier) if word == "_Atomic" && self.text(1) == "(" => {
                    self.at += 2;
                    let (ty, lengths) = self.nested(Self::type_name)?;
                    self.distrust_lengths(&lengths, &[]);
                    (named, qualifiers.is_atomic) = (Some(ty), true);
                    self.expect(")")?;
                }
                Some(Role::Qualifier) => self.qualifier(&mut qualifiers),
                Some(Role::Attribute) => self.attributes(specifiers),
                Some(Role::Tagged) => named = Some(self.nested(Self::tagged_type)?),
                Some(role) => {
                    specifiers.storage =
                        if let Role::Storage(kind) = role { Some(kind) } else { specifiers.storage };
                    words.extend((role == Role::Basic).then_some(word));
                    self.at += 1;
                }
                None if word == "complex"
                    && self.look_up(word).is_none()
                    && (has_type || role(self.text(1)).is_some())
                    && self.text(1) != ";" =>
                {
                    words.push("_Complex");
                    self.at += 1;
                }
                None if !has_type && self.is_word(0) && self.named_type(word).is_some() => {
                    named = self.named_type(word);
                    self.at += 1;
                }
                None => {
                    let Some(after) = self.past_unknown(0) else { break };
                    let is_first = !has_type && unknown.is_none();
                    let is_followed = self.is_word(after) && role(self.text(after)) != Some(Role::Attribute)
                        || self.text(after) == "*";
                    let length = match (is_followed, after) {
                        (true, 1) => 1,
                        (true, _) if is_first || self.text(after) == "*" => after,
                        _ if is_first && self.text(1) == "(" && self.text(2) == "*" => 1,
                        _ if is_first && needs_type => after,
                        _ => break,
                    };
                    if self.scopes.len() > 1
                        && self.tokens[self.at..self.at + length].iter().any(|token| token.is("["))
                    {
                        self.distrust("a type whose length is not followed");
                    }
                    unknown = Some(Name::from(spell(&self.tokens[self.at..self.at + length])));
                    self.at += length;
                }
            }
        }
        // Outside functions, an unknown word beside a type is as a rule about linkage.
        let unknown = unknown.filter(|_| self.scopes.len() > 1 || named.is_none() && words.is_empty());
        let ty = unknown
            .map(|name| TypeKind::Unknown(name).into())
            .or(named)
            .unwrap_or_else(|| basic_type(&words));
        Ok(ty.qualified(qualifiers))
    }

    fn tagged_type(&mut self) -> Parsed<Type> {
        let keyword = self.word()?;
        self.attributes(&mut Specifiers::default());
        let tag = self.word().ok().map(|tag| tag.text.clone());
        let has_body = self.eat("{");
        if keyword.is("enum") {
            return self.enumerators(has_body).map(|()| Type::INT);
        }
        let visible = self.scopes.iter().rev().take(if has_body { 1 } else { usize::MAX });
        let known = visible.filter_map(|scope| scope.tags.get(tag.as_ref()?)).next().copied();
        let id = known.unwrap_or(self.unit.records.len());
        if known.is_none() {
            self.unit.records.push(Record { is_union: keyword.is("union"), members: Vec::new() });
            self.scopes.last_mut().zip(tag).and_then(|(scope, tag)| scope.tags.insert(tag, id));
        }
        while has_body && !self.eat("}") {
            let base = self.specifiers(&mut Specifiers::default(), true)?;
            loop {
                let shape = self.shape(&mut Specifiers::default())?;
                self.distrust_lengths(&shape.sizes, &[]);
                let is_bit_field = self.eat(":") && self.conditional().map(|_| true)?;
                let name = shape.name.as_ref().map(|name| name.text.clone()).unwrap_or_default();
                self.unit.records[id].members.push(Member {
                    name,
                    ty: shape.apply(&base, false),
                    is_bit_field,
                });
                if !self.eat(",") {
                    break self.expect(";")?;
                }
            }
        }
        Ok(TypeKind::Record(id).into())
    }

    fn enumerators(&mut self, has_body: bool) -> Parsed<()> {
        let mut next = Some(0);
        while has_body && !self.eat("}") {
            let name = self.word()?;
            if self.eat("=") {
                next = constant::value(&self.conditional()?, &self.unit.declarations);
            }
            let id = self.declare(name, Type::INT, DeclarationKind::Enumerator);
            self.unit.declarations[id].value = next;
            next = next.and_then(|value| value.checked_add(1));
            self.eat(",");
        }
        Ok(())
    }

    fn shape(&mut self, specifiers: &mut Specifiers) -> Parsed<Shape> {
        let (mut steps, mut inner, depth) = (Vec::new(), Shape::default(), self.depth);
        while self.eat("*") {
            self.deepen()?;
            steps.push(Derivation::Pointer(self.qualifiers(specifiers)));
            while self.is_undeclared(0) && self.is_word(1) && role(self.text(1)) != Some(Role::Attribute) {
                steps.push(Derivation::Unknown(self.word()?.text.clone()));
            }
        }
        let is_group = self.is("(")
            && (matches!(self.text(1), "*" | "(") || self.is_word(1) && !self.starts_type(1, &[",", ")"]));
        if is_group {
            self.at += 1;
            inner = self.nested(|parser| parser.shape(specifiers))?;
            self.expect(")")?;
        } else if self.is_word(0) && role(self.text(0)).is_none() {
            // No function returns a function, so a call that has parameters after it is a macro that makes the name.
            let length =
                self.past_unknown(0).filter(|&after| after > 1 && self.text(after) == "(").unwrap_or(1);
            let tokens = &self.tokens[self.at..self.at + length];
            inner.name = Some(if length == 1 {
                tokens[0].clone()
            } else {
                Token { text: spell(tokens).into(), ..tokens[0].clone() }
            });
            self.at += length;
        }
        let mut suffixes = Vec::new();
        while self.is("[") || self.is("(") {
            self.deepen()?;
            suffixes.push(if self.eat("[") {
                self.array_suffix(&mut inner.sizes)?
            } else {
                Derivation::Function(self.scoped(Self::parameters)?)
            });
        }
        self.attributes(specifiers);
        self.depth = depth;
        steps.extend(suffixes.into_iter().rev().chain(inner.steps));
        Ok(Shape { steps, ..inner })
    }

    fn qualifiers(&mut self, specifiers: &mut Specifiers) -> Qualifiers {
        let mut qualifiers = Qualifiers::default();
        loop {
            match role(self.text(0)) {
                Some(Role::Qualifier | Role::Storage(_)) => self.qualifier(&mut qualifiers),
                Some(Role::Attribute) => self.attributes(specifiers),
                _ => return qualifiers,
            }
        }
    }

    fn array_suffix(&mut self, sizes: &mut Vec<Expr>) -> Parsed<Derivation> {
        let qualifiers = self.qualifiers(&mut Specifiers::default());
        if !(self.is("]") || self.text(1) == "]" && self.eat("*")) {
            sizes.push(self.assignment()?);
        }
        self.expect("]").map(|()| Derivation::Array(qualifiers))
    }

    fn parameters(&mut self) -> Parsed<Vec<(Token, Type)>> {
        self.expect("(")?;
        let mut parameters = Vec::new();
        while !self.eat(")") {
            if !self.eat("...") {
                // A name alone is a parameter of the old style, or an unknown type that nothing depends on.
                let base = self.specifiers(&mut Specifiers::default(), false)?;
                let shape = self.shape(&mut Specifiers::default())?;
                self.distrust_lengths(&shape.sizes, &parameters);
                let ty = shape.apply(&base, true);
                parameters.extend(shape.name.map(|name| (name, ty)));
            }
            if !self.is(")") {
                self.expect(",")?;
            }
        }
        Ok(parameters)
    }

    /// A declaration, or outside functions a function's definition.
    pub(super) fn declaration(&mut self) -> Parsed<StatementKind> {
        let (start, mut specifiers, is_external) = (self.at, Specifiers::default(), self.scopes.len() == 1);
        if matches!(self.text(0), "_Static_assert" | "static_assert") {
            self.at += self.past_group(1.min(self.tokens.len() - self.at));
        }
        let first_new = self.unit.declarations.len();
        let base = self.specifiers(&mut specifiers, false)?;
        let mut declarators = Vec::new();
        while !self.eat(";") {
            // A header may end in a macro that stands for nothing.
            if self.at == self.tokens.len() && is_external && matches!(base.kind, TypeKind::Unknown(_)) {
                break;
            }
            let mut shape = self.shape(&mut specifiers)?;
            let (name, ty) =
                (shape.name.take().ok_or_else(|| self.expected("a name"))?, shape.apply(&base, false));
            let is_function = matches!(ty.kind, TypeKind::Function(_));
            let linked = if is_external || is_function {
                DeclarationKind::External
            } else {
                DeclarationKind::Automatic
            };
            let is_constant = is_external
                && ty.qualifiers.is_const
                && !ty.qualifiers.is_volatile
                && ty.kind == Type::INT.kind;
            let declaration = self.declare(&name, ty, specifiers.storage.unwrap_or(linked));
            self.unit.declarations[declaration].purity =
                self.unit.declarations[declaration].purity.or(specifiers.purity);
            if specifiers.is_alias && !is_function {
                self.unit.declarations[declaration].ty =
                    TypeKind::Unknown(format!("what {} is an alias of", name.text).into()).into();
            }
            let has_body = is_external && (self.is("{") || self.is_old_style_parameter(&shape));
            if let (true, Some(Derivation::Function(parameters))) = (has_body, shape.steps.pop()) {
                return self.definition(start, declaration, parameters).map(|()| StatementKind::Empty);
            }
            let initialiser = if self.eat("=") { Some(self.initialiser()?) } else { None };
            if let Some(value) = initialiser.as_ref().filter(|_| is_constant) {
                self.unit.declarations[declaration].value = constant::value(value, &self.unit.declarations)
                    .filter(|&value| i32::try_from(value).is_ok());
            }
            declarators.push(Declarator { declaration, sizes: shape.sizes, initialiser });
            if !self.is(";") {
                self.expect(",")?;
            }
        }
        let declared =
            (first_new..self.unit.declarations.len()).chain(declarators.iter().map(|it| it.declaration));
        Ok(StatementKind::Declaration(
            declared.map(|id| self.unit.declarations[id].name.clone()).collect(),
            declarators,
        ))
    }

    fn is_old_style_parameter(&self, shape: &Shape) -> bool {
        let Some(Derivation::Function(parameters)) = shape.steps.last() else { return false };
        let mut declaration =
            (0..).map(|ahead| self.text(ahead)).take_while(|text| !matches!(*text, ";" | "" | "{" | "("));
        self.is_word(0) && declaration.any(|word| parameters.iter().any(|parameter| parameter.0.is(word)))
    }

    fn definition(
        &mut self,
        start: usize,
        declaration: usize,
        mut parameters: Vec<(Token, Type)>,
    ) -> Parsed<()> {
        self.scopes.push(Scope::default());
        while !self.eat("{") {
            let base = self.specifiers(&mut Specifiers::default(), true)?;
            while !self.eat(";") {
                let shape = self.shape(&mut Specifiers::default())?;
                self.distrust_lengths(&shape.sizes, &parameters);
                let parameter = parameters
                    .iter_mut()
                    .find(|parameter| shape.name.as_ref().is_some_and(|name| name.text == parameter.0.text));
                parameter.ok_or_else(|| self.expected("a parameter"))?.1 = shape.apply(&base, true);
                self.eat(",");
            }
        }
        let parameters = parameters
            .into_iter()
            .map(|(name, ty)| self.declare(&name, ty, DeclarationKind::Automatic))
            .collect();
        let body = self.sequence()?;
        self.expect("}")?;
        self.add_function(start, declaration, parameters, body, false);
        Ok(())
    }
}

fn basic_type(words: &[&str]) -> Type {
    let has = |word| words.contains(&word);
    let widths = [("char", 8), ("short", 16), ("long", 64), ("__int128", 128)];
    match () {
        () if has("void") => TypeKind::Void.into(),
        () if has("_Bool") => TypeKind::Bool.into(),
        () if has("float") || has("double") || has("_Complex") => {
            let bits = if has("float") {
                32
            } else if has("long") {
                128
            } else {
                64
            };
            TypeKind::Real { bits, is_complex: has("_Complex") }.into()
        }
        () => Type::integer(
            widths.iter().find(|width| has(width.0)).map_or(32, |width| width.1),
            !has("unsigned"),
        ),
    }
}
