//! Compiles the crate in `kernels` to PTX, whenever it has changed.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use cuda_builder::CudaBuilder;

fn main() -> ExitCode {
    // Gives `CudaBuilder` a back end that works on stock Rust. It must come first.
    ptx_builder::serve_cuda_builder();

    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let builder = CudaBuilder::new("kernels").copy_to(out.join("kernels.ptx"));
    match builder.build() {
        Ok(_) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
