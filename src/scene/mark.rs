//! Marks: what the named parts, materials or greys of an imported level are to an agent.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::invalid::{Checked, Invalid, between, optional};
use super::limits::{MAX_COST, MIN_COST};

/// Makes some of a level's own faces an area, a volume, a ladder or unwalkable, or leaves them out. See
/// [`Scene::mark`](crate::Scene::mark). Names match in any letter case, and `*` stands for any text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mark {
    pub(crate) parts: Vec<String>,
    pub(crate) materials: Vec<String>,
    /// The darkest and the lightest.
    pub(crate) greys: Option<[u8; 2]>,
    pub(crate) area: Option<String>,
    /// `None` takes the cost of another mark of its area, or else 1.
    pub(crate) cost: Option<f64>,
    /// `Some(true)` with no area is plain ground, which overrules an earlier mark.
    pub(crate) walkable: Option<bool>,
    pub(crate) ignore: bool,
    /// Whether its area is the ground in or under the faces, which do not block.
    pub(crate) volume: bool,
    /// The name of the links for which the faces are ladders.
    pub(crate) link: Option<String>,
}

/// What a mark makes of the ground that it names.
#[derive(Clone, Debug, PartialEq)]
pub enum Marking {
    Area(FaceArea),
    /// It does not block, and the ground in or under it is the area.
    Volume(FaceArea),
    /// It blocks and gives no ground, and links of this name and cost lead up and down it.
    Ladder(FaceArea),
    Unwalkable,
    /// It is not there. No model has such faces.
    Ignored,
}

/// An area that is made of faces, and not drawn as a shape.
#[derive(Clone, Debug, PartialEq)]
pub struct FaceArea {
    pub name: Arc<str>,
    pub cost: f64,
}

impl FaceArea {
    /// Each once, by name and then by cost.
    pub fn distinct<'a>(all: impl Iterator<Item = &'a Self>) -> Vec<Self> {
        let by_name: BTreeMap<_, &Self> = all.map(|area| ((&area.name, area.cost.to_bits()), area)).collect();
        by_name.into_values().cloned().collect()
    }
}

impl Mark {
    /// Of a 3D file's objects or nodes, a Tiled map's layers, or an SVG's groups, with all that is inside them.
    pub fn parts(names: &[&str]) -> Self {
        Self { parts: names.iter().map(ToString::to_string).collect(), ..Self::default() }
    }

    /// Of the faces of a 3D file that have one of these materials.
    pub fn materials(names: &[&str]) -> Self {
        Self { materials: names.iter().map(ToString::to_string).collect(), ..Self::default() }
    }

    /// Of the pixels of a mask or a ROS map, where 0 is black and 255 white.
    pub fn greys(range: RangeInclusive<u8>) -> Self {
        Self { greys: Some([*range.start(), *range.end()]), ..Self::default() }
    }

    /// They are an area, in which a unit of length costs `cost`.
    #[must_use]
    pub fn area(self, name: &str, cost: f64) -> Self {
        Self { area: Some(name.to_owned()), cost: Some(cost), ..self.only_names() }
    }

    /// They do not block, and the ground in or under them is an area: a door leaf that a query shuts, or water that is
    /// waded.
    #[must_use]
    pub fn volume(self, name: &str, cost: f64) -> Self {
        Self { volume: true, ..self.area(name, cost) }
    }

    /// They are ladders. Each gets a two-way link from the ground at its foot to the ground at its top, and a unit of
    /// that link's length costs `cost`.
    #[must_use]
    pub fn ladder(self, name: &str, cost: f64) -> Self {
        Self { link: Some(name.to_owned()), cost: Some(cost), ..self.only_names() }
    }

    /// They block, and give no ground.
    #[must_use]
    pub fn unwalkable(self) -> Self {
        Self { walkable: Some(false), ..self.only_names() }
    }

    /// They are not there: they neither block nor give ground.
    #[must_use]
    pub fn ignored(self) -> Self {
        Self { ignore: true, ..self.only_names() }
    }

    fn only_names(self) -> Self {
        Self { parts: self.parts, materials: self.materials, greys: self.greys, ..Self::default() }
    }

    /// The name of the area or the links that it makes.
    pub(crate) fn kind_name(&self) -> Option<&str> {
        self.area.as_deref().or(self.link.as_deref())
    }

    pub(crate) fn names_nothing(&self) -> bool {
        self.parts.is_empty() && self.materials.is_empty() && self.greys.is_none()
    }

    /// `None` for plain ground. `all` are the marks of its import.
    pub(crate) fn marking(&self, all: &[Self]) -> Option<Marking> {
        let of_its_kind =
            || all.iter().filter(|other| other.kind_name() == self.kind_name()).find_map(|other| other.cost);
        let kind = |name: &str| FaceArea { name: name.into(), cost: self.cost.or_else(of_its_kind).unwrap_or(1.0) };
        match self.kind_name().map(kind) {
            Some(kind) if self.link.is_some() => Some(Marking::Ladder(kind)),
            Some(kind) if self.volume => Some(Marking::Volume(kind)),
            Some(kind) => Some(Marking::Area(kind)),
            None if self.ignore => Some(Marking::Ignored),
            None => (self.walkable == Some(false)).then_some(Marking::Unwalkable),
        }
    }

    pub(crate) fn validate(&self) -> Checked {
        let is_ground = self.area.is_some() || self.walkable.is_some();
        let misfits = [
            (self.names_nothing(), "needs parts, materials or greys to mark"),
            (self.volume && self.area.is_none(), "is a volume, which needs an area"),
            (
                self.link.is_some() && (is_ground || self.ignore),
                "is a link, so it cannot also have an area, a walkable or an ignore",
            ),
            (
                !is_ground && !self.ignore && self.link.is_none(),
                "needs an area or a link, or walkable = false, or ignore = true",
            ),
            (is_ground && self.ignore, "cannot be ignored, and also have an area or a walkable"),
            (self.area.is_some() && self.walkable == Some(false), "cannot be both an area and unwalkable"),
            (self.kind_name().is_none() && self.cost.is_some(), "has a cost, which needs an area or a link"),
            (self.link.as_deref() == Some(""), "has a link with no name"),
            (self.area.as_deref() == Some(""), "has an area with no name"),
            (self.greys.is_some_and(|[darkest, lightest]| darkest > lightest), "must give its darker grey first"),
        ];
        misfits.into_iter().find(|misfit| misfit.0).map_or(Ok(()), |(_, cause)| Err(Invalid::new(cause)))?;
        optional("cost", self.cost, |cost| between(cost, MIN_COST, MAX_COST))
    }
}

impl Marking {
    /// In a flat file a volume is an area like any other.
    pub fn area(&self) -> Option<&FaceArea> {
        if let Self::Area(area) | Self::Volume(area) = self { Some(area) } else { None }
    }

    pub fn ladder(&self) -> Option<&FaceArea> {
        if let Self::Ladder(ladder) = self { Some(ladder) } else { None }
    }
}
