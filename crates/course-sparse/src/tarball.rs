//! Lists a tar archive in memory. The `tar` crate would add over a second to the first build.

/// A member is a block of header, and then its contents, padded to whole blocks.
const BLOCK: usize = 512;

pub fn is_one(bytes: &[u8]) -> bool {
    bytes.get(257..262) == Some(b"ustar")
}

/// Each member's name, of up to 100 bytes, and its contents; or `None` if the archive is damaged.
pub fn members(mut archive: &[u8]) -> Option<Vec<(&str, &[u8])>> {
    let mut members = Vec::new();
    while is_one(archive) {
        let (header, rest) = archive.split_at_checked(BLOCK)?;
        let size = usize::from_str_radix(field(&header[124..136]), 8).ok()?;
        members.push((field(&header[..100]), rest.get(..size)?));
        archive = rest.get(size.next_multiple_of(BLOCK)..)?;
    }
    Some(members)
}

fn field(bytes: &[u8]) -> &str {
    let text = str::from_utf8(bytes).unwrap_or("");
    text.trim_end_matches('\0').trim_ascii()
}
