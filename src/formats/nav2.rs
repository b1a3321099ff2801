//! Filter masks for Nav2: what was drawn on a ROS map, as another map with the same cells.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use image::codecs::pnm::{PnmEncoder, PnmSubtype, SampleEncoding};
use image::{GrayImage, Luma};

use super::Written;
use crate::files::{FileError, check_not_a_source, write_atomically};
use crate::geometry::{cycle, lattice};
use crate::scene::{Import, MapFrame, Piece, Role, Scene, Shape};

/// A shape that enters a cell by less than this only touches it. It is more than the lattice's rounding.
const GRAZE: f64 = 0.75 * lattice::STEP;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mask {
    KeepOut,
    /// Its values are percentages of the robot's top speed, and 0 is no limit.
    Speed,
}

/// The ROS map that a mask would be for.
pub fn map_of(scene: &Scene) -> Option<(&Import, MapFrame)> {
    scene.imports.iter().find_map(|import| Some((import, import.level.map_frame?)))
}

/// The path of a mask's image. It is refused if that file is a source of the scene, or belongs to no mask there.
fn image_path(yaml: &Path, scene: &Scene) -> Result<PathBuf, FileError> {
    let image = yaml.with_extension("pgm");
    check_not_a_source(&image, Path::new(""), scene)?;
    if image == yaml {
        Err(FileError::new(yaml, "names the mask's image; name its .yaml file, and the image is written beside it"))
    } else if image.exists() && !yaml.exists() {
        Err(FileError::new(&image, "exists already, and the mask's image would replace it; choose another name"))
    } else {
        Ok(image)
    }
}

impl Mask {
    /// Writes the YAML file and its image. The areas whose names are `shut` are kept out of too.
    pub fn write(self, scene: &Scene, shut: &[String], yaml: &Path) -> Result<Written, FileError> {
        let no_map = "a mask for Nav2 needs a scene that imports a ROS map, whose cells it takes";
        let (map, frame) = map_of(scene).ok_or_else(|| FileError::new(yaml, no_map))?;
        let image_path = image_path(yaml, scene)?;
        let to_cells = (map.in_plan() * frame.place()).inverse();
        let mut image = GrayImage::from_pixel(frame.size.x as u32, frame.size.y as u32, Luma([u8::MAX]));
        let is_of_the_map = |piece: &Arc<Piece>| map.level.pieces.iter().any(|own| Arc::ptr_eq(own, piece));
        for piece in scene.all_pieces().filter(|piece| piece.role == Role::Area || !is_of_the_map(piece)) {
            if let Some(percent) = self.value_of(piece, scene, shut) {
                let grey = (255.0 * (1.0 - percent / 100.0)).round() as u8;
                paint(&piece.shape, to_cells, grey, &mut image);
            }
        }
        image::imageops::flip_vertical_in_place(&mut image);
        write_atomically(&image_path, |out| {
            let encoder = PnmEncoder::new(out).with_subtype(PnmSubtype::Graymap(SampleEncoding::Binary));
            image.write_with_encoder(encoder).map_err(std::io::Error::other)
        })?;
        let name = image_path.file_name().unwrap_or_default().to_string_lossy();
        write_atomically(yaml, |out| out.write_all(self.description(&name, frame).as_bytes()))?;
        let faces = image.iter().filter(|&&grey| grey < u8::MAX).count();
        Ok(Written { faces, losses: self.losses(faces, scene), detour: Vec::new() })
    }

    /// What a piece gives its cells, from 0 to 100.
    fn value_of(self, piece: &Piece, scene: &Scene, shut: &[String]) -> Option<f64> {
        let is_an_area = piece.marks_ground(&scene.agent);
        let is_shut = is_an_area && piece.name.as_ref().is_some_and(|name| shut.contains(name));
        match self {
            Self::KeepOut => (piece.blocks(&scene.agent) || is_shut).then_some(100.0),
            Self::Speed if is_an_area => {
                let cost = scene.cost_of_area(piece);
                Some(if cost > 1.0 { (100.0 / cost).round().max(1.0) } else { 0.0 })
            }
            Self::Speed => None,
        }
    }

