//! NVIDIA's assembler, which `$PTXAS` names, takes what the builder makes of random functions.

use std::process::Command;
use std::{env, fs};

#[test]
#[ignore = "compiles 200 functions, and needs NVIDIA's assembler"]
fn random_modules_assemble() {
    let kept = tempfile::tempdir().unwrap();
    let fuzzer = Command::new(env!("CARGO_BIN_EXE_fuzz-rust"))
        .args(["run", "--device", "sim", "--count", "200", "--keep"])
        .arg(kept.path())
        .output()
        .unwrap();
    assert!(fuzzer.status.success(), "{fuzzer:?}");

    let files = fs::read_dir(&kept)
        .unwrap()
        .map(|file| file.unwrap().path());
    let modules: Vec<_> = files
        .filter(|file| file.extension().is_some_and(|end| end == "ptx"))
        .collect();
    assert!(!modules.is_empty());
    for module in modules {
        let assembler = Command::new(env::var_os("PTXAS").unwrap_or("ptxas".into()))
            .arg("--gpu-name=sm_90")
            .arg(&module)
            .current_dir(&kept)
            .output()
            .expect("set PTXAS to NVIDIA's assembler");
        assert!(assembler.status.success(), "{assembler:?}");
    }
}
