//! The triangles of a 3D level.

use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DVec3};

use super::shells::{self, Shell, Shells};
use super::soup::{FaceLabel, Run, TriangleSoup, label_of};
use super::{FaceArea, Marking};
use crate::geometry::space::{Ray, Triangle, Volume, normal};
use crate::geometry::{TriangleRun, TriangleTree};

/// The least size of a level under a sky. Anything smaller inside a large part is taken for a lamp in a hall.
const SMALLEST_LEVEL: f64 = 3.0;

/// Triangles with their front where their corners run counter-clockwise.
#[derive(Debug)]
pub struct Model {
    vertices: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    runs: Vec<Run>,
    /// The parts that are marked as volumes. They do not block, and so are not among its triangles.
    pub volumes: Option<Arc<Self>>,
    /// Different for every model that this process makes.
    pub serial: u64,
    pub volume: Volume,
    pub measures: Measures,
    tree: OnceLock<TriangleTree>,
    shells: OnceLock<Shells>,
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

/// Sums over a model's triangles.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measures {
    /// The area that faces +y, -y, +z, -z and either way along x, give or take 45 degrees.
    pub facing: [f64; 5],
    /// The sum of z over the area that faces +z.
    pub front_moment: f64,
    /// The volume that its solids enclose. It is negative for solids that face inward.
    pub enclosed: f64,
}

/// Where a ray meets a level.
#[derive(Clone, Debug)]
pub struct RayHit {
    pub t: f64,
    pub at: DVec3,
    pub triangle: Triangle,
    pub name: Option<Arc<str>>,
    /// Whether the triangle is a face of a closed solid.
    pub is_of_a_solid: bool,
}

impl Model {
    pub fn new(mut soup: TriangleSoup) -> Self {
        let volumes = soup.take_out(|marking| matches!(marking, Marking::Volume(_)));
        Self { volumes: (!volumes.triangles.is_empty()).then(|| Arc::new(Self::of_all(volumes))), ..Self::of_all(soup) }
    }

    fn of_all(TriangleSoup { vertices, triangles, runs }: TriangleSoup) -> Self {
        let (mut volume, mut measures) = (Volume::EMPTY, Measures::default());
        for corners in &triangles {
            let triangle = corners.map(|corner| vertices[corner as usize]);
            let (own, normal) = (Volume::of(triangle), normal(triangle) / 2.0);
            volume = volume.union(own);
            measures.enclosed += normal.y * (triangle.iter().sum::<DVec3>().y / 3.0 - vertices[0].y);
            let area = normal.length();
            if normal.z > area * std::f64::consts::FRAC_1_SQRT_2 {
                measures.front_moment += area * own.center().z;
            }
            for (sum, part) in
                measures.facing.iter_mut().zip([normal.y, -normal.y, normal.z, -normal.z, normal.x.abs()])
            {
                *sum += if part > area * std::f64::consts::FRAC_1_SQRT_2 { area } else { 0.0 };
            }
        }
        Self {
            vertices,
            triangles,
            runs,
            volumes: None,
            serial: crate::serial::next(),
            volume,
            measures,
            tree: OnceLock::new(),
            shells: OnceLock::new(),
        }
    }

    /// A transformed copy. `transform` must not mirror.
    pub fn transformed(&self, transform: DAffine3) -> Self {
        let moved = Self::of_all(TriangleSoup {
            vertices: self.vertices.iter().map(|&vertex| transform.transform_point3(vertex)).collect(),
            triangles: self.triangles.clone(),
            runs: self.runs.clone(),
        });
        Self { volumes: self.volumes.as_ref().map(|volumes| Arc::new(volumes.transformed(transform))), ..moved }
    }

    /// A copy in which the faces that have no marking yet get the one that their label is given.
    pub fn marked(&self, marking: impl Fn(&FaceLabel) -> Option<Marking>) -> Self {
        let mut soup = TriangleSoup {
            vertices: self.vertices.clone(),
            triangles: self.triangles.clone(),
            runs: self.runs.clone(),
        };
        for Run { label, .. } in &mut soup.runs {
            label.marking = label.marking.take().or_else(|| marking(label));
        }
        if let Some(volumes) = &self.volumes {
            for (index, triangle) in volumes.triangles().enumerate() {
                soup.begin(volumes.label_of(index).cloned().unwrap_or_default());
                soup.add(triangle);
            }
        }
        Self::new(soup)
    }

