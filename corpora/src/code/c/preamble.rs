//! The headers that a file starts with, preprocessed once for all the files that start alike.
//!
//! Most of a large header is prototypes, and a file needs only those of the functions that it names.

use std::ops::Range;

use foldhash::HashSet;
use highwater_fusion::ir::Name;

use crate::code::preprocess::Preprocessor;
use crate::code::preprocess::token::{Kind, Token, group_length};

pub struct Preamble {
    /// As the headers leave it.
    pub preprocessor: Preprocessor,
    tokens: Vec<Token>,
    /// Each declaration, with the function that it is only the prototype of.
    items: Vec<(Range<usize>, Option<Name>)>,
}

impl Preamble {
    pub fn new(preprocessor: Preprocessor, tokens: Vec<Token>) -> Self {
        let (mut items, mut start, mut depth) = (Vec::new(), 0, 0i32);
        for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Punctuator) {
            depth += i32::from(token.is("(") || token.is("{")) - i32::from(token.is(")") || token.is("}"));
            if depth == 0 && token.is(";") {
                items.push((start..at + 1, prototype_name(&tokens[start..at])));
                start = at + 1;
            }
        }
        items.push((start..tokens.len(), None));
        Self { preprocessor, tokens, items }
    }

    /// Its tokens, without the prototypes that neither it nor the rest of the file uses.
    pub fn needed_by<'a>(&'a self, rest: &'a [Token]) -> impl Iterator<Item = &'a Token> {
        let others =
            self.items.iter().filter(|item| item.1.is_none()).flat_map(|item| &self.tokens[item.0.clone()]);
        let words: HashSet<&Name> =
            others.chain(rest).filter(|token| token.kind == Kind::Word).map(|token| &token.text).collect();
        let needed =
            self.items.iter().filter(move |item| item.1.as_ref().is_none_or(|name| words.contains(name)));
        needed.flat_map(|item| &self.tokens[item.0.clone()])
    }
}

/// The name in `words name(parameters)`, if the tokens are no more than that.
fn prototype_name(tokens: &[Token]) -> Option<Name> {
    let open = tokens.iter().position(|token| token.is("("))?;
    let is_plain =
        tokens[..open].iter().all(|token| token.is("*") || token.kind == Kind::Word && !token.is("typedef"));
    let after = open + group_length(&tokens[open..])?;
    let is_made_by_macro = tokens.get(after).is_some_and(|next| next.is("("))
        && after + group_length(&tokens[after..])? == tokens.len();
    match is_plain && open >= 2 && !tokens[open + 1].is("*") {
        true if after == tokens.len() => Some(tokens[open - 1].text.clone()),
        // Nothing can name a function whose name an unknown macro makes.
        true if is_made_by_macro => Some(Name::default()),
        _ => None,
    }
}
