//! A program against the first release, which names all that is public. Lines may be added, and none changed.

use std::collections::{BTreeSet, HashSet};
use std::error::Error;
use std::fmt::Debug;
use std::hash::Hash;

use navscope::{
    Agent, AgentId, AgentState, BakeError, BakeSettings, Chunk, Crowd, Defect, ExploreSettings, FileError, Filter,
    Generator, Hit, Link, LinkId, Location, MeshFormat, Method, NavMesh, Outcome, Path, Piece, PieceId, Planner, Point,
    PolygonId, Query, Role, Scene, Shape, Status, World,
};

fn value<T: Clone + Debug + PartialEq + Send + Sync>() {}
fn setting<T: Clone + Debug + Default + PartialEq + Send + Sync>() {}
fn choice<T: Copy + Debug + Eq + Send + Sync>() {}
fn id<T: Copy + Debug + Eq + Hash + Send + Sync>() {}
fn error<T: Clone + Error + PartialEq + Send + Sync + 'static>() {}
fn shared<T: Debug + Send + Sync>() {}
fn sent<T: Debug + Send>() {}

const _: &[fn()] = &[
    value::<(Point, Shape, Piece, Link, Path, Location, Hit, Defect)>,
    setting::<(Scene, Agent, BakeSettings, ExploreSettings, Filter, Query, Method, Planner, Status)>,
    choice::<(Method, Planner, Status, AgentState, Outcome)>,
    id::<(PieceId, LinkId, PolygonId, AgentId, Role, MeshFormat)>,
    error::<BakeError>,
    error::<FileError>,
    shared::<(NavMesh, World)>,
    sent::<Crowd>,
];

fn yard() -> Scene {
    let mut scene = Scene::default();
    let Agent { radius, height, max_climb, max_slope, speed, .. } = scene.agent;
    assert_eq!([radius, height, max_climb, max_slope, speed], [0.5, 2.0, 0.4, 45.0, 3.5]);
    scene.add(Piece::floor(Shape::rectangle([0.0, 0.0], [21.0, 11.0], 0.0)));
    scene
}

#[test]
fn a_scene_is_built_and_edited() -> Result<(), BakeError> {
    let mut scene = yard();
    let BakeSettings { method, tile_size, min_island_area, keep, bounds, cell_size, cell_height, .. } =
        &mut scene.settings;
    (*method, *tile_size, *min_island_area, *keep) = (Method::Auto, Some(8.0), Some(1.0), vec![Point::plan(0.0, 4.0)]);
    (*bounds, *cell_size, *cell_height) = (Some([[-20.0; 2], [20.0; 2]]), Some(0.25), Some(0.1));
    assert_ne!(Method::Planar, Method::Heightfield);

    let corners: [[f64; 2]; 3] = [[1.0, 1.0], [2.0, 1.0], [2.0, 2.0]];
    let shapes = [Shape::polygon(corners), Shape::polygon_with_holes(corners, []), Shape::wall(corners, 0.1)];
    let ids: BTreeSet<PieceId> = shapes.map(|shape| scene.add(Piece::obstacle(shape).named("crate"))).into();
    let mut world = World::new(&scene)?;
    let before: NavMesh = world.mesh();
    let first: PieceId = *ids.first().unwrap();
    scene.replace(first, Piece::area(Shape::circle([0.0, 0.0], 1.0), "mud", 2.0));
    let Piece { role, shape, name, height, elevation, cost, .. } = scene.piece(first).unwrap().clone();
    assert_eq!(
        (role, name.as_deref(), height, elevation, cost),
        (Role::Area, Some("mud"), None::<f64>, 0.0, Some(2.0))
    );
    assert!(shape == Shape::circle([0.0, 0.0], 1.0) && Role::Floor != Role::Obstacle);
    ids.into_iter().for_each(|id| scene.remove(id));

    let id: LinkId = scene.add_link(Link::new([0.0; 3], Point::plan(1.0, 2.0)));
    let Link { name, from, to, two_way, cost, .. } = scene.links().next().unwrap().1.clone();
    assert_eq!((name, from.y(), to.xz(), two_way, cost), (None::<String>, Some(0.0), [1.0, 2.0], true, None::<f64>));
    scene.remove_link(id);
    world.update(&scene)?;
    assert!(scene.pieces().count() == 1 && world.mesh().area() > before.area());
    Ok(())
}

