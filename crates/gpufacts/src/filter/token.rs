//! Splitting a filter into tokens.

use super::{Mistake, comparison::Operator};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Quoted(&'a str),
    Operator(Operator),
    And,
    Or,
    Not,
    Open,
    Close,
    End,
}

/// Longer symbols come before those that they start with.
const SYMBOLS: &[(&str, Token)] = &[
    ("==", Token::Operator(Operator::Equal)),
    ("!=", Token::Operator(Operator::NotEqual)),
    ("<=", Token::Operator(Operator::AtMost)),
    (">=", Token::Operator(Operator::AtLeast)),
    ("=", Token::Operator(Operator::Equal)),
    ("<", Token::Operator(Operator::Less)),
    (">", Token::Operator(Operator::Greater)),
    ("&&", Token::And),
    ("||", Token::Or),
    ("!", Token::Not),
    ("(", Token::Open),
    (")", Token::Close),
];

const KEYWORDS: &[(&str, Token)] = &[
    ("and", Token::And),
    ("or", Token::Or),
    ("not", Token::Not),
    ("contains", Token::Operator(Operator::Contains)),
];

/// Curly quotes are what a filter pasted from a document has.
const QUOTES: &[(char, char)] = &[('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

/// Each token with the byte at which it starts.
pub(super) fn tokens(text: &str) -> Result<Vec<(usize, Token<'_>)>, Mistake> {
    if let Some(at) = text.find(char::is_control) {
        return Err(Mistake::new(at, "a filter cannot hold control characters"));
    }
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let at = text.len() - rest.len();
        let (token, after) = first_token(rest).map_err(|message| Mistake::new(at, message))?;
        tokens.push((at, token));
        rest = after.trim_start();
    }
    Ok(tokens)
}

fn first_token(text: &str) -> Result<(Token<'_>, &str), &'static str> {
    for (symbol, token) in SYMBOLS {
        if let Some(rest) = text.strip_prefix(symbol) {
            return Ok((*token, rest));
        }
    }
    for (open, close) in QUOTES {
        if let Some(rest) = text.strip_prefix(*open) {
            let (inside, rest) = rest.split_once(*close).ok_or("this quote is never closed")?;
            return Ok((Token::Quoted(inside), rest));
        }
    }
    let ends_word = |c| " =!<>&|()\"'".contains(c);
    match text.split_at(text.find(ends_word).unwrap_or(text.len())) {
        ("", rest) if rest.starts_with('&') => Err("`&` is no operator; did you mean `and`?"),
        ("", _) => Err("`|` is no operator; did you mean `or`?"),
        (word, rest) => {
            let keyword = KEYWORDS.iter().find(|keyword| keyword.0.eq_ignore_ascii_case(word));
            Ok((keyword.map_or(Token::Word(word), |keyword| keyword.1), rest))
        }
    }
}
