//! Finding a project's files by their uids, which stay when a file is moved or renamed.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{binary, syntax};
use crate::files::{extension_of, text};

/// Godot's own digits, which lack `z` and `9`.
const DIGITS: &[u8; 34] = b"abcdefghijklmnopqrstuvwxy012345678";
/// A project's folders are searched no further than this many files.
const MOST_FILES: usize = 500_000;
/// A file's uid is within this many bytes of its start, even after the sizes of its packed blocks.
const HEAD_BYTES: u64 = 128 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Uid(pub u64);

impl Uid {
    pub fn parse(text: &str) -> Option<Self> {
        let mut number = 0_u64;
        for letter in text.strip_prefix("uid://")?.bytes() {
            let digit = match letter {
                b'a'..=b'z' => letter - b'a',
                b'0'..=b'9' => letter - b'0' + 25,
                _ => return None,
            };
            number = number.wrapping_mul(DIGITS.len() as u64).wrapping_add(digit.into());
        }
        Some(Self(number & u64::MAX >> 1))
    }

    /// That of a scene or a resource.
    pub fn of_file(file: &Path) -> Option<Self> {
        let mut head = Vec::new();
        file.is_file().then(|| File::open(file)?.take(HEAD_BYTES).read_to_end(&mut head))?.ok()?;
        if binary::is_binary(&head) {
            return binary::uid_of(&head);
        }
        let text = text::decode(&head).content;
        let sections = syntax::parse(text.lines().find(|line| line.trim_start().starts_with('['))?).ok()?;
        Self::parse(sections.first()?.header.get("uid")?.text()?)
    }
}

impl std::fmt::Display for Uid {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let base = DIGITS.len() as u64;
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest / base).filter(|&rest| rest > 0));
        let digits: Vec<char> = rests.map(|rest| DIGITS[(rest % base) as usize].into()).collect();
        write!(out, "uid://{}", String::from_iter(digits.into_iter().rev()))
    }
}

/// Like Godot, it passes over hidden folders, and those with a `.gdignore`.
pub fn files_by_uid(project: &Path) -> FxHashMap<Uid, PathBuf> {
    let mut found = FxHashMap::default();
    let mut folders = vec![project.to_owned()];
    let mut left = MOST_FILES;
    while let Some(folder) = folders.pop() {
        let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().take(left).collect();
        left -= entries.len();
        entries.sort_by_key(|entry| entry.file_name());
        for entry in entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
            let path = entry.path();
            if entry.file_type().is_ok_and(|sort| sort.is_dir()) {
                folders.extend((!path.join(".gdignore").exists()).then_some(path));
            } else if is_a_scene_or_resource(&path)
                && let Some(uid) = Uid::of_file(&path)
            {
                found.entry(uid).or_insert(path);
            }
        }
    }
    found
}

pub fn is_a_scene_or_resource(file: &Path) -> bool {
    ["tscn", "tres", "res"].contains(&&*extension_of(file))
}
