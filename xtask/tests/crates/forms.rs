//! The forms that a kernel crate can take, each built as it stands.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::scratch::{ROOT, Scratch, assert_has, assert_lacks, checkout, expect, kernel};

const HEADER_OF_2022: &str = r#"#![cfg_attr(
    target_os = "cuda",
    no_std,
    feature(register_attr),
    register_attr(nvvm_internal)
)]
"#;

#[test]
fn a_crate_as_rust_cudas_guide_has_it_is_built_and_left_unchanged() {
    let root = format!(
        "{HEADER_OF_2022}mod inner;\n{}",
        ROOT.replace("#![no_std]\n", "")
    );
    let scratch = Scratch::new("guide", "[lib]\ncrate-type = [\"cdylib\", \"rlib\"]", &root);
    scratch.write(
        "src/inner.rs",
        "#[cuda_std::kernel]\npub unsafe fn inner() {}\n",
    );
    let state = || {
        ["Cargo.toml", "src/lib.rs", "src/inner.rs"].map(|file| {
            let modified = scratch.path(file).metadata().unwrap().modified().unwrap();
            (scratch.read(file), modified)
        })
    };
    let before = state();

    let ptx = scratch.ptx();
    assert_has(kernel(&ptx, "double"), "st.global");
    assert_has(&ptx, ".entry inner(");
    assert_has(&ptx, "\"src/lib.rs\"");
    assert_eq!(state(), before);
    assert_eq!(fs::read_dir(scratch.path("src")).unwrap().count(), 2);
}

#[test]
#[ignore = "builds a crate"]
fn edition_2024_works() {
    let root = ROOT.replace("{ *x *= 2; }", "{ unsafe { *x *= 2 } }");
    let scratch = Scratch::new("edition", "", &root);
    scratch.edit("Cargo.toml", "2021", "2024");
    assert_has(kernel(&scratch.ptx(), "double"), "st.global");
}

#[test]
#[ignore = "builds a crate"]
fn printing_and_panics_need_no_cuda_ext() {
    let root = "#![no_std]
extern crate alloc;
#[cuda_std::kernel]
pub unsafe fn show(x: &[u32]) { cuda_std::println!(\"{}\", x[3]); }
";
    let ptx = Scratch::new("printing", "", root).ptx();
    assert_has(&ptx, "vprintf");
    assert_has(&ptx, "__assertfail");
}

#[test]
#[ignore = "builds a crate"]
fn cuda_ext_can_be_named() {
    let dependency = format!("cuda-ext.path = {:?}", checkout().join("crates/cuda-ext"));
    let root = ROOT.replace(
        "*x *= 2",
        "cuda_ext::atomic::add(x, cuda_ext::warp::lane_id())",
    );
    let ptx = Scratch::new("extended", &dependency, &root).ptx();
    assert_has(kernel(&ptx, "double"), "%laneid");
}

#[test]
#[ignore = "builds a crate"]
fn a_crate_without_kernels_is_an_error() {
    let scratch = Scratch::new("idle", "", "#![no_std]\npub fn helper() {}\n");
    expect(&mut scratch.build_ptx(".", "out.ptx"), 2, "#[kernel]");
    scratch.edit("Cargo.toml", "cuda_std = \"0.2\"", "");
    expect(&mut scratch.build_ptx(".", "out.ptx"), 2, "#[kernel]");
    assert!(!scratch.path("out.ptx").exists());
}

#[test]
#[ignore = "builds a crate twice"]
fn an_older_file_moved_over_a_source_is_noticed() {
    let scratch = Scratch::new("moved", "", ROOT);
    scratch.write("older.rs", &ROOT.replace("double", "older"));
    let older = File::options().write(true).open(scratch.path("older.rs"));
    let yesterday = SystemTime::now() - Duration::from_secs(24 * 60 * 60);
    older.unwrap().set_modified(yesterday).unwrap();
    assert_has(&scratch.ptx(), ".entry double(");

    fs::rename(scratch.path("older.rs"), scratch.path("src/lib.rs")).unwrap();
    let ptx = scratch.ptx();
    assert_has(&ptx, ".entry older(");
    assert_lacks(&ptx, ".entry double(");
}
