//! Cooperative launches, with the grid barrier of CUDA C's cooperative groups.

use cuda_api::{LaunchAttribute, LaunchConfig};

use crate::rig::*;
use crate::*;

const ROUNDS: u32 = 2;

/// Launches `rotate` with 64 threads in a block, and gives the buffer that it leaves its result in.
fn rotate(blocks: u32, is_cooperative: bool) -> (Status, u64) {
    let text = CString::new(include_str!("rotate.ptx")).unwrap();
    let function = kernel(text.as_ptr().cast(), c"rotate");
    let [mut a, mut b]: [u64; 2] = [(); 2].map(|()| get!(cuMemAlloc_v2(1 << 16)));
    let (values, mut rounds): (Vec<u32>, _) = ((0..1 << 14).collect(), ROUNDS);
    ok!(cuMemcpyHtoD_v2(a, values.as_ptr().cast(), 1 << 16));
    let mut attribute = LaunchAttribute {
        id: LaunchAttribute::COOPERATIVE,
        ..LaunchAttribute::default()
    };
    attribute.value[0] = is_cooperative.into();
    let config = LaunchConfig {
        grid: [blocks, 1, 1],
        block: [64, 1, 1],
        attributes: &attribute,
        attribute_count: 1,
        ..LaunchConfig::default()
    };
    let mut arguments = [
        (&raw mut a).cast(),
        (&raw mut b).cast(),
        (&raw mut rounds).cast(),
    ];
    (
        status!(cuLaunchKernelEx(
            &config,
            function,
            arguments.as_mut_ptr(),
            null_mut()
        )),
        a,
    )
}

#[test]
fn the_grid_barrier_runs_clean_in_any_grid_that_fits() {
    let rig = Rig::on(0);
    for blocks in [1, 7, 256] {
        let (launched, result) = rotate(blocks, true);
        assert_eq!((launched, rig.findings()), (0, Vec::new()));
        let n = 64 * blocks;
        for i in [0, 63, n - 1] {
            assert_eq!(
                word_at(result + 4 * u64::from(i)),
                (i + ROUNDS * 65) % n + ROUNDS
            );
        }
    }
    fails!(
        rotate(257, true).0,
        COOPERATIVE_LAUNCH_TOO_LARGE,
        "the device holds 256"
    );
}

#[test]
fn the_grid_barrier_needs_a_cooperative_launch() {
    context(0);
    ok!(rotate(2, false).0);
    fails!(cuCtxSynchronize(), LAUNCH_FAILED, "not cooperative");
}