#[test]
fn a_mesh_is_asked_written_and_read() -> Result<(), Box<dyn Error>> {
    let mesh: NavMesh = yard().bake()?.with_landmarks().clone();
    let query =
        Query::default().planner(Planner::Optimal).snap(1.0).filter(Filter::default().cost("a", 2.0).exclude("b"));
    let Query { planner, snap, filter, .. } = query.clone();
    assert!(planner != Planner::AStar && snap == Some(1.0) && filter != Filter::default());
    let Path { status, points, length, cost, corridor, link_legs, start_moved, goal_moved, is_exact, .. } =
        mesh.find_path_with([0.0; 3], [3.0, 0.0, 4.0], &query);
    assert_eq!(
        (status, points[1], [length, cost, start_moved, goal_moved]),
        (Status::Complete, [3.0, 0.0, 4.0], [5.0, 5.0, 0.0, 0.0])
    );
    assert!(is_exact && link_legs == [0_usize; 0] && Status::Partial != Status::OffMesh);
    assert_eq!(mesh.find_path([0.0; 3], [99.0; 3]).status, Status::OffMesh);

    let here @ Location { position, polygon, .. } = mesh.nearest([0.0; 3], f64::INFINITY).unwrap();
    assert_eq!(
        (position, mesh.index_of(polygon), mesh.polygon_count(), mesh.island_count()),
        ([0.0; 3], Some(0), 1, 1)
    );
    assert_eq!(mesh.polygons().collect::<HashSet<PolygonId>>(), corridor.into_iter().collect());
    let vertices: Option<Vec<[f64; 3]>> = mesh.vertices(polygon);
    let neighbors: Option<Vec<Option<PolygonId>>> = mesh.neighbors(polygon);
    let triangles: Option<Vec<[[f64; 3]; 3]>> = mesh.triangles(polygon);
    assert_eq!((vertices.unwrap().len(), neighbors.unwrap().len(), triangles.unwrap().len()), (4, 4, 2));
    let Hit { position, normal, distance, .. } = mesh.raycast(here, [20.0, 0.0, 0.0]).unwrap();
    assert_eq!((position, normal, distance), ([10.0, 0.0, 0.0], [-1.0, 0.0, 0.0], 10.0));
    assert!(
        mesh.distance_to_wall(mesh.move_along_surface(here, [1.0; 3]), 1.0).is_none()
            && mesh.random_point(7_u64).is_some()
    );
    let defects = mesh.verify().into_iter().map(|defect: Defect| (defect.polygon, defect.at, defect.to_string()));
    assert_eq!(defects.collect::<Vec<(usize, [f64; 3], String)>>(), []);

    let folder = tempfile::tempdir()?;
    let file = folder.path().join("mesh.json");
    use MeshFormat::{Glb, Godot2d, Godot3d, Json, Obj, Polyanya};
    for format in [Obj, Glb, Godot2d, Godot3d, Polyanya, Json] {
        assert_eq!(mesh.export_as(&file, format)?, Vec::<String>::new());
    }
    assert!(mesh.export(&file)?.is_empty() && NavMesh::load(&file)?.area() == 200.0);
    let ogre: Option<Agent> = Scene::open("tests/release/v1/flat.toml")?.profile("ogre");
    let missing: FileError = Scene::open("none.toml").unwrap_err();
    assert_eq!((ogre.unwrap().radius, missing.path(), missing.line()), (1.2, "none.toml".as_ref(), None::<usize>));
    Ok(())
}

struct Plain;

impl Generator for Plain {
    fn generate(&self, chunk: &mut Chunk) {
        let ([column, _], [[x, z], _]): ([i32; 2], [[f64; 2]; 2]) = (chunk.index(), chunk.corners());
        chunk.add_ground(2_usize, Some(-1.0), |_: f64, _: f64| f64::from(column % 2) / 100.0);
        chunk.add_triangles("fin", [[[x + 8.0, 0.0, z + 8.0], [x + 9.0, 0.0, z + 8.0], [x + 8.0, 1.0, z + 8.0]]]);
        chunk.add(Piece::obstacle(Shape::circle([x + 12.0, z + 12.0], 0.5)));
    }

