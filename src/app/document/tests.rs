//! Undo, reloading and drafts.

use std::fs;

use fastrand::Rng;

use super::*;
use crate::testing::scenes::{self, contents};

const ROOM: &str = "[[floor]]\nbox = { center = [12, 12], size = [24, 24] }\n";
const WELL: &str = "[[obstacle]]\ncircle = { center = [5, 5], radius = 1 }\n";

#[test]
fn undoing_everything_restores_the_scene_and_redoing_brings_it_back() {
    for seed in 0..50 {
        let mut random = Rng::with_seed(seed);
        let mut document = Document::new(Opened::from_toml("room", ROOM, &[]).unwrap(), "room".into(), None);
        let first = contents(&document.scene);
        for _ in 0..40 {
            match random.u8(..6) {
                0 => document.undo(),
                1 => document.redo(),
                2 => document.settle(),
                _ => scenes::edit(&mut document.scene, &mut random),
            }
        }
        let (last, mut undone) = (contents(&document.scene), 0);
        while document.can_undo() {
            document.undo();
            undone += 1;
        }
        assert!(contents(&document.scene) == first && !document.has_unsaved_edits(), "seed {seed}");
        (0..undone).for_each(|_| document.redo());
        assert_eq!(contents(&document.scene), last, "seed {seed}");
    }
}

#[test]
fn a_reload_keeps_a_moved_slider_and_never_replaces_an_edit() {
    let folder = tempfile::tempdir().unwrap();
    let (path, part) = (folder.path().join("level.toml"), folder.path().join("part.toml"));
    let reread = |text: &str, imported: &str| {
        fs::write(&path, format!("{ROOM}[[import]]\npath = 'part.toml'\n{text}")).unwrap();
        fs::write(&part, imported).unwrap();
        Document::open(&path).unwrap()
    };
    let mut document = reread("", "");
    document.scene.agent.radius = 0.25;
    assert_eq!(document.reload(reread(WELL, ""), false), Reloaded::Done);
    assert_eq!((document.scene.pieces().count(), document.agent().radius), (2, 0.25));
    assert_eq!(document.reload(reread("[agent]\nradius = 2", ""), false), Reloaded::Conflict);

    document.scene.remove(crate::PieceId(1));
    assert_eq!(document.reload(reread(&WELL.repeat(2), ""), false), Reloaded::Conflict);
    assert_eq!(document.reload(reread(WELL, &WELL.repeat(3)), true), Reloaded::Done);
    assert_eq!((document.scene.pieces().count(), document.scene.all_pieces().count()), (1, 4));
}

#[test]
fn a_draft_restores_any_edits_and_saves_as_they_would_have() {
    let folder = tempfile::tempdir().unwrap();
    let [scene, level, draft, out] = ["a.toml", "a.map", "draft", "out.toml"].map(|name| folder.path().join(name));
    fs::write(&scene, format!("# Mine.\r\n{ROOM}# A well.\r\n{WELL}[[import]]\npath = 'a.map'\n")).unwrap();
    fs::write(&level, "type octile\nheight 1\nwidth 2\nmap\n.@\n").unwrap();
    let lighthouse = BUILTINS.iter().find(|builtin| builtin.title == "Lighthouse").unwrap();
    for seed in 0..45 {
        let mut random = Rng::with_seed(seed);
        let opened = [Document::open(&scene), Document::open(&level), Document::of_builtin(lighthouse)];
        let mut document = opened.into_iter().nth(seed as usize % 3).unwrap().unwrap();
        (0..12).for_each(|_| scenes::edit(&mut document.scene, &mut random));
        Draft::of(&document).write(&draft).unwrap();
        let mut restored = Draft::restore(&draft).unwrap();
        assert_eq!(
            (contents(&restored.scene), restored.path()),
            (contents(&document.scene), document.path()),
            "seed {seed}"
        );
        assert!(restored.has_unsaved_edits() && restored.title == document.title, "seed {seed}");
        let saved = [&mut document, &mut restored]
            .map(|document| document.save(&out).map(|()| fs::read_to_string(&out).unwrap()));
        assert_eq!(saved[0], saved[1], "seed {seed}");
    }
}

#[test]
fn a_draft_outlives_its_file_and_its_last_floor() {
    let folder = tempfile::tempdir().unwrap();
    let [scene, draft] = ["a.toml", "draft"].map(|name| folder.path().join(name));
    fs::write(&scene, format!("{ROOM}{WELL}")).unwrap();
    let mut document = Document::open(&scene).unwrap();
    document.scene.remove(crate::PieceId(0));
    Draft::of(&document).write(&draft).unwrap();
    fs::remove_file(&scene).unwrap();
    let restored = Draft::restore(&draft).unwrap();
    assert!(restored.scene.pieces().count() == 1 && restored.has_unsaved_edits() && restored.path() == Some(&*scene));
}

#[test]
fn a_draft_and_the_settings_of_the_first_release_are_read_whole() {
    use crate::files::tests::{fixture, holds};
    let restored = Draft::restore(&fixture("draft.toml")).unwrap();
    assert!(restored.scene.pieces().count() == 2 && restored.has_unsaved_edits());
    let settings: serde_json::Value = serde_json::from_slice(&fs::read(fixture("settings.json")).unwrap()).unwrap();
    let prefs: crate::app::prefs::Prefs = serde_json::from_value(settings.clone()).unwrap();
    assert!(holds(&serde_json::to_value(prefs).unwrap(), &settings));
}
