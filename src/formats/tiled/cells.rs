//! A tile layer's data, in each of its encodings.

use std::io::Read;

use base64::Engine;
use glam::IVec2;

use super::node::Node;
use crate::files::error::Fault;
use crate::formats::budget::Budget;
use crate::words;

pub const MAX_SIDE: f64 = 100_000.0;

/// A rectangle of a layer's cells.
pub struct Block {
    corner: IVec2,
    width: usize,
    gids: Vec<u32>,
}

impl Block {
    /// The cells that are not empty.
    pub fn cells(&self) -> impl Iterator<Item = (IVec2, u32)> {
        let place = |index: usize| self.corner + IVec2::new((index % self.width) as i32, (index / self.width) as i32);
        self.gids.iter().enumerate().filter(|(_, gid)| **gid != 0).map(move |(index, &gid)| (place(index), gid))
    }
}

pub fn size_of(node: Node, default: IVec2) -> Result<IVec2, Fault> {
    let side =
        |key: &str, default: i32| Ok(node.number_within(key, 0.0..=MAX_SIDE)?.map_or(default, |side| side as i32));
    Ok(IVec2::new(side("width", default.x)?, side("height", default.y)?))
}

/// One block for a finite map, and one for each chunk of an infinite one.
pub fn blocks_of(layer: Node, map_size: IVec2, is_infinite: bool, budget: &mut Budget) -> Result<Vec<Block>, Fault> {
    let data = if let Node::Xml(_) = layer { layer.child("data") } else { Some(layer) };
    let Some(data) = data else { return Ok(Vec::new()) };
    let encoding = data.text("encoding").unwrap_or_default();
    let compression = data.text("compression").unwrap_or_default();
    let mut block = |holder: Node, corner: IVec2, size: IVec2| {
        let count = size.x as usize * size.y as usize;
        budget.spend(count)?;
        let gids = decode(holder, encoding, compression, count).map_err(|cause| holder.fault(cause))?;
        match gids.len() {
            0 if is_infinite => {}
            found if found < count => {
                let found = words::counted(found, "tile");
                return Err(holder.fault(format!("its data has {found}, but its size is {} by {}", size.x, size.y)));
            }
            found if found > count => {
                return Err(holder.fault(format!("its data has more tiles than its size of {} by {}", size.x, size.y)));
            }
            _ => {}
        }
        Ok(Block { corner, width: size.x as usize, gids })
    };
    let chunks = data.list(&["chunk"], "chunks");
    if chunks.is_empty() {
        return Ok(vec![block(data, IVec2::ZERO, size_of(layer, map_size)?)?]);
    }
    let placed = |chunk: Node| {
        block(chunk, chunk.pair(["x", "y"], Default::default())?.as_ivec2(), size_of(chunk, IVec2::ZERO)?)
    };
    chunks.into_iter().map(placed).collect()
}

/// The gids of a layer or a chunk. Nothing is allocated by `count`, which the file may overstate.
fn decode(holder: Node, encoding: &str, compression: &str, count: usize) -> Result<Vec<u32>, String> {
    let stray = |word: &str| format!("{} is not the number of a tile", words::quoted(word));
    let text: String = match holder {
        Node::Json(value) => match &value["data"] {
            serde_json::Value::Array(items) => {
                let gid =
                    |item: &serde_json::Value| item.as_f64().and_then(to_gid).ok_or_else(|| stray(&item.to_string()));
                return items.iter().map(gid).collect();
            }
            other => other.as_str().unwrap_or_default().to_owned(),
        },
        Node::Xml(node) => node.children().filter(|child| child.is_text()).filter_map(|child| child.text()).collect(),
    };
    let gid = |word: &str| word.parse().ok().or_else(|| to_gid(word.parse().ok()?)).ok_or_else(|| stray(word));
    match encoding.trim().to_lowercase().as_str() {
        "" => holder.list(&["tile"], "").iter().map(|tile| gid(tile.text("gid").unwrap_or("0").trim())).collect(),
        "csv" => text.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty()).map(gid).collect(),
        "base64" => {
            let packed: String = text.split_whitespace().collect();
            let packed = base64::engine::general_purpose::STANDARD_NO_PAD.decode(packed.trim_end_matches('='));
            let bytes =
                decompress(&packed.map_err(|_| "its data is not base64")?, compression, 4 * (count as u64 + 1))?;
            Ok(bytes.as_chunks().0.iter().map(|&gid| u32::from_le_bytes(gid)).collect())
        }
        _ => Err(format!("its encoding is {}, but only csv and base64 are known", words::quoted(encoding))),
    }
}

/// Some programs write a flipped tile as a negative number.
fn to_gid(number: f64) -> Option<u32> {
    (number.fract() == 0.0 && (f64::from(i32::MIN)..=f64::from(u32::MAX)).contains(&number))
        .then_some(number as i64 as u32)
}

fn decompress(packed: &[u8], compression: &str, most_bytes: u64) -> Result<Vec<u8>, String> {
    let broken = || format!("its {compression} data is damaged or cut short");
    let stream: Box<dyn Read> = match compression.trim().to_lowercase().as_str() {
        "" => Box::new(packed),
        _ if packed.is_empty() => Box::new(packed),
        "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        "gzip" => Box::new(flate2::bufread::GzDecoder::new(packed)),
        "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(packed).map_err(|_| broken())?),
        _ => {
            let name = words::quoted(compression);
            return Err(format!("its compression is {name}, but only zlib, gzip and zstd are known"));
        }
    };
    let mut bytes = Vec::new();
    stream.take(most_bytes).read_to_end(&mut bytes).map_err(|_| broken())?;
    Ok(bytes)
}
