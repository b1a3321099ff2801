//! CSS selectors, matched within a budget.

use cssparser::{Parser, Token};
use roxmltree::Node;

use super::tokens::{Component, spelt, trimmed};
use crate::formats::budget::Budget;

/// A selector with more parts is passed over, since matching recurses on them.
const MOST_COMPONENTS: usize = 400;

/// How many ids, how many classes and the like, and how many element names a selector has.
pub type Specificity = [usize; 3];

/// The compound selectors in order, each with the combinator that joins it to the one before.
pub struct Selector(Vec<(Combinator, Vec<Test>)>);

#[derive(Clone, Copy, PartialEq)]
enum Combinator {
    Descendant,
    Child,
    NextSibling,
    LaterSibling,
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    Any,
    Name(String),
    Class(String),
    Id(String),
}

enum Test {
    Has(Key),
    /// The attribute's name, the first character of the operator, and the value.
    Attribute(String, Option<(char, String)>),
    Root,
    /// Its place among its siblings, counting from 1, is `first` plus some multiple of `period`.
    Nth {
        period: i64,
        first: i64,
        from_last: bool,
        of_type: bool,
    },
    /// `:is`, `:where` and `:not`.
    AnyOf {
        selectors: Vec<Selector>,
        is_negated: bool,
        adds_specificity: bool,
    },
}

impl Key {
    pub fn all_of<'a>(node: Node<'a, 'a>) -> impl Iterator<Item = Self> + 'a {
        let classes = node.attribute("class").unwrap_or_default().split_whitespace();
        let own = [Self::Any, Self::Name(node.tag_name().name().to_owned())].into_iter();
        own.chain(node.attribute("id").map(|id| Self::Id(id.to_owned())))
            .chain(classes.map(|it| Self::Class(it.into())))
    }
}

impl Selector {
    /// Parses a list of selectors, leaving out those that no still picture can match, such as `:hover`.
    fn list(parts: &[Component]) -> Vec<Self> {
        parts.split(|part| part.token == Token::Comma).map(trimmed).filter_map(Self::parse).collect()
    }

    pub fn parse(parts: &[Component]) -> Option<Self> {
        let (mut compounds, mut pending) = (Vec::new(), Some(Combinator::Descendant));
        let mut parts = (1..=MOST_COMPONENTS).contains(&parts.len()).then(|| parts.iter())?;
        while let Some(part) = parts.next() {
            let test = match &part.token {
                Token::WhiteSpace(_) | Token::Delim('>' | '+' | '~') => {
                    pending = Some(match part.text {
                        ">" => Combinator::Child,
                        "+" => Combinator::NextSibling,
                        "~" => Combinator::LaterSibling,
                        _ => pending.unwrap_or(Combinator::Descendant),
                    });
                    continue;
                }
                Token::Delim('*') => Test::Has(Key::Any),
                Token::Ident(name) => Test::Has(Key::Name(name.to_string())),
                Token::IDHash(id) => Test::Has(Key::Id(id.to_string())),
                Token::Delim('.') => Test::Has(Key::Class(word(parts.next()?)?)),
                Token::SquareBracketBlock => Test::of_attribute(&part.inner)?,
                Token::Colon => Test::of_pseudo_class(parts.next()?)?,
                _ => return None,
            };
            compounds.extend(pending.take().map(|combinator| (combinator, Vec::new())));
            compounds.last_mut()?.1.push(test);
        }
        pending.is_none().then_some(Self(compounds))
    }

    /// The rarest thing that an element must have to match.
    pub fn key(&self) -> Key {
        let tests = self.0.last().into_iter().flat_map(|compound| &compound.1);
        let keys = tests.filter_map(|test| if let Test::Has(key) = test { Some(key.clone()) } else { None });
        keys.max().unwrap_or(Key::Any)
    }

    pub fn specificity(&self) -> Specificity {
        let weights = self.0.iter().flat_map(|compound| &compound.1).map(|test| match test {
            Test::Has(Key::Any) | Test::AnyOf { adds_specificity: false, .. } => [0, 0, 0],
            Test::Has(Key::Name(_)) => [0, 0, 1],
            Test::Has(Key::Id(_)) => [1, 0, 0],
            Test::AnyOf { selectors, .. } => selectors.iter().map(Self::specificity).max().unwrap_or_default(),
            _ => [0, 1, 0],
        });
        weights.fold([0; 3], |sum, weight| std::array::from_fn(|rank| sum[rank] + weight[rank]))
    }

    /// Whether `node` matches. The answer means nothing once `steps` have run out.
    pub fn matches(&self, node: Node, steps: &mut Budget) -> bool {
        matches(&self.0, node, steps) == Some(true)
    }
}

