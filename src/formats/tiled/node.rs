//! One view of Tiled's two syntaxes, which mostly have the same names.

use std::ops::RangeInclusive;
use std::path::Path;

use glam::DVec2;
use serde_json::Value;

use crate::files::error::Fault;
use crate::files::syntax::plain_cause;
use crate::files::{FileError, text};
use crate::formats::xml;
use crate::scene::MAX_COORDINATE;
use crate::words;

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Xml(roxmltree::Node<'a, 'a>),
    Json(&'a Value),
}

/// Hands the root of a file in either syntax to `read`.
pub fn with_root<T>(text: &str, read: impl FnOnce(Node) -> Result<T, Fault>) -> Result<T, Fault> {
    if text.trim_start().starts_with('{') {
        let fault = |error: serde_json::Error| Fault::at(error.line().max(1), plain_cause(&error.to_string()));
        read(Node::Json(&serde_json::from_str(text).map_err(fault)?))
    } else {
        read(Node::Xml(xml::parse(text)?.root_element()))
    }
}

/// Like [`with_root`], for the file at `path`.
pub fn with_root_of_file<T>(path: &Path, read: impl FnOnce(Node) -> Result<T, Fault>) -> Result<T, FileError> {
    with_root(&text::read(path)?.content, read).map_err(|fault| fault.in_file(path))
}

impl<'a> Node<'a> {
    pub fn fault(self, cause: impl Into<String>) -> Fault {
        match self {
            Self::Xml(node) => Fault::at(xml::line_of_node(node), cause),
            Self::Json(_) => Fault::whole(cause),
        }
    }

