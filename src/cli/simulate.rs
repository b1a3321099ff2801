//! The `simulate` command.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use glam::DVec2;
use serde_json::json;

use super::args::{LevelFlags, SearchFlags, number_in};
use super::level::with_progress;
use super::stuck::{Profile, stuck};
use super::{Answer, Failure, Outcome, in_axes};
use crate::bake::Stage;
use crate::crowd::{self, AgentState, Crowd, Places, ProfileId};
use crate::files::{FileError, check_not_a_source, read_queries, write_atomically};
use crate::geometry::Axes;
use crate::path::{Planner, Query};
use crate::scene::Scene;
use crate::words::{counted, duration, grouped};
use crate::world::Progress;

const MOST_AGENTS: usize = 100_000;
const MOST_SHOWN: usize = 5;
const TICKS_FOR_A_LINE: usize = 3;
/// Once every order has ended, agents that were pushed aside get this many ticks to go back.
const TICKS_TO_SETTLE: usize = 900;

#[derive(Args)]
pub struct Options {
    /// Walk this many agents, between places that the seed chooses
    #[arg(long, value_name = "COUNT", required_unless_present = "queries", conflicts_with = "queries", value_parser = clap::value_parser!(u32).range(..=MOST_AGENTS as i64))]
    agents: Option<u32>,
    /// Walk an agent for each line of this file: JSON Lines of {"from": P, "to": P}, with "agent" to name a profile, or
    /// a .scen
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// Stop after this many simulated seconds, or sooner if every agent is done
    #[arg(long, value_parser = seconds, allow_hyphen_values = true)]
    seconds: f64,
    /// Start with nothing baked, and let the agents bake as they go. Endless terrain always does
    #[arg(long)]
    on_demand: bool,
    /// The same seed gives the same walk, on any number of threads
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Write every agent's position to this file, ten times a simulated second, as JSON Lines
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    level: LevelFlags,
}

fn seconds(text: &str) -> Result<f64, String> {
    number_in(text, 0.0..=1e6, "it must be a number from 0 to 1,000,000")
}

pub fn run(options: &Options, out: &mut impl Write) -> Outcome {
    let (scene, file) = (options.level.open()?, &options.level.file);
    if let Some(trace) = &options.trace {
        check_not_a_source(trace, file, &scene)?;
        options.queries.iter().try_for_each(|queries| check_not_a_source(trace, queries, &scene))?;
    }
    let query = options.search.query(Planner::AStar, &scene, file)?;
    let (mut crowd, profiles) = options.crowd(&scene, &query)?;
    let mut millis = with_progress("walking", |progress| {
        let mut millis = Vec::new();
        let mut walk = |trace: Option<&mut dyn Write>| {
            walk(&mut crowd, options.seconds, trace, scene.axes, progress).map(|times| millis = times)
        };
        let written = match &options.trace {
            Some(path) => write_atomically(path, |trace| walk(Some(trace))),
            None => walk(None).map_err(|error| FileError::io(file, "walked", &error)),
        };
        Ok(written.map(|()| millis))
    })??;
    millis.sort_by(f64::total_cmp);
    let [median, p99] =
        [0.5, 0.99].map(|share| millis.get((millis.len() as f64 * share) as usize).copied().unwrap_or(0.0));

    let count = |outcome: crowd::Outcome| {
        crowd.agents().filter(|&agent| crowd.state(agent) == Some(AgentState::Done(outcome))).count()
    };
    let [arrived, unreachable, out_of_budget] =
        [crowd::Outcome::Arrived, crowd::Outcome::Unreachable, crowd::Outcome::OutOfBudget].map(count);
    let (agents, load) = (crowd.agents().len(), crowd.load());
    let prebaked: usize = profiles.iter().flat_map(|profile| &profile.baked).map(|baked| baked.tiles.len()).sum();
    let stuck = with_progress("trying other agents", |progress| stuck(&crowd, &profiles, &query, progress))?;
    let (walking, tiles_baked) = (agents - arrived - unreachable - out_of_budget, prebaked + load.tiles_baked);
    if options.json {
        let report = json!({
            "agents": agents, "arrived": arrived, "unreachable": unreachable, "out_of_budget": out_of_budget, "walking": walking,
            "seconds": crowd.seconds(), "tiles_baked": tiles_baked, "tiles_kept": load.tiles,
            "tick_millis": {"median": median, "p99": p99},
            "stuck": stuck.iter().map(|stuck| stuck.to_json(&crowd, &profiles)).collect::<Vec<_>>(),
        });
        writeln!(out, "{}", in_axes(report, scene.axes))?;
        return Ok(Answer::Yes);
    }
    writeln!(out, "Walked {} for {:.1} s", counted(agents, "agent"), crowd.seconds())?;
    let [arrived, unreachable, out_of_budget, walking] = [arrived, unreachable, out_of_budget, walking].map(grouped);
    writeln!(
        out,
        "  {arrived} arrived, {unreachable} unreachable, {out_of_budget} out of budget, {walking} still walking"
    )?;
    let (tiles, [median, p99]) = (counted(tiles_baked, "tile"), [median, p99].map(|millis| duration(millis / 1e3)));
    writeln!(out, "  {tiles} baked; a tick took {median}, and {p99} at the 99th percentile")?;
    stuck.iter().take(MOST_SHOWN).try_for_each(|stuck| writeln!(out, "  {}", stuck.in_words(&crowd)))?;
    if stuck.len() > MOST_SHOWN {
        writeln!(out, "  and {} more; --json lists them all", grouped(stuck.len() - MOST_SHOWN))?;
    }
    Ok(Answer::Yes)
}

