//! A short stand-in for many values.

pub fn digest(values: &[u64]) -> u32 {
    let bytes: Vec<u8> = values.iter().flat_map(|x| x.to_le_bytes()).collect();
    crc32fast::hash(&bytes)
}
