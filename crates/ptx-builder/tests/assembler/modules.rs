//! Whole modules assemble.

use std::fs;
use std::path::Path;

use crate::{assemble, build_for, directive};

#[test]
#[ignore = "needs NVIDIA's assembler"]
fn every_committed_module_assembles() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../kernels/ptx");
    let files = fs::read_dir(folder)
        .unwrap()
        .map(|file| file.unwrap().path());
    let modules: Vec<_> = files
        .filter(|file| file.extension().is_some_and(|end| end == "ptx"))
        .collect();
    assert!(!modules.is_empty());
    for file in modules {
        let ptx = fs::read_to_string(&file).unwrap();
        assert_eq!(assemble(&ptx), Ok(()), "{}", file.display());
    }
}

#[test]
#[ignore = "needs NVIDIA's assembler"]
fn every_architecture_assembles() {
    let source = "use cuda_std::GpuFloat;
        #[kernel] pub unsafe fn k(x: &[f32], y: *mut f64, count: *mut u32) {
            let i = thread::index_1d() as usize;
            *y.add(i) = f64::from(x[i].sin()).sqrt();
            thread::sync_threads();
            cuda_ext::atomic::add(y, 1.0);
            cuda_ext::atomic::add(count, 1);
            cuda_ext::atomic::compare_and_swap(count, 1, 2);
        }";
    let names = "35 37 50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a \
                 100 100a 103 103a 110 110a 120 120a 121 121a";
    for name in names.split(' ') {
        let arch = format!("sm_{name}").parse().unwrap();
        let ptx = build_for(arch, source).unwrap();
        assert_eq!(directive(&ptx, ".target"), arch.to_string());
        assert_eq!(assemble(&ptx), Ok(()), "{arch}");
    }
}
