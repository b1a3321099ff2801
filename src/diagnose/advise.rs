//! Choosing the advice for a diagnosis, the likeliest first.

use glam::DVec3;

use super::advice::{Advice, Remedy};
use super::explanation::{Cause, Diagnosis};
use super::fix::Fix;
use super::gaps::Gap;
use super::limits::{Limit, differences};
use super::link_fixes::most_link_limits;
use super::rounding::round_up;
use super::walls::piece_along;
use crate::geometry::Point;
use crate::path::Query;
use crate::scene::{Link, Piece, Role};
use crate::words::{counted, length};
use crate::world::{Baked, ON_THE_WALL};

/// The narrowest opening that a bake promises to leave open.
pub fn door_width(baked: &Baked) -> f64 {
    let agent = baked.scene.agent;
    let width = match baked.kind.is_heightfield() {
        true => 2.08 * agent.radius + agent.height / 90.0,
        false => 2.0 * agent.radius + 3.0 * ON_THE_WALL,
    };
    round_up(width)
}

/// Widens a gap that is too narrow. If the scene's own obstacles stand at its sides, they give way.
pub fn widening(baked: &Baked, gap: Gap) -> Advice {
    let step = 10_f64.powf((door_width(baked) / 50.0).log10().floor());
    let more = (((door_width(baked) - gap.width()) / step - 0.1).ceil() * step).max(step);
    let drawn_back = |end: usize, distance: f64| {
        let piece = piece_along(baked, gap.ends[end]).filter(|piece| piece.role == Role::Obstacle)?;
        let (id, _) = baked.scene.pieces().find(|(_, own)| std::ptr::eq(*own, &*piece))?;
        let away = (gap.ends[end] - gap.ends[1 - end]).normalize();
        Some((id, Piece { shape: piece.shape.drawn_back(gap.ends[end], away * distance)?, ..Piece::clone(&piece) }))
    };
    let pieces = Vec::from_iter(drawn_back(0, more).or_else(|| drawn_back(1, more)));
    let message = format!("Widen the gap {} by {}.", gap.describe(baked), length(more));
    Advice { message, remedy: Remedy::Level { at: gap.center().into(), pieces } }
}

/// Adds links and limits to a diagnosis that has its advice for the level.
pub fn advise(mut diagnosis: Diagnosis, baked: &Baked, query: &Query) -> Diagnosis {
    let level = std::mem::take(&mut diagnosis.advice).pop();
    let limits = limit_advice(&diagnosis, baked);
    let link_limits = diagnosis.link_fix.as_ref().map(|fix| link_limit_advice(&fix.fixes, baked, query));
    let links = match &diagnosis.link_fix {
        Some(fix) if diagnosis.hole.is_none() => fix.links.iter().map(|ends| ends.map(Point::from)).collect(),
        _ => diagnosis.links.clone(),
    };
    let links = link_advice(&links, baked);
    // A hole or a high ledge is mostly meant to be there.
    let is_meant = diagnosis.hole.is_some() || diagnosis.cause == Cause::StepTooHigh && limits.is_none();
    let order = if is_meant { [links, link_limits, level, limits] } else { [level, limits, link_limits, links] };
    Diagnosis { advice: order.into_iter().flatten().collect(), ..diagnosis }
}

/// The diagnosis's own fixes, unless they make another creature of the agent.
fn limit_advice(diagnosis: &Diagnosis, baked: &Baked) -> Option<Advice> {
    let agent = baked.scene.agent;
    let fixes: Vec<Fix> = diagnosis.fixes().cloned().collect();
    let changed = fixes.iter().fold(agent, |agent, fix| fix.applied_to(agent));
    let is_plausible = |limit: &Limit| limit.allows(agent, limit.of(changed));
    (changed != agent && differences(agent, changed).iter().all(is_plausible)).then(|| Advice {
        message: format!("An agent with {} gets through.", Fix::listed(&fixes)),
        remedy: Remedy::Agent(fixes),
    })
}

/// A drop alone leads into pits, and a mantle alone onto ledges, with no way back. So each comes with the other.
fn link_limit_advice(needed: &[Fix], baked: &Baked, query: &Query) -> Advice {
    let [drop, mantle, ..] = needed.iter().fold(baked.scene.agent, |agent, fix| fix.applied_to(agent)).link_limits();
    let [most_drop, most_mantle, ..] = most_link_limits(baked, query);
    let mut message = format!("Generated links with {} get there.", Fix::listed(needed));
    let mut fixes = needed.to_vec();
    if needed.iter().any(|fix| matches!(fix, Fix::Drop(_) | Fix::Mantle(_))) && drop != mantle {
        let height = drop.max(mantle);
        let (back, most) =
            if drop < mantle { (Fix::Drop(height), most_drop) } else { (Fix::Mantle(height), most_mantle) };
        if height <= most {
            message += &format!(" That alone can make a trap, so add {back} for the way back.");
            fixes.retain(|fix| std::mem::discriminant(fix) != std::mem::discriminant(&back));
            fixes.push(back);
        } else {
            message += " That can make a trap: the way back needs a link or stairs.";
        }
    }
    Advice { message, remedy: Remedy::Agent(fixes) }
}

fn link_advice(links: &[[Point; 2]], baked: &Baked) -> Option<Advice> {
    let tidy = |end: Point| {
        let end = (DVec3::from(end.xyz()) * 1e3).round() / 1e3;
        Point { height: baked.has_heights().then_some(end.y), ..end.into() }
    };
    let links: Vec<Link> = links.iter().map(|&[from, to]| Link::new(tidy(from), tidy(to))).collect();
    let [from, to] = [links.first()?.from, links.last()?.to].map(|end| baked.place_in_words(end.xyz().into()));
    let what = if links.len() > 1 { counted(links.len(), "two-way link") } else { "a two-way link".to_owned() };
    Some(Advice { message: format!("Add {what} from {from} to {to}."), remedy: Remedy::Links(links) })
}
