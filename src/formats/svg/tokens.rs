//! CSS text as a tree of tokens.

use cssparser::{ParseError, Parser, Token};

/// A token of CSS. A function or a block holds more of them.
pub struct Component<'a> {
    pub token: Token<'a>,
    /// The text as it was written, with all that the token holds.
    pub text: &'a str,
    pub inner: Vec<Component<'a>>,
}

impl Component<'_> {
    pub fn is_space(&self) -> bool {
        matches!(self.token, Token::WhiteSpace(_))
    }

    /// The name of a word, a function or an at-rule, in lower case.
    pub fn name(&self) -> Option<String> {
        match &self.token {
            Token::Ident(name) | Token::Function(name) | Token::AtKeyword(name) => Some(name.to_ascii_lowercase()),
            _ => None,
        }
    }

    /// What it holds, split at each comma.
    pub fn arguments(&self) -> Vec<&[Self]> {
        self.inner.split(|part| part.token == Token::Comma).map(trimmed).collect()
    }
}

/// Splits CSS into its components, leaving out comments.
pub fn components(text: &str) -> Vec<Component<'_>> {
    fn read<'a>(parser: &mut Parser<'a>) -> Vec<Component<'a>> {
        let (mut all, mut start) = (Vec::new(), parser.position());
        while let Ok(token) = parser.next_including_whitespace_and_comments().cloned() {
            let inner = match token {
                Token::Function(_) | Token::ParenthesisBlock | Token::SquareBracketBlock | Token::CurlyBracketBlock => {
                    parser.parse_nested_block(|parser| Ok::<_, ParseError<()>>(read(parser))).unwrap_or_default()
                }
                _ => Vec::new(),
            };
            if !matches!(token, Token::Comment(_) | Token::CDO | Token::CDC) {
                all.push(Component { token, text: parser.slice_from(start), inner });
            }
            start = parser.position();
        }
        all
    }
    read(&mut Parser::new(text))
}

pub fn trimmed<'p, 'a>(parts: &'p [Component<'a>]) -> &'p [Component<'a>] {
    let first = parts.iter().take_while(|part| part.is_space()).count();
    &parts[first..parts.len() - parts[first..].iter().rev().take_while(|part| part.is_space()).count()]
}

pub fn spelt(parts: &[Component]) -> String {
    parts.iter().map(|part| part.text).collect()
}
