//! Applying a drawing's style sheets, so that every property becomes an attribute in a form that usvg knows.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::rc::Rc;

use glam::{DAffine2, DVec2};
use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::css::{Declaration, StyleSheet};
use super::tokens::components;
use super::values;
use crate::files::error::Fault;
use crate::formats::budget::Budget;
use crate::formats::xml::{self, MAX_DEPTH};
use crate::geometry::Bounds;
use crate::words;

pub const NAMESPACE: &str = "http://www.w3.org/2000/svg";
/// The attribute that marks a stroke that does not scale. usvg drops `vector-effect`, but keeps this one, which
/// otherwise has no bearing on a wall.
pub const NON_SCALING: (&str, &str) = ("shape-rendering", "optimizeSpeed");
pub const MAX_EXPANDED_BYTES: usize = 200_000_000;
/// An element costs about as much to draw as this many bytes of a path.
pub const BYTES_OF_AN_ELEMENT: usize = 200;

/// Labels, arrowheads and shadows are not walls.
const NOT_DRAWN: [&str; 7] = ["style", "script", "metadata", "text", "marker", "filter", "foreignObject"];
const SHAPES: [&str; 7] = ["path", "rect", "circle", "ellipse", "line", "polyline", "polygon"];
const PAINTS: [&str; 4] = ["fill", "stroke", "color", "stop-color"];
const REFERENCES: [&str; 2] = ["clip-path", "mask"];
const TRANSFORMS: [&str; 4] = ["translate", "rotate", "scale", "transform"];
/// The other properties that bear on what is painted.
const PROPERTIES: &str = "clip-rule display fill-opacity fill-rule font-size mask-type opacity overflow paint-order \
    stop-opacity stroke-dasharray stroke-dashoffset stroke-linecap stroke-linejoin stroke-miterlimit stroke-opacity \
    stroke-width transform-box transform-origin vector-effect visibility x y width height cx cy r rx ry";

pub struct Element<'a> {
    pub source: Node<'a, 'a>,
    pub attributes: BTreeMap<Rc<str>, String>,
    pub children: Vec<Element<'a>>,
}

type Variables = FxHashMap<Rc<str>, Rc<str>>;

pub struct Styler<'a> {
    sheet: StyleSheet,
    view_box: Bounds,
    /// The variables that each open element sets, outermost first.
    scopes: Vec<Variables>,
    ids: FxHashMap<&'a str, Node<'a, 'a>>,
    copy_count: usize,
    copied: Budget,
    measured: Budget,
}

impl<'a> Styler<'a> {
    pub fn new(root: Node<'a, 'a>, view_box: Bounds) -> Self {
        Self {
            sheet: StyleSheet::of(root),
            view_box,
            scopes: Vec::new(),
            // Of two elements with one id, the first counts.
            ids: root.descendants().rev().filter_map(|node| Some((node.attribute("id")?, node))).collect(),
            copy_count: 0,
            copied: Budget::new(MAX_EXPANDED_BYTES, "bytes of copies with variables of their own"),
            measured: Budget::new(50_000_000, "bytes of shapes that are turned about their own boxes"),
        }
    }

    /// A sentence on the style rules that might change what is painted, and were not applied.
    pub fn warning(&self) -> Option<String> {
        let may_matter = |declaration: &Declaration| is_property(&declaration.property) || is_variable(declaration);
        let mut rules = self.sheet.unapplied.iter().filter(|rule| rule.1.is_empty() || rule.1.iter().any(may_matter));
        let first = words::quoted(&rules.next()?.0);
        let named = match rules.count() {
            0 => format!("The style rule {first} was"),
            more => format!("The style rule {first}, and {} more, were", words::grouped(more)),
        };
        Some(format!("{named} not applied, so the walls may differ from those that a browser shows."))
    }

