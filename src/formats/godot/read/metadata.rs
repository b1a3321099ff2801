//! The areas and links that navscope wrote into a resource.

use serde_json::json;

use super::syntax::{Keys, Value, point};
use crate::files::error::Fault;
use crate::formats::export::extras::Extras;

pub fn read(resource: &Keys, is_3d: bool) -> Result<Extras, Fault> {
    let entries = |list: &str, keys: &[&str]| -> Vec<serde_json::Value> {
        let spelt = |key: &str, value: &Value| match value {
            Value::Number(number) => json!(number),
            Value::Text(word) if key == "two_way" => json!(word == "true"),
            Value::Text(text) => json!(text),
            Value::List(..) if key == "polygons" => {
                value.numbers().into_iter().flatten().map(|it| it as usize).collect()
            }
            Value::List(..) => json!(
                value
                    .numbers()
                    .filter(|it| it.len() == 2 + usize::from(is_3d))
                    .and_then(|it| Some(point(&it)?.to_array()))
            ),
        };
        let entry = |entry: &Value| {
            keys.iter()
                .map(|&key| Some((key.to_owned(), spelt(key, entry.get(key)?))))
                .collect::<Option<serde_json::Map<_, _>>>()
        };
        // Entries with other keys are somebody else's metadata.
        resource.get(list).map_or(&[][..], Value::items).iter().filter_map(entry).map(Into::into).collect()
    };
    let areas = entries("metadata/areas", &["name", "cost", "polygons"]);
    let links = entries("metadata/links", &["name", "from", "to", "two_way", "cost"]);
    serde_json::from_value(json!({"areas": areas, "links": links}))
        .map_err(|error| Fault::whole(format!("its metadata: {error}")))
}