    pub fn len(&self) -> usize {
        self.triangles.len()
    }

    #[inline]
    pub fn triangle(&self, index: usize) -> Triangle {
        let [a, b, c] = self.triangles[index];
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
    }

    pub fn triangles(&self) -> impl Iterator<Item = Triangle> {
        (0..self.len()).map(|index| self.triangle(index))
    }

    /// Builds what a bake needs now, so that its threads do not wait for each other.
    pub fn prepare(&self) {
        self.tree();
    }

    #[inline]
    fn tree(&self) -> &TriangleTree {
        // Not `get_or_init`: a thread that waits inside rayon may take up a task that needs the tree.
        self.tree.get().unwrap_or_else(|| {
            let tree = TriangleTree::new(self.triangles(), self.volume);
            self.tree.get_or_init(|| tree)
        })
    }

    /// The closed shell that a triangle belongs to.
    pub fn shell_of(&self, triangle: usize) -> Option<Shell> {
        self.shells.get_or_init(|| Shells::new(&self.vertices, &self.triangles)).of(
            triangle,
            &self.vertices,
            &self.triangles,
        )
    }

    pub fn is_of_a_solid(&self, triangle: usize) -> bool {
        self.shell_of(triangle).is_some_and(|shell| shell.volume > 0.0)
    }

    /// Each stretch of consecutive triangles that have one name, or none.
    fn ranges(&self) -> impl Iterator<Item = (&Option<Arc<str>>, std::ops::Range<usize>)> {
        let parts = || self.runs.chunk_by(|a, b| a.label.name == b.label.name).map(|runs| &runs[0]);
        let ends = parts().skip(1).map(|next| next.first).chain([self.len()]);
        parts().zip(ends).map(|(run, end)| (&run.label.name, run.first..end))
    }

    pub fn areas(&self) -> impl Iterator<Item = &FaceArea> {
        let runs = self.runs.iter().chain(self.volumes.iter().flat_map(|volumes| &volumes.runs));
        runs.filter_map(|run| run.label.marking.as_ref()?.area())
    }

    /// The kind of link of each run of triangles that are a ladder.
    pub fn ladders(&self) -> impl Iterator<Item = &FaceArea> {
        self.runs.iter().filter_map(|run| run.label.marking.as_ref()?.ladder())
    }

    pub fn labels(&self) -> impl Iterator<Item = &FaceLabel> {
        self.runs.iter().map(|run| &run.label)
    }

    pub fn has_marks(&self) -> bool {
        self.runs.iter().any(|run| run.label.marking.is_some())
    }

    pub fn label_of(&self, triangle: usize) -> Option<&FaceLabel> {
        label_of(&self.runs, triangle)
    }

    /// The triangles whose label is `wanted`.
    pub fn labelled(&self, wanted: impl Fn(&FaceLabel) -> bool) -> impl Iterator<Item = Triangle> {
        self.runs().filter(move |(label, _)| label.is_some_and(&wanted)).flat_map(|(_, triangles)| triangles)
    }

    /// Each stretch of consecutive triangles that have one label, or none.
    pub fn runs(&self) -> impl Iterator<Item = (Option<&FaceLabel>, impl Iterator<Item = Triangle>)> {
        let starts = [(0, None)].into_iter().chain(self.runs.iter().map(|run| (run.first, Some(&run.label))));
        let ends = self.runs.iter().map(|run| run.first).chain([self.len()]);
        starts.zip(ends).map(|((first, label), end)| (label, (first..end).map(|index| self.triangle(index))))
    }

    /// The triangles of each part, with its name if it has one.
    pub fn parts(&self) -> impl Iterator<Item = (Option<&str>, impl Iterator<Item = Triangle>)> {
        self.ranges().map(|(name, range)| (name.as_deref(), range.map(|index| self.triangle(index))))
    }

