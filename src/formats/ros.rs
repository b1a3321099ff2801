//! ROS occupancy maps: a YAML file that places an image, and says which of its greys are free.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DAffine2, DVec2, IVec2};
use serde_json::Value;

use super::greys::{self, Pixel};
use super::images;
use crate::files::error::Fault;
use crate::files::paths::{beside, identity};
use crate::files::{FileError, text};
use crate::geometry::Bounds;
use crate::scene::{Agent, Artwork, Content, Import, Level, MAX_COORDINATE, MapFrame, Occupancy, Origin, Suggestion};
use crate::words;

const MAX_BYTES: usize = 1_000_000;
const UNKNOWN_GREY: f64 = 205.0 / 255.0;

struct Map {
    image: String,
    resolution: f64,
    /// The position of the image's lower left corner.
    origin: DVec2,
    /// In radians.
    yaw: f64,
    is_negated: bool,
    /// Whether a pixel's value is its occupancy in percent.
    is_raw: bool,
    free_up_to: f64,
    occupied_above: f64,
}

struct Keys<'a> {
    text: &'a str,
    values: serde_json::Map<String, Value>,
}

/// A fault in the value of `key`, on the line where `text` has it.
fn key_fault(text: &str, key: &str, cause: &str) -> Fault {
    let begins = |line: &str| line.trim_start().to_lowercase().starts_with(key);
    let line = text::filled_lines(text).find(|(_, line)| begins(line)).map(|(number, _)| number);
    Fault { line, ..Fault::whole(format!("{key}: {cause}")) }
}

impl Keys<'_> {
    /// Reads the value of a key, which must be there unless it has a `default`.
    fn get<T>(
        &self,
        key: &str,
        default: Option<T>,
        must_be: &str,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Result<T, Fault> {
        match self.values.iter().find(|(name, value)| name.eq_ignore_ascii_case(key) && !value.is_null()) {
            Some((_, value)) => read(value).ok_or_else(|| {
                key_fault(
                    self.text,
                    key,
                    &format!("must be {must_be}, but is {}", words::printable(&value.to_string())),
                )
            }),
            None => default.ok_or_else(|| Fault::whole(format!("has no '{key}' key, which a ROS map needs"))),
        }
    }
}

fn number(value: &Value) -> Option<f64> {
    // YAML's own spelling is `.nan`, and C++ writes `nan`.
    value.as_f64().or_else(|| value.as_str()?.trim().to_lowercase().replace(".nan", "nan").parse().ok())
}

fn word(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned).trim().to_lowercase()
}

fn parse(text: &str) -> Result<Map, Fault> {
    if text.len() > MAX_BYTES {
        return Err(Fault::whole("is larger than the limit of 1 MB for a ROS map"));
    }
    // OpenCV writes a directive that is not YAML, and editors put in tabs and hard spaces.
    let tidied = text.replacen("%YAML:", "#", 1).replace(['\t', '\u{a0}'], " ");
    let options = serde_saphyr::options! { non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString };
    let document: Value = serde_saphyr::from_str_with_options(&tidied, options).map_err(|error| Fault {
        line: error.location().map(|place| place.line() as usize),
        ..Fault::whole(format!("is not YAML: {}", words::printable(&error.without_snippet().to_string())))
    })?;
    let keys = Keys { text, values: document.as_object().cloned().unwrap_or_default() };

    let image = keys.get("image", None, "the name of a file", |value| value.as_str().map(str::to_owned))?;
    let resolution = keys.get("resolution", None, "a length above 0", |value| {
        number(value).filter(|length| (1e-6..=MAX_COORDINATE).contains(length))
    })?;
    let (origin, yaw) = keys.get("origin", Some((DVec2::ZERO, 0.0)), "[x, y, yaw]", |value| {
        let numbers: Vec<f64> = value.as_array()?.iter().map(number).collect::<Option<_>>()?;
        // map_saver writes -nan for a map that has no orientation.
        let yaw = numbers.get(2).copied().filter(|yaw| !yaw.is_nan()).unwrap_or(0.0);
        let is_sound = numbers.len() <= 3 && numbers.get(..2)?.iter().chain([&yaw]).all(|n| n.abs() <= MAX_COORDINATE);
        is_sound.then(|| (DVec2::new(numbers[0], numbers[1]), yaw))
    })?;
    let is_negated = keys.get("negate", Some(false), "0 or 1", |value| match word(value).as_str() {
        "true" | "yes" => Some(true),
        "false" | "no" => Some(false),
        _ => number(value).filter(|&number| number == 0.0 || number == 1.0).map(|number| number == 1.0),
    })?;
    let is_raw = keys.get("mode", Some(false), "trinary, scale or raw", |value| {
        ["trinary", "scale", "raw"].iter().position(|mode| *mode == word(value)).map(|mode| mode == 2)
    })?;
    let threshold = |key: &str, default: f64| {
        keys.get(key, Some(default), "from 0 to 1", |value| number(value).filter(|share| (0.0..=1.0).contains(share)))
    };
    let (free_up_to, occupied_above) = (threshold("free_thresh", 0.196)?, threshold("occupied_thresh", 0.65)?);
    Ok(Map { image, resolution, origin, yaw, is_negated, is_raw, free_up_to, occupied_above })
}

