//! The numbers of Detour's files that both the reader and the writer need.

/// The way to the next tile for each number of a side.
pub const SIDES: [[i32; 2]; 8] = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];
/// Marks a neighbour as one on a side of the tile.
pub const PORTAL: u16 = 0x8000;
/// Marks an area as that of an off-mesh connection.
pub const CONNECTION: u8 = 64;
/// The user id of the tiles that navscope has mirrored for Unity.
pub const FOR_UNITY: u32 = u32::from_le_bytes(*b"UNTY");
