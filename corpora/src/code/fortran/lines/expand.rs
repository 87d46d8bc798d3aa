//! Expands the macros in a line.

use super::{HIDDEN, Joiner, Line};
use crate::code::SyntaxError;
use crate::code::preprocess::token::{group_length, is_word_byte, spell, tokenise};

impl Joiner<'_> {
    /// The new text, and where each character of it stands in the file.
    pub(super) fn expand(&mut self, line: &Line) -> Result<(Vec<u8>, Vec<u32>), SyntaxError> {
        let (mut text, mut positions, mut at, mut quote) = (Vec::new(), Vec::new(), 0, self.quote);
        while let Some(&byte) = line.text.get(at) {
            let word =
                line.text[at..].iter().take_while(|&&byte| is_word_byte(byte) && quote.is_none()).count();
            let name = std::str::from_utf8(&line.text[at..at + word]).unwrap_or_default();
            if word > 0 && self.preprocessor.macros.is_known(name) {
                let mut tokens = tokenise(&line.text[at..], false);
                let takes_arguments = self.preprocessor.macros.takes_arguments(name)
                    && tokens.get(1).is_some_and(|open| open.is("("));
                tokens.truncate(1 + group_length(&tokens[1..]).filter(|_| takes_arguments).unwrap_or(0));
                let length = tokens[tokens.len() - 1].span.end as usize;
                tokens.iter_mut().for_each(|token| (token.outer, token.line) = (line.span, line.number));
                let mut expanded = Vec::new();
                self.preprocessor.macros.expand(&mut tokens.into_iter(), &mut expanded)?;
                text.extend(spell(&expanded).bytes());
                positions.resize(text.len(), line.position(at) | HIDDEN);
                at += length;
                continue;
            }
            let is_comment = quote.is_none() && byte == b'!' && at != 5;
            let length = if is_comment { line.text.len() - at } else { word.max(1) };
            quote = match quote {
                Some(open) => (open != byte).then_some(open),
                None => matches!(byte, b'"' | b'\'').then_some(byte),
            };
            text.extend(&line.text[at..at + length]);
            positions.extend((at..at + length).map(|column| line.position(column)));
            at += length;
        }
        Ok((text, positions))
    }
}