impl Map {
    /// The path of the image. A map that was copied off a robot still has its old path, so the image is also looked for
    /// beside the YAML file.
    fn image_path(&self, yaml: &Path) -> Result<PathBuf, Fault> {
        let named = beside(yaml, &self.image)?;
        let moved = named.file_name().map(|name| yaml.with_file_name(name));
        Ok(moved.filter(|moved| !named.exists() && moved.exists()).unwrap_or(named))
    }

    fn is_free(&self, lightness: f64, opacity: f64) -> bool {
        let occupancy = if self.is_negated { lightness } else { 1.0 - lightness };
        // Nav2 compares in single precision, which decides a grey that is right on the threshold.
        match self.is_raw {
            true => lightness == 0.0,
            false => opacity == 1.0 && occupancy as f32 <= self.free_up_to as f32 && occupancy <= self.occupied_above,
        }
    }

    /// How a grey is shown. That of unknown ground is shown as such even where the map's threshold makes it free.
    fn occupancy(&self, lightness: f64) -> Occupancy {
        let is_occupied = match self.is_raw {
            true => lightness * 255.0 <= 100.5,
            false if self.is_negated => lightness > self.occupied_above,
            false => 1.0 - lightness > self.occupied_above,
        };
        match self.is_free(lightness, 1.0) {
            true if lightness != UNKNOWN_GREY => Occupancy::Free,
            false if is_occupied => Occupancy::Occupied,
            _ => Occupancy::Unknown,
        }
    }
}

/// What holds the cells that are not unknown. `cells` go row after row, from the top.
fn known_cells(cells: &[Occupancy], size: IVec2) -> Bounds {
    let is_known = |cell: &Occupancy| *cell != Occupancy::Unknown;
    let mut known = Bounds::EMPTY;
    for (row, cells) in cells.rchunks_exact(size.x as usize).enumerate() {
        if let Some((first, last)) = cells.iter().position(is_known).zip(cells.iter().rposition(is_known)) {
            let corners = [[first, row], [last + 1, row + 1]].map(|corner| DVec2::from(corner.map(|it| it as f64)));
            known = known.union(Bounds::of(corners));
        }
    }
    if known.is_empty() { Bounds { min: DVec2::ZERO, max: size.as_dvec2() } } else { known }
}

pub fn read(text: &str, path: &Path, import: &Import) -> Result<Level, Fault> {
    let map = parse(text)?;
    let image_path = map.image_path(path)?;
    let blame = |error: FileError| key_fault(text, "image", &error.to_string());
    let image = images::read(&image_path, images::MAX_PIXELS).map_err(blame)?;
    let size = images::size_of(&image);
    let pixel = |lightness: f64, opacity: f64| Pixel::new(lightness, opacity, !map.is_free(lightness, opacity));
    let pixels: Vec<Pixel> =
        images::map_pixels(&image, pixel).rchunks_exact(size.x as usize).flatten().copied().collect();

    let is_grey_free = map.is_free(UNKNOWN_GREY, 1.0) && !map.is_negated;
    let has_grey = || images::map_pixels(&image, |lightness, _| lightness == UNKNOWN_GREY).contains(&true);
    let note =
        "Grey 205, which map_saver writes for unknown ground, is free by this map's free_thresh. 0.196 would block it.";

    let Map { resolution, origin, yaw, .. } = map;
    let mut frame = MapFrame { size, resolution, origin, yaw, known: Bounds::EMPTY };
    let place = frame.place();
    let seen = |lightness: f64, opacity: f64| match map.is_free(lightness, opacity) {
        true => Occupancy::Free,
        false if opacity < 1.0 => Occupancy::Unknown,
        false => map.occupancy(lightness),
    };
    let known = known_cells(&images::map_pixels(&image, seen), size);
    frame.known = Bounds::of(known.corners().map(|corner| place.transform_point2(corner)));
    let meanings = Box::new(std::array::from_fn(|grey| map.occupancy(grey as f64 / 255.0)));
    let upright = DAffine2::from_scale_angle_translation(DVec2::new(1.0, -1.0), 0.0, DVec2::Y * f64::from(size.y));
    let robot = Agent { radius: 0.2, height: 0.5, max_climb: 0.02, speed: 0.5, ..Agent::default() };
    Ok(Level {
        origin: Origin::Ros,
        map_frame: Some(frame),
        artwork: vec![Artwork {
            content: Arc::new(Content::Scan(image_path.clone(), meanings)),
            frame: Bounds { min: DVec2::ZERO, max: size.as_dvec2() },
            place: place * upright,
        }],
        suggestion: Some(Suggestion { agent: robot, reason: "like a small robot's" }),
        notes: Vec::from_iter((is_grey_free && has_grey()).then(|| note.to_owned())),
        z_points_up: true,
        files: vec![identity(&image_path)],
        ..greys::level(&pixels, size, place, import, "occupied or unknown ground")?
    })
}
