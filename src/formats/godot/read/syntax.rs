//! The text of Godot's scenes and resources: sections in brackets, each followed by keys and their values.

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::files::error::Fault;
use crate::words;

pub const MOST_DEPTH: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    /// A string, or a bare word such as `true`.
    Text(String),
    /// A constructor such as `Vector3(1, 2, 3)`, with its name. A list has none, and a dictionary is a list of its
    /// keys and values in turn.
    List(String, Vec<Value>),
}

pub type Keys = FxHashMap<String, Value>;

#[derive(Debug)]
pub struct Section {
    pub tag: String,
    /// `None` in a binary file.
    pub line: Option<usize>,
    /// The keys inside the brackets, and those that follow them.
    pub header: Keys,
    pub body: Keys,
}

impl Section {
    pub fn header_text(&self, key: &str) -> Option<&str> {
        self.header.get(key)?.text()
    }
}

/// A 2D point's (x, y) is the world's (x, z).
pub fn point(numbers: &[f64]) -> Option<DVec3> {
    match *numbers {
        [x, y] => Some(DVec3::new(x, 0.0, y)),
        [x, y, z] => Some(DVec3::new(x, y, z)),
        _ => None,
    }
}

impl Value {
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// A typed array, such as `Array[int]([1, 2])`, gives the items of the list in it.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(name, items) if name == "Array" => items.first().map_or(&[], Self::items),
            Self::List(_, items) => items,
            _ => &[],
        }
    }

    pub fn numbers(&self) -> Option<Vec<f64>> {
        self.items().iter().map(Self::number).collect()
    }

    /// The value of a key in a dictionary.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.items().as_chunks().0.iter().find(|[name, _]| name.text() == Some(key)).map(|[_, value]| value)
    }
}

struct Parser<'a> {
    rest: &'a str,
    line: usize,
}

pub fn parse(text: &str) -> Result<Vec<Section>, Fault> {
    let (mut parser, mut sections) = (Parser { rest: text, line: 1 }, Vec::new());
    while let Some(first) = parser.peek() {
        if first != '[' {
            return Err(parser.fault("is not a Godot text scene or resource, which begins with a section in brackets"));
        }
        parser.advance(1);
        let (line, tag) = (parser.line, parser.word().to_owned());
        let header = parser.keys(']')?;
        parser.expect(']')?;
        sections.push(Section { tag, line: Some(line), header, body: parser.keys('[')? });
    }
    Ok(sections)
}

impl<'a> Parser<'a> {
    fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault::at(self.line, cause)
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let (passed, rest) = self.rest.split_at(bytes);
        (self.rest, self.line) = (rest, self.line + passed.bytes().filter(|&byte| byte == b'\n').count());
        passed
    }

    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        self.advance(self.rest.find(ends).unwrap_or(self.rest.len()))
    }

    /// The next character that means anything. Commas and colons only part values, as spaces do.
    fn peek(&mut self) -> Option<char> {
        loop {
            self.take_until(|character| !character.is_whitespace() && !",:".contains(character));
            if !self.rest.starts_with(';') {
                return self.rest.chars().next();
            }
            self.take_until(|character| character == '\n');
        }
    }

    fn expect(&mut self, wanted: char) -> Result<(), Fault> {
        match self.peek() {
            Some(found) if found == wanted => Ok(_ = self.advance(1)),
            Some(found) => {
                Err(self.fault(format!("expected '{wanted}', but found {}", words::quoted(&found.to_string()))))
            }
            None => Err(self.fault(format!("the file ends where '{wanted}' is expected"))),
        }
    }

    fn word(&mut self) -> &'a str {
        self.take_until(|character| character.is_whitespace() || "()[]{},:=\";".contains(character))
    }

    fn keys(&mut self, end: char) -> Result<Keys, Fault> {
        let mut keys = Keys::default();
        while let Some(first) = self.peek().filter(|&first| first != end) {
            // A key may have colons in it, as those of a tile set do.
            let key =
                if first == '"' { self.string()? } else { self.take_until(|it| "=\n]".contains(it)).trim().to_owned() };
            self.expect('=')?;
            keys.insert(key, self.value(0)?);
        }
        Ok(keys)
    }

    fn value(&mut self, depth: usize) -> Result<Value, Fault> {
        self.peek();
        let name = self.word();
        if depth > MOST_DEPTH {
            return Err(self.fault(format!("values are nested more than {MOST_DEPTH} deep")));
        } else if self.rest.starts_with('[') && !name.is_empty() {
            // The type of an array's items.
            self.value(depth + 1)?;
        }
        let close = match self.rest.chars().next() {
            Some('"') => return self.string().map(Value::Text),
            Some('(') => ')',
            Some('[') => ']',
            Some('{') => '}',
            _ if name.is_empty() => return Err(self.fault("a value is missing, or a bracket has no partner")),
            _ => return Ok(name.parse().map_or_else(|_| Value::Text(name.to_owned()), Value::Number)),
        };
        self.advance(1);
        let mut items = Vec::new();
        while self.peek().is_some_and(|next| next != close) {
            items.push(self.value(depth + 1)?);
        }
        self.expect(close).map(|()| Value::List(name.to_owned(), items))
    }

    fn string(&mut self) -> Result<String, Fault> {
        self.advance(1);
        let mut text = String::new();
        loop {
            text += self.take_until(|character| "\"\\".contains(character));
            let Some(escaped) = self.rest.strip_prefix('\\').and_then(|rest| rest.chars().next()) else {
                return self.expect('"').map(|()| text);
            };
            self.advance(1 + escaped.len_utf8());
            let code =
                self.rest.get(..4).filter(|_| escaped == 'u').and_then(|digits| u32::from_str_radix(digits, 16).ok());
            self.advance(if code.is_some() { 4 } else { 0 });
            text.push(match escaped {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                _ => code.and_then(char::from_u32).unwrap_or(escaped),
            });
        }
    }
}
