//! Marks: what the named parts, materials or greys of an imported level are to an agent.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::invalid::{Checked, Invalid, between, optional};
use super::limits::{MAX_COST, MIN_COST};

/// Makes some of a level's own faces an area, makes them unwalkable, or leaves them out. See [`Scene::mark`](crate::Scene::mark).
/// Names match in any letter case, and `*` stands for any text.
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
}

/// What a mark makes of the ground that it names.
#[derive(Clone, Debug, PartialEq)]
pub enum Marking {
    Area(FaceArea),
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
        Self { area: Some(name.to_owned()), cost: Some(cost), walkable: None, ignore: false, ..self }
    }

    /// They block, and give no ground.
    #[must_use]
    pub fn unwalkable(self) -> Self {
        Self { area: None, cost: None, walkable: Some(false), ignore: false, ..self }
    }

    /// They are not there: they neither block nor give ground.
    #[must_use]
    pub fn ignored(self) -> Self {
        Self { area: None, cost: None, walkable: None, ignore: true, ..self }
    }

    pub(crate) fn names_nothing(&self) -> bool {
        self.parts.is_empty() && self.materials.is_empty() && self.greys.is_none()
    }

    /// `None` for plain ground. `all` are the marks of its import.
    pub(crate) fn marking(&self, all: &[Self]) -> Option<Marking> {
        let of_its_area = || all.iter().filter(|other| other.area == self.area).find_map(|other| other.cost);
        match &self.area {
            Some(name) => {
                let cost = self.cost.or_else(of_its_area).unwrap_or(1.0);
                Some(Marking::Area(FaceArea { name: name.as_str().into(), cost }))
            }
            None if self.ignore => Some(Marking::Ignored),
            None => (self.walkable == Some(false)).then_some(Marking::Unwalkable),
        }
    }

    pub(crate) fn validate(&self) -> Checked {
        let is_ground = self.area.is_some() || self.walkable.is_some();
        let misfits = [
            (self.names_nothing(), "needs parts, materials or greys to mark"),
            (!is_ground && !self.ignore, "needs an area, or walkable = false, or ignore = true"),
            (is_ground && self.ignore, "cannot be ignored, and also have an area or a walkable"),
            (self.area.is_some() && self.walkable == Some(false), "cannot be both an area and unwalkable"),
            (self.area.is_none() && self.cost.is_some(), "has a cost, which needs an area"),
            (self.area.as_deref() == Some(""), "has an area with no name"),
            (self.greys.is_some_and(|[darkest, lightest]| darkest > lightest), "must give its darker grey first"),
        ];
        misfits.into_iter().find(|misfit| misfit.0).map_or(Ok(()), |(_, cause)| Err(Invalid::new(cause)))?;
        optional("cost", self.cost, |cost| between(cost, MIN_COST, MAX_COST))
    }
}

impl Marking {
    pub fn area(&self) -> Option<&FaceArea> {
        if let Self::Area(area) = self { Some(area) } else { None }
    }
}
