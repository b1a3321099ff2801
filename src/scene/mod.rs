//! What the user described: shapes, agents, settings, links and probes.

mod artwork;
mod bake_kind;
mod detour;
mod erase;
mod explore;
mod finished;
mod framing;
mod import;
mod invalid;
mod level;
mod limits;
mod list;
mod mark;
mod model;
mod piece;
mod settings;
mod shape;
mod shape_edit;
mod shells;
mod soup;
mod stitches;
mod terrain;
mod triangles;
mod validate;
mod wall;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec2;

pub use artwork::{Artwork, Collage, Content, Occupancy, Sprite};
pub use bake_kind::BakeKind;
pub use detour::{
    CROUCH_PIN, CROUCHED, DetourPin, DetourPins, JUMP, LAST_AREA, PLAIN_GROUND, WALK, validate as validate_pins,
};
pub use explore::{ExploreSettings, Strategy};
pub use finished::{Face, FinishedMesh, Lacks};
pub use import::{Heightmap, Import, UpAxis};
pub use invalid::{BakeError, Invalid, Key, check_each, check_point};
pub use level::{Level, MapFrame, Origin, Part, Suggestion};
pub use limits::{MAX_COORDINATE, MAX_COST, MAX_RADIUS, MAX_TRIANGLES, MIN_COST};
pub use list::List;
pub use mark::{FaceArea, Mark, Marking};
pub use model::{Model, RayHit};
pub use piece::{Link, LinkId, Piece, PieceId, Probe, Role};
pub use settings::{Agent, BakeSettings, LinkLimits, Method, Profile, Traversal};
pub use shape::{Form, Shape};
pub use shells::{Shell, inside_out_faces};
pub use soup::{FaceLabel, TriangleSoup};
pub use stitches::{Edge, Stitches};
pub use terrain::{Chunk, Generator, Recipe, Terrain, TerrainKind};
pub use triangles::{TriangleMesh, TriangleMeshId};

use crate::geometry::space::{Ray, Triangle};
use crate::geometry::{Axes, Bounds, Point};
use crate::words::{AND_CROUCH, CROUCH};

/// A level and the agent to bake it for. Cloning is cheap, and clones share what they have in common.
///
/// ```
/// use navscope::{Piece, Scene, Shape};
///
/// let mut scene = Scene::default();
/// scene.agent.radius = 0.0;
/// scene.add(Piece::floor(Shape::rectangle([0.0, 0.0], [10.0, 10.0], 0.0)));
/// scene.add(Piece::obstacle(Shape::rectangle([1.0, 1.0], [2.0, 3.0], 0.0)).named("crate"));
/// assert_eq!(scene.bake()?.area(), 94.0);
/// # Ok::<(), navscope::BakeError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// Who walks here.
    pub agent: Agent,
    /// How the mesh is made.
    pub settings: BakeSettings,
    /// How agents bake it on demand.
    pub explore: ExploreSettings,
    pub(crate) terrain: Option<Terrain>,
    pub(crate) profiles: BTreeMap<String, Profile>,
    pub(crate) pieces: List<Piece>,
    /// The models that were added from memory, and not imported.
    pub(crate) own_models: List<Model>,
    pub(crate) links: List<Link>,
    pub(crate) probes: List<Probe>,
    pub(crate) imports: Vec<Import>,
    /// By name: the cost of areas, whatever their own, and the factor on the cost of links.
    pub(crate) costs: BTreeMap<String, f64>,
    pub(crate) detour: DetourPins,
    /// Those in which sentences give places. They are not saved.
    pub(crate) axes: Axes,
    /// Whether an open surface that points down is ground too. Only the search for a flipped face sets this.
    pub(crate) is_two_sided: bool,
    /// The agent whose size sets the grain of a 3D bake, if that is not its own. A trial of a small agent costs no more
    /// with this, but it proves nothing.
    pub(crate) grain_of: Option<Agent>,
    /// Whether its bounds were not the user's, but were chosen to cut a part out of endless terrain.
    pub(crate) is_excerpt: bool,
    /// The height of each of its own floors that is not at 0. It is a cache, which saves searching the pieces.
    pub(crate) raised_floors: BTreeMap<PieceId, f64>,
}