    fn description(self, image: &str, frame: MapFrame) -> String {
        let (usage, mode, [free, occupied]) = match self {
            Self::KeepOut => ("A keep-out mask: type 0", "trinary", [0.196, 0.65]),
            Self::Speed => ("A speed mask, in percent: type 1", "scale", [0.0, 1.0]),
        };
        let MapFrame { resolution, origin: DVec2 { x, y }, yaw, .. } = frame;
        // A JSON string is YAML too.
        let image = serde_json::Value::from(image);
        format!(
            "# {usage}, base 0.0 and multiplier 1.0 in Nav2's costmap_filter_info_server.\n\
             image: {image}\nmode: {mode}\nresolution: {resolution:?}\norigin: [{x:?}, {y:?}, {yaw:?}]\nnegate: 0\n\
             occupied_thresh: {occupied:?}\nfree_thresh: {free:?}\n"
        )
    }

    fn losses(self, cells: usize, scene: &Scene) -> Vec<String> {
        let empty = match self {
            Self::KeepOut => "The mask is empty: draw an obstacle where the robot may not go.",
            Self::Speed => "The mask is empty: draw an area with a cost above 1 where the robot must slow down.",
        };
        let erases = self == Self::KeepOut && !scene.erasers().is_empty();
        let erased = "A mask cannot erase, so what your floors clear from the map still blocks the robot.";
        [(cells == 0, empty), (erases, erased)].into_iter().filter(|it| it.0).map(|it| it.1.to_owned()).collect()
    }
}

/// Gives a grey to every cell that any of the shape is in.
fn paint(shape: &Shape, to_cells: DAffine2, grey: u8, image: &mut GrayImage) {
    let graze = (GRAZE * to_cells.x_axis.length()).min(0.25);
    let (width, height) = image.dimensions();
    let cells = |[low, high]: [f64; 2], count: u32| (low + graze) as u32..((high - graze).ceil() as u32).min(count);
    let mut fill = |row: u32, span: [f64; 2]| cells(span, width).for_each(|column| image[(column, row)] = Luma([grey]));
    // Each edge marks the cells that it passes through, and notes where it crosses the middle of a row.
    let mut crossings: Vec<(u32, f64, i32)> = Vec::new();
    for edge in shape.lattice_rings(true).iter().flat_map(|ring| cycle(ring)) {
        let [from, to] = edge.map(|end| to_cells.transform_point2(lattice::unsnap(end)));
        let ([low, high], winding) = if from.y < to.y { ([from, to], 1) } else { ([to, from], -1) };
        let x_at = |y: f64| low.x + (high.x - low.x) * (y - low.y) / (high.y - low.y);
        for row in cells([low.y, high.y], height) {
            let [bottom, middle, top] = [graze, 0.5, 1.0 - graze].map(|rise| f64::from(row) + rise);
            let enters = if low.y < bottom { x_at(bottom) } else { low.x };
            let leaves = if high.y > top { x_at(top) } else { high.x };
            fill(row, [enters.min(leaves), enters.max(leaves)]);
            crossings.extend((low.y <= middle && middle < high.y).then(|| (row, x_at(middle), winding)));
        }
    }
    crossings.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut winding = 0;
    for pair in crossings.windows(2) {
        winding += pair[0].2;
        if winding != 0 {
            fill(pair[0].0, [pair[0].1, pair[1].1]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{Bounds, boolean};

    #[test]
    fn a_shape_marks_just_the_cells_that_it_overlaps() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..60 {
            let place = DAffine2::from_scale_angle_translation(DVec2::splat(0.5), random.f64(), DVec2::splat(-1.0));
            let mut point = || place.transform_point2(DVec2::new(random.f64(), random.f64()) * 16.0 - 2.0);
            let shapes = [Shape::polygon([(); 5].map(|()| point())), Shape::wall([(); 3].map(|()| point()), 0.01)];
            for shape in shapes {
                let mut image = GrayImage::new(12, 10);
                paint(&shape, place.inverse(), 1, &mut image);
                for (column, row, &Luma([grey])) in image.enumerate_pixels() {
                    let corner = DVec2::new(column.into(), row.into());
                    let overlaps = |margin: f64| {
                        let cell = Bounds { min: corner, max: corner + 1.0 }.grown(margin).corners();
                        let cell = cell.map(|corner| lattice::snap(place.transform_point2(corner))).to_vec();
                        !boolean::common(&shape.lattice_rings(true), &[cell]).is_empty()
                    };
                    assert!(if grey == 1 { overlaps(0.005) } else { !overlaps(-0.005) }, "{shape:?} at {corner}");
                }
            }
        }
    }
}
