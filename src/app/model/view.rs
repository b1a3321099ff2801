//! Where the user wants to look, and the height at which a 3D level is cut away.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::app::document::Document;
use crate::geometry::space::Volume;
use crate::mesh::NavMesh;
use crate::scene::Scene;

/// How far over a floor a storey is cut, as a share of the agent's height: above its steps, and under the tops of its
/// doors.
const CUT_HEIGHT: f64 = 0.7;

/// How the user wants to look at the scene. The canvas has the camera that follows from it.
pub struct View {
    /// Points that the camera should frame next.
    pub to_frame: Option<Vec<DVec3>>,
    /// Whether the view is in perspective, and not from above.
    pub is_3d: bool,
    /// The height above which the level is cut away.
    pub ceiling: Option<f64>,
    /// The least angle, in degrees, at which the camera should next look down.
    pub least_tilt: Option<f64>,
}

impl View {
    pub fn of(scene: &Scene) -> Self {
        Self { to_frame: Some(scene.silhouette()), is_3d: scene.has_heights(), ceiling: None, least_tilt: None }
    }

    pub fn frame(&mut self, scene: &Scene) {
        let under_the_cut = |point: DVec3| point.with_y(point.y.min(self.ceiling.unwrap_or(point.y)));
        self.to_frame = Some(scene.silhouette().into_iter().map(under_the_cut).collect());
    }

    /// Goes close to a place, and cuts away the storeys over it.
    pub fn inspect(&mut self, at: DVec3, document: &Document) {
        let (scene, agent) = (&document.scene, document.agent());
        let reach = (2.5 * document.widest_radius).max(if scene.has_heights() { 1.5 * agent.height } else { 0.0 });
        self.to_frame = Some(Volume::of([at]).widened(reach).corners());
        if scene.has_heights() && scene.terrain.is_none() {
            let ceiling = at.y + CUT_HEIGHT * agent.height;
            (self.ceiling, self.least_tilt) = ((ceiling < scene.heights()[1]).then_some(ceiling), Some(80.0));
        }
    }

    /// Moves the cut-away to the next storey up or down. Below the lowest it moves by half the agent's height, and
    /// above the highest it is removed.
    pub fn move_ceiling(&mut self, is_upward: bool, document: &Document, mesh: Option<&NavMesh>) {
        let ([lowest, highest], agent) = (document.scene.heights(), document.agent());
        let now = self.ceiling.unwrap_or(highest);
        let cuts = mesh.into_iter().flat_map(storeys).map(|floor| floor + CUT_HEIGHT * agent.height);
        let ceiling = match is_upward {
            true => cuts.filter(|&cut| cut > now + agent.height / 8.0).reduce(f64::min).unwrap_or(highest),
            false => {
                cuts.filter(|&cut| cut < now - agent.height / 8.0).reduce(f64::max).unwrap_or(now - agent.height / 2.0)
            }
        };
        self.ceiling = (ceiling < highest).then_some(ceiling.max(lowest + agent.max_climb));
    }
}

/// The heights at which there is at least a room's area of ground.
fn storeys(mesh: &NavMesh) -> impl Iterator<Item = f64> + use<> {
    let height = mesh.body.height;
    // For each band of heights, the area of its ground and the sum of area times height, which give its mean height.
    let mut bands: BTreeMap<i64, (f64, f64)> = BTreeMap::new();
    for poly in mesh.polys() {
        let (floor, area) = (mesh.middle_of(poly).y, mesh.area_of(poly));
        let band = bands.entry((2.0 * floor / height).round() as i64).or_default();
        *band = (band.0 + area, band.1 + area * floor);
    }
    bands.into_values().filter(move |band| band.0 >= 3.0 * height * height).map(|(area, moment)| moment / area)
}