impl Scene {
    /// Adds a floor, an obstacle or an area. Of two areas that overlap, the later one counts.
    pub fn add(&mut self, piece: Piece) -> PieceId {
        let id = PieceId(self.pieces.push(piece));
        self.note_storey(id);
        id
    }

    /// A piece that was added and not removed.
    pub fn piece(&self, id: PieceId) -> Option<&Piece> {
        self.pieces.get(id.0)
    }

    /// The scene's own pieces, in order. Those of its imports are not among them.
    pub fn pieces(&self) -> impl Iterator<Item = (PieceId, &Piece)> {
        self.pieces.iter().map(|(id, piece)| (PieceId(id), &**piece))
    }

    /// Puts `piece` in the place of another. Does nothing if that one is gone.
    pub fn replace(&mut self, id: PieceId, piece: Piece) {
        self.pieces.replace(id.0, piece);
        self.note_storey(id);
    }

    /// Removes a piece. Every other piece keeps its id.
    pub fn remove(&mut self, id: PieceId) {
        self.pieces.remove(id.0);
        self.note_storey(id);
    }

    fn note_storey(&mut self, id: PieceId) {
        self.raised_floors.remove(&id);
        self.raised_floors.extend(self.piece(id).and_then(Piece::storey).map(|storey| (id, storey)));
    }

    /// The heights of its floors, rising. Empty if all are at 0.
    pub(crate) fn storeys(&self) -> Vec<f64> {
        let imported = self.imports.iter().flat_map(|import| &import.level.raised_floors);
        let mut storeys: Vec<f64> = self.raised_floors.values().chain(imported).copied().collect();
        storeys.extend((!storeys.is_empty()).then_some(0.0));
        storeys.sort_by(f64::total_cmp);
        storeys.dedup();
        storeys
    }

    /// A piece's underside and top in a 3D level.
    pub(crate) fn heights_of(&self, piece: &Piece) -> [f64; 2] {
        piece.heights_among(&piece.base.map_or_else(Vec::new, |_| self.storeys()), self.agent.height)
    }

    /// Adds a 3D level, or a part of one, from memory. It fails if an index or a number is out of range.
    pub fn add_triangles(&mut self, mesh: TriangleMesh) -> Result<TriangleMeshId, BakeError> {
        Ok(TriangleMeshId(self.own_models.push(mesh.into_model().map_err(BakeError)?)))
    }

    /// Removes triangles that were added. Every other mesh keeps its id.
    pub fn remove_triangles(&mut self, id: TriangleMeshId) {
        self.own_models.remove(id.0);
    }

    /// Adds a jump, ladder or teleporter.
    pub fn add_link(&mut self, link: Link) -> LinkId {
        LinkId(self.links.push(link))
    }