    /// The name of a part that encloses all the others and is not a building: a distant sky, or a volume such as a
    /// trigger.
    pub fn enclosing_part(&self) -> Option<&Arc<str>> {
        let parts: Vec<_> = self.ranges().collect();
        let volume = |range: &std::ops::Range<usize>| Volume::of(range.clone().flat_map(|index| self.triangle(index)));
        let (name, range) = parts.iter().find(|(_, range)| volume(range) == self.volume)?;
        let rest = volume(&(0..range.start)).union(volume(&(range.end..self.len())));
        let is_within =
            !rest.is_empty() && self.volume.min.cmplt(rest.min).all() && rest.max.cmplt(self.volume.max).all();
        let name = name.as_ref().filter(|_| is_within)?;
        // A building has a floor just under what is in it.
        let foot = rest.min.midpoint(rest.max).with_y(rest.min.y + 1e-3);
        let below = Ray::between(foot, foot - DVec3::Y * (rest.size().max_element() + 2e-3));
        let triangles = || range.clone().map(|index| self.triangle(index));
        if triangles().any(|triangle| normal(triangle).y > 0.0 && below.meets(triangle).is_some()) {
            return None;
        }
        let is_far = (SMALLEST_LEVEL..self.volume.size().min_element() / 4.0).contains(&rest.size().max_element());
        let filled: f64 = triangles().map(|it| normal(it).dot(it[0] - self.volume.min) / 6.0).sum();
        let is_filled = filled > self.volume.size().element_product() / 3.0;
        (is_far || is_filled && range.clone().all(|index| self.is_of_a_solid(index))).then_some(name)
    }

    /// Whether nearly all of it faces up, as a navmesh does.
    pub fn faces_up(&self) -> bool {
        let area = |is_up: bool| {
            self.triangles().map(normal).filter(|it| (it.y > 0.0) == is_up).map(DVec3::length).sum::<f64>()
        };
        area(false) <= area(true) / 50.0
    }

    /// Whether it is made of solids that are inside out, and too thin to be meant as rooms for someone this tall.
    pub fn is_inside_out(&self, height: f64) -> bool {
        (-height * self.measures.facing[0]..0.0).contains(&self.measures.enclosed)
            && shells::inside_out_faces(&self.vertices, &self.triangles) > self.len() * 3 / 4
    }

    /// Visits each triangle whose box meets `volume`, with its index.
    #[inline]
    pub fn within(&self, volume: Volume, mut visit: impl FnMut(usize, Triangle)) {
        self.any_within(volume, |index, triangle| {
            visit(index, triangle);
            false
        });
    }

    /// The same, until a triangle is found.
    #[inline]
    pub fn any_within(&self, volume: Volume, mut is_found: impl FnMut(usize, Triangle) -> bool) -> bool {
        self.tree().any_within(volume, |index| {
            let triangle = self.triangle(index);
            Volume::of_triangle(triangle).overlaps(volume) && is_found(index, triangle)
        })
    }

    /// The runs of triangles whose boxes meet `volume`, in order.
    pub fn runs_within(&self, volume: Volume) -> impl Iterator<Item = &TriangleRun> {
        self.tree().runs_within(volume)
    }

    /// The ray's first hit on a triangle that is `wanted`.
    pub fn first_hit(&self, ray: Ray, wanted: impl Fn(Triangle) -> bool) -> Option<RayHit> {
        let mut first: Option<(f64, usize)> = None;
        self.tree().along(ray, |index| {
            let triangle = self.triangle(index);
            if let Some(t) = ray.meets(triangle).filter(|&t| first.is_none_or(|first| t < first.0) && wanted(triangle))
            {
                first = Some((t, index));
            }
        });
        first.map(|(t, index)| {
            let name = self.label_of(index).and_then(|label| label.name.clone());
            RayHit { t, at: ray.at(t), triangle: self.triangle(index), name, is_of_a_solid: self.is_of_a_solid(index) }
        })
    }
}
