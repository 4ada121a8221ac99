//! Has the checkout's `cargo xtask build-ptx` compile a file, for a `warplab` built without the
//! kernel compiler.

use std::env;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use lab::{Error, Result};
use view_text::stderr;

pub fn build(source: &Path, ptx: &Path) -> Result<()> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let manifest = checkout.map(|checkout| checkout.join("Cargo.toml"));
    let manifest = manifest.filter(|it| it.is_file()).ok_or_else(|| {
        Error::Missing(format!(
            "this warplab cannot compile {}: it was built without the kernel compiler, and its \
             checkout is gone. Install it again with `--features compiler`",
            source.display()
        ))
    })?;
    let cannot_run = |error| Error::Missing(format!("cannot run cargo: {error}"));
    // The alias `cargo xtask` works only inside the checkout, and the source's path is from here.
    let mut xtask = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .args(["run", "--quiet", "--package=xtask", "--manifest-path"])
        .arg(manifest)
        .args(["--", "build-ptx", "--file"])
        .args([source, Path::new("--output"), ptx])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(cannot_run)?;

    // Progress and warnings are passed on as they come. From the first error on, all is the failure's.
    let mut failure = Vec::new();
    let said = BufReader::new(xtask.stderr.take().expect("it is piped"));
    for line in said.lines().map_while(std::io::Result::ok) {
        if !failure.is_empty() || line.starts_with("error") {
            failure.push(line);
        } else if !line.ends_with(&*ptx.to_string_lossy()) {
            stderr::note(line);
        }
    }
    let failure = failure.join("\n");
    let failure = failure.strip_prefix("error: ").unwrap_or(&failure);
    let status = xtask.wait().map_err(cannot_run)?;
    match status.code() {
        Some(0) => Ok(()),
        Some(2) => Err(Error::Input(failure.to_owned())),
        _ if failure.is_empty() => Err(Error::Missing(format!("xtask ended with {status}"))),
        _ => Err(Error::Missing(failure.to_owned())),
    }
}
