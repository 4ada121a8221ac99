//! What each option of `CudaBuilder` does to the PTX.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::scratch::{Scratch, assert_has, assert_lacks, checkout, expect, kernel, target};

/// `serve_cuda_builder` must open `main`, so a test cannot call `CudaBuilder` itself.
static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--package=xtask", "--example=cuda_builder"]);
    expect(cargo.current_dir(checkout()), 0, "");
    target().join("debug/examples/cuda_builder")
});

const MANIFEST: &str = "libm = \"0.2\"\n\n[features]\nextra = []";
const KERNELS: &str = r#"#![no_std]
use cuda_std::{GpuFloat, kernel};

#[kernel]
pub unsafe fn multiply_add(a: f32, x: f32, y: f32, out: *mut f32) { *out = a * x + y; }
#[kernel]
pub unsafe fn divide(x: f32, y: f32, out: *mut f32) { *out = x / y; }
#[kernel]
pub unsafe fn root(x: f32, out: *mut f32) { *out = x.sqrt(); }
#[kernel]
pub unsafe fn exponential(x: f32, out: *mut f32) { *out = libm::expf(x); }
#[kernel]
pub unsafe fn add(x: u32, y: u32, out: *mut u32) { *out = x + y; }
#[kernel]
pub unsafe fn sum(out: *mut u32) { *out = (0..100).fold(0, u32::wrapping_add); }

#[cfg(feature = "extra")]
#[kernel]
pub unsafe fn extra() {}
#[cfg(target_feature = "compute_70")]
#[kernel]
pub unsafe fn from_volta() {}
#[cfg(target_feature = "compute_90")]
#[kernel]
pub unsafe fn from_hopper() {}
"#;

struct Builder(Scratch);

impl Builder {
    fn new(name: &str) -> Self {
        Self(Scratch::new(name, MANIFEST, KERNELS))
    }

    fn command(&self, options: &[&str]) -> Command {
        let mut command = self.0.command(&*PROGRAM);
        command.arg(".").args(options);
        command
    }

    /// The path that `CudaBuilder::build` returns.
    #[track_caller]
    fn build(&self, options: &[&str]) -> PathBuf {
        let printed = expect(&mut self.command(options), 0, ".ptx");
        self.0.path(printed.lines().last().unwrap())
    }

    #[track_caller]
    fn ptx(&self, options: &[&str]) -> String {
        fs::read_to_string(self.build(options)).unwrap()
    }
}

#[test]
#[ignore = "builds a crate many times"]
fn each_floating_point_option_changes_its_instruction() {
    let builder = Builder::new("floats");
    let plain = builder.ptx(&[]);
    for (option, name, without, with) in [
        ("ftz", "multiply_add", "fma.rn.f32", "fma.rn.ftz.f32"),
        ("ftz", "root", "sqrt.rn.f32", "sqrt.rn.ftz.f32"),
        ("fast_sqrt", "root", "sqrt.rn.f32", "sqrt.approx.f32"),
        ("fast_div", "divide", "div.rn.f32", "div.full.f32"),
        // With a rounding mode, NVIDIA's assembler does not fuse it either.
        (
            "no_fma_contraction",
            "multiply_add",
            "fma.rn.f32",
            "mul.rn.f32",
        ),
    ] {
        let changed = builder.ptx(&[option]);
        assert_has(kernel(&plain, name), without);
        assert_lacks(kernel(&plain, name), with);
        assert_has(kernel(&changed, name), with);
        assert_lacks(kernel(&changed, name), without);
    }
}

#[test]
#[ignore = "builds a crate twice"]
fn libm_gives_way_to_libdevice_unless_told_not_to() {
    let builder = Builder::new("overriding");
    assert_has(kernel(&builder.ptx(&[]), "exponential"), "ex2.approx");
    let own = builder.ptx(&["no_override_libm"]);
    assert_lacks(&own, "ex2.approx");
    assert_has(kernel(&own, "exponential"), "st.");
}

#[test]
#[ignore = "builds a crate and its dependencies for three targets"]
fn the_target_and_its_features_follow_arch() {
    let builder = Builder::new("targets");
    for (options, target, features) in [
        (&[][..], "sm_61", [false, false]),
        (&["compute_70"], "sm_70", [true, false]),
        (&["--arch=sm_90a"], "sm_90a", [true, true]),
    ] {
        let ptx = builder.ptx(options);
        assert_has(&ptx, &format!(".target {target}\n"));
        let kernels = [".entry from_volta(", ".entry from_hopper("];
        assert_eq!(kernels.map(|entry| ptx.contains(entry)), features);
    }
}

#[test]
#[ignore = "builds a crate and its dependencies in two profiles"]
fn a_debug_build_checks_for_overflow() {
    let builder = Builder::new("profiles");
    // The message is a list of bytes.
    let bytes = b"add with overflow".map(|byte| byte.to_string());
    assert_lacks(&builder.ptx(&[]), &bytes.join(", "));
    assert_has(&builder.ptx(&["no_release"]), &bytes.join(", "));
}

#[test]
#[ignore = "builds a crate twice"]
fn without_nvvm_opts_a_loop_is_not_folded() {
    let builder = Builder::new("unoptimised");
    assert_has(kernel(&builder.ptx(&[]), "sum"), "4950");
    assert_lacks(kernel(&builder.ptx(&["no_nvvm_opts"]), "sum"), "4950");
}

#[test]
#[ignore = "builds a crate twice"]
fn build_args_reach_cargo_and_copy_to_is_obeyed() {
    let builder = Builder::new("arguments");
    assert_lacks(&builder.ptx(&[]), ".entry extra(");
    let copy = builder.build(&["--features", "extra", "copy_to=copy.ptx"]);
    assert_eq!(copy, builder.0.path("copy.ptx"));
    assert_has(&builder.0.read("copy.ptx"), ".entry extra(");
}

#[test]
#[ignore = "builds a crate and its dependencies with a flag of their own"]
fn llvm_ir_is_left_where_rustc_leaves_it() {
    let builder = Builder::new("emitting");
    // The target directory outlives the test, so only a new name proves that the file is new.
    let name = format!("add_{}", std::process::id());
    builder
        .0
        .edit("src/lib.rs", "fn add(", &format!("fn {name}("));
    let dependencies = builder.build(&["emit_llvm_ir"]).with_file_name("deps");
    let mut files = fs::read_dir(dependencies).unwrap().flatten();
    assert!(files.any(|file| {
        let file_name = file.file_name().into_string().unwrap();
        file_name.starts_with("emitting-")
            && file_name.ends_with(".ll")
            && fs::read_to_string(file.path()).unwrap().contains(&name)
    }));
}

#[test]
#[ignore = "builds a crate three times"]
fn there_is_always_line_information() {
    let builder = Builder::new("lines");
    let plain = builder.ptx(&[]);
    assert_has(kernel(&plain, "divide"), ".loc\t1 7 ");
    assert_eq!(builder.ptx(&["debug"]), plain);
    assert_eq!(builder.ptx(&["no_generate_line_info"]), plain);
}

#[test]
#[ignore = "builds a program that calls `CudaBuilder`"]
fn what_is_not_supported_is_refused_by_name() {
    let builder = Builder::new("refused");
    for (option, message) in [
        ("optix", "`optix` is not supported"),
        ("nvptx_32", "`nvptx_32` is not supported"),
        ("--arch=sm_12", "sm_12"),
    ] {
        expect(&mut builder.command(&[option]), 2, message);
    }
}
