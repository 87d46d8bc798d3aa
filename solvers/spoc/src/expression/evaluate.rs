//! Evaluates integer expressions in wrapping 64-bit arithmetic.
//!
//! A *place* is a variable with its subscripts, members or call arguments, spelled one way: `m[1]`
//! for `m[3 - 2]`, `s.x` for `s->x`, and `p` for `*p` and `p[0]`.

use super::{Token, solid_tokens};

const MAX_NESTING: usize = 200;

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

type Lookup<'a> = &'a dyn Fn(&str) -> Option<i64>;

/// The value of `text`, unless it is more than integer arithmetic or `lookup` lacks a place.
pub(crate) fn evaluate(text: &str, lookup: Lookup<'_>) -> Option<i64> {
    let mut parser = Parser { tokens: &solid_tokens(text), lookup, nesting: 0 };
    parser.conditional().filter(|_| parser.tokens.is_empty())
}

/// The value of one whole number, with or without a minus sign.
pub(crate) fn literal(text: &str) -> Option<i64> {
    match solid_tokens(text)[..] {
        [Token::Number(digits)] => number(digits),
        [Token::Symbol("-"), Token::Number(digits)] => number(digits).map(i64::wrapping_neg),
        _ => None,
    }
}

/// The place that a result names.
pub(crate) fn place(result: &str, lookup: Lookup<'_>) -> Option<String> {
    let mut parser = Parser { tokens: &solid_tokens(result), lookup, nesting: 0 };
    while parser.eat("*") || parser.eat("&") {}
    parser.place().filter(|_| parser.tokens.is_empty())
}

struct Parser<'a> {
    tokens: &'a [Token<'a>],
    lookup: Lookup<'a>,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<Token<'a>> {
        self.tokens.split_off_first().copied()
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.tokens.first() == Some(&Token::Symbol(symbol)) && self.next().is_some()
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Option<i64>) -> Option<i64> {
        self.nesting += 1;
        let value = if self.nesting > MAX_NESTING { None } else { parse(self) };
        self.nesting -= 1;
        value
    }

    fn until(&mut self, closer: &str) -> Option<i64> {
        self.nested(Self::conditional).filter(|_| self.eat(closer))
    }

    fn conditional(&mut self) -> Option<i64> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Some(condition);
        }
        let (then, otherwise) = (self.until(":")?, self.nested(Self::conditional)?);
        Some(if condition != 0 { then } else { otherwise })
    }

    fn binary(&mut self, loosest: usize) -> Option<i64> {
        let mut left = self.unary()?;
        while let Some(&Token::Symbol(symbol)) = self.tokens.first()
            && let Some(level) = (loosest..LEVELS.len()).find(|&level| LEVELS[level].contains(&symbol))
        {
            self.next();
            left = combine(symbol, left, self.binary(level + 1)?);
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<i64> {
        if let Some(Token::Name(_)) = self.tokens.first() {
            return match self.place()?.as_str() {
                "true" => Some(1),
                "false" => Some(0),
                place => (self.lookup)(place),
            };
        }
        match self.next()? {
            Token::Number(digits) => number(digits),
            Token::Symbol("(") => self.until(")"),
            Token::Symbol("+" | "*") => self.nested(Self::unary),
            Token::Symbol("-") => self.nested(Self::unary).map(i64::wrapping_neg),
            Token::Symbol("~") => self.nested(Self::unary).map(|value| !value),
            Token::Symbol("!") => self.nested(Self::unary).map(|value| i64::from(value == 0)),
            _ => None,
        }
    }

    fn place(&mut self) -> Option<String> {
        let Token::Name(name) = self.next()? else { return None };
        let mut place = name.to_owned();
        loop {
            if self.eat("[") {
                let index = self.until("]")?;
                place.extend((index != 0).then(|| format!("[{index}]")));
            } else if self.eat(".") || self.eat("->") {
                let Token::Name(member) = self.next()? else { return None };
                place += &format!(".{member}");
            } else if self.eat("(") {
                while !self.eat(")") {
                    place += &format!("({})", self.nested(Self::conditional)?);
                    self.eat(",");
                }
            } else {
                return Some(place);
            }
        }
    }
}

fn number(text: &str) -> Option<i64> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        Some(hexadecimal) => i64::from_str_radix(hexadecimal, 16).ok(),
        None => i64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

fn combine(symbol: &str, left: i64, right: i64) -> i64 {
    match symbol {
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        "<=" => (left <= right).into(),
        ">" => (left > right).into(),
        ">=" => (left >= right).into(),
        "<<" => left.wrapping_shl(right as u32),
        ">>" => left.wrapping_shr(right as u32),
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right).unwrap_or(0),
        _ => left.checked_rem(right).unwrap_or(0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_rules_of_c() {
        let lookup = |place: &str| {
            [("m[1]", 7), ("p", 5), ("s.x", 3), ("f(2)(7)", 9)]
                .iter()
                .find(|known| known.0 == place)
                .map(|known| known.1)
        };
        for (text, value) in [
            ("1 + 2*3 - 8/4/2", Some(6)),
            ("1 << 2 + 1 | 0x10 | 010", Some(24)),
            ("m[3-2] > 6 ? *p * -s->x : false", Some(-15)),
            ("0 ? 1 : 0 ? 2 : !0 + ~0", Some(0)),
            ("f(2, m[1]) % p[0]", Some(4)),
            ("1.5", None),
            ("unknown", None),
            ("(1", None),
            (&"(".repeat(4000), None),
        ] {
            assert_eq!(evaluate(text, &lookup), value, "{text}");
        }
    }
}
