//! The `path` command.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use serde::Serialize;

use super::args::{LevelFlags, PlannerFlag, SearchFlags, point};
use super::level::with_progress;
use super::{Answer, Outcome, remark};
use crate::diagnose::{Attempt, cover_at};
use crate::files::read_queries;
use crate::geometry::{Axes, Point};
use crate::mesh::NavMesh;
use crate::path::{Planner, Route, Status};
use crate::words::{counted, duration, length, quoted};

#[derive(Args)]
pub struct Options {
    /// The start, as X,Z or X,Y,Z
    #[arg(long, value_name = "POINT", value_parser = point, allow_hyphen_values = true, requires = "to", required_unless_present = "queries")]
    from: Option<Point>,
    /// The goal
    #[arg(long, value_name = "POINT", value_parser = point, allow_hyphen_values = true, requires = "from", required_unless_present = "queries")]
    to: Option<Point>,
    /// Many routes: JSON Lines of {"from": P, "to": P}, or a Moving AI .scen file. Prints a line for each
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to"])]
    queries: Option<PathBuf>,
    /// Which search to use
    #[arg(long, default_value = "astar")]
    planner: PlannerFlag,
    /// Measure from landmarks first, even if the routes are too few or too short for that to pay
    #[arg(long)]
    landmarks: bool,
    /// Print each answer as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    level: LevelFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    status: &'static str,
    length: f64,
    cost: f64,
    points: Vec<[f64; 3]>,
    corridor: Vec<usize>,
    links: Vec<LinkLeg<'a>>,
    start_moved: f64,
    goal_moved: f64,
    exact: bool,
    expanded: usize,
    micros: f64,
}

#[derive(Serialize)]
struct LinkLeg<'a> {
    leg: usize,
    name: Option<&'a str>,
}

pub fn run(options: &Options, out: &mut impl Write) -> Outcome {
    let (scene, file) = (options.level.open()?, &options.level.file);
    let query = options.search.query(options.planner.into(), &scene, file)?;
    let typed = options.from.zip(options.to).map(|(from, to)| [from, to].map(|end| scene.axes.meant(end)));
    let routes = match &options.queries {
        Some(queries) => read_queries(queries, &scene)?,
        None => Vec::from_iter(typed.map(|ends| (ends, None))),
    };
    let mut by_profile =
        BTreeMap::<Option<&str>, Vec<[Point; 2]>>::from_iter(routes.is_empty().then_some((None, Vec::new())));
    routes.iter().for_each(|(ends, profile)| by_profile.entry(profile.as_deref()).or_default().push(*ends));
    let mut bakes = BTreeMap::new();
    for (profile, routes) in by_profile {
        let baked = options.level.bake_for(&scene.for_profile(profile), &routes, &query)?;
        let mesh =
            if options.landmarks { baked.mesh().with_landmarks() } else { baked.mesh().prepared_for(&routes, &query) };
        bakes.insert(profile, (mesh, baked));
    }
    let (mut all_complete, mut all_exact) = (true, true);
    let answer_all = |progress: &crate::world::Progress| {
        progress.begin(routes.len());
        Ok(routes.iter().try_for_each(|&(ends, ref profile)| {
            let (mesh, baked) = &bakes[&profile.as_deref()];
            let began = Instant::now();
            let route = mesh.route(ends, &query);
            let mut report = report(mesh, &route, began.elapsed(), scene.axes);
            report.exact &= !baked.scene.is_excerpt || Attempt::new(baked, ends, &query).is_final();
            all_complete &= route.status == Status::Complete;
            all_exact &= route.is_shortest_in_plan || route.points.len() < 2;
            progress.advance();
            match (options.json, &options.queries) {
                (true, _) => {
                    serde_json::to_writer(&mut *out, &report).map_err(io::Error::from).and_then(|()| writeln!(out))
                }
                (false, Some(_)) => writeln!(out, "{}", summary(&route, &report, ends)),
                (false, None) => describe(mesh, &route, &report, ends, out),
            }
        }))
    };
    with_progress("finding paths", answer_all)??;
    for (name, end) in ["start", "goal"].into_iter().zip(typed.into_iter().flatten()) {
        let baked = &bakes[&None].1;
        if let Some(cover) = Some(cover_at(baked, end)).filter(|cover| !cover.is_free() && !options.json) {
            remark("note", &format!("The {name} is {}.", cover.describe(baked)));
        }
    }
    if query.planner == Planner::Optimal && !all_exact {
        remark("note", "The exact planner does not apply where the costs of areas bear on a route; A* was used there.");
    }
    Ok(Answer::from(all_complete || options.queries.is_some()))
}

fn report<'a>(mesh: &'a NavMesh, route: &Route, time: Duration, axes: Axes) -> Report<'a> {
    Report {
        status: route.status.key(),
        length: route.length(),
        cost: route.cost,
        points: route.points.iter().map(|&point| axes.written(point)).collect(),
        corridor: route.corridor().map(|poly| mesh.number_of(poly)).collect(),
        links: route
            .hops
            .iter()
            .map(|(leg, hop)| LinkLeg { leg: *leg, name: mesh.kinds[hop.kind.0 as usize].name.as_deref() })
            .collect(),
        start_moved: route.moved[0],
        goal_moved: route.moved[1],
        exact: route.is_exact,
        expanded: route.expanded,
        micros: time.as_nanos() as f64 / 1e3,
    }
}

fn summary(route: &Route, report: &Report, ends: [Point; 2]) -> String {
    if route.status == Status::OffMesh {
        return route.outcome(ends[1]);
    }
    let (nodes, time) = (counted(report.expanded, "node"), duration(report.micros / 1e6));
    format!("{} {nodes} expanded in {time}.", route.outcome(ends[1]))
}

fn describe(mesh: &NavMesh, route: &Route, report: &Report, ends: [Point; 2], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}", summary(route, report, ends))?;
    for (index, point) in report.points.iter().enumerate() {
        let link = report.links.iter().find(|link| link.leg == index);
        let link = link
            .map_or_else(String::new, |link| format!("   then by {}", link.name.map_or("a link".to_owned(), quoted)));
        writeln!(out, "  {}{link}", point.map(|value| format!("{:>9}", length(value))).join(" "))?;
    }
    if let Some(moves) = route.moves(mesh) {
        writeln!(out, "{moves}")?;
    }
    if route.status != Status::Complete {
        remark("note", "`navscope explain` with the same arguments says why.");
    }
    Ok(())
}