    pub fn element(&mut self, source: Node<'a, 'a>) -> Result<Element<'a>, Fault> {
        let mut element = Element { source, attributes: BTreeMap::new(), children: Vec::new() };
        let declarations = self.sheet.cascade(source)?;
        self.scopes.push(variables(&declarations).collect());
        for attribute in source.attributes() {
            let (name, value) = (attribute.name(), attribute.value());
            if name == "href" && (attribute.namespace().is_none() || element.get("href").is_none()) {
                element.set(name, value);
            } else if attribute.namespace().is_some() || ["style", "class", NON_SCALING.0].contains(&name) {
                continue;
            } else if name != "transform" && is_property(name) {
                self.declare(&mut element, name, value)?;
            } else {
                element.set(name, value);
            }
        }
        let known = declarations.iter().filter(|it| is_property(&it.property) || &*it.property == "d");
        for Declaration { property, value, .. } in known {
            self.declare(&mut element, property, value)?;
        }
        for child in source.children().filter(is_drawn) {
            element.children.push(self.element(child)?);
        }
        if element.name() == "use" {
            self.give_own_copy(&mut element)?;
        }
        self.scopes.pop();
        if element.get("vector-effect") == Some("non-scaling-stroke") && SHAPES.contains(&element.name()) {
            element.set(NON_SCALING.0, NON_SCALING.1);
        }
        self.place(&mut element, declarations.iter().any(|it| &*it.property == "transform"))?;
        Ok(element)
    }

    /// What a `<use>` shows inherits the variables that hold at the `<use>`, so it is styled again there. usvg draws
    /// nothing that is inside a `<use>`, but by its reference.
    fn give_own_copy(&mut self, element: &mut Element<'a>) -> Result<(), Fault> {
        let has_variables = self.scopes[1..].iter().any(|scope| !scope.is_empty());
        let original = element.get("href").and_then(|href| self.ids.get(href.trim().strip_prefix('#')?)).copied();
        // One that copies itself, or is nested too deep, is refused later.
        let is_wanted = |original: &Node| has_variables && is_drawn(original) && self.scopes.len() <= MAX_DEPTH;
        let Some(original) = original.filter(is_wanted) else { return Ok(()) };
        self.copied.spend(original.range().len() + BYTES_OF_AN_ELEMENT * original.descendants().count())?;
        let mut copy = self.element(original)?;
        copy.remove_ids();
        self.copy_count += 1;
        let id = format!("navscope-copy-{}", self.copy_count);
        element.set("href", &format!("#{id}"));
        copy.set("id", &id);
        element.children = vec![copy];
        Ok(())
    }

    /// Sets a property on an element. As in a browser, an invalid value leaves the property as it was.
    fn declare(&self, element: &mut Element, property: &str, written: &str) -> Result<(), Fault> {
        let variable = |name: &str| self.scopes.iter().rev().find_map(|all| all.get(name).cloned());
        let value = values::substituted(written, &variable).unwrap_or_else(|| "unset".to_owned());
        let lower = value.to_ascii_lowercase();
        let plain = match lower.as_str() {
            "unset" | "revert" => {
                element.attributes.remove(property);
                None
            }
            "inherit" => Some(lower),
            "initial" if PAINTS.contains(&property) => {
                Some(if property == "stroke" { "none" } else { "black" }.to_owned())
            }
            _ if PAINTS.contains(&property) => match values::paint(&value) {
                None if value.contains('(') && !lower.starts_with("url(") => {
                    return Err(unknown(element, property, written));
                }
                paint => paint,
            },
            _ if REFERENCES.contains(&property) => {
                Some(components(&value).first().and_then(values::target).map_or(lower, |id| format!("url(#{id})")))
            }
            _ if property == "d" => value.split(['"', '\'']).nth(1).map(str::to_owned),
            _ => Some(lower),
        };
        plain.into_iter().for_each(|plain| element.set(property, &plain));
        Ok(())
    }

    /// Combines an element's CSS transforms into one matrix. SVG's own `transform` attribute alone is left to usvg.
    fn place(&mut self, element: &mut Element, has_css_transform: bool) -> Result<(), Fault> {
        let is_own_box = element.get("transform-box").is_some_and(|it| it != "view-box");
        if !has_css_transform && !is_own_box && TRANSFORMS[..3].iter().all(|property| element.get(property).is_none()) {
            return Ok(());
        }
        let functions = TRANSFORMS.into_iter().filter_map(|property| match element.attributes.remove(property)? {
            value if property == "transform" || value == "none" => Some(value),
            value => Some(format!("{property}({value})")),
        });
        let list = functions.collect::<Vec<_>>().join(" ");
        if list.is_empty() {
            return Ok(());
        }
        let origin = element.attributes.remove("transform-origin");
        let whole = Bounds { min: DVec2::ZERO, max: self.view_box.size() };
        let frame = if is_own_box { self.bounds_of(element)?.unwrap_or(whole) } else { whole };
        let origin = origin.and_then(|origin| values::origin(&origin, frame)).unwrap_or(frame.min);
        let matrix = values::transform(&list, frame.size()).ok_or_else(|| unknown(element, "transform", &list))?;
        let matrix = DAffine2::from_translation(origin) * matrix * DAffine2::from_translation(-origin);
        element.set("transform", &format!("matrix({})", matrix.to_cols_array().map(|it| it.to_string()).join(" ")));
        Ok(())
    }

    /// The bounds of an element's shapes, without their strokes.
    fn bounds_of(&mut self, element: &Element) -> Result<Option<Bounds>, Fault> {
        let DVec2 { x, y } = self.view_box.size();
        let text = format!("<svg xmlns='{NAMESPACE}' width='{x}' height='{y}'>{}</svg>", element.to_xml());
        self.measured.spend(text.len())?;
        // References are disabled, since this is parsed before `copies::check` has limited what they expand to.
        let text = text.replace(" href=", " was=").replace("url(#", "url(#-");
        let tree = parse_tree(&text, false).ok();
        Ok(tree.and_then(|tree| tree.root().bounding_box()).map(super::outline::to_bounds))
    }
}

