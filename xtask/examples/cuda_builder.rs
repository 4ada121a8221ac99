//! Builds a kernel crate with `CudaBuilder`, as a build script would, and prints where the PTX is.
//!
//! `cargo run -p xtask --example cuda_builder -- DIR ftz no_fma_contraction --features=wide`

use std::env;
use std::process::ExitCode;

use cuda_builder::{CudaBuilder, DebugInfo, NvvmArch};

fn main() -> ExitCode {
    ptx_builder::serve_cuda_builder();
    let mut arguments = env::args().skip(1);
    let builder = CudaBuilder::new(arguments.next().expect("a crate's folder comes first"));
    match arguments.fold(builder, with_option).build() {
        Ok(ptx) => {
            println!("{}", ptx.display());
            ExitCode::SUCCESS
        }
        Err(_) => ExitCode::from(ptx_builder::cuda_builder_status()),
    }
}

fn with_option(builder: CudaBuilder, option: String) -> CudaBuilder {
    match option.as_str() {
        "compute_70" => builder.arch(NvvmArch::Compute70),
        "debug" => builder.debug(DebugInfo::LineTables),
        "emit_llvm_ir" => builder.emit_llvm_ir(true),
        "fast_div" => builder.fast_div(true),
        "fast_sqrt" => builder.fast_sqrt(true),
        "ftz" => builder.ftz(true),
        "no_fma_contraction" => builder.fma_contraction(false),
        "no_generate_line_info" => builder.generate_line_info(false),
        "no_nvvm_opts" => builder.nvvm_opts(false),
        "no_override_libm" => builder.override_libm(false),
        "no_release" => builder.release(false),
        "nvptx_32" => builder.nvptx_32(true),
        "optix" => builder.optix(true),
        _ => match option.strip_prefix("copy_to=") {
            Some(path) => builder.copy_to(path),
            None => builder.build_args(&[option]),
        },
    }
}
