//! The tokens of C and of its preprocessor.

use highwater_fusion::ir::{Name, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// A string or a character, with its quotes.
    Quoted,
    Punctuator,
    /// A whole `#pragma`, as the words after it.
    Pragma,
    /// Marks the end of a macro's replacement while that is scanned again.
    EndOfMacro,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Name,
    /// Where it stands if `is_written`, and else the same as `outer`.
    pub span: Span,
    /// The text of the file being read that gave it: itself, a macro's call, or an `#include`.
    pub outer: Span,
    pub line: u32,
    /// Whether changing the text at `span` changes it, and nothing else.
    pub is_written: bool,
    pub starts_line: bool,
    pub follows_space: bool,
    /// A macro's name that was met inside its own replacement.
    pub is_spent: bool,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        self.text == text && self.kind != Kind::Pragma
    }

    /// The token as something at `site` gives it.
    pub fn placed_at(&self, site: &Self) -> Self {
        Self { span: site.outer, outer: site.outer, line: site.line, is_written: false, ..self.clone() }
    }
}

/// The tokens as text, with a space wherever they had one.
pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        text.extend((token.follows_space && !text.is_empty()).then_some(' '));
        text.push_str(&token.text);
    }
    text
}

/// How many tokens there are from an opening parenthesis to the one that closes it.
pub fn group_length(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth <= 0
    };
    tokens.iter().position(closes).map(|last| last + 1)
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// In Fortran, `//` is an operator.
pub fn tokenise(text: &[u8], has_line_comments: bool) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::with_capacity(text.len() / 8);
    let (mut at, mut line, mut starts_line, mut follows_space) = (0, 1, true, false);
    while let Some(&byte) = text.get(at) {
        let rest = &text[at..];
        let (length, kind) = match rest {
            [b'\n', ..] => {
                starts_line = true;
                (1, None)
            }
            [b'\\', b'\n', ..] => (2, None),
            [b'\\', b'\r', b'\n', ..] => (3, None),
            [b'/', b'*', body @ ..] => {
                (memchr::memmem::find(body, b"*/").map_or(rest.len(), |end| end + 4), None)
            }
            [b'/', b'/', ..] if has_line_comments => (logical_line_length(rest), None),
            [..=b' ', ..] => (1, None),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (number_length(rest), Some(Kind::Number)),
            [b'"' | b'\'', ..] => (quoted_length(rest), Some(Kind::Quoted)),
            [b'L' | b'u' | b'U', b'"' | b'\'', ..] => (1 + quoted_length(&rest[1..]), Some(Kind::Quoted)),
            _ if is_word_byte(byte) => {
                (rest.iter().take_while(|&&byte| is_word_byte(byte)).count(), Some(Kind::Word))
            }
            [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'.', b'.', b'.', ..] => {
                (3, Some(Kind::Punctuator))
            }
            [b'-', b'>', ..] => (2, Some(Kind::Punctuator)),
            [_, b'=', ..] if b"<>=!+-*/%&|^".contains(&byte) => (2, Some(Kind::Punctuator)),
            [_, next, ..] if *next == byte && b"<>+-&|#".contains(&byte) => (2, Some(Kind::Punctuator)),
            _ => (1, Some(Kind::Punctuator)),
        };
        if let Some(kind) = kind {
            let span = Span { start: at as u32, end: (at + length) as u32 };
            let text = String::from_utf8_lossy(&rest[..length]).into();
            tokens.push(Token {
                kind,
                text,
                span,
                outer: span,
                line,
                is_written: true,
                starts_line,
                follows_space,
                is_spent: false,
            });
            starts_line = false;
        }
        follows_space = kind.is_none();
        if matches!(kind, None | Some(Kind::Quoted)) {
            line += crate::records::count_lines(&rest[..length]) as u32;
        }
        at += length;
    }
    tokens
}

/// Up to the first line end that no backslash hides.
pub fn logical_line_length(text: &[u8]) -> usize {
    let is_end = |&end: &usize| !(text[..end].ends_with(b"\\") || text[..end].ends_with(b"\\\r"));
    memchr::memchr_iter(b'\n', text).find(is_end).unwrap_or(text.len())
}

fn number_length(text: &[u8]) -> usize {
    let goes_on = |pair: &&[u8]| {
        is_word_byte(pair[1]) || pair[1] == b'.' || b"+-".contains(&pair[1]) && b"eEpP".contains(&pair[0])
    };
    1 + text.windows(2).take_while(goes_on).count()
}

/// A quote that is never closed stands alone, since text that is not compiled may hold anything.
fn quoted_length(text: &[u8]) -> usize {
    let mut at = 1;
    loop {
        match text.get(at..).unwrap_or_default() {
            [] | [b'\n', ..] => return 1,
            [b'\\', b'\r', b'\n', ..] => at += 3,
            [b'\\', ..] => at += 2,
            [byte, ..] if *byte == text[0] => return at + 1,
            _ => at += 1,
        }
    }
}