fn is_property(name: &str) -> bool {
    [&PAINTS[..], &REFERENCES, &TRANSFORMS].iter().any(|names| names.contains(&name))
        || PROPERTIES.split(' ').any(|property| property == name)
}

fn is_drawn(node: &Node) -> bool {
    let name = node.tag_name();
    node.is_element() && name.namespace().is_none_or(|space| space == NAMESPACE) && !NOT_DRAWN.contains(&name.name())
}

fn is_variable(declaration: &Declaration) -> bool {
    declaration.property.starts_with("--")
}

fn variables(declarations: &[Declaration]) -> impl Iterator<Item = (Rc<str>, Rc<str>)> {
    let own = declarations.iter().filter(|declaration| is_variable(declaration));
    own.map(|declaration| (Rc::clone(&declaration.property), Rc::clone(&declaration.value)))
}

fn unknown(element: &Element, property: &str, value: &str) -> Fault {
    Fault::at(xml::line_of_node(element.source), format!("the {property} {} is not understood", words::quoted(value)))
}

impl<'a> Element<'a> {
    pub fn name(&self) -> &'a str {
        self.source.tag_name().name()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(String::as_str)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.attributes.insert(name.into(), value.to_owned());
    }

    /// So that references still lead to the originals. The copies inside keep theirs.
    fn remove_ids(&mut self) {
        self.attributes.remove("id");
        if self.name() != "use" {
            self.children.iter_mut().for_each(Self::remove_ids);
        }
    }

    /// This element and all that it holds, in the file's order.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|element| pending.extend(element.children.iter().rev())))
    }

    pub fn to_xml(&self) -> String {
        let mut text = String::new();
        self.write(&mut text).map(|()| text).unwrap_or_default()
    }

    fn write(&self, out: &mut String) -> std::fmt::Result {
        write!(out, "<{}", self.name())?;
        self.attributes.iter().try_for_each(|(name, value)| write!(out, " {name}=\"{}\"", xml::escaped(value)))?;
        out.push('>');
        self.children.iter().try_for_each(|child| child.write(out))?;
        write!(out, "</{}>", self.name())
    }
}

/// Parses a drawing whose styles have been applied. Nothing outside the text is ever read.
pub fn parse_tree(text: &str, is_for_a_picture: bool) -> Result<usvg::Tree, usvg::Error> {
    // A picture would show a stroke that does not scale at the wrong width.
    let (mark, value) = NON_SCALING;
    let style_sheet = is_for_a_picture.then(|| format!("[{mark}={value}] {{ stroke: none }}"));
    let options = usvg::Options { style_sheet, max_depth: MAX_DEPTH as u32, ..Default::default() };
    let mut resolvers = usvg::Resolvers::default();
    resolvers.image_href.resolve_string = Box::new(|_, _, _| None);
    let embedded = resolvers.image_href.resolve_data;
    resolvers.image_href.resolve_data = Box::new(move |kind, data, options, resolvers| {
        let is_wanted = is_for_a_picture && matches!(kind, "image/png" | "image/jpeg");
        is_wanted.then(|| embedded(kind, data, options, resolvers))?
    });
    usvg::Tree::from_str(text, &options, &resolvers)
}
