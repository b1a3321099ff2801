//! Godot's binary resources, as the sections that their text would have.
//!
//! ```text
//! RSRC, header, names of keys, external resources, where each own resource is, those resources
//! RSCC, method, size of a block, size in all, packed size of each block, the blocks (all of the above but RSRC)
//! ```

use std::borrow::Cow;

use super::packed;
use super::syntax::{Keys, MOST_DEPTH, Section, Value};
use super::uid::Uid;
use crate::files::error::Fault;
use crate::files::text::MAX_FILE_MEGABYTES;

const NEWEST_VERSION: u32 = 6;
const ZSTD: u32 = 2;
/// The header's flags.
const HAS_NAMED_IDS: u32 = 1;
const HAS_UIDS: u32 = 2;
const HAS_DOUBLES: u32 = 4;
const HAS_SCRIPT_CLASS: u32 = 8;
const RESERVED_BYTES: usize = 44;
/// On a count, it marks a shared list. On a key's number, a name that follows.
const HIGH_BIT: u32 = 1 << 31;
const MOST_BYTES: usize = MAX_FILE_MEGABYTES as usize * 1_000_000;

type Read<T> = Result<T, String>;

#[derive(Clone, Copy)]
enum Number {
    I32,
    I64,
    F32,
    F64,
    U8,
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    is_big_endian: bool,
    flags: u32,
    keys: Vec<String>,
    /// How many more bytes may be read. Resources may claim the same bytes, and keys the same long name.
    allowance: usize,
}

pub fn is_binary(bytes: &[u8]) -> bool {
    matches!(bytes.get(..4), Some(b"RSRC" | b"RSCC"))
}

pub fn parse(file: &[u8]) -> Result<Vec<Section>, Fault> {
    let (bytes, start) = unpacked(file, usize::MAX).map_err(Fault::whole)?;
    let mut reader = Reader::new(&bytes, start);
    reader.sections().map_err(|cause| Fault::whole(format!("at byte {}: {cause}", reader.at)))
}

pub fn uid_of(file: &[u8]) -> Option<Uid> {
    let (bytes, start) = unpacked(file, 1).ok()?;
    Reader::new(&bytes, start).header().ok()?.1
}

/// The bytes that a file's offsets count in, and where its header begins.
fn unpacked(file: &[u8], most_blocks: usize) -> Read<(Cow<'_, [u8]>, usize)> {
    if !file.starts_with(b"RSCC") {
        return Ok((file.into(), 4));
    }
    let mut reader = Reader::new(file, 4);
    let method = reader.u32()?;
    let block = reader.u32()? as usize;
    let size = reader.u32()? as usize;
    if method != ZSTD {
        return Err(format!("is packed by method {method}, and not by Zstandard; in Godot, save it as .tres"));
    } else if block == 0 || size > MOST_BYTES {
        return Err(format!("is damaged, or unpacks to more than {MAX_FILE_MEGABYTES} MB"));
    }
    let packed_sizes: Vec<u32> = (0..=size / block).map(|_| reader.u32()).collect::<Read<_>>()?;
    let mut bytes = Vec::new();
    for (number, packed_size) in packed_sizes.into_iter().enumerate().take(most_blocks) {
        let packed = reader.take(packed_size as usize)?;
        let wanted = block.min(size - bytes.len());
        if wanted > 0 {
            packed::add_zstd(packed, wanted, &mut bytes).map_err(|cause| format!("block {number}: {cause}"))?;
        }
    }
    Ok((bytes.into(), 0))
}

