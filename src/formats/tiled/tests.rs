//! Tiled maps. Tiles are 10 pixels square unless a test says otherwise.

use std::f64::consts::PI;
use std::io::Write;

use base64::Engine;
use flate2::write::{GzEncoder, ZlibEncoder};
use serde_json::json;

use crate::testing::files::{assert_area, assert_ground, assert_refused, baked, imported, opened};

const SQUARE: &str = r#"width="4" height="3" tilewidth="10" tileheight="10""#;
/// Tile 1 says nothing, 2 collides, and 3 blocks a small patch near its top left corner.
const TILES: &str = r#"<tileset firstgid="1" tilewidth="10" tileheight="10">
 <tile id="1"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="2"><objectgroup><object x="1" y="3" width="2" height="1"/></objectgroup></tile>
</tileset>"#;

fn map(attributes: &str, contents: &str) -> String {
    format!("<?xml version=\"1.0\"?>\n<map {attributes}>\n{contents}\n</map>")
}

fn layer(name: &str, gids: &str) -> String {
    format!(r#"<layer name="{name}"><data encoding="csv">{gids}</data></layer>"#)
}

fn with_objects(attributes: &str, objects: &str) -> crate::NavMesh {
    baked(&[("a.tmx", &map(attributes, &format!(r#"{TILES}<objectgroup name="Collision">{objects}</objectgroup>"#)))])
}

#[test]
fn every_encoding_reads_the_same_in_both_syntaxes() {
    let gids = [1_u32, 2, 0, 0, 0, 0, 3 | 1 << 31, 0, 0, 0, 0, 2];
    let bytes: Vec<u8> = gids.iter().flat_map(|gid| gid.to_le_bytes()).collect();
    let mut zlib = ZlibEncoder::new(Vec::new(), Default::default());
    let mut gzip = GzEncoder::new(Vec::new(), Default::default());
    zlib.write_all(&bytes).and(gzip.write_all(&bytes)).unwrap();
    let zstd = ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest);
    let mut xml = vec![
        format!("<data encoding='csv'>\n{}\n</data>", gids.map(|gid| gid.to_string()).join(",\n")),
        format!("<data>{}</data>", gids.map(|gid| format!("<tile gid='{gid}'/>")).concat()),
    ];
    let mut layers = vec![json!({"type": "tilelayer", "data": gids})];
    let (zlib, gzip) = (zlib.finish().unwrap(), gzip.finish().unwrap());
    for (name, packed) in [("", bytes.clone()), ("zlib", zlib), ("gzip", gzip), ("zstd", zstd)] {
        let text = base64::engine::general_purpose::STANDARD.encode(packed);
        xml.push(format!("<data encoding='base64' compression='{name}'>\n   {text}\n  </data>"));
        layers.push(json!({"type": "tilelayer", "encoding": "base64", "compression": name, "data": text}));
    }
    let shapes = json!({"objects": [{"x": 1, "y": 3, "width": 2, "height": 1}]});
    let tilesets = [
        json!({"source": "tiles.tsx"}),
        json!({"tilewidth": 10, "tileheight": 10, "tileproperties": {"1": {"collides": true}}, "tiles": {"2": {"objectgroup": shapes}}}),
        json!({"tilewidth": 10, "tileheight": 10, "tiles": [{"id": 1, "properties": [{"name": "collides", "value": true}]}, {"id": 2, "objectgroup": shapes}]}),
    ];
    let json = layers.iter().zip(tilesets.iter().cycle()).map(|(layer, tileset)| {
        json!({"width": 4, "height": 3, "tilewidth": 10, "tileheight": 10, "tilesets": [tileset], "layers": [layer]}).to_string()
    });
    let xml = xml.iter().map(|data| ("a.TMX", map(SQUARE, &format!("{TILES}<layer>{data}</layer>"))));
    for (name, text) in xml.chain(["a.tmj", "a.json"].into_iter().cycle().zip(json)) {
        let mesh = baked(&[(name, &text), ("tiles.tsx", TILES)]);
        assert_area(&mesh, 1200.0 - 202.0, 0.0);
        assert_ground(&mesh, &[[5.0, 5.0], [22.0, 13.5]], &[[15.0, 5.0], [28.0, 13.5], [35.0, 25.0]]);
    }
}

#[test]
fn a_tile_s_shapes_follow_each_of_its_eight_flips() {
    for flags in 0..8_u32 {
        // As the format's manual says: the diagonal flip first, then the horizontal and the vertical one.
        let [x, y] = if flags & 1 == 0 { [2.0, 3.5] } else { [3.5, 2.0] };
        let patch = [if flags & 4 == 0 { x } else { 10.0 - x }, if flags & 2 == 0 { y } else { 10.0 - y }];
        let text =
            map(SQUARE, &format!("{TILES}{}", layer("ground", &format!("{},0,0,0,0,0,0,0,0,0,0,0", 3 | flags << 29))));
        let mesh = baked(&[("a.tmx", &text)]);
        assert_area(&mesh, 1198.0, 0.0);
        assert_ground(&mesh, &[], &[patch]);
    }
}

#[test]
fn each_shape_of_object_blocks_what_it_covers() {
    let capsule = r#"<object x="10" y="10" width="20" height="8"><capsule/></object>"#;
    let triangle = r#"<object x="9" y="9" rotation="180"><polygon points="0,0 6,0 0,4"/></object>"#;
    let cases = [
        (r#"<object x="20" y="5" width="10" height="4" rotation="90"/>"#, 40.0, [18.0, 14.0], [21.0, 6.0]),
        (r#"<object x="10" y="10" width="20" height="8"><ellipse/></object>"#, 40.0 * PI, [29.0, 14.0], [11.0, 10.5]),
        (capsule, 96.0 + 16.0 * PI, [14.0, 10.1], [10.5, 10.5]),
        (triangle, 12.0, [8.0, 8.0], [10.0, 10.0]),
        (r#"<object x="10" y="25" gid="1" width="20" height="5"/>"#, 100.0, [29.0, 21.0], [11.0, 26.0]),
        (r#"<object x="10" y="25" gid="3" width="20" height="20"/>"#, 8.0, [14.0, 12.0], [11.0, 24.0]),
    ];
    for (object, area, blocked, free) in cases {
        let mesh = with_objects(SQUARE, object);
        assert_area(&mesh, 1200.0 - area, 0.005 * area + 0.01);
        assert_ground(&mesh, &[free], &[blocked]);
    }
    let fence = r#"<object x="20" y="-1"><polyline points="0,0 3,15 0,32"/></object>"#;
    assert_eq!(with_objects(SQUARE, fence).island_count(), 2);
    let marks =
        r#"<object x="5" y="5"><point/></object><object x="5" y="5" width="9" height="9"><text>hi</text></object>"#;
    assert_area(&with_objects(SQUARE, marks), 1200.0, 0.0);
}

#[test]
fn groups_pass_on_their_offsets_and_templates_their_shapes() {
    let contents = r#"<group name="my WALLS" offsetx="10"><group offsety="20" visible="0"><objectgroup name="x" offsetx="1">
        <object template="box.tx" x="0" y="0"/><object template="box.tx" x="10" y="0" width="6"/><object template="tile.tj" x="0" y="-10"/>
    </objectgroup></group></group>"#;
    let tile = json!({"type": "template", "tileset": {"firstgid": 7, "source": "tiles.tsx"}, "object": {"gid": 9}})
        .to_string();
    let files = [
        ("box.tx", r#"<template><object width="2" height="3"/></template>"#),
        ("tile.tj", &tile),
        ("tiles.tsx", TILES),
    ];
    let mesh = baked(&[&[("a.tmx", &*map(SQUARE, contents))], &files[..]].concat());
    assert_area(&mesh, 1200.0 - 6.0 - 18.0 - 2.0, 0.0);
    assert_ground(&mesh, &[], &[[12.0, 21.0], [26.0, 22.0], [13.0, 3.5]]);
}

#[test]
fn cells_lie_where_each_layout_draws_them() {
    let hexagons = r#"orientation="hexagonal" hexsidelength="8" tilewidth="16" tileheight="16""#;
    let diamonds = r#"tilewidth="20" tileheight="10" orientation="staggered""#;
    // The area of a cell, and the middle of the one in column 2 and row 1.
    let layouts = [
        (r#"orientation="isometric" tilewidth="20" tileheight="10""#.to_owned(), 100.0, [100.0, 20.0]),
        (format!("{diamonds} staggeraxis='y' staggerindex='odd'"), 100.0, [60.0, 10.0]),
        (format!("{diamonds} staggeraxis='x' staggerindex='even'"), 100.0, [30.0, 20.0]),
        (format!("{hexagons} staggeraxis='y' staggerindex='even'"), 192.0, [40.0, 20.0]),
        (format!("{hexagons} staggeraxis='x' staggerindex='odd'"), 192.0, [32.0, 24.0]),
    ];
    for (layout, cell, [x, y]) in layouts {
        let gids: Vec<&str> = (0..72).map(|index| if index == 10 { "1" } else { "0" }).collect();
        let mesh =
            baked(&[("a.tmx", &map(&format!("width='8' height='9' {layout}"), &layer("solid", &gids.join(","))))]);
        assert_area(&mesh, 71.0 * cell, 0.5);
        assert_ground(&mesh, &[], &[[x - 7.5, y], [x + 7.5, y], [x, y - 4.5], [x, y + 4.5]]);
    }
    // An isometric object is measured in tile heights along both axes, so this one is the same cell.
    let isometric = r#"orientation="isometric" width="8" height="9" tilewidth="20" tileheight="10""#;
    let mesh = with_objects(isometric, r#"<object x="20" y="10" width="10" height="10"/>"#);
    assert_area(&mesh, 7100.0, 0.5);
    assert_ground(&mesh, &[], &[[91.0, 20.0], [109.0, 20.0]]);
}

#[test]
fn an_infinite_map_reaches_as_far_as_its_tiles() {
    let chunks = r#"<chunk x="-4" y="-2" width="2" height="1">0,1</chunk><chunk x="0" y="0" width="2" height="2">2,0,1,0</chunk>"#;
    let mesh =
        baked(&[("a.tmx", &map(&format!("{SQUARE} infinite='1'"), &format!("{TILES}{}", layer("ground", chunks))))]);
    assert_area(&mesh, 1500.0, 0.0);
    assert_ground(&mesh, &[[-29.0, -19.0], [9.0, 19.0]], &[[5.0, 5.0], [-31.0, 0.0]]);
}

#[test]
fn an_infinite_map_s_floor_moves_with_its_layers() {
    let chunk = layer("ground", r#"<chunk x="0" y="0" width="2" height="1">1,2</chunk>"#);
    let text = map(&format!("{SQUARE} infinite='1'"), &format!("{TILES}<group offsetx='160'>{chunk}</group>"));
    let mesh = baked(&[("a.tmx", &text)]);
    assert_ground(&mesh, &[[165.0, 5.0]], &[[5.0, 5.0], [175.0, 5.0]]);
}

#[test]
fn a_tile_s_own_image_gives_its_size_and_is_never_written_over() {
    let tiles = r#"<tileset tilewidth="99" tileheight="99"><tile id="0"><image source="tree.pgm"/>
        <objectgroup><object x="0" y="1" width="1" height="2"/></objectgroup></tile></tileset>"#;
    let text = map("width='1' height='1' tilewidth='10' tileheight='10'", &format!("{tiles}{}", layer("a", "1")));
    let scene = opened(&[("a.tmx", text.as_bytes()), ("tree.pgm", b"P2 1 3 1 0 0 0")]).unwrap();
    assert_ground(&scene.bake().unwrap(), &[[0.5, 7.5]], &[[0.5, 8.5]]);
    assert!(scene.imported_files().any(|file| file.ends_with("tree.pgm")));
}

#[test]
fn layers_are_chosen_made_solid_or_left_out_by_name() {
    let layers = [("Walls", "1,0,0,0"), ("water", "0,1,1,0"), ("props", "0,0,0,3")];
    let contents = TILES.to_owned() + &layers.map(|(name, gids)| layer(name, gids)).concat();
    let text = map("width='4' height='1' tilewidth='10' tileheight='10'", &contents);
    let choices = [
        ("", 298.0),
        ("layers = ['WATER']", 200.0),
        ("solid = ['wat*']", 98.0),
        ("exclude = ['walls']", 398.0),
        ("scale = 0.5", 74.5),
    ];
    choices.into_iter().for_each(|(keys, area)| assert_area(&imported(keys, &[("a.tmx", &text)]), area, 0.0));
    let misspelt = "[[import]]\npath = 'a.tmx'\nsolid = ['watr']";
    assert_refused(&[("s.toml", misspelt), ("a.tmx", &text)], "the nearest is 'water'");

    let unmarked =
        map("width='1' height='1' tilewidth='8' tileheight='8'", &(layer("grass", "1") + &layer("trees", "1")));
    let scene = opened(&[("a.tmx", unmarked.as_bytes())]).unwrap();
    assert!(scene.import_notes().any(|note| note.contains("'grass', 'trees'")));
}

#[test]
fn a_bad_map_is_refused_by_place_and_cause() {
    let bomb = "<layer name='b' width='100000' height='100000'><data encoding='base64' compression='zlib'>eJwDAAAAAAE=</data></layer>";
    let cases = [
        (map(SQUARE, &layer("a", "1,2")), "line 3: layer 'a': its data has 2 tiles"),
        (map(SQUARE, &layer("a", "1,x")), "'x' is not the number of a tile"),
        (map(SQUARE, bomb), "more than 100,000,000 cells"),
        (map(SQUARE, "<layer><data encoding='base64' compression='gzip'>AAAA</data></layer>"), "gzip data is damaged"),
        (map(SQUARE, "<tileset source='gone.tsx'/>"), "gone.tsx: cannot be read"),
        (map(SQUARE, "<tileset source='https://example.com/a.tsx'/>"), "only local files"),
        (map(SQUARE, "<objectgroup><object id='4' x='NaN'/></objectgroup>"), "object 4: x must be a number"),
        (map(SQUARE, &"<group>".repeat(5_000)), "more than 200 elements inside"),
        (map(&format!("{SQUARE} orientation='oblique'"), ""), "'oblique'"),
        (map("width='0' height='3' tilewidth='8' tileheight='8'", ""), "from 1 to 100,000 cells"),
        (map(SQUARE, "")[..80].to_owned(), "not well-formed XML"),
        (TILES.to_owned(), "not a Tiled map"),
    ];
    cases.iter().for_each(|(text, words)| assert_refused(&[("a.tmx", text)], words));
}

#[test]
fn a_map_in_which_only_a_prop_blocks_is_warned_of() {
    let notes = |walls: &str| {
        let map = format!(
            r#"<map width="20" height="1" tilewidth="8" tileheight="8"><layer name="{walls}"><data encoding="csv">1{}</data></layer>
            <objectgroup name="props"><object x="40" width="2" height="2"><properties><property name="collides" type="bool" value="true"/></properties></object></objectgroup></map>"#,
            ",0".repeat(19)
        );
        opened(&[("map.tmx", map.as_bytes())]).unwrap().import_notes().cloned().collect::<String>()
    };
    assert!(notes("Tile Layer 2").contains("--solid: 'Tile Layer 2'") && notes("Walls").is_empty());
}

fn collides(value: bool) -> String {
    format!(r#"<properties><property name="collides" type="bool" value="{value}"/></properties>"#)
}

#[test]
fn a_layer_s_name_may_deny_that_it_blocks() {
    let denials = ["no_collision", "NonSolid", "Not walls", "noCollide", "collision off", "collisionless"];
    let names =
        denials.map(|name| (name, 0.0)).into_iter().chain(["Snow wall", "north walls"].map(|name| (name, 100.0)));
    for (name, blocked) in names {
        let text = map(SQUARE, &format!("{TILES}{}", layer(name, "1,0,0,0,0,0,0,0,0,0,0,0")));
        assert_eq!(1200.0 - baked(&[("a.tmx", &text)]).area(), blocked, "{name}");
    }
}

#[test]
fn an_object_overrules_its_tile_and_a_bridge_opens_only_what_is_under_it() {
    let tile = |gid: u32, value: bool| {
        format!(r#"<object gid="{gid}" x="0" y="10" width="10" height="10">{}</object>"#, collides(value))
    };
    for (gid, value, blocked) in [(2, false, 0.0), (3, false, 0.0), (1, true, 100.0)] {
        let text = map(SQUARE, &format!("{TILES}<objectgroup>{}</objectgroup>", tile(gid, value)));
        assert_area(&baked(&[("a.tmx", &text)]), 1200.0 - blocked, 0.0);
    }
    let tiles = TILES.replace("</tileset>", &format!(r#"<tile id="3">{}</tile></tileset>"#, collides(false)));
    let [water, bridge] = [("water", "0,2,0,0,0,2,0,0,0,2,0,0"), ("deck", "0,0,0,0,0,4,0,0,0,0,0,0")]
        .map(|(name, gids)| layer(name, gids));
    for (layers, islands) in [(format!("{water}{bridge}"), 1), (format!("{bridge}{water}"), 2)] {
        assert_eq!(baked(&[("a.tmx", &map(SQUARE, &format!("{tiles}{layers}")))]).island_count(), islands);
    }
}

#[test]
fn a_class_gives_its_default_from_the_project() {
    let members = [json!({"name": "collides", "type": "bool", "value": true})];
    let project = json!({"propertyTypes": [{"name": "Rock", "type": "class", "members": members}]}).to_string();
    let contents = [
        r#"<tileset firstgid="1" tilewidth="10" tileheight="10"><tile id="0" type="Rock"/></tileset>"#,
        &layer("ground", "1,0,0,0,0,0,0,0,0,0,0,0"),
        r#"<objectgroup><object class="Rock" x="20" width="3" height="2"/>"#,
        &format!(r#"<object type="Rock" x="30" width="5" height="5">{}</object></objectgroup>"#, collides(false)),
    ];
    assert_area(&baked(&[("a.tmx", &map(SQUARE, &contents.concat())), ("game.tiled-project", &project)]), 1094.0, 0.0);
}
