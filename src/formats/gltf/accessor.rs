//! Numbers out of a glTF file's buffers. The crate's own readers trust the file's offsets, so these do not.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf::json::Root;
use gltf::json::accessor::ComponentType;
use gltf::json::validation::Checked;
use rustc_hash::FxHashMap;

use super::item;
use crate::formats::paths::identity;
use crate::formats::text;
use crate::words;

/// A file may point many accessors at the same bytes, but not so many that reading it never ends.
const MOST_NUMBERS: usize = 400_000_000;

/// Each is read when it is first needed, so that one which only holds textures may be missing.
pub struct Buffers<'a> {
    root: &'a Root,
    folder: &'a Path,
    loaded: FxHashMap<usize, Cow<'a, [u8]>>,
    numbers: usize,
    /// The files that were read.
    pub files: Vec<PathBuf>,
}

/// Where the elements of an accessor are.
struct Layout {
    view: usize,
    offset: u64,
    count: u64,
    component: ComponentType,
    is_normalized: bool,
}

impl<'a> Buffers<'a> {
    pub fn new(root: &'a Root, embedded: Option<Cow<'a, [u8]>>, file: &'a Path) -> Self {
        let embedded = embedded.filter(|_| root.buffers.first().is_some_and(|first| first.uri.is_none()));
        let loaded = embedded.map(|bytes| (0, bytes)).into_iter().collect();
        Self { root, folder: file.parent().unwrap_or(Path::new("")), loaded, numbers: 0, files: Vec::new() }
    }

    /// The elements of an accessor, which each have `N` numbers.
    pub fn read<const N: usize>(&mut self, number: usize) -> Result<Vec<[f64; N]>, String> {
        self.elements(number).map_err(|cause| format!("accessor {number}: {cause}"))
    }

    fn elements<const N: usize>(&mut self, number: usize) -> Result<Vec<[f64; N]>, String> {
        let accessor = item(&self.root.accessors, number, "accessor")?;
        let (Checked::Valid(component), Checked::Valid(shape)) = (&accessor.component_type, accessor.type_) else {
            return Err("its type is not one of glTF's".to_owned());
        };
        if shape.multiplicity() != N {
            return Err(format!("its elements have {} numbers, and {N} are needed", shape.multiplicity()));
        }
        let (count, offset) = (accessor.count.0, accessor.byte_offset.map_or(0, |offset| offset.0));
        let layout = |view: usize, offset: u64, count: u64| Layout {
            view,
            offset,
            count,
            component: component.0,
            is_normalized: accessor.normalized,
        };
        let mut elements = match (accessor.buffer_view, &accessor.sparse) {
            (Some(view), _) => self.gather(&layout(view.value(), offset, count))?,
            // All but a few of its elements are then zero, which is no use past this, and the file holds none of them.
            (None, Some(sparse)) if count <= sparse.count.0.saturating_add(1 << 16) => Vec::new(),
            (None, _) => return Err("it has no data, as happens in a compressed file".to_owned()),
        };
        if let Some(sparse) = &accessor.sparse {
            let Checked::Valid(component) = &sparse.indices.component_type else {
                return Err("its sparse indices have no type of glTF's".to_owned());
            };
            let places = layout(sparse.indices.buffer_view.value(), sparse.indices.byte_offset.0, sparse.count.0);
            let places = self.gather::<1>(&Layout { component: component.0, is_normalized: false, ..places })?;
            let values =
                self.gather(&layout(sparse.values.buffer_view.value(), sparse.values.byte_offset.0, sparse.count.0))?;
            elements.resize(count as usize, [0.0; N]);
            for ([place], value) in places.into_iter().zip(values) {
                *elements.get_mut(place as usize).ok_or("a sparse index is out of range")? = value;
            }
        }
        Ok(elements)
    }

    fn gather<const N: usize>(&mut self, layout: &Layout) -> Result<Vec<[f64; N]>, String> {
        let view = item(&self.root.buffer_views, layout.view, "buffer view")?;
        let size = layout.component.size();
        let stride = view.byte_stride.map_or(0, |stride| stride.0).max(N * size);
        self.numbers = self.numbers.saturating_add((layout.count as usize).saturating_mul(N));
        let is_too_much = self.numbers > MOST_NUMBERS;
        let buffer =
            self.buffer(view.buffer.value()).map_err(|cause| format!("buffer {}: {cause}", view.buffer.value()))?;
        let within_view = buffer
            .get(view.byte_offset.map_or(0, |offset| offset.0) as usize..)
            .and_then(|rest| rest.get(..view.byte_length.0 as usize));
        let within_view =
            within_view.ok_or_else(|| format!("buffer view {} reaches past the end of its buffer", layout.view))?;
        let needed = (layout.count as usize)
            .checked_sub(1)
            .map_or(0, |last| last.saturating_mul(stride).saturating_add(N * size));
        let bytes = within_view.get(layout.offset as usize..).and_then(|rest| rest.get(..needed));
        let bytes = bytes.ok_or_else(|| format!("it reaches past the end of buffer view {}", layout.view))?;
        if is_too_much {
            return Err(format!("the file's geometry has more than {} numbers", words::grouped(MOST_NUMBERS)));
        }
        Ok(bytes
            .chunks(stride)
            .map(|element| std::array::from_fn(|index| layout.number(&element[index * size..])))
            .collect())
    }

    fn buffer(&mut self, number: usize) -> Result<&[u8], String> {
        if !self.loaded.contains_key(&number) {
            let uri = item(&self.root.buffers, number, "buffer")?.uri.as_deref().ok_or("it has no data")?;
            let bytes = self.fetch(uri)?;
            self.loaded.insert(number, bytes.into());
        }
        Ok(&self.loaded[&number])
    }

    fn fetch(&mut self, uri: &str) -> Result<Vec<u8>, String> {
        if let Some(data) = uri.strip_prefix("data:") {
            let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
            let encoded = data.split_once(";base64,").ok_or("its data is not base64")?.1;
            return GeneralPurpose::new(&base64::alphabet::STANDARD, config)
                .decode(encoded)
                .map_err(|error| format!("its data is not base64: {error}"));
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        if name.contains(':') || name.starts_with('/') {
            return Err(format!(
                "{} is not a path from the file's own folder, and nothing else is read",
                words::quoted(uri)
            ));
        }
        // Some exporters write a name as it is, even with a percent sign in it.
        let path = Some(self.folder.join(uri)).filter(|plain| !self.folder.join(&name).exists() && plain.exists());
        let path = path.unwrap_or_else(|| self.folder.join(name));
        self.files.push(identity(&path));
        text::read_bytes(&path, text::MAX_MODEL_MEGABYTES).map_err(|error| error.to_string())
    }
}

impl Layout {
    fn number(&self, bytes: &[u8]) -> f64 {
        let (value, most): (f64, f64) = match self.component {
            ComponentType::I8 => ((bytes[0] as i8).into(), 127.0),
            ComponentType::U8 => (bytes[0].into(), 255.0),
            ComponentType::I16 => (i16::from_le_bytes([bytes[0], bytes[1]]).into(), 32_767.0),
            ComponentType::U16 => (u16::from_le_bytes([bytes[0], bytes[1]]).into(), 65_535.0),
            ComponentType::U32 => return u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            ComponentType::F32 => return f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        };
        if self.is_normalized { (value / most).max(-1.0) } else { value }
    }
}
