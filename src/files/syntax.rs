//! Parsing TOML and JSON, and finding the line of whatever is wrong in them.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_path_to_error::Segment;

use super::error::Fault;
use super::extension_of;
use super::text::line_of;
use crate::error_kind::ErrorKind;
use crate::scene::{Invalid, Key};
use crate::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Toml,
    Json,
}

impl Syntax {
    pub fn of(path: &Path) -> Option<Self> {
        match extension_of(path).as_str() {
            "toml" => Some(Self::Toml),
            "json" => Some(Self::Json),
            _ => None,
        }
    }
}

#[derive(Deserialize)]
struct Header {
    version: Option<f64>,
}

/// Deserializes a file, and refuses it unless its `version` is the `known` one. `noun` is what to call the file.
pub fn deserialize_version<T: DeserializeOwned>(
    text: &str,
    syntax: Syntax,
    (noun, known): (&str, f64),
    version_of: impl Fn(&T) -> Option<f64>,
) -> Result<T, Fault> {
    let file = deserialize::<T>(text, syntax);
    // A newer file has keys that are unknown here, and its version is the better thing to report.
    let version = file.as_ref().map_or_else(|_| deserialize::<Header>(text, syntax).ok()?.version, version_of);
    let Some(version) = version.filter(|&version| version != known) else { return file };
    let advice = if version > known { "; it needs a newer navscope" } else { "" };
    let invalid = Invalid::new(format!("this {noun} is version {version}, but only {known} is known{advice}"));
    Err(locate(text, syntax, &invalid.of_kind(ErrorKind::Unsupported).within("version")))
}

pub fn deserialize<T: DeserializeOwned>(text: &str, syntax: Syntax) -> Result<T, Fault> {
    match syntax {
        Syntax::Toml => {
            let fault = |error: &toml::de::Error, path| {
                fault(error.span().map(|span| line_of(text, span.start)), path, error.message())
            };
            let document = toml::Deserializer::parse(text).map_err(|error| fault(&error, None))?;
            serde_path_to_error::deserialize(document).map_err(|error| fault(error.inner(), Some(error.path().clone())))
        }
        Syntax::Json => {
            let fault = |error: &serde_json::Error, path| fault(Some(error.line().max(1)), path, &error.to_string());
            let mut document = serde_json::Deserializer::from_str(text);
            let value = serde_path_to_error::deserialize(&mut document)
                .map_err(|error| fault(error.inner(), Some(error.path().clone())))?;
            document.end().map(|()| value).map_err(|error| fault(&error, None))
        }
    }
}

fn fault(line: Option<usize>, path: Option<serde_path_to_error::Path>, message: &str) -> Fault {
    let key = |segment: &Segment| match segment {
        Segment::Seq { index } => Some(Key::Index(*index)),
        Segment::Map { key } => Some(Key::Name(key.clone())),
        _ => None,
    };
    let mut keys: Vec<Key> = path.iter().flatten().filter_map(key).collect();
    if message.starts_with("unknown field") {
        keys.pop();
    }
    Fault { line, ..Fault::whole(Invalid { keys, ..Invalid::new(plain_cause(message)) }.to_string()) }
}

/// serde's message in the words of a scene file, with the nearest known key for an unknown one.
pub fn plain_cause(message: &str) -> String {
    if let Some((key, known)) = message.strip_prefix("unknown field `").and_then(|rest| rest.rsplit_once("`, expected"))
    {
        let known: Vec<&str> = known.split('`').skip(1).step_by(2).collect();
        let nearest = words::nearest(key, known.iter().copied()).unwrap_or_default();
        return format!(
            "unknown key {}; the nearest is '{nearest}' (known here: {})",
            words::quoted(key),
            known.join(", ")
        );
    }
    let plain = [
        ("invalid type: ", "found "),
        ("expected f64", "expected a number"),
        ("a sequence", "a list"),
        ("sequence", "a list"),
        ("found map", "found a table"),
        ("floating point", "number"),
        (" field ", " key "),
        ("EOF", "the file ends"),
        ("expected value", "expected a value (JSON has no comments, NaN or single quotes)"),
    ];
    let reworded = |text: &str| plain.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
    // The user's own text is between the first quotation mark and the last.
    let quotes = message.find(['"', '`']).zip(message.rfind(['"', '`']));
    let (first, last) = quotes.unwrap_or((0, 0));
    let (quoted, tail): (String, &str) = (message[first..last].chars().take(300).collect(), &message[last..]);
    let tail = tail.rsplit_once(" at line ").map_or(tail, |(cause, _)| cause);
    format!("{}{quoted}{}", reworded(&message[..first]), reworded(tail))
}

/// The fault with the line of its key, or of the nearest table round it that the file has.
pub fn locate(text: &str, syntax: Syntax, invalid: &Invalid) -> Fault {
    let offset = match syntax {
        Syntax::Toml => toml_offset(text, &invalid.keys),
        Syntax::Json => json_offset(text, &invalid.keys),
    };
    Fault { line: offset.map(|offset| line_of(text, offset)), cause: invalid.to_string(), kind: invalid.kind }
}

fn toml_offset(text: &str, keys: &[Key]) -> Option<usize> {
    let root = toml::de::DeValue::Table(toml::de::DeTable::parse(text).ok()?.into_inner());
    let values = keys.iter().scan(&root, |value, key| {
        let inner = match key {
            Key::Name(name) => value.get(name.as_str()),
            Key::Index(index) => value.get(*index),
        }?;
        *value = inner.get_ref();
        Some(inner.span().start)
    });
    values.last()
}

fn json_offset(text: &str, keys: &[Key]) -> Option<usize> {
    let values = keys.iter().scan(text, |value, key| {
        let inner: &RawValue = match key {
            Key::Name(name) => serde_json::from_str::<BTreeMap<String, &RawValue>>(value).ok()?.remove(name)?,
            Key::Index(index) => serde_json::from_str::<Vec<&RawValue>>(value).ok()?.into_iter().nth(*index)?,
        };
        *value = inner.get();
        Some(value.as_ptr().addr() - text.as_ptr().addr())
    });
    values.last()
}
