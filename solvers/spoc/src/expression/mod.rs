//! The C expressions that stand as parameters and results.

mod evaluate;

pub(crate) use evaluate::{evaluate, literal, place};

/// A piece of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Token<'a> {
    /// An identifier or a keyword.
    Name(&'a str),
    /// A number, with its prefix and suffix.
    Number(&'a str),
    /// A run of white space.
    Space(&'a str),
    /// An operator, or any other character.
    Symbol(&'a str),
}

const PAIRS: [&str; 13] = ["->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "/*", "//"];

/// Cuts any text into tokens, losing none of it.
pub fn tokens(mut text: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let run = |belongs: &dyn Fn(char) -> bool| text.find(|letter| !belongs(letter)).unwrap_or(text.len());
        let (length, kind): (_, fn(_) -> _) = match first {
            '0'..='9' => (run(&|letter| in_word(letter) || letter == '.'), Token::Number),
            _ if in_word(first) => (run(&in_word), Token::Name),
            _ if first.is_whitespace() => (run(&char::is_whitespace), Token::Space),
            _ if PAIRS.iter().any(|pair| text.starts_with(pair)) => (2, Token::Symbol),
            _ => (first.len_utf8(), Token::Symbol),
        };
        let (token, rest) = text.split_at(length);
        text = rest;
        Some(kind(token))
    })
}

/// The tokens other than white space.
pub fn solid_tokens(text: &str) -> Vec<Token<'_>> {
    tokens(text).filter(|token| !matches!(token, Token::Space(_))).collect()
}

pub(crate) fn names(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter_map(|token| if let Token::Name(name) = token { Some(name) } else { None })
}

/// What a result writes.
pub(crate) struct Target<'a> {
    pub name: &'a str,
    /// Whether it is an element or a member, so that the rest of the variable stays.
    pub is_part: bool,
}

impl<'a> Target<'a> {
    pub fn of(result: &'a str) -> Option<Self> {
        let tokens = solid_tokens(result);
        let start = tokens.iter().position(|token| !matches!(token, Token::Symbol("*" | "&" | "(")))?;
        let Token::Name(name) = tokens[start] else { return None };
        match tokens[start + 1..].iter().find(|&&token| token != Token::Symbol(")")) {
            None => Some(Self { name, is_part: false }),
            Some(Token::Symbol("[" | "." | "->")) => Some(Self { name, is_part: true }),
            Some(_) => None,
        }
    }
}
