//! How much room a path that works has to spare.

use glam::DVec2;

use super::blockage::{Blockage, find_blockage, meets};
use super::crossings::crossings;
use super::explanation::{Cause, Diagnosis, END_NAMES};
use super::fix::Fix;
use super::limits::{Bracket, Limit};
use super::link_fixes::open_ground;
use super::rounding::{round_between, round_down, round_up};
use super::trial::{Attempt, Trials, any_way};
use crate::geometry::{Bounds, Point};
use crate::mesh::{Surface, islands_that_border};
use crate::path::Query;
use crate::scene::MAX_RADIUS;
use crate::world::{Baked, Cancelled, ON_THE_WALL, Progress, World};

/// Tries one route with wider and wider agents.
struct Widening<'a> {
    baked: &'a Baked,
    world: World,
    ends: [Point; 2],
    query: Query,
    progress: &'a Progress,
}

/// Finds the largest radius that still gets between the ends of `own`, and what stops a larger one.
pub fn room_to_spare(own: &Attempt, query: &Query, progress: &Progress) -> Result<Diagnosis, Cancelled> {
    let baked = &own.baked;
    let radius = baked.scene.agent.radius;
    let spots = own.route.ends.map(|end| end.expect("a route that gets through has both ends"));
    let rooms = spots.map(|spot| {
        Surface::whole(baked.mesh())
            .nearest_wall(spot, f64::INFINITY)
            .map_or(0.0, |(wall, _)| wall.at.distance(spot.at))
            + radius
    });
    let tighter = usize::from(rooms[1] < rooms[0]);
    let most = round_down(rooms[tighter].min(MAX_RADIUS)).max(radius);
    let ends = spots.map(|spot| baked.mesh().point_of(spot));
    let mut widening = Widening { baked, world: World::resuming(baked), ends, query: any_way(query), progress };

    // The radius grows in steps, since a trial with a needlessly large one has wide margins and is slow.
    let mut open = own.clone();
    while radius_of(&open) < most {
        let wider = round_down((2.0 * radius_of(&open)).max(most / 4.0).max(0.001)).min(most);
        let attempt = widening.attempt(wider)?;
        if !attempt.gets_through() {
            let (bracket, route) = widening.tightest(open, attempt)?;
            return Ok(described(own, &bracket, &route));
        }
        open = attempt;
    }
    let message = format!("Every agent that fits at the {} gets through, up to radius {most}.", END_NAMES[tighter]);
    let at = Some(spots[tighter].position());
    Ok(Diagnosis { fix: Some(Fix::Radius(most)), ..Diagnosis::new(Cause::None, at, message) })
}

fn radius_of(attempt: &Attempt) -> f64 {
    attempt.baked.scene.agent.radius
}

fn described(own: &Attempt, bracket: &Bracket, widest: &Attempt) -> Diagnosis {
    let baked = &own.baked;
    let Blockage { at, gap, title, .. } = find_blockage(baked, bracket, Limit::Radius);
    let radius = bracket.agent().radius;
    let place = gap.zip(title).map_or_else(
        || format!("near {}", baked.place_in_words(at)),
        |(gap, title)| format!("the gap of {} {title}", gap.spelt_width()),
    );
    let is_elsewhere = gap.is_some_and(|gap| !own.route.walked_legs().any(|leg| meets(leg, gap.ends)));
    let (how, detour) =
        if is_elsewhere { (", by another route", widest.route.points.clone()) } else { ("", Vec::new()) };
    let message =
        format!("The largest agent that gets through has radius {radius}{how}. Its tightest place is {place}.");
    Diagnosis { gap, detour, fix: Some(Fix::Radius(radius)), ..Diagnosis::new(Cause::None, Some(at), message) }
}

