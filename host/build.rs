//! Stops the build if the embedded PTX is older than the kernels' source. Embeds that source too,
//! so that an installed `warplab` can quote it with no checkout.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use ptx_stamp::Source;

fn main() -> io::Result<()> {
    ptx_stamp::require_fresh("../kernels");

    // Read from the root of the checkout, files have the names that the PTX gives them.
    let sources = Source::read_tree(Path::new(".."), "kernels/src")?;
    let entries: Vec<_> = (sources.iter())
        .map(|source| (&source.path, &source.text))
        .collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("sources.rs"), format!("&{entries:?}"))
}