    fn chunk_size(&self) -> f64 {
        16.0
    }

    fn is_flat(&self) -> bool {
        false
    }
}

#[test]
fn endless_ground_is_baked_and_walked() -> Result<(), BakeError> {
    let mut scene = Scene::default();
    scene.set_terrain(Plain);
    let ExploreSettings { bake_radius, growth, max_bake_radius, max_attempts, max_distance, memory, .. } =
        &mut scene.explore;
    (*bake_radius, *growth, *max_bake_radius, *max_attempts) = (Some(8.0), 2.0, Some(16.0), 10_u32);
    (*max_distance, *memory) = (100.0, 8.0);
    let mut world = World::new(&scene)?;
    let mesh: NavMesh = world.mesh_within([[0.0; 2], [16.0; 2]])?;
    world.forget_within([[0.0; 2], [16.0; 2]]);
    assert!(mesh.area() > 0.0 && world.mesh().area() == 0.0);

    let mut crowd: Crowd = Crowd::exploring(&scene)?.seeded(1_u64);
    let agent: AgentId = crowd.add([2.0, 0.0, 2.0]);
    crowd.update(&scene)?;
    crowd.set_query(&Query::default());
    assert_eq!(crowd.state(agent), Some(AgentState::Idle));
    crowd.send(agent, [6.0, 0.0, 2.0]);
    let mut seconds = 0.0;
    while crowd.is_busy() {
        assert!(matches!(crowd.state(agent), Some(AgentState::Waiting | AgentState::Exploring | AgentState::Walking)));
        crowd.tick();
        seconds += Crowd::TICK;
    }
    let (position, velocity): ([f64; 3], [f64; 3]) = crowd.position(agent).zip(crowd.velocity(agent)).unwrap();
    assert!(seconds > 1.0 && position[0] > 5.0 && velocity[1] == 0.0 && crowd.mesh().area() > 0.0);
    assert_eq!(crowd.state(agent), Some(AgentState::Done(Outcome::Arrived)));
    let outcomes: Vec<(AgentId, Outcome)> = crowd.take_outcomes();
    assert!(![Outcome::Unreachable, Outcome::OutOfBudget, Outcome::Replaced].contains(&outcomes[0].1));

    let mut crowd = Crowd::on(&mesh, scene.agent)?;
    crowd.set_mesh(&mesh);
    let agent = crowd.add(Point::plan(2.0, 2.0));
    crowd.stop(agent);
    crowd.remove(agent);
    assert_eq!(crowd.agents().len(), 0);
    Ok(())
}

#[test]
fn triangles_are_given_and_a_mesh_is_explained_and_kept_as_bytes() -> Result<(), Box<dyn Error>> {
    use navscope::{Cause, Explanation, Fix, PathLink, TriangleMesh, TriangleMeshId};
    value::<(Explanation, Fix, PathLink)>();
    choice::<Cause>();
    id::<TriangleMeshId>();
    let mut scene = yard();
    let corners: [[f32; 3]; 3] = [[20.0, 0.0, 0.0], [20.0, 0.0, 9.0], [29.0, 0.0, 0.0]];
    let id: TriangleMeshId =
        scene.add_triangles(TriangleMesh::new(corners).part("a", []).area("b", 2.0, [[0, 1, 2]]))?;
    let Explanation { cause, message, at, gap, fixes, link, .. } =
        scene.explain([0.0; 3], [22.0, 0.0, 2.0], &Query::default())?;
    assert!(cause == Cause::Separated && !message.is_empty() && at.is_some() && gap.is_none() && fixes.is_empty());
    let [from, to] = link.unwrap_or([[0.0; 3], [22.0, 0.0, 2.0]].map(Point::from));
    scene.add_link(Link::new(from, to));
    let (mesh, mut bytes) = (NavMesh::from_bytes(&scene.bake()?.to_bytes())?, Vec::new());
    let PathLink { leg, id: link, name, is_reversed, .. } = mesh.find_path([0.0; 3], [22.0, 0.0, 2.0]).links[0].clone();
    assert!(leg < 2 && link.is_none() && name.is_none() && !is_reversed);
    assert!(mesh.export_to(&mut bytes, MeshFormat::Json)?.is_empty() && bytes == mesh.to_bytes());
    scene.remove_triangles(id);
    Ok(())
}
