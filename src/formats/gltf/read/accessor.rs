//! Numbers out of a glTF file's buffers, with every offset checked.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use rustc_hash::FxHashMap;

use super::compressed;
use super::schema::{Accessor, DRACO, MESHOPT, Primitive, Root, index, item};
use crate::files::paths::identity;
use crate::files::text;
use crate::words;

/// A file may point many accessors at the same bytes, but not so many that reading it never ends.
const MOST_NUMBERS: usize = 400_000_000;

/// A file's buffers. Each is read when it is first needed, so one that only holds textures may be missing.
pub struct Buffers<'a> {
    root: &'a Root,
    folder: &'a Path,
    loaded: FxHashMap<usize, Cow<'a, [u8]>>,
    /// The buffer views that meshopt had compressed.
    decoded_views: FxHashMap<usize, Vec<u8>>,
    /// The numbers of each accessor of the Draco primitive that is being read.
    decoded_accessors: FxHashMap<usize, Vec<f64>>,
    numbers: usize,
    /// The files that were read.
    pub files: Vec<PathBuf>,
}

/// The kind of a number: its size in bytes, how it is read, and what stands for 1 where it is normalised.
type Component = (usize, fn(&[u8]) -> f64, f64);

fn component(code: usize) -> Option<Component> {
    Some(match code {
        5120 => (1, |bytes| (bytes[0] as i8).into(), 127.0),
        5121 => (1, |bytes| bytes[0].into(), 255.0),
        5122 => (2, |bytes| i16::from_le_bytes([bytes[0], bytes[1]]).into(), 32_767.0),
        5123 => (2, |bytes| u16::from_le_bytes([bytes[0], bytes[1]]).into(), 65_535.0),
        5125 => (4, |bytes| u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(), 1.0),
        5126 => (4, |bytes| f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(), 1.0),
        _ => return None,
    })
}

impl<'a> Buffers<'a> {
    pub fn new(root: &'a Root, embedded: Option<&'a [u8]>, file: &'a Path) -> Self {
        let embedded = embedded.filter(|_| root.buffers.first().is_some_and(|first| first.uri.is_none()));
        let loaded = embedded.map(|bytes| (0, bytes.into())).into_iter().collect();
        Self {
            root,
            folder: file.parent().unwrap_or(Path::new("")),
            loaded,
            decoded_views: FxHashMap::default(),
            decoded_accessors: FxHashMap::default(),
            numbers: 0,
            files: Vec::new(),
        }
    }

    /// Counts work against the limit, in units of the time that reading one number takes.
    pub fn spend(&mut self, numbers: usize) -> Result<(), String> {
        self.numbers = self.numbers.saturating_add(numbers);
        if self.numbers > MOST_NUMBERS {
            return Err(format!("the file's geometry has more than {} numbers", words::grouped(MOST_NUMBERS)));
        }
        Ok(())
    }

    /// The elements of an accessor, which each have `N` numbers.
    pub fn read<const N: usize>(&mut self, number: usize) -> Result<Vec<[f64; N]>, String> {
        self.elements(number, 0).map_err(|cause| format!("accessor {number}: {cause}"))
    }

    /// The displacements of a morph target for `count` vertices. The file need not hold those that are zero.
    pub fn read_shifts(&mut self, number: usize, count: usize) -> Result<Vec<[f64; 3]>, String> {
        self.elements(number, count).map_err(|cause| format!("accessor {number}: {cause}"))
    }

    fn elements<const N: usize>(&mut self, number: usize, zeros: usize) -> Result<Vec<[f64; N]>, String> {
        let accessor = item(&self.root.accessors, number, "accessor")?;
        let shapes = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let width = shapes.iter().find(|shape| shape.0 == accessor.shape).ok_or("its type is not one of glTF's")?.1;
        if width != N {
            return Err(format!("its elements have {width} numbers, and {N} are needed"));
        }
        if let Some(numbers) = self.decoded_accessors.get(&number) {
            return Ok(numbers.as_chunks().0.into());
        }
        let count = accessor.count.0;
        // With no view, every element that is not sparse is zero. Far more zeros than this would only waste memory.
        let most_without_view = accessor.sparse.as_ref().map_or(0, |it| it.count.0.saturating_add(1 << 16)).max(zeros);
        let mut elements = match accessor.buffer_view {
            Some(_) => self.gather(accessor, accessor, count)?,
            None if count <= most_without_view => Vec::new(),
            None => return Err("it has no data".to_owned()),
        };
        if let Some(sparse) = &accessor.sparse {
            let places = self.gather::<1>(&sparse.indices, &sparse.indices, sparse.count.0)?;
            let values = self.gather(&sparse.values, accessor, sparse.count.0)?;
            self.spend(count * N)?;
            elements.resize(count, [0.0; N]);
            for ([place], value) in places.into_iter().zip(values) {
                *elements.get_mut(place as usize).ok_or("a sparse index is out of range")? = value;
            }
        }
        Ok(elements)
    }

