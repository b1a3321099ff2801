//! Writing TOML by applying the changes since a file was read to that file's own text.

use std::collections::HashMap;

use serde_json::{Map, Value};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, TableLike};

use super::convert;
use crate::files::syntax::Syntax;
use crate::files::text::Text;
use crate::scene::{Role, Scene};

const LISTS: [&str; 6] = ["import", "floor", "obstacle", "area", "link", "probe"];
/// A list with more items than this gets a line for each.
const LONG_LIST: usize = 8;

type Keys = Map<String, Value>;
/// The file's entries and the values that they had, by id space and id.
type OldEntries<'a> = HashMap<(&'a str, usize), (Item, &'a Value)>;

pub fn toml(scene: &Scene, original: Option<&Original>) -> String {
    let parsed =
        original.and_then(|original| Some((original.text.content.parse::<DocumentMut>().ok()?, &original.scene)));
    let keys_of = |scene: &Scene| if let Value::Object(keys) = convert::to_value(scene) { keys } else { Keys::new() };
    let (mut old, mut new) = (parsed.as_ref().map_or_else(Keys::new, |(_, old)| keys_of(old)), keys_of(scene));
    let old_scene = parsed.as_ref().map(|(_, old)| *old);
    let mut document = parsed.map_or_else(DocumentMut::new, |(document, _)| document);

    let lists = LISTS.map(|key| {
        let entries = |keys: &mut Keys, scene: Option<&Scene>| {
            let items = if let Some(Value::Array(items)) = keys.shift_remove(key) { items } else { Vec::new() };
            scene.map_or_else(Vec::new, |scene| ids(scene, key)).into_iter().zip(items).collect::<Vec<_>>()
        };
        (key, entries(&mut old, old_scene), entries(&mut new, Some(scene)))
    });
    merge_table(document.as_table_mut(), &old, &new, true);
    // Every entry is taken out before any is put back, since a piece that changes its role changes its list.
    let changed: Vec<_> = lists.iter().filter(|(_, old, new)| old != new).collect();
    let mut existing = OldEntries::new();
    for (key, old, _) in &changed {
        let entries = document.get_mut(key).map_or_else(Vec::new, take_entries);
        existing.extend(old.iter().zip(entries).map(|((id, value), item)| ((id_space(key), *id), (item, value))));
    }
    for (key, _, new) in changed {
        let entries = new.iter().map(|(id, value)| (existing.remove(&(id_space(key), *id)), value));
        fill_list(document.entry(key).or_insert(Item::ArrayOfTables(ArrayOfTables::new())), entries);
    }
    let mut orphans: Vec<(isize, String)> =
        existing.values().filter_map(|(item, _)| orphaned_comment(item.as_table()?)).collect();
    orphans.sort();
    orphans.into_iter().rev().for_each(|(position, comment)| reattach_comment(&mut document, position, &comment));
    document.to_string()
}

/// The ids of the entries under a key, in the file's order, which is rising.
fn ids(scene: &Scene, key: &str) -> Vec<usize> {
    let of_role = |role: Role| scene.pieces.iter().filter(|(_, piece)| piece.role == role).map(|(id, _)| id).collect();
    match key {
        "import" => (0..scene.imports.len()).collect(),
        "link" => scene.links.iter().map(|(id, _)| id).collect(),
        "probe" => scene.probes.iter().map(|(id, _)| id).collect(),
        _ => Role::ALL.into_iter().find(|role| role.key() == key).map_or_else(Vec::new, of_role),
    }
}

/// Which sequence of ids a list's entries take theirs from. Floors, obstacles and areas share one.
fn id_space(key: &str) -> &str {
    if Role::ALL.iter().any(|role| role.key() == key) { "piece" } else { key }
}

fn take_entries(list: &mut Item) -> Vec<Item> {
    match list {
        Item::ArrayOfTables(tables) => std::mem::take(tables).into_iter().map(Item::Table).collect(),
        Item::Value(toml_edit::Value::Array(items)) => {
            let entries = items.iter().cloned().map(Item::Value).collect();
            items.clear();
            entries
        }
        _ => Vec::new(),
    }
}

/// Each entry is what the file had, if anything, and what it should say now.
fn fill_list<'a>(list: &mut Item, entries: impl Iterator<Item = (Option<(Item, &'a Value)>, &'a Value)>) {
    let merged = entries.map(|(known, value)| {
        let (mut item, before) = known.unwrap_or((Item::Table(Table::new()), &Value::Null));
        item.as_table_like_mut()
            .into_iter()
            .for_each(|table| merge_table(table, &keys_in(before), &keys_in(value), false));
        item
    });
    match list {
        Item::ArrayOfTables(tables) => {
            let mut entries: Vec<Table> = merged.filter_map(|item| item.into_table().ok()).collect();
            // Tables are written by position, and the order of areas matters, so none may come after its successor.
            let mut next = None;
            for table in entries.iter_mut().rev() {
                next = table.position().into_iter().chain(next).min();
                table.set_position(next);
            }
            tables.extend(entries);
        }
        Item::Value(toml_edit::Value::Array(items)) => items.extend(merged.filter_map(|item| item.into_value().ok())),
        _ => {}
    }
}

/// The comment to keep from above a removed table, with its position. One directly above the table goes with it, but
/// one set off by a blank line is about more than the table, and stays.
fn orphaned_comment(table: &Table) -> Option<(isize, String)> {
    let (above, _) = table.decor().prefix()?.as_str()?.rsplit_once("\n\n")?;
    above.contains('#').then(|| (table.position().unwrap_or(0), format!("{above}\n")))
}

