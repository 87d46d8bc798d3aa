//! Replaces words in a line without pushing Fortran past its last column.

use highwater_fusion::ir::Span;

use super::window::{Form, Window, line_start};

/// The last column of free form.
const FREE_WIDTH: usize = 132;

impl Window<'_> {
    /// From 0. In fixed form, a tab in the label field leads to column 6, or with a digit after it to column 5.
    pub(super) fn column(&self, at: usize) -> usize {
        let start = line_start(&self.bytes, at);
        let tab = self.bytes[start..at]
            .iter()
            .take(6)
            .position(|&byte| byte == b'\t')
            .filter(|_| matches!(self.form, Form::Fixed(_)));
        tab.map_or(at - start, |tab| {
            let continues = matches!(self.bytes.get(start + tab + 1), Some(b'1'..=b'9'));
            at - start - tab + 5 - usize::from(continues)
        })
    }

    pub(super) fn line_end(&self, at: usize) -> usize {
        memchr::memchr2(b'\r', b'\n', &self.bytes[at..]).map_or(self.bytes.len(), |length| at + length)
    }

    /// Where the line ends, or its last column does.
    pub(super) fn code_end(&self, at: usize) -> usize {
        let end = self.line_end(at);
        if let Form::Fixed(width) = self.form { end - self.column(end).saturating_sub(width) } else { end }
    }

    pub fn replace(&mut self, span: Span, new: &str) {
        let (old, new) = (self.local(span), new.as_bytes());
        let (line_end, code_end) = (self.line_end(old.end), self.code_end(old.end).max(old.end));
        let rest = &self.bytes[old.end..code_end];
        let has_string =
            rest.iter().take_while(|&&byte| byte != b'!').any(|byte| matches!(byte, b'\'' | b'"'));
        let comment = rest.iter().position(|&byte| byte == b'!').filter(|_| !has_string);
        let last_column =
            self.column(old.start) + new.len() + rest[..comment.unwrap_or(rest.len())].trim_ascii_end().len();
        let replacement = match self.form {
            Form::Free if last_column > FREE_WIDTH && new.len() > old.len() => {
                [b"&", self.newline, b"&", new, b"&", self.newline, b"&"].concat()
            }
            Form::C | Form::Free => new.to_vec(),
            // A string may run on to the next line, and then holds the blanks up to the last column.
            Form::Fixed(width) if last_column <= width && !has_string => {
                if line_end > code_end && comment.is_none() {
                    let blanks = (old.len().saturating_sub(new.len()), new.len().saturating_sub(old.len()));
                    self.bytes.splice(code_end - blanks.1..code_end, vec![b' '; blanks.0]);
                }
                new.to_vec()
            }
            Form::Fixed(_) if new.len() <= old.len() => [new, &vec![b' '; old.len() - new.len()]].concat(),
            // The rest of the line keeps its columns, on a line of its own.
            Form::Fixed(width) => {
                let continuation = [self.newline, b"     &"].concat();
                let before: &[u8] =
                    if self.column(old.start) + new.len() > width { &continuation } else { b"" };
                [before, new, &continuation, &vec![b' '; self.column(old.end).saturating_sub(6)]].concat()
            }
        };
        self.bytes.splice(old, replacement);
    }
}
