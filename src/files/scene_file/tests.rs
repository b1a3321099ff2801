//! Saving scenes, with their comments kept.

use std::fs;

use fastrand::Rng;

use crate::files::save_scene;
use crate::open::{Opened, open_with};
use crate::testing::scenes::{self, contents};
use crate::{Piece, PieceId, Scene, Shape};

const COMMENTED: &str = "# A level, and a note about all of it.

# The crate.
[[obstacle]]
name = 'crate'
box = { center = [6.0, 4], size = [4, 2] }  # heavy

[agent]
radius = 0.5   # the default, spelt out

[[floor]]
polygon = [
    [0, 0],   # north-west
    [30, 0],
    [30, 2e1],
]

# The well.
[[obstacle]]
circle.center = [12, 9]
circle.radius = 1.5
# The end.
";

fn resaved(text: &str, edit: impl FnOnce(&mut Scene)) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.toml");
    fs::write(&path, text).unwrap();
    let mut opened = open(&path);
    edit(&mut opened.scene);
    save_scene(&opened.scene, opened.original.as_ref(), &path).unwrap();
    assert_eq!(contents(&Scene::open(&path).unwrap()), contents(&opened.scene));
    fs::read_to_string(&path).unwrap()
}

#[test]
fn saving_and_opening_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let inline = "floor = [{ box = { center = [0, 0], size = [9, 9] } }]\nobstacle = []\nagent = { radius = 1 }\nagents.imp.radius = 0.1\nbake.tile_size = 4\n";
    for seed in 0..90 {
        let mut random = Rng::with_seed(seed);
        let first = folder.path().join("first.toml");
        fs::write(
            &first,
            [COMMENTED, inline, "[[floor]]\ncircle = { center = [0, 0], radius = 9 }"][seed as usize % 3],
        )
        .unwrap();
        let mut opened = open(&first);
        for name in ["a.toml", "b.toml", "c.json", "d.toml"] {
            (0..10).for_each(|_| scenes::edit(&mut opened.scene, &mut random));
            let path = folder.path().join(name);
            save_scene(&opened.scene, opened.original.as_ref(), &path).unwrap();
            let again = open(&path);
            assert_eq!(contents(&again.scene), contents(&opened.scene), "seed {seed}, {name}");
            opened = if random.bool() { again } else { opened };
        }
    }
}

#[test]
fn a_save_changes_only_what_was_edited() {
    assert_eq!(resaved(COMMENTED, |_| {}), COMMENTED);
    assert_eq!(resaved(&COMMENTED.replace('\n', "\r\n"), |_| {}), COMMENTED.replace('\n', "\r\n"));
    let roomy = format!("{COMMENTED}[explore]  # for the server\nmemory = 512\n");
    assert!(resaved(&roomy, |scene| scene.explore = Default::default()).contains("# for the server"));
    let moved = resaved(COMMENTED, |scene| {
        scene.agent.radius = 0.25;
        scene.replace(PieceId(0), Piece::floor(Shape::polygon([[0.0, -1.0], [30.0, 0.0], [30.0, 20.0]])));
        scene.replace(PieceId(1), Piece::obstacle(Shape::rectangle([6.0, 4.5], [4.0, 2.0], 0.0)).named("crate"));
    });
    assert_eq!(
        moved,
        COMMENTED.replace("= 0.5 ", "= 0.25 ").replace("[0, 0]", "[0, -1]").replace("[6.0, 4]", "[6.0, 4.5]")
    );
}

#[test]
fn removing_a_shape_takes_its_own_comment_and_no_other() {
    let saved = resaved(COMMENTED, |scene| scene.remove(PieceId(1)));
    let comments: Vec<&str> = saved.lines().filter_map(|line| Some(line.split_once("# ")?.1)).collect();
    assert_eq!(
        comments,
        ["A level, and a note about all of it.", "the default, spelt out", "north-west", "The well.", "The end."]
    );
}

#[test]
fn comments_stay_with_their_shape_and_their_vertex() {
    let as_area = resaved(COMMENTED, |scene| {
        scene.replace(PieceId(1), Piece { role: crate::Role::Area, ..scene.piece(PieceId(1)).unwrap().clone() })
    });
    assert_eq!(as_area, COMMENTED.replacen("[[obstacle]]", "[[area]]", 1));

    let text = "[[floor]]\npolygon = [\n  [0, 0], # a\n  [9, 0], # b\n  [9, 9], # c\n  [0, 9], # d\n]\n";
    let with = |ring: &[[f64; 2]]| {
        resaved(text, |scene| scene.replace(PieceId(0), Piece::floor(Shape::polygon(ring.iter().copied()))))
    };
    assert_eq!(with(&[[0.0, 0.0], [9.0, 9.0], [0.0, 9.0]]), text.replace("  [9, 0], # b\n", ""));
    assert_eq!(with(&[[0.0, 0.0], [9.0, 0.0], [9.0, 9.0]]), text.replace("  [0, 9], # d\n", ""));
    assert_eq!(
        with(&[[0.0, 0.0], [5.0, 1.0], [9.0, 0.0], [9.0, 9.0], [0.0, 9.0]]),
        text.replace("# a\n", "# a\n  [5, 1],\n")
    );
}

#[test]
fn a_level_saved_elsewhere_still_finds_its_source_and_never_replaces_it() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("scenes")).unwrap();
    let (level, first, second) =
        (folder.path().join("a.map"), folder.path().join("a.toml"), folder.path().join("scenes/b.toml"));
    fs::write(&level, "type octile\nheight 1\nwidth 3\nmap\n..@\n").unwrap();
    save_scene(&Scene::open(&level).unwrap(), None, &first).unwrap();
    let opened = open(&first);
    save_scene(&opened.scene, opened.original.as_ref(), &second).unwrap();
    assert!(fs::read_to_string(&second).unwrap().contains("path = \"../a.map\""));
    assert_eq!(Scene::open(&second).unwrap().bake().unwrap().area(), opened.scene.bake().unwrap().area());

    fs::write(&second, "[[import]]\npath = '../a.toml'").unwrap();
    assert!(
        save_scene(&Scene::open(&second).unwrap(), None, &first)
            .unwrap_err()
            .to_string()
            .contains("the scene imports it")
    );
}

fn open(path: &std::path::Path) -> Opened {
    open_with(path, &Default::default(), Default::default()).unwrap()
}