fn section(tag: &str, header: impl IntoIterator<Item = (&'static str, Value)>, body: Keys) -> Section {
    let header = header.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    Section { tag: tag.to_owned(), line: None, header, body }
}

impl<'a> Reader<'a> {
    fn new(bytes: &'a [u8], at: usize) -> Self {
        Self { bytes, at, is_big_endian: false, flags: 0, keys: Vec::new(), allowance: 16 * bytes.len() }
    }

    fn spend(&mut self, count: usize) -> Read<()> {
        self.allowance = self.allowance.checked_sub(count).ok_or("it uses the same bytes over and over")?;
        Ok(())
    }

    fn take(&mut self, count: usize) -> Read<&'a [u8]> {
        let taken = self.bytes.get(self.at..).and_then(|rest| rest.get(..count));
        let taken = taken.ok_or("it is cut short, or a count is wrong")?;
        self.spend(count)?;
        self.at += count;
        Ok(taken)
    }

    fn unsigned(&mut self, size: usize) -> Read<u64> {
        let bytes = self.take(size)?.iter();
        let shift = |sum: u64, &byte: &u8| sum << 8 | u64::from(byte);
        Ok(if self.is_big_endian { bytes.fold(0, shift) } else { bytes.rfold(0, shift) })
    }

    fn u32(&mut self) -> Read<u32> {
        Ok(self.unsigned(4)? as u32)
    }

    fn number(&mut self, number: Number) -> Read<Value> {
        Ok(Value::Number(match number {
            Number::I32 => (self.u32()? as i32).into(),
            Number::I64 => self.unsigned(8)? as i64 as f64,
            Number::F32 => f32::from_bits(self.u32()?).into(),
            Number::F64 => f64::from_bits(self.unsigned(8)?),
            Number::U8 => self.unsigned(1)? as f64,
        }))
    }

    fn text_of_length(&mut self, length: u32) -> Read<String> {
        Ok(String::from_utf8_lossy(self.take(length as usize)?).trim_end_matches('\0').to_owned())
    }

    fn text(&mut self) -> Read<String> {
        let length = self.u32()?;
        self.text_of_length(length)
    }

    fn key(&mut self) -> Read<String> {
        let number = self.u32()?;
        if number & HIGH_BIT != 0 {
            return self.text_of_length(number & !HIGH_BIT);
        }
        let key = self.keys.get(number as usize).cloned().ok_or_else(|| format!("there is no key {number}"))?;
        self.spend(key.len()).map(|()| key)
    }

    fn uid(&mut self) -> Read<Option<Uid>> {
        let number = self.unsigned(8)?;
        Ok((self.flags & HAS_UIDS != 0 && number != u64::MAX).then_some(Uid(number)))
    }

    /// The class of the resource, and its uid.
    fn header(&mut self) -> Read<(String, Option<Uid>)> {
        self.is_big_endian = self.u32()? != 0;
        // Whether numbers were once wide, and the version of Godot.
        self.take(12)?;
        let version = self.u32()?;
        if version > NEWEST_VERSION {
            return Err(format!("its format has version {version}, and navscope reads up to {NEWEST_VERSION}"));
        }
        let class = self.text()?;
        self.take(8)?;
        self.flags = self.u32()?;
        let uid = self.uid()?;
        if self.flags & HAS_SCRIPT_CLASS != 0 {
            self.text()?;
        }
        self.take(RESERVED_BYTES).map(|_| (class, uid))
    }

    fn sections(&mut self) -> Read<Vec<Section>> {
        let (class, _) = self.header()?;
        let mut sections = vec![section("gd_resource", [("type", Value::Text(class))], Keys::default())];
        self.keys = (0..self.u32()?).map(|_| self.text()).collect::<Read<_>>()?;
        for number in 0..self.u32()? {
            let mut header = vec![("id", Value::Number(number.into()))];
            header.push(("type", Value::Text(self.text()?)));
            header.push(("path", Value::Text(self.text()?)));
            if self.flags & HAS_UIDS != 0 {
                header.extend(self.uid()?.map(|uid| ("uid", Value::Text(uid.to_string()))));
            }
            sections.push(section("ext_resource", header, Keys::default()));
        }
        let places = (0..self.u32()?).map(|_| Ok((self.text()?, self.unsigned(8)?)));
        let places: Vec<(String, u64)> = places.collect::<Read<_>>()?;
        for (number, (name, offset)) in places.iter().enumerate() {
            self.at = usize::try_from(*offset).unwrap_or(usize::MAX);
            let class = Value::Text(self.text()?);
            let body = (0..self.u32()?).map(|_| Ok((self.key()?, self.value(0)?))).collect::<Read<_>>()?;
            let named_ids = self.flags & HAS_NAMED_IDS != 0;
            let id = if named_ids { number.to_string() } else { name.trim_start_matches("local://").to_owned() };
            let tag = if number + 1 == places.len() { "resource" } else { "sub_resource" };
            sections.push(section(tag, [("id", Value::Text(id)), ("type", class)], body));
        }
        Ok(sections)
    }

    fn numbers(&mut self, count: u64, number: Number) -> Read<Value> {
        (0..count).map(|_| self.number(number)).collect::<Read<_>>().map(|all| Value::List(String::new(), all))
    }

    /// A count, and then that many items of `width` numbers.
    fn packed_array(&mut self, width: u64, number: Number) -> Read<Value> {
        let count = u64::from(self.u32()?);
        self.numbers(width * count, number)
    }

    /// A count, and then that many items of `width` values.
    fn list(&mut self, width: u64, depth: usize) -> Read<Value> {
        let count = u64::from(self.u32()? & !HIGH_BIT);
        (0..width * count)
            .map(|_| self.value(depth + 1))
            .collect::<Read<_>>()
            .map(|all| Value::List(String::new(), all))
    }

    fn value(&mut self, depth: usize) -> Read<Value> {
        use Number::*;
        if depth > MOST_DEPTH {
            return Err(format!("values are nested more than {MOST_DEPTH} deep"));
        }
        let real = if self.flags & HAS_DOUBLES != 0 { F64 } else { F32 };
        let null = || Value::Text("null".to_owned());
        match self.u32()? {
            // Nothing, a callable and a signal.
            1 | 42 | 43 => Ok(null()),
            2 => Ok(Value::Text((self.u32()? != 0).to_string())),
            3 | 23 => self.number(I32),
            4 => self.number(real),
            5 | 44 => self.text().map(Value::Text),
            // Vectors, boxes and transforms.
            10 => self.numbers(2, real),
            12 => self.numbers(3, real),
            11 | 13 | 14 | 50 => self.numbers(4, real),
            15 | 18 => self.numbers(6, real),
            16 => self.numbers(9, real),
            17 => self.numbers(12, real),
            52 => self.numbers(16, real),
            20 => self.numbers(4, F32),
            45 => self.numbers(2, I32),
            47 => self.numbers(3, I32),
            46 | 51 => self.numbers(4, I32),
            22 => {
                let names = self.unsigned(2)? + (self.unsigned(2)? & 0x7fff);
                (0..names).try_for_each(|_| self.key().map(drop)).map(|()| null())
            }
            24 => match self.u32()? {
                0 => Ok(null()),
                2 => Ok(Value::List("SubResource".to_owned(), vec![self.number(I32)?])),
                3 => Ok(Value::List("ExtResource".to_owned(), vec![self.number(I32)?])),
                sort => Err(format!("navscope does not know references of sort {sort}")),
            },
            26 => self.list(2, depth),
            30 => self.list(1, depth),
            31 => {
                let bytes = self.packed_array(1, U8)?;
                self.take(bytes.items().len().wrapping_neg() % 4).map(|_| bytes)
            }
            32 => self.packed_array(1, I32),
            33 => self.packed_array(1, F32),
            34 => (0..self.u32()?).try_for_each(|_| self.text().map(drop)).map(|()| null()),
            35 => self.packed_array(3, real),
            36 => self.packed_array(4, F32),
            37 => self.packed_array(2, real),
            40 => self.number(I64),
            41 => self.number(F64),
            48 => self.packed_array(1, I64),
            49 => self.packed_array(1, F64),
            53 => self.packed_array(4, real),
            sort => Err(format!("navscope does not know values of type {sort}")),
        }
    }
}
