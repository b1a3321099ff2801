//! One baked tile: its polygons, their kinds of ground, and their edges on its border.

use std::sync::Arc;

use glam::DVec2;

use super::relief::height_on;
use super::{Across, Corner, Detail, Fit, Flaws, Polygons, area_within};
use crate::geometry::space::Triangle;
use crate::geometry::{Bounds, BoxIndex, TileCoord, cycle};
use crate::words::{AND_CROUCH, CROUCH};

/// A position in a mesh's table of kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KindId(pub u32);

impl KindId {
    /// Ground outside every area.
    pub const PLAIN: Self = Self(0);
    /// Faces that a mark makes unwalkable. No polygon has it.
    pub const UNWALKABLE: Self = Self(u32::MAX);
}

/// A sort of ground or of link, which a query can price or exclude by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kind {
    pub name: Option<String>,
    /// For ground, the cost of a unit of length. For a link, the factor on its own cost.
    pub cost: f64,
    pub detour: DetourId,
    /// If it has any, it is shut unless a query allows one of them.
    pub layers: Vec<String>,
}

impl Kind {
    /// The name by which it is priced. An area keeps its own cost where the agent crouches.
    pub fn priced_as(&self) -> Option<&str> {
        self.name.as_deref().map(|name| name.strip_suffix(AND_CROUCH).unwrap_or(name))
    }

    pub fn is_crouched(&self) -> bool {
        self.name.as_ref().is_some_and(|name| name == CROUCH || name.ends_with(AND_CROUCH))
    }

    /// The names by which it is excluded.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.priced_as().into_iter().chain(self.is_crouched().then_some(CROUCH))
    }

    /// The same ground, where the agent has to crouch.
    pub fn crouched(&self) -> Self {
        let name = self.name.as_ref().map_or_else(|| CROUCH.to_owned(), |name| format!("{name}{AND_CROUCH}"));
        Self { name: Some(name), ..self.clone() }
    }
}

/// What a kind is called in a Detour file.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DetourId {
    pub area: u8,
    /// `None` for the usual ones of ground, or of a link.
    pub flags: Option<u16>,
}

/// A wall that lies on a side of its tile, and so may turn out to be a way into the next one.
#[derive(Clone, Copy, Debug)]
pub struct BorderEdge {
    /// Its extent along that side.
    pub low: f64,
    pub high: f64,
    pub polygon: u32,
}

/// The polygons of one tile, knowing nothing of its neighbours.
#[derive(Debug)]
pub struct Tile {
    pub coord: TileCoord,
    /// Different for every tile that this process makes.
    pub serial: u64,
    pub frame: Bounds,
    pub polygons: Arc<Polygons>,
    pub kinds: Vec<KindId>,
    /// How each polygon fits the ground. Empty on flat ground.
    pub fits: Vec<Fit>,
    /// For each polygon, which connected part of the tile it is in.
    pub parts: Vec<u32>,
    pub part_areas: Vec<f64>,
    /// The area of each polygon and all before it.
    pub area_so_far: Vec<f64>,
    pub kind_bounds: Vec<(KindId, Bounds)>,
    pub index: BoxIndex,
    /// The border edges in each direction, in order along the side.
    pub borders: [Vec<BorderEdge>; 4],
    /// `None` unless the tile was read from a file.
    pub flaws: Option<Box<Flaws>>,
}

impl Tile {
    pub fn new(coord: TileCoord, frame: Bounds, polygons: Polygons, kinds: Vec<KindId>, fits: Vec<Fit>) -> Self {
        let bounds_of = |ring: &[Corner]| Bounds::of(ring.iter().map(|corner| corner.at));
        let mut kind_bounds: Vec<(KindId, Bounds)> = Vec::new();
        for (ring, &kind) in polygons.rings().zip(&kinds) {
            match kind_bounds.binary_search_by_key(&kind, |entry| entry.0) {
                Ok(found) => kind_bounds[found].1 = kind_bounds[found].1.union(bounds_of(ring)),
                Err(gap) => kind_bounds.insert(gap, (kind, bounds_of(ring))),
            }
        }
        let (parts, part_areas) = connected_parts(&polygons);
        let mut area = 0.0;
        let mut area_so_far = Vec::with_capacity(polygons.len());
        for ring in polygons.rings() {
            area += area_within(ring).max(0.0);
            area_so_far.push(area);
        }

        Self {
            coord,
            serial: crate::serial::next(),
            frame,
            index: BoxIndex::new(polygons.rings().map(bounds_of)),
            borders: border_edges(&polygons, frame),
            polygons: Arc::new(polygons),
            kinds,
            fits,
            parts,
            part_areas,
            area_so_far,
            kind_bounds,
            flaws: None,
        }
    }