/// Puts a comment above the first table that comes after `position`.
fn reattach_comment(document: &mut DocumentMut, position: isize, comment: &str) {
    let tables = document.iter_mut().flat_map(|(_, item)| match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(tables) => tables.iter_mut().collect(),
        _ => Vec::new(),
    });
    let later = tables.filter(|table| !table.is_implicit() && table.position().is_none_or(|other| other > position));
    if let Some(next) = later.min_by_key(|table| table.position().unwrap_or(isize::MAX)) {
        let own = next.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or("\n").to_owned();
        next.decor_mut().set_prefix(format!("{comment}{own}"));
    } else {
        let trailing = format!("{comment}{}", document.trailing().as_str().unwrap_or_default());
        document.set_trailing(trailing);
    }
}

fn keys_in(value: &Value) -> Keys {
    value.as_object().cloned().unwrap_or_default()
}

/// Applies the changes from `old` to `new` to a table. New tables get headers if `as_sections`, and are otherwise
/// inline.
fn merge_table(table: &mut dyn TableLike, old: &Keys, new: &Keys, as_sections: bool) {
    for (key, before) in old.iter().filter(|(key, _)| !new.contains_key(*key)) {
        match table.get_mut(key).and_then(Item::as_table_like_mut) {
            // A section stays, with its comments and whatever it spells out that is a default.
            Some(section) if key == "bake" || key == "explore" => {
                merge_table(section, &keys_in(before), &Keys::new(), false)
            }
            _ => drop(table.remove(key)),
        }
    }
    for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
        let before = old.get(key).unwrap_or(&Value::Null);
        if as_sections && value.is_object() && !table.contains_key(key) {
            let mut section = Table::new();
            section.set_implicit(key == "agents");
            table.insert(key, Item::Table(section));
        }
        match table.get_mut(key) {
            Some(Item::Table(inner)) => {
                merge_table(inner, &keys_in(before), &keys_in(value), as_sections && key == "agents")
            }
            Some(Item::Value(inner)) => merge_value(inner, before, value),
            _ => drop(table.insert(key, Item::Value(to_toml(value)))),
        }
    }
}

fn merge_value(written: &mut toml_edit::Value, old: &Value, new: &Value) {
    match (&mut *written, old, new) {
        _ if old == new => {}
        (toml_edit::Value::InlineTable(table), _, Value::Object(new)) => {
            let count = table.len();
            merge_table(table, &keys_in(old), new, false);
            if table.len() != count && !table.to_string().contains('#') {
                table.fmt();
            }
        }
        (toml_edit::Value::Array(items), Value::Array(old), Value::Array(new))
            if items.len() == old.len() && (old.len() == new.len() || old.first().is_some_and(Value::is_array)) =>
        {
            merge_array(items, old, new);
        }
        _ => {
            let decor = written.decor().clone();
            *written = to_toml(new);
            *written.decor_mut() = decor;
        }
    }
}

/// Applies the changes from `old` to `new` to an array. Items are added or removed just before the ending that both
/// share.
fn merge_array(items: &mut Array, old: &[Value], new: &[Value]) {
    let ending = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[..old.len() - ending], &new[..new.len() - ending]);
    items.iter_mut().zip(old.iter().zip(new)).for_each(|(item, (old, new))| merge_value(item, old, new));
    // A comment after an item's comma is kept as the space before the next, so that space stays where it is.
    for index in (new.len()..old.len()).rev() {
        let space = space_before(items, index);
        items.remove(index);
        if space.contains('\n') || index == 0 {
            set_space_before(items, index, &space);
        }
    }
    for (index, value) in new.iter().enumerate().skip(old.len()) {
        let space = space_before(items, index);
        items.insert(index, to_toml(value));
        if let Some((_, indent)) = space.rsplit_once('\n') {
            set_space_before(items, index, &space);
            set_space_before(items, index + 1, &format!("\n{indent}"));
        }
    }
}

/// The whitespace and comments before an item, or before the closing bracket if `index` is past the last item.
fn space_before(items: &Array, index: usize) -> String {
    let space = items.get(index).map_or(Some(items.trailing()), |item| item.decor().prefix());
    space.and_then(|space| space.as_str()).unwrap_or_default().to_owned()
}

fn set_space_before(items: &mut Array, index: usize, space: &str) {
    match items.get_mut(index) {
        Some(item) => item.decor_mut().set_prefix(space),
        None => items.set_trailing(space.trim_end_matches(' ')),
    }
}

fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Object(keys) => {
            toml_edit::Value::InlineTable(keys.iter().map(|(key, value)| (key, to_toml(value))).collect())
        }
        Value::Array(values) => {
            let mut items: Array = values.iter().map(to_toml).collect();
            if values.len() > LONG_LIST {
                items.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n    "));
                items.set_trailing_comma(true);
                items.set_trailing("\n");
            }
            items.into()
        }
        Value::String(text) => text.into(),
        Value::Bool(flag) => (*flag).into(),
        _ => value.as_i64().map_or_else(|| value.as_f64().unwrap_or_default().into(), Into::into),
    }
}

/// A scene file as it was read. Saving applies the changes since then to its text.
#[derive(Clone, Debug)]
pub struct Original {
    pub text: Text,
    pub syntax: Syntax,
    pub scene: Scene,
}
