//! Compiles the kernel to PTX, whenever a file in `src` has changed.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use ptx_builder::PtxBuilder;

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=src");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let builder = PtxBuilder::new("src/kernel.rs").copy_to(out.join("kernel.ptx"));
    match builder.build() {
        Ok(_) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(error.exit_status())
        }
    }
}
