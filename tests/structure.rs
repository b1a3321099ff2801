//! The table of modules in docs/architecture.md, held against the code.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn imports_run_down_the_table_and_only_the_app_knows_of_windows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let table = page.split_once("| Module |").unwrap().1.lines().skip(2).take_while(|line| line.starts_with('|'));
    let names = |line: &'_ str| {
        line.split('|').nth(1).unwrap().split('`').skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>()
    };
    let rows: BTreeMap<String, usize> =
        table.enumerate().flat_map(|(row, line)| names(line).into_iter().map(move |name| (name, row))).collect();
    let folders =
        fs::read_dir(root.join("src")).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    assert_eq!(folders.count(), rows.len() + 1, "every module but `testing` is in the table");

    for (module, row) in &rows {
        let is_a_test =
            |file: &PathBuf| file.strip_prefix(root).unwrap().iter().any(|part| part == "tests" || part == "tests.rs");
        for file in sources(&root.join("src").join(module)).into_iter().filter(|file| !is_a_test(file)) {
            let text = fs::read_to_string(&file).unwrap();
            let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            for (other, _) in rows.iter().filter(|(other, other_row)| *other != module && *other_row <= row) {
                assert!(!code.contains(&format!("crate::{other}::")), "{} imports {other}", file.display());
            }
            let has_window_code = ["macroquad", "egui", "rfd::"].iter().any(|name| code.contains(name));
            assert!(module == "app" || !has_window_code, "{}", file.display());
        }
    }
}

#[test]
fn every_file_begins_with_its_job() {
    let files = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let silent: Vec<_> = files.iter().filter(|file| !fs::read_to_string(file).unwrap().starts_with("//! ")).collect();
    assert!(silent.is_empty(), "{silent:?}");
}
