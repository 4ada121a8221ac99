//! The simulator on all cores, beside a plain loop on one core that does the same work.

use std::collections::HashMap;
use std::hint::black_box;
use std::sync::Arc;

use criterion::Criterion;
use ptx_builder::PtxBuilder;
use simulator::memory::{Allocation, Kind, Pool};
use simulator::{Card, Launch, Limits, Module, Settings, Shape, Simulator, observers};

include!("escape_time.rs");

struct Device {
    simulator: Simulator,
    pool: Arc<Pool>,
    module: Module,
}

impl Device {
    fn new() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let ptx = folder.path().join("kernels.ptx");
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/kernels.rs");
        PtxBuilder::new(source)
            .copy_to(&ptx)
            .build()
            .expect("the kernels compile");
        let simulator = Simulator::new(Card::default(), Settings::default(), Vec::new());
        let pool = Pool::new(1 << 30);
        let module = sim_loader::load(
            &simulator,
            &[&std::fs::read_to_string(ptx).expect("the PTX")],
            &pool,
        )
        .expect("the kernels load");
        Self {
            simulator,
            pool,
            module,
        }
    }

    fn upload<T: Copy>(&self, values: &[T]) -> Arc<Allocation> {
        let buffer = self
            .simulator
            .memory()
            .allocate(size_of_val(values) as u64, Kind::Device, &self.pool)
            .expect("room");
        // SAFETY: the buffer has just this size, and no kernel is running.
        unsafe {
            buffer
                .host()
                .cast::<T>()
                .copy_from(values.as_ptr(), values.len())
        };
        buffer
    }

    /// Runs `side` × `side` threads in blocks of 16 × 16.
    fn launch(&mut self, name: &str, side: usize, arguments: &[u64]) {
        let blocks = side as u32 / 16;
        let launch = Launch {
            module: &self.module,
            kernel: self
                .module
                .kernels()
                .iter()
                .find(|kernel| kernel.name == name)
                .expect("the kernel"),
            shape: Shape {
                grid: [blocks, blocks, 1],
                block: [16, 16, 1],
                dynamic_shared_bytes: 0,
            },
            arguments: &arguments
                .iter()
                .flat_map(|word| word.to_le_bytes())
                .collect::<Vec<_>>(),
            textures: &HashMap::new(),
            heap: &self.pool,
            grid_workspace: None,
            foreign: &[],
            limits: Limits::default(),
        };
        let report = self.simulator.launch(&launch).expect("a valid launch");
        assert_eq!((report.fault, report.observed.findings), (None, Vec::new()));
    }
}

fn words(buffer: &Allocation) -> Vec<u32> {
    // SAFETY: the buffer is aligned and initialised, and no kernel is running.
    unsafe { std::slice::from_raw_parts(buffer.host().cast(), buffer.bytes as usize / 4) }.to_vec()
}

fn julia(criterion: &mut Criterion, device: &mut Device) {
    const SIDE: usize = 512;
    let plain = |side: u32| -> Vec<u32> {
        (0..side * side)
            .map(|i| escape_time(i % side, i / side, side))
            .collect()
    };
    let times = device.upload(&vec![u32::MAX; SIDE * SIDE]);
    let mut simulated = || device.launch("julia", SIDE, &[times.start, SIDE as u64]);

    simulated();
    // The kernel fuses multiplies and adds, which moves a few points on the set's edge.
    let differing = words(&times)
        .iter()
        .zip(plain(SIDE as u32))
        .filter(|&(&ours, theirs)| ours != theirs)
        .count();
    assert!(differing < SIDE * SIDE / 1000, "{differing} pixels differ");
    criterion.bench_function("julia/plain loop", |bencher| {
        bencher.iter(|| plain(black_box(SIDE as u32)))
    });
    criterion.bench_function("julia/simulator", |bencher| bencher.iter(&mut simulated));
}

fn matmul(criterion: &mut Criterion, device: &mut Device) {
    // At a power of two, a column of `b` falls in a few sets of the cache and slows the plain loop.
    const N: usize = 272;
    // Small whole numbers, so that every order of rounding gives the same product.
    let [a, b] = [13, 17].map(|period| (0..N * N).map(|i| (i % period) as f32).collect::<Vec<_>>());
    let plain = |a: &[f32], b: &[f32]| -> Vec<f32> {
        (0..N * N)
            .map(|i| (0..N).map(|k| a[i / N * N + k] * b[k * N + i % N]).sum())
            .collect()
    };
    let [a_device, b_device, c_device] =
        [&a, &b, &vec![f32::NAN; N * N]].map(|values| device.upload(values));
    let length = (N * N) as u64;
    let arguments = [
        a_device.start,
        length,
        b_device.start,
        length,
        c_device.start,
        N as u64,
    ];

    device.launch("matmul", N, &arguments);
    assert!(
        words(&c_device)
            .into_iter()
            .map(f32::from_bits)
            .eq(plain(&a, &b))
    );
    criterion.bench_function("matmul/plain loop", |bencher| {
        bencher.iter(|| plain(black_box(&a), black_box(&b)))
    });
    criterion.bench_function("matmul/simulator", |bencher| {
        bencher.iter(|| device.launch("matmul", N, &arguments))
    });
    device.simulator.set_observers(vec![observers::checker()]);
    criterion.bench_function("matmul/checked", |bencher| {
        bencher.iter(|| device.launch("matmul", N, &arguments))
    });
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let mut device = Device::new();
    julia(&mut criterion, &mut device);
    matmul(&mut criterion, &mut device);
    criterion.final_summary();
}