/// Whether `node` matches. `None` if no ancestor of it can match either, which saves trying every choice of ancestors.
fn matches(compounds: &[(Combinator, Vec<Test>)], node: Node, steps: &mut Budget) -> Option<bool> {
    let Some(((combinator, tests), earlier)) = compounds.split_last() else { return Some(true) };
    steps.spend(tests.len()).ok()?;
    if !tests.iter().all(|test| test.holds(node, steps)) {
        return Some(false);
    } else if earlier.is_empty() {
        return Some(true);
    }
    let is_upward = matches!(combinator, Combinator::Descendant | Combinator::Child);
    let next = if is_upward { Node::parent_element } else { Node::prev_sibling_element };
    let most = if matches!(combinator, Combinator::Child | Combinator::NextSibling) { 1 } else { usize::MAX };
    for other in std::iter::successors(next(&node), next).take(most) {
        if matches(earlier, other, steps)? {
            return Some(true);
        }
    }
    (*combinator != Combinator::Descendant).then_some(false)
}

fn word(part: &Component) -> Option<String> {
    match &part.token {
        Token::Ident(word) | Token::QuotedString(word) => Some(word.to_string()),
        _ => None,
    }
}

impl Test {
    fn of_attribute(parts: &[Component]) -> Option<Self> {
        let parts: Vec<&Component> = parts.iter().filter(|part| !part.is_space()).collect();
        let (name, condition) = match parts[..] {
            [name] => (name, None),
            [.., name, operator, value] => (name, Some((operator.text.chars().next()?, word(value)?))),
            _ => return None,
        };
        Some(Self::Attribute(word(name)?, condition))
    }

    fn of_pseudo_class(part: &Component) -> Option<Self> {
        let name = part.name()?;
        let (from_last, of_type) = (name.contains("last"), name.ends_with("of-type"));
        Some(match name.as_str() {
            "root" => Self::Root,
            "first-child" | "last-child" | "first-of-type" | "last-of-type" => {
                Self::Nth { period: 0, first: 1, from_last, of_type }
            }
            "nth-child" | "nth-last-child" | "nth-of-type" | "nth-last-of-type" => {
                let (period, first) = cssparser::parse_nth(&mut Parser::new(&spelt(&part.inner))).ok()?;
                Self::Nth { period: period.into(), first: first.into(), from_last, of_type }
            }
            "is" | "where" | "not" => Self::AnyOf {
                selectors: Selector::list(&part.inner),
                is_negated: name == "not",
                adds_specificity: name != "where",
            },
            _ => return None,
        })
    }

    fn holds(&self, node: Node, steps: &mut Budget) -> bool {
        let mut attribute = |name: &str| {
            let value = node.attribute(name);
            steps.spend(node.attributes().len() / 4 + value.map_or(0, str::len) / 16).ok().and(value)
        };
        match self {
            Self::Has(Key::Any) => true,
            Self::Has(Key::Name(name)) => node.tag_name().name() == name,
            Self::Has(Key::Id(id)) => attribute("id") == Some(id),
            Self::Has(Key::Class(class)) => {
                attribute("class").is_some_and(|all| all.split_whitespace().any(|it| it == class))
            }
            Self::Attribute(name, condition) => attribute(name).is_some_and(|value| match condition {
                None => true,
                Some(('~', wanted)) => value.split_whitespace().any(|it| it == wanted),
                Some(('|', wanted)) => value == wanted || value.starts_with(&format!("{wanted}-")),
                Some(('^', wanted)) => value.starts_with(wanted),
                Some(('$', wanted)) => value.ends_with(wanted),
                Some(('*', wanted)) => value.contains(wanted),
                Some((_, wanted)) => value == wanted,
            }),
            Self::Root => node.parent_element().is_none(),
            &Self::Nth { period, first, from_last, of_type } => {
                let next = if from_last { Node::next_sibling_element } else { Node::prev_sibling_element };
                let siblings = std::iter::successors(Some(node), next).take_while(|_| steps.spend(1).is_ok());
                let alike = siblings.filter(|other| !of_type || other.tag_name() == node.tag_name());
                let offset =
                    alike.take(if period > 0 { usize::MAX } else { first.max(0) as usize + 1 }).count() as i64 - first;
                if period == 0 { offset == 0 } else { offset % period == 0 && offset / period >= 0 }
            }
            Self::AnyOf { selectors, is_negated, .. } => {
                selectors.iter().any(|selector| selector.matches(node, steps)) != *is_negated
            }
        }
    }
}
