//! The grid's barrier, and `cust_ext`'s cooperative launches and graphs.

use std::panic::{self, AssertUnwindSafe};

use cust::context::legacy::{Context, ContextFlags};
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use cust::sys::CUresult;
use cust_ext::{Graph, launch_cooperative, most_cooperative_blocks};
use launch::Result;

use crate::{PASCAL, download, upload};

const THREADS: u32 = 64;
const ROUNDS: u32 = 3;

/// `rotate` and its buffers, in a context of their own so that a capture disturbs no other test.
struct Rotation {
    grid: (u32, u32),
    buffers: [DeviceBuffer<u32>; 2],
    module: Module,
    stream: Stream,
    _context: Context,
}

impl Rotation {
    fn new(grid: (u32, u32)) -> Self {
        cust::init(cust::CudaFlags::empty()).unwrap();
        let device = cust::device::Device::get_device(0).unwrap();
        let _context = Context::create_and_push(ContextFlags::SCHED_AUTO, device).unwrap();
        let values: Vec<u32> = (0..grid.0 * grid.1 * THREADS).collect();
        Self {
            grid,
            buffers: [upload(&values), upload(&values)],
            module: Module::from_ptx(PASCAL, &[]).unwrap(),
            stream: Stream::new(StreamFlags::DEFAULT, None).unwrap(),
            _context,
        }
    }

    fn launch(&self) -> Result<()> {
        let (module, stream, [a, b]) = (&self.module, &self.stream, &self.buffers);
        // SAFETY: the launch is cooperative, and each buffer has an element for each thread.
        unsafe {
            launch_cooperative!(module.rotate<<<self.grid, THREADS, 0, stream>>>(a, b, ROUNDS))
        }
    }

    /// On the simulator, the wait also fails if the check has found anything.
    fn assert_rotated(&self, rounds: u32) {
        self.stream.synchronize().unwrap();
        let n = self.buffers[0].len() as u32;
        let expected: Vec<u32> = (0..n)
            .map(|i| (i + rounds * (THREADS + 1)) % n + rounds)
            .collect();
        assert_eq!(download(&self.buffers[0]), expected);
    }
}

#[test]
fn the_grid_barrier_orders_all_blocks() {
    for grid in [(1, 1), (3, 1), (8, 5), (128, 2)] {
        let rotation = Rotation::new(grid);
        rotation.launch().unwrap();
        rotation.assert_rotated(ROUNDS);
    }
}

#[test]
fn as_many_blocks_as_fit_are_launched_and_one_more_is_refused() {
    let Rotation {
        module,
        stream,
        buffers: [a, b],
        ..
    } = &Rotation::new((1, 1));
    let rotate = module.get_function("rotate").unwrap();
    let most = most_cooperative_blocks(&rotate, THREADS, 0).unwrap();
    // SAFETY: with no rounds, the kernel touches no memory.
    let launch = |blocks: u32| unsafe {
        launch_cooperative!(rotate<<<blocks, THREADS, 0, stream>>>(a, b, 0_u32))
    };
    launch(most).unwrap();
    stream.synchronize().unwrap();
    let too_large = CUresult::CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    assert_eq!(launch(most + 1).unwrap_err().status(), Some(too_large as _));
}

#[test]
fn a_cooperative_launch_has_its_arguments_checked() {
    let Rotation {
        module,
        stream,
        buffers: [a, b],
        ..
    } = &Rotation::new((1, 1));
    // SAFETY: the launch is refused.
    let launched =
        unsafe { launch_cooperative!(module.rotate<<<1, THREADS, 0, stream>>>(a, b, 3.0_f32)) };
    let refusal = launched.unwrap_err().to_string();
    assert!(refusal.contains("`rounds`"), "{refusal}");
}

#[test]
fn a_captured_launch_runs_each_time_that_its_graph_does() {
    let rotation = Rotation::new((4, 1));
    let graph = Graph::capture(&rotation.stream, || rotation.launch()).unwrap();
    rotation.assert_rotated(0);
    for _ in 0..2 {
        // SAFETY: the module and the buffers outlive the wait below.
        unsafe { graph.launch(&rotation.stream) }.unwrap();
    }
    rotation.assert_rotated(2 * ROUNDS);
}

#[test]
fn a_capture_that_fails_or_panics_leaves_the_stream_usable() {
    let rotation = Rotation::new((4, 1));
    let stream = &rotation.stream;
    let waited = Graph::capture(stream, || Ok(stream.synchronize()?));
    let unsupported = CUresult::CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    assert_eq!(waited.unwrap_err().status(), Some(unsupported as _));
    let panicking = || Graph::capture(stream, || panic!("on purpose"));
    assert!(panic::catch_unwind(AssertUnwindSafe(panicking)).is_err());
    rotation.launch().unwrap();
    rotation.assert_rotated(ROUNDS);
}