    /// The scene's own links, in order.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, &Link)> {
        self.links.iter().map(|(id, link)| (LinkId(id), &**link))
    }

    /// Removes a link. Every other link keeps its id.
    pub fn remove_link(&mut self, id: LinkId) {
        self.links.remove(id.0);
    }

    /// Makes the ground endless, in place of any terrain that it had. The scene's own pieces and imports lie on it.
    /// It is baked on demand, by [`World::mesh_within`](crate::World::mesh_within) or a [`Crowd`](crate::Crowd), or
    /// all at once within [`BakeSettings::bounds`].
    pub fn set_terrain(&mut self, generator: impl Generator) {
        self.terrain = Some(Terrain::new(generator));
    }

    /// Makes the areas of a name cost `cost` for each unit of length, and its links `cost` times their own. That
    /// holds for imported and generated ones too, and in what is saved and exported.
    pub fn set_cost(&mut self, name: &str, cost: f64) {
        let is_named = |piece: &Piece| piece.role == Role::Area && piece.name.as_deref() == Some(name);
        let own: Vec<PieceId> = self.pieces().filter(|(_, piece)| is_named(piece)).map(|(id, _)| id).collect();
        let has_others = self.all_pieces().filter(|piece| is_named(piece)).count() > own.len()
            || self.face_areas().iter().chain(&self.ladders()).any(|area| &*area.name == name)
            || self.all_links().any(|link| link.name.as_deref() == Some(name));
        if own.is_empty() || has_others || self.costs.contains_key(name) {
            self.costs.insert(name.to_owned(), cost);
            return;
        }
        for id in own {
            if let Some(area) = self.piece(id) {
                self.replace(id, Piece { cost: Some(cost), ..area.clone() });
            }
        }
    }

    /// The cost of the areas of a name that have none of their own.
    pub(crate) fn cost_of(&self, name: &str) -> Option<f64> {
        let mut areas =
            self.all_pieces().filter(|piece| piece.role == Role::Area && piece.name.as_deref() == Some(name));
        let of_faces = || self.face_areas().into_iter().find(|area| &*area.name == name).map(|area| area.cost);
        self.costs.get(name).copied().or_else(|| areas.find_map(|area| area.cost)).or_else(of_faces)
    }

    pub(crate) fn cost_of_area(&self, area: &Piece) -> f64 {
        let own = area.cost.filter(|_| area.name.as_ref().is_none_or(|name| !self.costs.contains_key(name)));
        own.or_else(|| self.cost_of(area.name.as_ref()?)).unwrap_or(1.0)
    }

    /// Fixes the area id, from 0 to 63, and the flags that the areas and links of a name have in a Detour file.
    /// `"ground"` names plain ground. What is `None` is chosen as usual.
    pub fn pin_detour(&mut self, name: &str, area: Option<u8>, flags: Option<u16>) {
        self.detour.insert(name.to_owned(), DetourPin { area, flags });
    }

    pub(crate) fn has_built_in_terrain(&self) -> bool {
        self.terrain.as_ref().is_some_and(|terrain| terrain.recipe.is_some())
    }

    pub(crate) fn is_endless(&self) -> bool {
        self.terrain.is_some() && self.settings.bounds.is_none()
    }

    /// Whether the program leaves the baking to agents.
    pub(crate) fn is_on_demand(&self) -> bool {
        self.explore.on_demand || self.is_endless()
    }

    /// Whether it has anything to stand on of its own.
    pub(crate) fn has_ground(&self) -> bool {
        let has_floor = || self.pieces().any(|(_, piece)| piece.role == Role::Floor);
        self.terrain.is_some() || !self.imports.is_empty() || self.models().next().is_some() || has_floor()
    }

    /// The scene's agent with the changes of one `[agents.NAME]` table.
    pub fn profile(&self, name: &str) -> Option<Agent> {
        self.profiles.get(name).map(|profile| profile.applied_to(self.agent))
    }

    /// The same scene for one of its profiles, or as it is for none.
    pub(crate) fn for_profile(&self, name: Option<&str>) -> Self {
        self.for_agent(name.and_then(|name| self.profile(name)).unwrap_or(self.agent))
    }

    /// The same scene for another agent. Its profiles stand for the same agents as before.
    pub(crate) fn for_agent(&self, agent: Agent) -> Self {
        let mut scene = Self { agent, ..self.clone() };
        scene.profiles.values_mut().for_each(|it| *it = it.turning(agent, it.applied_to(self.agent)));
        scene
    }

    /// Every piece. The imported ones come first, so that the scene's own areas win.
    pub(crate) fn all_pieces(&self) -> impl Iterator<Item = &Arc<Piece>> {
        self.imported_pieces().chain(self.pieces.iter().map(|(_, piece)| piece))
    }

    pub(crate) fn all_links(&self) -> impl Iterator<Item = &Link> {
        self.imported_links().chain(self.links.iter().map(|(_, link)| &**link))
    }

    /// A finished mesh has only its own, whatever the level under it has.
    pub(crate) fn imported_links(&self) -> impl Iterator<Item = &Link> {
        let is_finished = self.finished().is_some();
        let used = self.imports.iter().filter(move |import| import.level.finished.is_some() == is_finished);
        used.flat_map(|import| &import.level.links)
    }

    pub(crate) fn imported_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.imports.iter().flat_map(|import| &import.level.files)
    }

    /// Whether an import reads or mentions a file, which is given by its canonical path.
    pub(crate) fn refers_to(&self, file: &Path) -> bool {
        let mut mentioned = self.imports.iter().flat_map(|import| &import.level.mentioned_files);
        self.imported_files().any(|read| read == file)
            || mentioned.any(|it| it.canonicalize().is_ok_and(|it| it == file))
    }

    /// The names that a filter can price or exclude.
    pub(crate) fn kind_names(&self) -> BTreeSet<String> {
        let areas = self.all_pieces().filter(|piece| piece.role == Role::Area).map(|area| &area.name);
        let finished = self.finished().into_iter().flat_map(|mesh| &mesh.areas).map(|(name, _)| name);
        let named = areas.chain(finished).chain(self.all_links().map(|link| &link.name)).flatten().cloned();
        let of_faces = self.face_areas().into_iter().chain(self.ladders()).map(|area| area.name.to_string());
        let agents = self.profiles.keys().filter_map(|name| self.profile(name)).chain([self.agent]);
        let low = agents.clone().any(|agent| agent.crouches()).then(|| CROUCH.to_owned());
        let moves =
            agents.flat_map(|agent| self.bake_kind().traversals_of(agent)).map(|traversal| traversal.name().to_owned());
        let parted = |name: String| match name.strip_suffix(AND_CROUCH) {
            Some(area) => vec![area.to_owned(), CROUCH.to_owned()],
            None => vec![name],
        };
        named.chain(of_faces).chain(moves).chain(low).flat_map(parted).collect()
    }

    /// Those too that have nothing but volumes.
    pub(crate) fn all_models(&self) -> impl Iterator<Item = &Arc<Model>> {
        let imported = self.imports.iter().flat_map(|import| &import.level.models);
        imported.chain(self.own_models.iter().map(|(_, model)| model))
    }

    pub(crate) fn models(&self) -> impl Iterator<Item = &Arc<Model>> {
        self.all_models().filter(|model| model.len() > 0)
    }

    /// The parts that are marked as volumes.
    pub(crate) fn volumes(&self) -> impl Iterator<Item = &Arc<Model>> {
        self.all_models().filter_map(|model| model.volumes.as_ref())
    }

    /// The areas that are made of faces or volumes, each listed once, in order.
    pub(crate) fn face_areas(&self) -> Vec<FaceArea> {
        FaceArea::distinct(self.all_models().flat_map(|model| model.areas()))
    }

    /// The kinds of link that its ladders get.
    pub(crate) fn ladders(&self) -> Vec<FaceArea> {
        let models = self.models().filter(|_| self.bake_kind().is_heightfield());
        FaceArea::distinct(models.flat_map(|model| model.ladders()))
    }

    /// Whether it shows a finished mesh over the level that that was baked from.
    pub(crate) fn is_over_its_level(&self) -> bool {
        self.finished().is_some() && self.imports.len() > 1
    }

    /// The same scene without any finished mesh.
    pub(crate) fn level_alone(&self) -> Self {
        let mut scene = self.clone();
        scene.imports.retain(|import| import.level.finished.is_none());
        scene
    }

    /// A mesh that is used as it is. The scene's other imports are then only shown, and asked why it has no path.
    pub(crate) fn finished(&self) -> Option<&Arc<FinishedMesh>> {
        self.imports.iter().find_map(|import| import.level.finished.as_ref())
    }

    pub(crate) fn artwork(&self) -> impl Iterator<Item = &Artwork> {
        self.imports.iter().flat_map(|import| &import.level.artwork)
    }

    pub(crate) fn import_notes(&self) -> impl Iterator<Item = &String> {
        self.imports.iter().flat_map(|import| &import.level.notes)
    }

    /// Whether its ground is anywhere but at height 0.
    pub(crate) fn has_heights(&self) -> bool {
        let is_raised = || self.models().any(|model| model.volume.min.y != 0.0 || model.volume.max.y != 0.0);
        self.finished()
            .map_or_else(|| self.bake_kind().is_heightfield(), |mesh| mesh.tolerance.is_some() || is_raised())
    }

    /// The ray's first hit on a triangle of the models or the terrain that is `wanted`.
    pub(crate) fn first_hit(&self, ray: Ray, wanted: impl Fn(Triangle) -> bool) -> Option<RayHit> {
        let generated = self.terrain.as_ref().and_then(|terrain| terrain.first_hit(ray, &wanted));
        self.models()
            .filter_map(|model| model.first_hit(ray, &wanted))
            .chain(generated)
            .min_by(|a, b| a.t.total_cmp(&b.t))
    }

    pub(crate) fn bake_kind(&self) -> BakeKind {
        let has_storeys = || {
            !self.raised_floors.is_empty() || self.imports.iter().any(|import| !import.level.raised_floors.is_empty())
        };
        match self.settings.method {
            _ if self.finished().is_some() => BakeKind::Finished,
            Method::Heightfield => BakeKind::Heightfield,
            Method::Auto if self.models().next().is_some() || self.terrain.is_some() || has_storeys() => {
                BakeKind::Heightfield
            }
            _ => BakeKind::Planar,
        }
    }

    /// Whether its bake makes ground on which the agent crouches.
    pub(crate) fn crouches(&self) -> bool {
        self.agent.crouches() && !self.bake_kind().is_finished()
    }

    /// Whether links are generated for its agent.
    pub(crate) fn generates_links(&self) -> bool {
        self.bake_kind().traversals_of(self.agent).next().is_some() || !self.ladders().is_empty()
    }

    /// A test for whether a piece can be stood on. In a heightfield the top of an obstacle is ground like any other.
    pub(crate) fn gives_ground(&self) -> impl Fn(&Piece) -> bool + use<> {
        let has_tops = self.bake_kind().is_heightfield();
        move |piece| piece.role == Role::Floor || has_tops && piece.role == Role::Obstacle && piece.height.is_some()
    }

    /// The bounds of the ground that is to be baked. For endless terrain, the part of it that is shown first.
    pub(crate) fn extent(&self) -> Bounds {
        let gives_ground = self.gives_ground();
        let floors = self.all_pieces().filter(|piece| gives_ground(piece)).map(|piece| piece.shape.bounds());
        let all = floors.chain(self.models().map(|model| model.volume.plan())).fold(Bounds::EMPTY, Bounds::union);
        let terrain = self.terrain.as_ref().map(|terrain| {
            if self.is_endless() {
                Bounds::at(DVec2::ZERO).grown(3.0 * terrain.chunk_size())
            } else {
                Bounds::EVERYWHERE
            }
        });
        self.settings.confine(terrain.map_or(all, |terrain| terrain.union(all)))
    }

    /// The heights of the lowest and the highest ground. Both are 0 for a planar bake.
    pub(crate) fn heights(&self) -> [f64; 2] {
        let gives_ground = self.gives_ground();
        let tops =
            |piece: &Arc<Piece>| if piece.role == Role::Floor { piece.heights() } else { [piece.heights()[1]; 2] };
        let tops = self.all_pieces().filter(|piece| gives_ground(piece)).flat_map(tops);
        let tops = tops.chain(self.terrain.iter().flat_map(Terrain::heights));
        let all = tops
            .chain(self.models().flat_map(|model| [model.volume.min.y, model.volume.max.y]))
            .map(|height| [height; 2]);
        let range = self.has_heights().then(|| all.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]));
        range.flatten().unwrap_or_default()
    }

    /// The area below which an island is dropped.
    pub(crate) fn least_island_area(&self) -> f64 {
        self.settings.min_island_area.unwrap_or_else(|| self.bake_kind().least_island_area(self.agent))
    }

    /// Whether two scenes differ in nothing but their agent, their settings and what their imported files hold.
    pub(crate) fn has_contents_of(&self, other: &Self) -> bool {
        self.profiles == other.profiles
            && self.terrain == other.terrain
            && self.pieces == other.pieces
            && self.links == other.links
            && self.probes == other.probes
            && self.costs == other.costs
            && self.detour == other.detour
            && self.imports.len() == other.imports.len()
            && self.imports.iter().zip(&other.imports).all(|(ours, theirs)| ours.has_options_of(theirs))
    }

    pub(crate) fn point_in_words(&self, point: Point) -> String {
        crate::words::point(self.axes.numbers(point))
    }

    /// What to call a piece in a sentence: its name, or its number among those of its role.
    pub(crate) fn title_of(&self, piece: &Piece) -> String {
        if let Some(name) = &piece.name {
            return crate::words::quoted(name);
        }
        let mut alike = self.pieces().filter(|(_, other)| other.role == piece.role);
        match alike.position(|(_, other)| std::ptr::eq(other, piece)) {
            Some(index) => format!("{} {}", piece.role.key(), index + 1),
            None if self.terrain.is_some() => format!("a generated {}", piece.role.key()),
            None => format!("an imported {}", piece.role.key()),
        }
    }
}
