//! Writing TOML by applying the changes since a file was read to that file's own text.

use serde_json::{Map, Value};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, TableLike};

use super::{Original, convert};
use crate::scene::{Role, Scene};

const LISTS: [&str; 6] = ["import", "floor", "obstacle", "area", "link", "probe"];
/// A list with more items than this gets a line for each.
const LONG_LIST: usize = 8;

type Keys = Map<String, Value>;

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
    let mut orphans = Vec::new();
    for (key, old, new) in lists.into_iter().filter(|(_, old, new)| old != new) {
        merge_list(document.entry(key).or_insert(Item::ArrayOfTables(ArrayOfTables::new())), &old, &new, &mut orphans);
    }
    orphans.sort();
    orphans.into_iter().rev().for_each(|(position, comment)| adopt(&mut document, position, &comment));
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

/// A comment just above a removed table goes with it. One set off by a blank line is about more, and is an orphan.
fn merge_list(list: &mut Item, old: &[(usize, Value)], new: &[(usize, Value)], orphans: &mut Vec<(isize, String)>) {
    let position = |entries: &[(usize, Value)], id: usize| entries.binary_search_by_key(&id, |entry| entry.0).ok();
    match list {
        Item::ArrayOfTables(tables) => {
            let mut written: Vec<Option<Table>> = std::mem::take(tables).into_iter().map(Some).collect();
            for (id, value) in new {
                let known = position(old, *id).and_then(|index| Some((written.get_mut(index)?.take()?, &old[index].1)));
                let (mut table, before) = known.unwrap_or((Table::new(), &Value::Null));
                merge_table(&mut table, &keys_in(before), &keys_in(value), false);
                tables.push(table);
            }
            for table in written.into_iter().flatten() {
                let above = table
                    .decor()
                    .prefix()
                    .and_then(|prefix| prefix.as_str()?.rsplit_once("\n\n"))
                    .map(|(above, _)| above);
                orphans.extend(
                    above
                        .filter(|above| above.contains('#'))
                        .map(|above| (table.position().unwrap_or(0), format!("{above}\n"))),
                );
            }
        }
        Item::Value(toml_edit::Value::Array(items)) => {
            let written: Vec<toml_edit::Value> = items.iter().cloned().collect();
            items.clear();
            for (id, value) in new {
                match position(old, *id).and_then(|index| Some((written.get(index)?.clone(), &old[index].1))) {
                    Some((mut item, before)) => {
                        merge_value(&mut item, before, value);
                        items.push_formatted(item);
                    }
                    None => items.push(to_toml(value)),
                }
            }
        }
        _ => {}
    }
}

/// Puts a comment above the first table that comes after `position`.
fn adopt(document: &mut DocumentMut, position: isize, comment: &str) {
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

/// New tables get headers if `as_sections`, and are otherwise written inline.
fn merge_table(table: &mut dyn TableLike, old: &Keys, new: &Keys, as_sections: bool) {
    for (key, before) in old.iter().filter(|(key, _)| !new.contains_key(*key)) {
        match table.get_mut(key).and_then(Item::as_table_like_mut) {
            // A section stays, with its comments and whatever it spells out that is a default.
            Some(section) if key == "bake" => merge_table(section, &keys_in(before), &Keys::new(), false),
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
        (toml_edit::Value::InlineTable(table), _, Value::Object(new)) => merge_table(table, &keys_in(old), new, false),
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

/// Items are added or removed just before the ending that the two lists share.
fn merge_array(items: &mut Array, old: &[Value], new: &[Value]) {
    let ending = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[..old.len() - ending], &new[..new.len() - ending]);
    items.iter_mut().zip(old.iter().zip(new)).for_each(|(item, (old, new))| merge_value(item, old, new));
    for index in (new.len()..old.len()).rev() {
        items.remove(index);
    }
    for (index, value) in new.iter().enumerate().skip(old.len()) {
        items.insert(index, to_toml(value));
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
