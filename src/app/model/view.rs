//! Where the user wants to look, and the height at which a 3D level is cut away.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::app::document::Document;
use crate::diagnose::{Diagnosis, Finding};
use crate::geometry::space::Volume;
use crate::mesh::{NavMesh, storeys};
use crate::overlay::CUT_HEIGHT;
use crate::scene::Scene;

/// How the user wants to look at the scene. The canvas has the camera that follows from it.
pub struct View {
    /// Points that the camera should frame next.
    pub to_frame: Option<Vec<DVec3>>,
    /// Whether the view is in perspective, and not from above.
    pub is_3d: bool,
    /// The height above which the level is cut away.
    pub ceiling: Option<f64>,
    pub sight: Option<Sight>,
}

/// Places that the camera should next turn to see, if anything hides them.
pub struct Sight {
    pub places: Vec<DVec3>,
    /// The turn to try first, and the tilts to try, in degrees.
    pub turn: Option<f64>,
    pub tilts: &'static [f64],
    /// Where to cut the level, if no angle shows them all.
    pub cut: Option<f64>,
}

impl View {
    pub fn of(scene: &Scene) -> Self {
        Self { to_frame: Some(scene.silhouette()), is_3d: scene.has_heights(), ceiling: None, sight: None }
    }

    pub fn frame(&mut self, scene: &Scene) {
        let under_the_cut = |point: DVec3| point.with_y(point.y.min(self.ceiling.unwrap_or(point.y)));
        self.to_frame = Some(scene.silhouette().into_iter().map(under_the_cut).collect());
    }

    /// Turns to where both ends of a route can be seen.
    pub fn show_ends(&mut self, ends: [DVec3; 2], document: &Document) {
        let cut = Some(ends[0].y.max(ends[1].y) + CUT_HEIGHT * document.agent().height)
            .filter(|&cut| cut < document.scene.heights()[1]);
        self.sight = Some(Sight { places: ends.into(), turn: None, tilts: &[48.0, 62.0], cut });
    }

    /// Goes close to a place, and cuts away the storeys over it.
    pub fn inspect(&mut self, at: DVec3, document: &Document) {
        self.close_in(&[at], at.y + CUT_HEIGHT * document.agent().height, document);
        self.sight = Some(Sight { places: vec![at], turn: None, tilts: &[55.0, 80.0], cut: None });
    }

    /// Looks at what stops an agent from the side, with the agent and all that it is measured against left standing.
    pub fn inspect_cause(&mut self, cause: &Diagnosis, document: &Document) {
        let Some(at) = cause.at else { return };
        let (Some([low, high]), Some(foot)) = (cause.measure, cause.stopped_at) else {
            return self.inspect(at, document);
        };
        let height = document.agent().height;
        let places = vec![low.lerp(high, 0.5), foot + DVec3::Y * height / 2.0, foot + DVec3::Y * height / 10.0];
        self.close_in(
            &[low, high, foot, foot + DVec3::Y * height],
            low.y.max(high.y).max(foot.y + height) + height / 5.0,
            document,
        );
        let ahead = DVec2::from_angle(1.0).rotate((at - foot).xz());
        let turn = Some((-ahead.x).atan2(-ahead.y).to_degrees());
        (self.is_3d, self.sight) = (true, Some(Sight { places, turn, tilts: &[14.0, 30.0, 55.0], cut: None }));
    }

    /// The same for a finding, with the ground that it is about left standing too.
    pub fn inspect_finding(&mut self, finding: &Finding, document: &Document) {
        self.inspect(finding.place(), document);
        self.inspect_cause(&finding.why, document);
        let over_it = finding.ground[0].y + CUT_HEIGHT * document.agent().height;
        self.ceiling = self.ceiling.map(|ceiling| ceiling.max(over_it)).filter(|&it| it < document.scene.heights()[1]);
    }

    fn close_in(&mut self, places: &[DVec3], ceiling: f64, document: &Document) {
        let (scene, agent) = (&document.scene, document.agent());
        let reach = (2.5 * document.widest_radius).max(if scene.has_heights() { 1.5 * agent.height } else { 0.0 });
        self.to_frame = Some(Volume::of(places.iter().copied()).widened(reach).corners());
        if scene.has_heights() && scene.terrain.is_none() {
            self.ceiling = (ceiling < scene.heights()[1]).then_some(ceiling);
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
