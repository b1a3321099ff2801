//! The two ways in which Godot packs bytes. Each needs a crate of the `formats` feature.

#[cfg(feature = "formats")]
pub fn from_base64(text: &str) -> Result<Vec<u8>, String> {
    use base64::Engine;
    base64::engine::general_purpose::STANDARD.decode(text).map_err(|error| format!("is not base64: {error}"))
}

/// Appends one block of at most `size` bytes.
#[cfg(feature = "formats")]
pub fn add_zstd(packed: &[u8], size: usize, out: &mut Vec<u8>) -> Result<(), String> {
    use std::io::Read;
    let decoder = ruzstd::decoding::StreamingDecoder::new(packed).map_err(|error| error.to_string())?;
    decoder.take(size as u64).read_to_end(out).map(drop).map_err(|error| error.to_string())
}

#[cfg(not(feature = "formats"))]
const NEEDS_THE_FEATURE: &str = "is only read with navscope's `formats` feature";

#[cfg(not(feature = "formats"))]
pub fn from_base64(_: &str) -> Result<Vec<u8>, String> {
    Err(NEEDS_THE_FEATURE.to_owned())
}

#[cfg(not(feature = "formats"))]
pub fn add_zstd(_: &[u8], _: usize, _: &mut Vec<u8>) -> Result<(), String> {
    Err(NEEDS_THE_FEATURE.to_owned())
}