impl Widening<'_> {
    /// The tightest place on the widest route between two attempts, and an attempt that takes that route.
    fn tightest(&mut self, mut open: Attempt, mut shut: Attempt) -> Result<(Bracket, Attempt), Cancelled> {
        let mut halves = false;
        loop {
            let Some(bracket) = self.tightest_on(&open, &shut)? else {
                // The route goes by links that only the whole level has, so all of it is bisected.
                let Some(middle) = round_between(radius_of(&open), radius_of(&shut)) else {
                    return Ok((Bracket { open: open.clone(), shut }, open));
                };
                self.try_instead(middle, &mut open, &mut shut)?;
                continue;
            };
            let fits = bracket.agent().radius;
            let wider = round_up(1.02 * fits + 1e-4);
            if wider >= radius_of(&shut) || !self.try_instead(wider, &mut open, &mut shut)? {
                return Ok((bracket, open));
            }
            // Among many doors that are nearly alike, halving is quicker than going from one to the next.
            if let Some(middle) = round_between(radius_of(&open), radius_of(&shut)).filter(|_| halves) {
                self.try_instead(middle, &mut open, &mut shut)?;
            }
            halves = true;
        }
    }

    /// Tries a radius between two others, and puts it in the place of one. Returns whether it gets through.
    fn try_instead(&mut self, radius: f64, open: &mut Attempt, shut: &mut Attempt) -> Result<bool, Cancelled> {
        let attempt = self.attempt(radius)?;
        let is_open = attempt.gets_through();
        *(if is_open { open } else { shut }) = attempt;
        Ok(is_open)
    }

    /// The tightest of the places where the route of `open` leaves the mesh of `shut`.
    fn tightest_on(&self, open: &Attempt, shut: &Attempt) -> Result<Option<Bracket>, Cancelled> {
        let mesh = open_ground(shut.baked.mesh(), &self.query);
        let query = Query { snap: Some(self.snap(radius_of(shut))), ..self.query.clone() };
        let mut tightest: Option<Bracket> = None;
        for crossing in crossings(&shut.baked, &mesh, &open.route, self.ends) {
            let region = crossing.region(radius_of(shut));
            let mut trials = Trials::new(self.baked, region, crossing.ends, &query, self.progress);
            let wide = trials.attempt(tightest.as_ref().map_or(shut.baked.scene.agent, Bracket::agent))?;
            if wide.gets_through() {
                continue;
            }
            let thin = trials.attempt(open.baked.scene.agent)?;
            if !thin.gets_through() {
                return Ok(None);
            }
            tightest = Some(Bracket { open: thin, shut: wide }.narrow(Limit::Radius, &mut trials)?);
        }
        Ok(tightest)
    }

    /// The ends may only move by as much as an outline is off.
    fn snap(&self, radius: f64) -> f64 {
        let outline = self.baked.heightfield.as_ref().map_or(0.0, |level| level.cell.max(radius / 2.0) + ON_THE_WALL);
        0.05 * radius + ON_THE_WALL + outline
    }

    /// Bakes outward from the ends, and stops as soon as the answer is sure.
    fn attempt(&mut self, radius: f64) -> Result<Attempt, Cancelled> {
        let scene = &self.baked.scene;
        let agent = Limit::Radius.set(scene.agent, radius);
        if self.world.start_over(agent).is_err() {
            let mut baked = self.baked.clone();
            baked.scene.agent = agent;
            return Ok(Attempt { baked, route: Default::default(), stranded: [false; 2] });
        }
        self.query.snap = Some(self.snap(radius));
        let needs_all =
            scene.all_links().next().is_some() || scene.generates_links() || !scene.settings.keep.is_empty();
        let [from, to]: [DVec2; 2] = self.ends.map(|end| end.plan);
        let mut margin = if needs_all { f64::INFINITY } else { from.distance(to) / 8.0 + self.snap(radius) + 0.01 };
        loop {
            let baked = self.world.bake_within(Bounds::of([from, to]).grown(margin), self.progress)?;
            let attempt = Attempt::new(&baked, self.ends, &self.query);
            if attempt.gets_through() || attempt.stranded.contains(&true) || !self.may_yet_join(&attempt) {
                return Ok(attempt);
            }
            margin *= 3.0;
        }
    }

    /// Whether the islands of both ends run on into tiles that are not baked yet.
    fn may_yet_join(&self, attempt: &Attempt) -> bool {
        let mesh = attempt.baked.mesh();
        let is_open = islands_that_border(mesh, |coord| self.world.is_dirty(coord));
        attempt.route.ends.iter().flatten().all(|end| is_open[mesh.island_of(end.poly)])
    }
}
