//! Keeps the user's text from becoming anything else in C.

use highwater_spoc::expression::{Token, solid_tokens};

const OPERATORS: [&str; 25] = [
    "+", "-", "*", "/", "%", "<<", ">>", "<", "<=", ">", ">=", "==", "!=", "&", "|", "^", "&&", "||", "!",
    "~", "?", ":", ",", ".", "->",
];

/// A comment that no text can end.
pub(super) fn comment(text: &str) -> String {
    let visible = text.chars().map(|letter| match letter {
        ' '..='~' => letter.to_string(),
        _ if letter.is_alphanumeric() => letter.to_string(),
        _ => letter.escape_default().to_string(),
    });
    format!(
        "/* {} */",
        visible.collect::<String>().replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?")
    )
}

fn is_word(text: &str) -> bool {
    text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// An identifier for the `index`th of several names, which differs from those of the others.
pub(super) fn identifier(prefix: &str, index: usize, name: &str) -> String {
    if is_word(name) { format!("{prefix}_{name}") } else { format!("{prefix}{index}") }
}

/// The tokens of a text that cannot reach outside its parentheses, or assign.
pub(super) fn contained_tokens(text: &str) -> Result<Vec<Token<'_>>, &'static str> {
    let tokens = solid_tokens(text);
    let mut open = Vec::new();
    for token in &tokens {
        match *token {
            Token::Symbol("(") => open.push(")"),
            Token::Symbol("[") => open.push("]"),
            Token::Symbol(closer @ (")" | "]")) if open.pop() == Some(closer) => {}
            Token::Symbol(")" | "]") => return Err("its brackets do not match"),
            Token::Symbol(symbol) if OPERATORS.contains(&symbol) => {}
            Token::Name(name) if name.to_ascii_lowercase().starts_with("spoc_") => {
                return Err("names that start with `spoc_` are reserved");
            }
            Token::Name(word) | Token::Number(word) if word.is_ascii() => {}
            _ => return Err("only names, numbers and operators without side effects are allowed"),
        }
    }
    // To C these are a brace, a bracket, a `#` or a trigraph.
    if ["<%", "%>", "<:", ":>", "%:", "??"].iter().any(|pair| text.contains(pair)) || !text.is_ascii() {
        return Err("it holds characters that C reads otherwise");
    }
    if open.is_empty() { Ok(tokens) } else { Err("its brackets do not match") }
}

/// A parameter as one argument, word for word.
pub(super) fn argument(param: &str) -> String {
    let param = param.split_whitespace().collect::<Vec<_>>().join(" ");
    if param.contains(',') { format!("({param})") } else { param }
}
