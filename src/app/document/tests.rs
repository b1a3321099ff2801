use std::fs;

use fastrand::Rng;

use super::*;
use crate::tests::scenes::{self, contents};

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