impl Options {
    /// Returns the crowd with its orders given, and its profiles.
    fn crowd(&self, scene: &Scene, query: &Query) -> Result<(Crowd, Vec<Profile>), Failure> {
        let file = &self.level.file;
        let refuse = |error| Failure::from(FileError::new(file, error));
        let listed = self.queries.as_ref().map(|path| read_queries(path, scene)).transpose()?;
        if listed.as_ref().is_some_and(|listed| listed.len() > MOST_AGENTS) {
            return Err(Failure::Usage(format!("--queries: a crowd may have at most {} agents", grouped(MOST_AGENTS))));
        }
        let names: BTreeSet<Option<String>> = listed.iter().flatten().map(|(_, name)| name.clone()).collect();
        let profile = |name: Option<String>| -> Result<Profile, Failure> {
            let scene = scene.for_profile(name.as_deref());
            let baked = (!self.on_demand && !scene.is_on_demand()).then(|| self.level.bake(&scene, &[Stage::Merged]));
            Ok(Profile { name, baked: baked.transpose()?, scene })
        };
        let names = if names.is_empty() { BTreeSet::from([None]) } else { names };
        let profiles: Vec<Profile> = names.into_iter().map(profile).collect::<Result<_, _>>()?;
        let Profile { scene: first, baked, .. } = &profiles[0];
        let crowd =
            baked.as_ref().map_or_else(|| Crowd::exploring(first), |baked| Crowd::on(baked.mesh(), first.agent));
        let mut crowd = crowd.map_err(refuse)?.seeded(self.seed);
        for Profile { scene, baked, .. } in &profiles[1..] {
            match baked {
                Some(baked) => crowd.add_profile(baked.mesh(), scene.agent),
                None => crowd.add_exploring_profile(scene),
            }
            .map_err(refuse)?;
        }
        crowd.set_query(query);

        let (count, mut random) = (self.agents.unwrap_or(0) as usize, fastrand::Rng::with_seed(self.seed));
        let (routes, snap) = match (listed, baked) {
            (Some(listed), _) => (listed, None),
            (None, baked) => {
                let places = baked.as_ref().map_or_else(
                    || Places::survey(scene, DVec2::ZERO, count, &Progress::default()),
                    |baked| Ok(Places::on(baked.mesh(), scene.agent.radius)),
                );
                let places = places.map_err(refuse)?;
                let starts = places.apart(count, std::iter::empty(), &mut random);
                if starts.len() < count {
                    let room = grouped(starts.len());
                    return Err(Failure::Usage(format!("--agents: {} has room for only about {room}", file.display())));
                }
                let (goals, snap) =
                    places.goals(&starts.iter().map(|start| start.plan).collect::<Vec<_>>(), &mut random);
                (starts.into_iter().zip(goals).map(|ends| (ends.into(), None)).collect(), snap)
            }
        };
        for ([from, to], name) in routes {
            let agent = crowd.add_as(ProfileId(profiles.partition_point(|profile| profile.name < name)), from);
            crowd.send_near(agent, to, snap);
        }
        Ok((crowd, profiles))
    }
}

/// Ticks the crowd for `seconds` or until it is done. Returns the milliseconds that each tick took.
fn walk(
    crowd: &mut Crowd,
    seconds: f64,
    mut trace: Option<&mut dyn Write>,
    axes: Axes,
    progress: &Progress,
) -> io::Result<Vec<f64>> {
    let (last_tick, mut millis, mut idle) = ((seconds / Crowd::TICK + 1e-6) as usize, Vec::new(), 0);
    progress.begin(last_tick);
    loop {
        idle = if crowd.is_busy() { 0 } else { idle + 1 };
        let is_over = millis.len() == last_tick || idle > TICKS_TO_SETTLE || idle > 0 && crowd.is_at_rest();
        if let Some(trace) =
            trace.as_mut().filter(|_| is_over || millis.len() % TICKS_FOR_A_LINE == 0 && !millis.is_empty())
        {
            let places = crowd.agents().filter_map(|agent| crowd.position(agent));
            let rounded: Vec<[f64; 3]> =
                places.map(|place| axes.written(place).map(|value| (value * 1e5).round() / 1e5)).collect();
            writeln!(trace, "{}", json!({"t": (crowd.seconds() * 1e4).round() / 1e4, "agents": rounded}))?;
        }
        if is_over {
            return Ok(millis);
        }
        crowd.tick();
        millis.push(crowd.tick_time.as_secs_f64() * 1e3);
        progress.advance();
    }
}