    /// A tile of just the polygons that are `kept`, by their numbers.
    pub fn with_only(&self, kept: impl Fn(usize) -> bool) -> Self {
        let survivors: Vec<usize> = (0..self.parts.len()).filter(|&index| kept(index)).collect();
        let renumbered = |(direction, old): (usize, u32)| {
            survivors.binary_search(&(old as usize)).map_or(Across::WALL, |new| Across::new(direction, new as u32))
        };
        let mut polygons = Polygons::with_capacity(survivors.len(), self.polygons.corner_count());
        for &index in &survivors {
            for corner in self.polygons.ring(index) {
                polygons
                    .push_corner(Corner { across: corner.across.target().map_or(Across::WALL, renumbered), ..*corner });
            }
            polygons.close_ring();
        }
        let fits = survivors.iter().filter_map(|&index| self.fits.get(index).cloned()).collect();
        let kinds = survivors.iter().map(|&index| self.kinds[index]).collect();
        Self { flaws: self.flaws.clone(), ..Self::new(self.coord, self.frame, polygons, kinds, fits) }
    }

    /// About how much memory it takes, with its weld.
    pub fn bytes(&self) -> usize {
        let details = self.fits.iter().flat_map(|fit| &fit.detail);
        let details = details.map(|detail| size_of_val(&detail.points[..]) + size_of_val(&detail.facets[..]) + 64);
        let borders = self.borders.iter().map(|side| size_of_val(&side[..]));
        size_of::<Self>()
            + 2 * size_of::<Corner>() * self.polygons.corner_count()
            + 88 * self.polygons.len()
            + details.chain(borders).sum::<usize>()
    }

    #[inline]
    pub fn detail(&self, polygon: usize) -> Option<&Detail> {
        self.fits.get(polygon)?.detail.as_deref()
    }

    /// The triangles of a polygon's surface, counter-clockwise in plan.
    pub fn surface(&self, polygon: usize) -> impl Iterator<Item = Triangle> {
        let (detail, ring) = (self.detail(polygon), self.polygons.ring(polygon));
        let fan = ring[1..].windows(2).map(|pair| [ring[0], pair[0], pair[1]]).take(if detail.is_some() {
            0
        } else {
            ring.len()
        });
        let fan = fan
            .filter(|[a, b, c]| (b.at - a.at).perp_dot(c.at - a.at) > 0.0)
            .map(|corners| corners.map(Corner::position));
        fan.chain(detail.into_iter().flat_map(|detail| (0..detail.facets.len()).map(|facet| detail.triangle(facet))))
    }

    /// The height of a polygon at a point that is in it.
    #[inline]
    pub fn height_at(&self, polygon: usize, point: DVec2) -> f64 {
        if self.fits.is_empty() {
            return self.polygons.ring(polygon)[0].height.into();
        } else if let Some(detail) = self.detail(polygon) {
            return detail.height_at(point);
        }
        let ring = self.polygons.ring(polygon);
        let (hub, mut found) = (ring[0], None);
        for pair in ring[1..].windows(2).filter(|pair| (pair[0].at - hub.at).perp_dot(pair[1].at - hub.at) > 0.0) {
            found = Some(pair);
            if (point - hub.at).perp_dot(pair[1].at - hub.at) >= 0.0 {
                break;
            }
        }
        found.map_or(hub.height.into(), |pair| {
            height_on([hub.position(), pair[0].position(), pair[1].position()], point)
        })
    }
}

/// The direction of the side of `frame` that a wall lies on.
pub fn border_direction(frame: Bounds, [start, end]: [Corner; 2]) -> Option<usize> {
    let limits = [frame.min.x, frame.max.x, frame.min.y, frame.max.y];
    let lies_on = |direction: &usize| {
        start.at[direction / 2] == limits[*direction] && end.at[direction / 2] == limits[*direction]
    };
    if start.across == Across::WALL { (0..4).find(lies_on) } else { None }
}

fn border_edges(polygons: &Polygons, frame: Bounds) -> [Vec<BorderEdge>; 4] {
    let mut borders: [Vec<BorderEdge>; 4] = Default::default();
    for (polygon, ring) in polygons.rings().enumerate() {
        for edge in cycle(ring) {
            if let Some(direction) = border_direction(frame, edge) {
                let [a, b] = edge.map(|corner| corner.at[1 - direction / 2]);
                borders[direction].push(BorderEdge { low: a.min(b), high: a.max(b), polygon: polygon as u32 });
            }
        }
    }
    borders.iter_mut().for_each(|side| side.sort_by(|a, b| a.low.total_cmp(&b.low)));
    borders
}

fn connected_parts(polygons: &Polygons) -> (Vec<u32>, Vec<f64>) {
    let mut parts: Vec<Option<u32>> = vec![None; polygons.len()];
    let mut areas = Vec::new();
    let mut pending = Vec::new();
    for seed in 0..polygons.len() {
        if parts[seed].is_some() {
            continue;
        }
        let (part, mut area) = (Some(areas.len() as u32), 0.0);
        parts[seed] = part;
        pending.push(seed);
        while let Some(polygon) = pending.pop() {
            let ring = polygons.ring(polygon);
            for [start, end] in cycle(ring) {
                area += (start.at - ring[0].at).perp_dot(end.at - ring[0].at) / 2.0;
                if let Some((_, next)) = start.across.target()
                    && parts[next as usize].is_none()
                {
                    parts[next as usize] = part;
                    pending.push(next as usize);
                }
            }
        }
        areas.push(area);
    }
    (parts.into_iter().flatten().collect(), areas)
}
