//! The grid's barrier and graphs, by the driver's functions that `cust` does not wrap.

use std::ffi::c_void;
use std::ptr::null_mut;

use cust::context::legacy::{Context, ContextFlags};
use cust::prelude::{DeviceBuffer, Module};
use cust::sys::{self, CUgraph, CUgraphExec, CUresult, CUstream, CUstreamCaptureMode};

use crate::{PASCAL, download, upload};

const THREADS: u32 = 64;
const ROUNDS: u32 = 3;

/// `rotate` and its buffers, in a context of their own so that a capture disturbs no other test.
struct Rotation {
    grid: [u32; 2],
    buffers: [DeviceBuffer<u32>; 2],
    module: Module,
    _context: Context,
}

impl Rotation {
    fn new(grid: [u32; 2]) -> Self {
        cust::init(cust::CudaFlags::empty()).unwrap();
        let device = cust::device::Device::get_device(0).unwrap();
        let _context = Context::create_and_push(ContextFlags::SCHED_AUTO, device).unwrap();
        let values: Vec<u32> = (0..grid[0] * grid[1] * THREADS).collect();
        let buffers = [upload(&values), upload(&values)];
        let module = Module::from_ptx(PASCAL, &[]).unwrap();
        Self {
            grid,
            buffers,
            module,
            _context,
        }
    }

    fn launch(&self, stream: CUstream) -> CUresult {
        let function = self.module.get_function("rotate").unwrap().to_raw();
        let [mut a, mut b] = self.buffers.each_ref().map(|buffer| buffer.as_device_ptr());
        let ([x, y], mut rounds) = (self.grid, ROUNDS);
        let mut arguments: [*mut c_void; 3] = [
            (&raw mut a).cast(),
            (&raw mut b).cast(),
            (&raw mut rounds).cast(),
        ];
        // SAFETY: the launch is cooperative, and each buffer has an element for each thread.
        unsafe {
            sys::cuLaunchCooperativeKernel(
                function,
                x,
                y,
                1,
                THREADS,
                1,
                1,
                0,
                stream,
                arguments.as_mut_ptr(),
            )
        }
    }

    /// On the simulator, the download also fails if the check has found anything.
    fn assert_rotated(&self, rounds: u32) {
        let n = self.buffers[0].len() as u32;
        let expected: Vec<u32> = (0..n)
            .map(|i| (i + rounds * (THREADS + 1)) % n + rounds)
            .collect();
        assert_eq!(download(&self.buffers[0]), expected);
    }
}

#[test]
fn the_grid_barrier_orders_all_blocks() {
    for grid in [[1, 1], [3, 1], [8, 5], [128, 2]] {
        let rotation = Rotation::new(grid);
        assert_eq!(rotation.launch(null_mut()), CUresult::CUDA_SUCCESS);
        rotation.assert_rotated(ROUNDS);
    }
}

#[test]
fn a_grid_that_cannot_be_resident_is_refused() {
    let refusal = Rotation::new([20_000, 1]).launch(null_mut());
    assert_eq!(refusal, CUresult::CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
}

#[test]
fn a_captured_launch_runs_each_time_that_its_graph_does() {
    let rotation = Rotation::new([4, 1]);
    let ok = |status| assert_eq!(status, CUresult::CUDA_SUCCESS);
    let (mut stream, mut graph, mut executable): (CUstream, CUgraph, CUgraphExec) =
        (null_mut(), null_mut(), null_mut());
    // SAFETY: each pointer is to a live local, and each handle is used while its object lives.
    unsafe {
        ok(sys::cuStreamCreate(&mut stream, 0));
        ok(sys::cuStreamBeginCapture_v2(
            stream,
            CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,
        ));
        ok(rotation.launch(stream));
        ok(sys::cuStreamEndCapture(stream, &mut graph));
        rotation.assert_rotated(0);
        ok(sys::cuGraphInstantiateWithFlags(&mut executable, graph, 0));
        ok(sys::cuGraphDestroy(graph));
        ok(sys::cuGraphLaunch(executable, stream));
        ok(sys::cuGraphLaunch(executable, stream));
        rotation.assert_rotated(2 * ROUNDS);
        ok(sys::cuGraphExecDestroy(executable));
    }
}
