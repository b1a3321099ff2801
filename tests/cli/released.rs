//! The flags and the JSON of the first release, which every later one keeps.

use serde_json::Value;

use super::{folder_with, run};

/// Whether `new` has every key of `old`, with a value of the same type.
fn has_shape_of(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| has_shape_of(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            old.first().is_none_or(|old| new.first().is_some_and(|new| has_shape_of(new, old)))
        }
        _ => std::mem::discriminant(new) == std::mem::discriminant(old),
    }
}

#[test]
fn every_report_keeps_its_keys() {
    let folder = folder_with("tests/release/v1");
    for line in include_str!("../release/v1/reports.txt").lines() {
        let (command, report) = line.split_once(" => ").unwrap();
        let done = run(&folder.path().join("tests/release/v1"), command);
        let [new, old] = [&done.out, report].map(|text| serde_json::from_str(text).expect(command));
        assert!(has_shape_of(&new, &old), "{command}: {new}");
    }
}

#[test]
fn every_command_keeps_its_flags_and_their_values() {
    for line in include_str!("../release/v1/flags.txt").lines() {
        let (command, words) = line.split_once(": ").unwrap();
        let help = run(&std::env::temp_dir(), &format!("{} --help", command.trim_start_matches("navscope"))).out;
        let known: Vec<&str> = help.split(|c: char| c.is_whitespace() || ",:[]".contains(c)).collect();
        words.split(' ').for_each(|word| assert!(known.contains(&word), "{command} {word}"));
    }
}
