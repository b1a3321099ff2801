//! What the manual says of commands, scenes and itself.

use std::fs;
use std::path::{Path, PathBuf};

use super::{folder_with, run};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let files = docs.filter(|file| file.is_file()).chain([Path::new(ROOT).join("README.md")]);
    files.map(|file| (file.clone(), fs::read_to_string(file).unwrap())).collect()
}

/// Each fenced block of one language, with the text after it.
fn blocks<'a>(text: &'a str, language: &str) -> Vec<(&'a str, &'a str)> {
    let parts: Vec<&str> = text.split("```").collect();
    parts[1..].chunks(2).filter_map(|pair| Some((pair[0].strip_prefix(language)?, pair[1]))).collect()
}

#[test]
fn every_command_works_and_prints_what_is_quoted_after_it() {
    let (folder, mut count) = (folder_with("scenes"), 0);
    for (_, text) in pages() {
        for (block, after) in blocks(&text, "sh") {
            let mut printed = String::new();
            for line in block.lines().filter_map(|line| line.strip_prefix("navscope ")) {
                let command = line
                    .split([' ', '\t'])
                    .take_while(|word| !matches!(*word, ">" | "#"))
                    .collect::<Vec<_>>()
                    .join(" ");
                let done = run(folder.path(), &command);
                assert_eq!(done.status, i32::from(command.starts_with("explain")), "{command}: {}", done.errors);
                (printed, count) = (done.out, count + 1);
            }
            let quoted: Vec<&str> = after.trim_start().lines().map_while(|line| line.strip_prefix("> ")).collect();
            let lines: Vec<&str> = printed.lines().map(str::trim).collect();
            assert!(quoted.is_empty() || lines.join(" ") == quoted.join(" "), "{printed}");
        }
    }
    assert!(count >= 20);
}

#[test]
fn every_scene_passes_its_check() {
    let folder = folder_with("scenes");
    let pages = pages();
    let scenes =
        pages.iter().flat_map(|(_, text)| blocks(text, "toml")).filter(|(block, _)| !block.contains("[dependencies]"));
    for (scene, _) in scenes {
        fs::write(folder.path().join("scenes/example.toml"), scene).unwrap();
        let done = run(folder.path(), "check scenes/example.toml");
        assert_eq!(done.status, 0, "{scene}{}{}", done.out, done.errors);
    }
}

#[test]
fn every_rust_example_is_a_doctest() {
    let library = fs::read_to_string(Path::new(ROOT).join("src/lib.rs")).unwrap();
    for (file, _) in pages().into_iter().filter(|(_, text)| !blocks(text, "rust").is_empty()) {
        assert!(library.contains(&format!("/{}\")]", file.file_name().unwrap().display())), "{}", file.display());
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (file, text) in pages() {
        for target in text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (name, heading) = target.split_once('#').unwrap_or((target, ""));
            let linked = if name.is_empty() { file.clone() } else { file.with_file_name(name) };
            let has_heading = || {
                fs::read_to_string(&linked)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(linked.is_file() && (heading.is_empty() || has_heading()), "{}: {target}", file.display());
        }
    }
}
