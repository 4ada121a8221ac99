//! Writes a PTX file: the comments that say where it came from, and then the code.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{self, Path};

use replace_file::replace_file;

use crate::recipe::{Ptx, Unit};
use crate::{Error, Result};

/// How the first comment ends. By this the builder knows its own files.
const MAKER: &str = " by `cargo xtask build-ptx`.";
/// It comes near the top, even with a stamp or the marks of a merge conflict above it.
const MAKER_WITHIN_BYTES: u64 = 16 << 10;

/// Fails if `path` holds anything that the builder did not write, such as PTX written by hand.
fn require_replaceable(path: &Path) -> Result<()> {
    if !path
        .metadata()
        .is_ok_and(|data| data.is_file() && data.len() > 0)
    {
        return Ok(());
    }
    let is_ours = File::open(path).is_ok_and(|file| {
        let lines = BufReader::new(file.take(MAKER_WITHIN_BYTES)).lines();
        (lines.map_while(io::Result::ok))
            .any(|line| line.starts_with("// Compiled from ") && line.ends_with(MAKER))
    });
    if is_ours {
        return Ok(());
    }
    Err(Error::Input(format!(
        "{} was not written by `build-ptx`, so it is left as it is. Move it away, or choose \
         another name with --output",
        path.display()
    )))
}

/// `stamp` is a whole line, or empty.
pub fn save(path: &Path, stamp: &str, unit: &Unit, ptx: &Ptx) -> Result<()> {
    require_replaceable(path)?;
    let cannot_write = |error| Error::Input(format!("cannot write {}: {error}", path.display()));
    let target = path.canonicalize().ok();
    if (ptx.sources.iter())
        .any(|source| target.is_some() && source.path.canonicalize().ok() == target)
    {
        return Err(cannot_write(io::Error::other("the kernel includes it")));
    }
    let header = header(path, unit, ptx).map_err(cannot_write)?;
    replace_file(path, format!("{stamp}{header}\n{}", ptx.code).as_bytes()).map_err(Error::input)
}

/// NVIDIA's assembler takes only ASCII, even in comments.
fn header(path: &Path, unit: &Unit, ptx: &Ptx) -> io::Result<String> {
    let folder = path::absolute(path)?.with_file_name("");
    if !folder.try_exists()? {
        fs::create_dir_all(&folder)?;
    }
    let mut lines = vec![format!(
        "// Compiled from {}{MAKER}",
        unit.label.escape_default()
    )];
    for source in &ptx.sources {
        lines.push(source.comment(&folder)?);
    }
    Ok(format!("{}\n//\n{}", lines.join("\n"), ptx.signatures))
}
