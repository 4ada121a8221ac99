//! Gets the text out of a file as it was downloaded.

use std::io::Read;
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use tar::Archive;
use util_text::{format, read};

/// The limit on a file, both before and after it is decompressed.
pub const MOST_BYTES: usize = 2 << 30;

const DAMAGED: &str = "the archive is damaged or cut short";
const GZIP: &[u8] = b"\x1f\x8b";
const TAR: &[u8] = b"ustar";
const OTHER_ARCHIVES: [(&[u8], &str); 5] = [
    (b"PK\x03\x04", "zip"),
    (b"BZh", "bzip2"),
    (b"\xfd7zXZ", "xz"),
    (b"\x28\xb5\x2f\xfd", "zstd"),
    (b"7z\xbc\xaf", "7z"),
];

pub fn text(path: &Path) -> Result<String, String> {
    unpack(read::bytes(path, MOST_BYTES)?).map_err(|cause| read::refusal(path, cause))
}

fn unpack(mut bytes: Vec<u8>) -> Result<String, String> {
    if let Some((_, kind)) = OTHER_ARCHIVES.iter().find(|it| bytes.starts_with(it.0)) {
        return Err(format!(
            "it is a {kind} archive: unpack it, and name the file inside"
        ));
    }
    if bytes.starts_with(GZIP) {
        bytes = decompress(&bytes)?;
    }
    if bytes.get(257..262) == Some(TAR) {
        bytes = main_matrix(&bytes)?;
    }
    read::text(&bytes).ok_or_else(|| "it holds no text".to_owned())
}

fn decompress(packed: &[u8]) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let mut decoder = MultiGzDecoder::new(packed).take(MOST_BYTES as u64 + 1);
    decoder.read_to_end(&mut bytes).map_err(|_| DAMAGED)?;
    if bytes.len() > MOST_BYTES {
        let limit = format::bytes(MOST_BYTES);
        return Err(format!("it unpacks to more than the limit of {limit}"));
    }
    Ok(bytes)
}

/// SuiteSparse packs `NAME/NAME.mtx` beside right-hand sides and coordinates, which are `.mtx` too.
fn main_matrix(archive: &[u8]) -> Result<Vec<u8>, String> {
    for member in Archive::new(archive).entries().map_err(|_| DAMAGED)? {
        let mut member = member.map_err(|_| DAMAGED)?;
        let path = member.path().map_err(|_| DAMAGED)?;
        let folder = path.parent().and_then(Path::file_name);
        if member.header().entry_type().is_file()
            && read::extension(&path) == "mtx"
            && path.file_stem() == folder
        {
            let mut contents = Vec::new();
            return match member.read_to_end(&mut contents) {
                Ok(length) if length as u64 == member.size() => Ok(contents),
                _ => Err(DAMAGED.to_owned()),
            };
        }
    }
    Err("this archive holds no NAME/NAME.mtx: unpack it, and name the file inside".to_owned())
}
