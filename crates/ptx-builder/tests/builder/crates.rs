//! A crate gives one PTX file per module, and only stale ones are compiled.

use std::fs;

use ptx_builder::{Arch, PtxBuilder};

use crate::assert_has;

#[test]
fn modules_are_built_apart_and_only_when_stale() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path().join("kernels");
    let write = |path: &str, text: &str| {
        fs::create_dir_all(root.join(path).with_file_name("")).unwrap();
        fs::write(root.join(path), text).unwrap();
    };
    let ptx = |name: &str| root.join(format!("ptx/{name}.ptx"));
    let first = "pub fn pick(a: &[u32]) -> u32 { a[1] }
        #[cuda_std::kernel] pub unsafe fn first_run() {}";
    let second = "#[cuda_std::kernel]
        pub unsafe fn second_run(a: &[u32], out: *mut u32) { *out = crate::first::pick(a); }";
    write("src/lib.rs", "pub mod first; pub mod second;");
    write("src/first.rs", first);
    write("src/second.rs", "pub mod inner;");
    write("src/second/inner.rs", second);

    let builder = PtxBuilder::new(&root);
    assert_eq!(builder.build().unwrap(), [ptx("first"), ptx("second")]);
    assert_eq!(builder.check().unwrap(), None);
    let present = [
        ".entry second_run",
        "\"kernels/src/second/inner.rs\"",
        "\"kernels/src/first.rs\"",
    ];
    let absent = ["first_run", "\"/"];
    assert_has(
        &fs::read_to_string(ptx("second")).unwrap(),
        &present,
        &absent,
    );
    assert!(builder.build().unwrap().is_empty());

    write("src/second/inner.rs", &format!("{second}\n"));
    assert_has(&builder.check().unwrap().unwrap(), &["second"], &["first"]);
    assert_eq!(builder.build().unwrap(), [ptx("second")]);

    write("src/lib.rs", "pub mod first;");
    assert_eq!(
        builder.clone().arch(Arch::Sm75).build().unwrap(),
        [ptx("first")]
    );
    assert_has(
        &fs::read_to_string(ptx("first")).unwrap(),
        &[".target sm_75"],
        &[],
    );
    assert!(!ptx("second").exists());

    write(
        "src/first.rs",
        "#[cuda_std::kernel] pub unsafe fn undocumented() {}",
    );
    let error = builder.clippy().unwrap_err().to_string();
    assert_has(&error, &["# Safety", "--> kernels/src/first.rs:1:"], &[]);
}
