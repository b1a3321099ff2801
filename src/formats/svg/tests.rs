//! SVG floor plans.

use std::f64::consts::PI;

use crate::testing::files::{assert_area, assert_ground, assert_refused, baked, imported};

fn page(contents: &str) -> String {
    let spaces = r#"xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape""#;
    format!(r#"<svg {spaces} width="80mm" height="10mm" viewBox="0 0 40 20">{contents}</svg>"#)
}

#[test]
fn the_floor_is_the_view_box_or_else_the_page() {
    let view_box = r#"<svg width="5cm" viewBox="-10,100,40,20"><rect x="-8" y="102" width="2" height="3"/></svg>"#;
    let mesh = baked(&[("a.SVG", view_box)]);
    assert_area(&mesh, 794.0, 0.0);
    assert_ground(&mesh, &[[-9.0, 119.0]], &[[-7.0, 103.0], [5.0, 5.0]]);
    let bare_page = r#"<svg xmlns="http://www.w3.org/2000/svg" width="1in" height="10"/>"#;
    assert_area(&baked(&[("a.svg", bare_page)]), 960.0, 0.0);
}

#[test]
fn dark_paint_blocks_and_light_paint_clears_it() {
    let cases = [
        (
            r##"<rect x="2" y="2" width="6" height="5" fill="#345"/><rect x="20" width="9" height="9" fill="#aaa"/>"##,
            30.0,
        ),
        (
            r#"<rect x="2" y="2" width="8" height="8"/><rect x="4" y="4" width="4" height="4" fill="white"/><rect x="5" y="5" width="1" height="1"/>"#,
            49.0,
        ),
        (r#"<rect x="4" y="4" width="10" height="6" fill="white" stroke="black" stroke-width="2"/>"#, 64.0),
        (r#"<path d="M2 2H12V12H2ZM4 4H10V10H4Z" fill-rule="evenodd"/>"#, 64.0),
        (r#"<path d="M2 2H12V12H2ZM4 4H10V10H4Z"/>"#, 100.0),
        (
            r#"<rect width="9" height="9" style="fill:color(display-p3 0.85 0.85 0.85)"/><path d="M0 15H7" style="stroke:color(srgb 0 0 0.2 / 1)"/>"#,
            7.0,
        ),
        (
            r##"<rect width="9" height="9" style="fill:light-dark(rgb(255, 255, 255), #121212)"/><rect width="5" height="5" fill="#fff icc-color(a, 0, 0)"/>"##,
            0.0,
        ),
        (
            r#"<style>svg{--ink: #111; --paper: white}</style><rect width="9" height="9" fill="var(--paper)"/><path d="M0 15H7" stroke="var(--no, var(--ink))"/>"#,
            7.0,
        ),
        (
            r#"<mask id="m" fill="white"><rect x="4" y="4" width="10" height="6"/></mask><rect x="4" y="4" width="10" height="6" fill="none" stroke="black" stroke-width="2" mask="url(#m)"/>"#,
            28.0,
        ),
        (
            r#"<mask id="m"><rect width="9" height="9" fill="white"/><rect width="2" height="2"/></mask><rect width="4" height="4" mask="url(#m)"/>"#,
            12.0,
        ),
        (r#"<rect width="2" height="2" style="transform: translate(50%, 4px) scale(2) rotate(0.25turn)"/>"#, 16.0),
        (
            r#"<rect x="1" y="1" width="2" height="2" style="transform-box: fill-box; transform-origin: center; scale: 3"/>"#,
            25.0,
        ),
        (
            r##"<pattern id="p" width="1" height="1" patternUnits="userSpaceOnUse"><path d="M0 0L1 1" stroke="#000" stroke-width="0.1"/></pattern><rect x="2" y="2" width="6" height="3" fill="url(#p)"/><rect width="40" height="20" fill="url(#p)"/>"##,
            18.0,
        ),
        (
            r##"<pattern id="p" width="1" height="1" patternUnits="userSpaceOnUse"><rect width="1" height="1" fill="#eee"/></pattern><rect width="6" height="3" fill="url(#p)"/>"##,
            0.0,
        ),
        (
            r#"<g transform="scale(10)"><path d="M0 1H1" stroke="black" stroke-width="3.7795" vector-effect="non-scaling-stroke"/></g>"#,
            20.0,
        ),
        (
            r#"<style>g > rect:not(.a){fill:#fff} #b{fill:#000 !important}</style><g><rect width="9" height="9"/><rect id="b" width="2" height="2" style="fill:#fff"/><rect class="a" x="5" width="1" height="1"/></g>"#,
            5.0,
        ),
        (r#"<circle cx="10" cy="10" r="5"/>"#, 25.0 * PI),
        (r#"<path d="M5 5H15" stroke="navy" stroke-width="2" stroke-linecap="round"/>"#, 20.0 + PI),
        (r#"<path d="M0 5H40" stroke="black" stroke-dasharray="3 2"/>"#, 24.0),
        (r#"<path d="M0 5H300000" stroke="black" stroke-dasharray="3 2" stroke-linecap="round"/>"#, 24.0 + 2.0 * PI),
        (r#"<g transform="translate(20 2) scale(2 3)"><line x2="4" transform="rotate(90)" stroke="black"/></g>"#, 24.0),
        (r##"<defs><rect id="a" width="2" height="2"/></defs><use href="#a" x="5"/><use href="#a" y="5"/>"##, 8.0),
        (
            r#"<style>.st0{fill:#fff} .st1{fill:#111}</style><rect class="st0" width="9" height="9"/><rect class="st1" width="2" height="2"/>"#,
            4.0,
        ),
        (
            r#"<clipPath id="c"><rect width="5" height="4"/></clipPath><rect x="2" y="2" width="9" height="9" clip-path="url(#c)"/>"#,
            6.0,
        ),
        (
            r#"<linearGradient id="g"><stop stop-color="black"/><stop offset="1" stop-color="gray"/></linearGradient><rect width="3" height="3" fill="url(#g)"/>"#,
            9.0,
        ),
        (
            r#"<text y="15">WALL</text><rect width="9" height="9" opacity="0.2"/><rect width="9" height="9" display="none"/><image href="/a.png" width="9" height="9"/>"#,
            0.0,
        ),
    ];
    for (contents, blocked) in cases {
        let area = baked(&[("a.svg", &page(contents))]).area();
        assert!((800.0 - blocked - area).abs() < 0.06, "{contents} blocks {}", 800.0 - area);
    }
    let hairline = page(r#"<path d="M9 -1V21" stroke="black" stroke-width="1e-6"/>"#);
    assert_eq!(baked(&[("a.svg", &hairline)]).island_count(), 2);
}

#[test]
fn a_colour_is_light_or_dark_however_it_is_spelt() {
    let light = ["WHITE", "#FFFF", "rgb(100% 100% 100%)", "rgb(255 255 255 / 1)", "hsl(0deg 0% 95%)", "hwb(0 90% 0%)"];
    let light = light.into_iter().chain(["oklch(0.95 0 0)", "lab(95 0 0)", "transparent", "rgba(0, 0, 0, 10%)"]);
    let dark = ["Black", "#123f", "rgb(10% 10% 10%)", "hsl(0.6turn 50% 10%)", "oklab(0.2 0 0)", "currentcolor"];
    for (colour, blocked) in light.map(|colour| (colour, 0.0)).chain(dark.map(|colour| (colour, 6.0))) {
        for paint in [format!("fill='{colour}'"), format!("style='FILL : {colour}'")] {
            let mesh = baked(&[("a.svg", &page(&format!("<rect width='2' height='3' {paint}/>")))]);
            assert_eq!(800.0 - mesh.area(), blocked, "{paint}");
        }
    }
}

#[test]
fn each_of_inkscape_s_pages_is_floor() {
    let pages =
        "<inkscape:page x='0' y='0' width='40' height='20'/><inkscape:page x='50' y='0' width='10' height='20'/>";
    let mesh = baked(&[("a.svg", &page(&format!("<defs>{pages}</defs><rect x='52' y='2' width='2' height='3'/>")))]);
    assert_area(&mesh, 994.0, 0.0);
    assert_ground(&mesh, &[[58.0, 10.0]], &[[45.0, 10.0], [53.0, 3.0]]);
}

#[test]
fn groups_go_by_the_names_that_editors_show() {
    let text = page(
        r#"<g inkscape:label="Outer walls" id="layer1"><rect width="1" height="1"/></g>
        <!-- Generator: Adobe Illustrator --><g id="no_x5F_go_zone_1_" style="display:none"><rect x="5" width="2" height="2" fill="pink" opacity="0.3"/></g>
        <g data-name="Desks &amp; chairs"><rect x="10" width="4" height="4"/><rect x="11" y="1" width="1" height="1" fill="white"/></g>"#,
    );
    let choices = [
        ("", 16.0),
        ("layers = ['outer walls']", 1.0),
        ("exclude = ['layer1']", 15.0),
        ("solid = ['no_go zone']", 20.0),
        ("layers = ['Desks & chairs']", 15.0),
    ];
    choices
        .into_iter()
        .for_each(|(keys, blocked)| assert_area(&imported(keys, &[("a.svg", &text)]), 800.0 - blocked, 0.0));
}

#[test]
fn a_name_that_figma_wrote_byte_by_byte_is_mended() {
    let text = page(r#"<g id="W&#195;&#164;nde"><rect width="2" height="2" fill="pink"/></g>"#);
    assert_area(&imported("layers = ['Wände']", &[("a.svg", &text)]), 796.0, 0.0);
}

#[test]
fn a_bad_plan_is_refused_by_cause() {
    let copies: String = (0..40)
        .map(|level| format!("<g id='g{}'><use href='#g{level}'/><use href='#g{level}'/></g>", level + 1))
        .collect();
    let clip = |level: i32| {
        let shape = format!("<rect width='9' height='9' clip-path='url(#g{level})'/>");
        format!("<clipPath id='g{}'>{shape}{shape}</clipPath>", level + 1)
    };
    let clips: String = (0..40).map(clip).collect();
    let cases = [
        (page(&format!("{clips}<rect width='9' height='9' clip-path='url(#g40)'/>")), "more than 200 MB"),
        (page(&format!("<rect id='g0' width='1' height='1'/>{copies}")), "more than 200 MB"),
        (page("<g id='a'><use href='#a'/></g>"), "a copy of itself"),
        (format!("<!DOCTYPE svg [<!ENTITY a 'x'><!ENTITY b '&a;&a;'>]>{}", page("")), "only plain text"),
        (page("<path id='far' d='M0 0L1e12 1L0 2Z'/>"), "the shape 'far'"),
        (page("<path d='M0 1H9000000' stroke='black' stroke-dasharray='0.1'/>"), "more than 10,000,000 corners"),
        (page("\n<g>"), "line 2: is not well-formed XML"),
        ("<html/>".to_owned(), "not an SVG"),
    ];
    cases.iter().for_each(|(text, words)| assert_refused(&[("a.svg", text)], words));
}

#[test]
fn each_copy_has_the_variables_that_hold_at_its_use() {
    let parts = r##"<defs><rect id="block" width="2" height="5" style="fill: var(--paint, white)"/>
        <symbol id="pair"><use href="#block"/><use href="#block" x="3" style="--paint: black"/></symbol></defs>"##;
    let cases = [
        (r##"<use href="#block" style="--paint: #eee"/><use href="#block" x="9" style="--paint: #111"/>"##, 10.0),
        (r##"<use href="#block" style="--paint: #111"/><use href="#block" x="9"/>"##, 10.0),
        (r##"<g style="--paint: #111"><use href="#pair"/></g><use href="#pair" x="9"/>"##, 30.0),
    ];
    for (uses, blocked) in cases {
        assert_area(&baked(&[("a.svg", &page(&format!("{parts}{uses}")))]), 800.0 - blocked, 0.0);
    }
    let endless = page(r##"<g id="a" style="--x: 1"><use href="#a"/></g>"##);
    assert!(crate::testing::files::opened(&[("a.svg", endless.as_bytes())]).is_err());
}

#[test]
fn a_rule_that_cannot_be_applied_is_named_unless_it_could_change_nothing() {
    let cases = [
        ("g:has(rect) { fill: black }", Some("'g:has(rect)'")),
        ("@import url(walls.css);", Some("'@import url(walls.css)'")),
        ("@media (min-width: 9px) { rect { fill: white } }", Some("'@media (min-width: 9px)'")),
        ("g:has(rect) { cursor: move } rect:hover { fill: red } @media print { rect { fill: red } }", None),
    ];
    for (rules, named) in cases {
        let text = page(&format!(r#"<style>{rules}</style><rect width="2" height="2"/>"#));
        let scene = crate::testing::files::opened(&[("a.svg", text.as_bytes())]).unwrap();
        let notes: Vec<&String> = scene.import_notes().collect();
        assert_eq!(notes.len(), usize::from(named.is_some()), "{notes:?}");
        assert!(named.is_none_or(|named| notes[0].contains(named)), "{notes:?}");
    }
}
