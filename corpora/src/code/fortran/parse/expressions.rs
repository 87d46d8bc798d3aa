//! Expressions.

use highwater_fusion::ir::Name;

use super::Parsed;
use super::cursor::Cursor;
use crate::code::fortran::syntax::{Argument, Control, Expr, Operand, Reference, Suffix};

pub const PARENTHESES: [&str; 2] = ["(", ")"];

const NEGATION: u8 = 5;
const SUM: u8 = 8;
const POWER: u8 = 10;

impl Cursor<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.binary(1)
    }

    pub fn parenthesised(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        let inner = self.expression()?;
        self.expect(")").map(|()| inner)
    }

    /// The letters between two dots.
    fn dotted(&self) -> Option<&str> {
        let rest = self.rest().strip_prefix(b".")?;
        let length = rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        std::str::from_utf8(&rest[..length]).ok().filter(|_| length > 0 && rest.get(length) == Some(&b'.'))
    }

    /// The operator here, its length and its precedence.
    fn operator(&self) -> Option<(&str, usize, u8)> {
        if let Some(word) = self.dotted() {
            let (operator, strength) = match word {
                "eq" => ("==", 6),
                "ne" => ("/=", 6),
                "lt" => ("<", 6),
                "le" => ("<=", 6),
                "gt" => (">", 6),
                "ge" => (">=", 6),
                "and" => (word, 4),
                "or" => (word, 3),
                "eqv" | "neqv" | "xor" => (word, 2),
                _ => (word, 1),
            };
            return Some((operator, word.len() + 2, strength));
        }
        let (operator, strength) = match self.rest() {
            [b'*', b'*', ..] => ("**", POWER),
            [b'*', ..] => ("*", 9),
            [b'/', b')', ..] => return None,
            [b'/', b'/', ..] => ("//", 7),
            [b'/', b'=', ..] => ("/=", 6),
            [b'/', ..] => ("/", 9),
            [b'+', ..] => ("+", SUM),
            [b'-', ..] => ("-", SUM),
            [b'=', b'=', ..] => ("==", 6),
            [b'<', b'=', ..] => ("<=", 6),
            [b'>', b'=', ..] => (">=", 6),
            [b'<', ..] => ("<", 6),
            [b'>', ..] => (">", 6),
            _ => return None,
        };
        Some((operator, operator.len(), strength))
    }

    fn binary(&mut self, weakest: u8) -> Parsed<Expr> {
        let depth = self.depth;
        self.deepen()?;
        let prefix = match self.operator() {
            Some((sign @ ("+" | "-"), ..)) => Some((sign, 1, weakest.max(SUM + 1))),
            Some(("not", length, _)) => Some(("not", length, NEGATION)),
            Some((word, length, 1)) if word != "true" && word != "false" => Some((word, length, POWER + 1)),
            _ => None,
        };
        let mut left =
            match prefix.map(|(operator, length, strength)| (Name::from(operator), length, strength)) {
                Some((operator, length, strength)) => {
                    self.at += length;
                    Expr::Operation(operator, vec![self.binary(strength)?])
                }
                None => self.primary()?,
            };
        while let Some((operator, length, strength)) = self.operator().filter(|found| found.2 >= weakest) {
            let operator = Name::from(operator);
            self.at += length;
            self.deepen()?;
            left =
                Expr::Operation(operator, vec![left, self.binary(strength + u8::from(strength != POWER))?]);
        }
        self.depth = depth;
        Ok(left)
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.at;
        if let Some(truth) = self.eat_any(&[".true.", ".false."]) {
            self.kind_suffix();
            return Ok(Expr::Logical(truth == ".true."));
        }
        match self.rest() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Ok(self.number()),
            [b'"' | b'\'', ..] => self.string(start),
            [b'[', ..] => self.constructor(["[", "]"]),
            [b'(', b'/', ..] => self.constructor(["(/", "/)"]),
            [b'(', ..] => self.group(),
            // %VAL and its like.
            [b'%', ..] => {
                self.at += 1;
                Ok(Expr::Operation(self.name()?, vec![self.parenthesised()?]))
            }
            _ if !self.is_at_name() => Err(self.expected("an expression")),
            _ => {
                let reference = self.reference()?;
                if self.is("'") || self.is("\"") {
                    self.string(start)
                } else {
                    Ok(Expr::Reference(reference))
                }
            }
        }
    }

    fn string(&mut self, start: usize) -> Parsed<Expr> {
        while self.is("'") || self.is("\"") {
            if !self.skip_piece() {
                return Err(self.expected("the end of a string"));
            }
        }
        let text = Expr::Text(self.since(start));
        if !self.is("(") {
            return Ok(text);
        }
        let ends = self
            .arguments(PARENTHESES)?
            .into_iter()
            .filter_map(|part| if let Operand::Range(ends) = part.value { Some(*ends) } else { None });
        Ok(Expr::List([text].into_iter().chain(ends.flatten().flatten()).collect()))
    }

    fn kind_suffix(&mut self) {
        if self.eat("_") && !self.skip_name() {
            self.digits();
        }
    }

    fn number(&mut self) -> Expr {
        let (start, digits) = (self.at, self.digits());
        if self.is("h_") {
            self.skip_name();
            return Expr::Text(self.since(start));
        }
        if self.dotted().is_none() && self.eat(".") {
            self.digits();
        }
        if let [b'e' | b'd' | b'q', b'0'..=b'9', ..] | [b'e' | b'd' | b'q', b'+' | b'-', b'0'..=b'9', ..] =
            self.rest()
        {
            self.at += 2;
            self.digits();
        }
        let integer = std::str::from_utf8(digits)
            .ok()
            .and_then(|digits| digits.parse().ok())
            .filter(|_| self.at == start + digits.len());
        self.kind_suffix();
        integer.map_or_else(|| Expr::Real(self.since(start)), Expr::Integer)
    }

    fn constructor(&mut self, [open, close]: [&str; 2]) -> Parsed<Expr> {
        self.expect(open)?;
        let lengths = self.type_prefix();
        // They are read like the items, which come first since the first gives the type.
        Ok(Expr::List(self.enclosed(["", close], Self::expression)?.into_iter().chain(lengths).collect()))
    }

    /// Skips the `type ::` that may start a list, and returns its lengths.
    pub fn type_prefix(&mut self) -> Vec<Expr> {
        let mut ahead = *self;
        ahead.skip_name();
        let parameters = ahead;
        ahead.skip_group();
        if !ahead.eat("::") {
            return Vec::new();
        }
        *self = ahead;
        parameters.lengths()
    }

    /// Those of the type parameters here that may vary.
    pub fn lengths(mut self) -> Vec<Expr> {
        self.eat("*");
        let parameters =
            if self.is("(") { self.arguments(PARENTHESES).unwrap_or_default() } else { Vec::new() };
        let lengths = parameters.into_iter().filter(|parameter| parameter.keyword.as_deref() != Some("kind"));
        let varying = |parameter: Argument| match parameter.value {
            Operand::Value(length) if !matches!(length, Expr::Integer(_)) => Some(length),
            _ => None,
        };
        lengths.filter_map(varying).collect()
    }

    /// Parentheses, a complex constant or an implied DO.
    fn group(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        let mut items = vec![self.expression()?];
        while self.eat(",") {
            if self.is_at_keyword() {
                let control = Box::new(self.control(",")?);
                return self.expect(")").map(|()| Expr::ImpliedDo(items, control));
            }
            items.push(self.expression()?);
        }
        self.expect(")")?;
        Ok(Expr::Operation(if items.len() == 1 { "(" } else { "complex" }.into(), items))
    }

    pub fn is_at_keyword(&self) -> bool {
        let mut ahead = *self;
        ahead.skip_name() && ahead.is("=") && !ahead.is("==")
    }

    /// `i = 1, n, 2`, or with another separator.
    pub fn control(&mut self, separator: &str) -> Parsed<Control> {
        let index = self.word()?;
        self.expect("=")?;
        let (from, start) = (self.at, self.expression()?);
        self.expect(separator)?;
        let limit = self.expression()?;
        let step = if self.eat(separator) { Some(self.expression()?) } else { None };
        Ok(Control { index, start, limit, step, spelling: self.since(from) })
    }

    pub fn reference(&mut self) -> Parsed<Reference> {
        let (word, mut suffixes) = (self.word()?, Vec::new());
        loop {
            suffixes.push(match self.rest() {
                [b'(', ..] => Suffix::Arguments(self.arguments(PARENTHESES)?),
                [b'[', ..] => Suffix::Brackets(self.arguments(["[", "]"])?),
                _ if self.eat("%") => Suffix::Component(self.name()?),
                _ => return Ok(Reference { word, suffixes }),
            });
        }
    }

    pub fn arguments(&mut self, marks: [&str; 2]) -> Parsed<Vec<Argument>> {
        self.enclosed(marks, Self::argument)
    }

    pub fn argument(&mut self) -> Parsed<Argument> {
        let keyword = if self.is_at_keyword() { Some(self.name()?) } else { None };
        self.at += usize::from(keyword.is_some());
        if self.eat("*") {
            return Ok(Argument { keyword, value: Operand::Star(self.optional_label()) });
        }
        let end = |cursor: &mut Self| match cursor.rest() {
            [b':' | b',' | b')' | b']', ..] => Ok(None),
            _ => cursor.expression().map(Some),
        };
        let value = match (end(self)?, self.eat(":")) {
            (from, true) => {
                let to = if self.eat("*") { None } else { end(self)? };
                Operand::Range(Box::new([from, to, if self.eat(":") { end(self)? } else { None }]))
            }
            (value, false) => Operand::Value(value.ok_or_else(|| self.expected("an expression"))?),
        };
        Ok(Argument { keyword, value })
    }
}
