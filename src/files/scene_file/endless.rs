//! Converting the `terrain` and `explore` tables of a scene file to settings, and back.

use super::schema::{self, unless};
use crate::scene::{ExploreSettings, Invalid, Recipe, Strategy, Terrain, TerrainKind};

const KINDS: [(&str, TerrainKind); 2] = [("hills", TerrainKind::Hills), ("dungeon", TerrainKind::Dungeon)];
const STRATEGIES: [(&str, Strategy); 2] = [("frontier", Strategy::Frontier), ("nearest", Strategy::Nearest)];

/// The choice that `word` names, or the first if there is no word.
fn chosen<T: Copy>(key: &str, word: Option<String>, [usual, other]: [(&str, T); 2]) -> Result<T, Invalid> {
    let found = [usual, other]
        .into_iter()
        .find(|choice| word.as_ref().is_none_or(|word| word.trim().eq_ignore_ascii_case(choice.0)));
    found
        .map(|choice| choice.1)
        .ok_or_else(|| Invalid::new(format!("must be \"{}\" or \"{}\"", usual.0, other.0)).within(key))
}

fn word_for<T: PartialEq>(value: T, [_, other]: [(&str, T); 2]) -> Option<String> {
    (value == other.1).then(|| other.0.to_owned())
}

pub fn to_terrain(keys: schema::Terrain) -> Result<Terrain, Invalid> {
    let [relief, water, trees, rocks] =
        [keys.relief, keys.water, keys.trees, keys.rocks].map(|amount| amount.unwrap_or(1.0));
    let recipe =
        Recipe { kind: chosen("kind", keys.kind, KINDS)?, seed: keys.seed.unwrap_or(0), relief, water, trees, rocks };
    recipe.validate().map(|()| recipe.into())
}

pub fn from_recipe(recipe: Recipe) -> schema::Terrain {
    let [relief, water, trees, rocks] =
        [recipe.relief, recipe.water, recipe.trees, recipe.rocks].map(|amount| unless(1.0, amount));
    schema::Terrain { kind: word_for(recipe.kind, KINDS), seed: Some(recipe.seed), relief, water, trees, rocks }
}

pub fn to_explore(keys: schema::Explore) -> Result<ExploreSettings, Invalid> {
    let usual = ExploreSettings::default();
    Ok(ExploreSettings {
        on_demand: keys.on_demand.unwrap_or(usual.on_demand),
        strategy: chosen("strategy", keys.strategy, STRATEGIES)?,
        bake_radius: keys.bake_radius,
        growth: keys.growth.unwrap_or(usual.growth),
        max_bake_radius: keys.max_bake_radius,
        max_attempts: keys.max_attempts.unwrap_or(usual.max_attempts),
        max_distance: keys.max_distance.unwrap_or(usual.max_distance),
        memory: keys.memory.unwrap_or(usual.memory),
    })
}

pub fn from_explore(settings: &ExploreSettings) -> schema::Explore {
    let usual = ExploreSettings::default();
    schema::Explore {
        on_demand: unless(usual.on_demand, settings.on_demand),
        strategy: word_for(settings.strategy, STRATEGIES),
        bake_radius: settings.bake_radius,
        growth: unless(usual.growth, settings.growth),
        max_bake_radius: settings.max_bake_radius,
        max_attempts: unless(usual.max_attempts, settings.max_attempts),
        max_distance: unless(usual.max_distance, settings.max_distance),
        memory: unless(usual.memory, settings.memory),
    }
}