    /// Reads `count` elements. `place` says where they are, and `kind` what type their numbers have.
    fn gather<const N: usize>(
        &mut self,
        place: &Accessor,
        kind: &Accessor,
        count: usize,
    ) -> Result<Vec<[f64; N]>, String> {
        let number = place.buffer_view.ok_or("it has no buffer view")?.0;
        let view = item(&self.root.buffer_views, number, "buffer view")?;
        let (size, read, one) = component(kind.component_type.0).ok_or("its type is not one of glTF's")?;
        let stride = view.byte_stride.unwrap_or_default().0.max(N * size);
        let within_limit = self.spend(count.saturating_mul(N));
        let within_view = self.view(number)?;
        let needed = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(N * size));
        let bytes = within_view.get(place.byte_offset.0..).and_then(|rest| rest.get(..needed));
        let bytes = bytes.ok_or_else(|| format!("it reaches past the end of buffer view {number}"))?;
        within_limit?;
        let value =
            |bytes: &[u8]| if kind.normalized && size < 4 { (read(bytes) / one).max(-1.0) } else { read(bytes) };
        Ok(bytes.chunks(stride).map(|element| std::array::from_fn(|index| value(&element[index * size..]))).collect())
    }

    /// Decodes a primitive if Draco compressed it, so that its attributes can be read. Returns its triangles' corners.
    pub fn decode_draco(&mut self, primitive: &Primitive) -> Result<Option<Vec<[f64; 1]>>, String> {
        self.decoded_accessors.clear();
        let Some(extension) = primitive.extensions.get(DRACO) else { return Ok(None) };
        let mesh =
            compressed::draco(self.view(index(&extension["bufferView"]).ok_or("its Draco data has no buffer view")?)?)?;
        let wanted = primitive
            .attributes
            .iter()
            .filter(|(name, _)| ["POSITION", "JOINTS", "WEIGHTS"].iter().any(|it| name.starts_with(it)));
        for (name, number) in wanted.filter_map(|(name, number)| Some((name, index(number)?))) {
            let Some(id) = index(&extension["attributes"][name]) else { continue };
            let attribute = mesh
                .attribute_by_unique_id(id as u32)
                .ok_or_else(|| format!("its Draco data has no {}", words::quoted(name)))?;
            let (accessor, width) =
                (item(&self.root.accessors, number, "accessor")?, if name == "POSITION" { 3 } else { 4 });
            let one = component(accessor.component_type.0).filter(|_| accessor.normalized).map_or(1.0, |kind| kind.2);
            self.spend(width * mesh.num_points())?;
            let numbers =
                attribute.read_f32s(mesh.num_points(), width).into_iter().map(|number| f64::from(number) / one);
            self.decoded_accessors.insert(number, numbers.collect());
        }
        self.spend(30 * mesh.num_faces())?;
        Ok(Some(mesh.faces().iter().flatten().map(|corner| [f64::from(corner.0)]).collect()))
    }

    pub fn view(&mut self, number: usize) -> Result<&[u8], String> {
        let view = item(&self.root.buffer_views, number, "buffer view")?;
        let Some(extension) = MESHOPT.iter().find_map(|name| view.extensions.get(name)) else {
            return self
                .bytes(number, [view.buffer, view.byte_offset.unwrap_or_default(), view.byte_length].map(|it| it.0));
        };
        if !self.decoded_views.contains_key(&number) {
            let bytes = self
                .bytes(number, ["buffer", "byteOffset", "byteLength"].map(|key| index(&extension[key]).unwrap_or(0)))?;
            let decoded =
                compressed::meshopt(extension, bytes).map_err(|cause| format!("buffer view {number}: {cause}"))?;
            self.spend(decoded.len() / 4)?;
            self.decoded_views.insert(number, decoded);
        }
        Ok(&self.decoded_views[&number])
    }

    fn bytes(&mut self, view: usize, [buffer, offset, length]: [usize; 3]) -> Result<&[u8], String> {
        let whole = self.buffer(buffer).map_err(|cause| format!("buffer {buffer}: {cause}"))?;
        let part = whole.get(offset..).and_then(|rest| rest.get(..length));
        part.ok_or_else(|| format!("buffer view {view} reaches past the end of its buffer"))
    }

    fn buffer(&mut self, number: usize) -> Result<&[u8], String> {
        if !self.loaded.contains_key(&number) {
            let uri = item(&self.root.buffers, number, "buffer")?.uri.as_deref().ok_or("it has no data")?;
            let bytes = self.fetch(uri)?;
            self.loaded.insert(number, bytes.into());
        }
        Ok(&self.loaded[&number])
    }

    pub fn fetch(&mut self, uri: &str) -> Result<Vec<u8>, String> {
        if let Some(data) = uri.strip_prefix("data:") {
            let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
            let encoded = data.split_once(";base64,").ok_or("its data is not base64")?.1;
            return GeneralPurpose::new(&base64::alphabet::STANDARD, config)
                .decode(encoded)
                .map_err(|error| format!("its data is not base64: {error}"));
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        if name.contains(':') || name.starts_with('/') {
            let uri = words::quoted(uri);
            return Err(format!("{uri} is not a path from the file's own folder, and nothing else is read"));
        }
        // Some exporters write a name as it is, even with a percent sign in it.
        let path = Some(self.folder.join(uri)).filter(|plain| !self.folder.join(&name).exists() && plain.exists());
        let path = path.unwrap_or_else(|| self.folder.join(name));
        self.files.push(identity(&path));
        text::read_bytes(&path, text::MAX_MODEL_MEGABYTES).map_err(|error| error.to_string())
    }
}