    /// An element's name, or an object's type.
    pub fn kind(self) -> &'a str {
        match self {
            Self::Xml(node) => node.tag_name().name(),
            Self::Json(_) => self.text("type").unwrap_or_default(),
        }
    }

    pub fn text(self, key: &str) -> Option<&'a str> {
        match self {
            Self::Xml(node) => node.attribute(key),
            Self::Json(value) => value.get(key)?.as_str(),
        }
    }

    /// The text of a node that is a JSON string.
    pub fn as_text(self) -> Option<&'a str> {
        if let Self::Json(value) = self { value.as_str() } else { None }
    }

    /// The class of a tile or an object. Only Tiled 1.9 calls it `class`; the others say `type`.
    pub fn class(self) -> Option<&'a str> {
        self.text("class").or(self.text("type"))
    }

    /// The names of all the files that it and what is in it refer to: images, tilesets, templates and properties.
    pub fn file_names(self) -> Vec<&'a str> {
        let (mut names, mut pending) = (Vec::new(), vec![self]);
        while let Some(node) = pending.pop() {
            names.extend(["source", "image", "template"].into_iter().filter_map(|key| node.text(key)));
            names.extend(node.text("value").filter(|_| node.text("type") == Some("file")));
            let is_nested = |value: &&Value| value.is_object() || value.is_array();
            match node {
                Self::Xml(node) => pending
                    .extend(node.children().filter(|it| it.has_children() || it.attributes().len() > 0).map(Self::Xml)),
                Self::Json(Value::Array(items)) => pending.extend(items.iter().filter(is_nested).map(Self::Json)),
                Self::Json(value) => pending
                    .extend(value.as_object().into_iter().flat_map(|it| it.values()).filter(is_nested).map(Self::Json)),
            }
        }
        names
    }

    /// The value of a key that takes one of a few words, in lower case. It is empty if the key is absent.
    pub fn word(self, key: &str) -> String {
        self.text(key).unwrap_or_default().trim().to_lowercase()
    }

    pub fn number_within(self, key: &str, range: RangeInclusive<f64>) -> Result<Option<f64>, Fault> {
        let value = if let Self::Json(value) = self { value.get(key).filter(|value| !value.is_null()) } else { None };
        let (number, spelt) = match (self.text(key), value) {
            (Some(text), _) => (text.trim().parse().ok(), text.to_owned()),
            (None, Some(Value::Number(number))) if number.as_f64().is_some_and(|number| range.contains(&number)) => {
                return Ok(number.as_f64());
            }
            (None, Some(value)) => (None, value.to_string()),
            (None, None) => return Ok(None),
        };
        number.filter(|number| range.contains(number)).map(Some).ok_or_else(|| {
            let (least, most, spelt) = (range.start(), range.end(), words::quoted(&spelt));
            self.fault(format!("{key} must be a number from {least} to {most}, but is {spelt}"))
        })
    }

    pub fn number(self, key: &str) -> Result<Option<f64>, Fault> {
        self.number_within(key, -MAX_COORDINATE..=MAX_COORDINATE)
    }

    pub fn unsigned(self, key: &str) -> Result<Option<u32>, Fault> {
        Ok(self.number_within(key, 0.0..=u32::MAX.into())?.map(|number| number as u32))
    }

    /// Two numbers as a vector. One that is absent is taken from `default`.
    pub fn pair(self, [x, y]: [&str; 2], default: DVec2) -> Result<DVec2, Fault> {
        Ok(DVec2::new(self.number(x)?.unwrap_or(default.x), self.number(y)?.unwrap_or(default.y)))
    }

    pub fn flag(self, key: &str) -> Option<bool> {
        match (self.text(key), self) {
            (Some(text), _) => Some(text.trim() == "1" || text.trim().eq_ignore_ascii_case("true")),
            (None, Self::Json(value)) => value.get(key).map(|value| *value == true || *value == 1),
            (None, Self::Xml(_)) => None,
        }
    }

    /// The child element named `key`, or the JSON value at `key` unless that is null or false.
    pub fn child(self, key: &str) -> Option<Self> {
        match self {
            Self::Xml(node) => node.children().find(|child| child.tag_name().name() == key).map(Self::Xml),
            Self::Json(value) => value.get(key).filter(|value| !value.is_null() && **value != false).map(Self::Json),
        }
    }

    /// The elements of one of `tags`, or the items of the list at `key`.
    pub fn list(self, tags: &[&str], key: &str) -> Vec<Self> {
        match self {
            Self::Xml(node) => {
                node.children().filter(|child| tags.contains(&child.tag_name().name())).map(Self::Xml).collect()
            }
            Self::Json(value) => value[key].as_array().into_iter().flatten().map(Self::Json).collect(),
        }
    }

    /// The entries of a table whose keys are numbers, as Tiled wrote tiles before version 1.2.
    pub fn numbered(self, key: &str) -> Vec<(u32, Self)> {
        let table = if let Self::Json(value) = self { value[key].as_object() } else { None };
        table.into_iter().flatten().filter_map(|(id, value)| Some((id.parse().ok()?, Self::Json(value)))).collect()
    }

    /// Its `collides` property.
    pub fn collides(self) -> Option<bool> {
        let holder = self.child("properties")?;
        let listed = if let Self::Xml(_) = self { holder } else { self }.list(&["property"], "properties");
        let named = listed.into_iter().find(|property| property.word("name") == "collides");
        named.map_or_else(|| holder.flag("collides"), |property| property.flag("value"))
    }

    /// The name of its image, and the size of that if it is given.
    pub fn image(self) -> Result<Option<(&'a str, DVec2)>, Fault> {
        let (holder, name, size) = match self {
            Self::Xml(_) => (self.child("image"), "source", ["width", "height"]),
            Self::Json(_) => (Some(self), "image", ["imagewidth", "imageheight"]),
        };
        let Some(holder) = holder else { return Ok(None) };
        let size = holder.pair(size, DVec2::ZERO)?;
        Ok(Some((holder.text(name).unwrap_or_default(), size)).filter(|image| *image != ("", DVec2::ZERO)))
    }

    /// The points of a polygon or a polyline.
    pub fn points(self) -> Result<Vec<DVec2>, Fault> {
        if let Self::Json(value) = self {
            let points = value.as_array().ok_or_else(|| self.fault("points must be a list"))?;
            return points.iter().map(|point| Self::Json(point).pair(["x", "y"], DVec2::ZERO)).collect();
        }
        let words = self.text("points").unwrap_or_default().split([',', ' ']).filter(|word| !word.is_empty());
        let number = |word: &str| word.parse().ok().filter(|number: &f64| number.abs() <= MAX_COORDINATE);
        let numbers = words.map(number).collect::<Option<Vec<f64>>>().filter(|numbers| numbers.len() % 2 == 0);
        let numbers = numbers.ok_or_else(|| self.fault("points must be pairs of numbers within 10,000,000 of 0"))?;
        Ok(numbers.chunks_exact(2).map(DVec2::from_slice).collect())
    }
}
