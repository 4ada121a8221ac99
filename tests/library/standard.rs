//! The parts of `cuda_std` that the builder repairs, and inline PTX.

use crate::{Device, STANDARD, download, upload};

#[test]
fn a_thread_reads_its_lane_its_shared_memory_and_the_clock() {
    let (device, out) = (Device::load(STANDARD), upload(&[[0_u32; 4]; 70]));
    run!(device.registers<<<1, 70, 100>>>(out.as_device_ptr()));
    for (i, [lane, dynamic, total, time_passed]) in (0..).zip(download(&out)) {
        assert_eq!([lane, dynamic, time_passed], [i % 32, 100, 1]);
        assert!(total >= dynamic && total % 128 == 0, "{total}");
    }
}

#[test]
fn a_pointer_is_in_one_address_space_and_converts_both_ways() {
    let device = Device::load(STANDARD);
    let (one, out) = (upload(&[1_u32]), upload(&[[0_u32; 2]; 4]));
    run!(device.spaces<<<1, 1, 0>>>(one.as_device_ptr(), out.as_device_ptr()));
    assert_eq!(download(&out), [[1, 1], [2, 2], [4, 3], [8, 4]]);
}

#[test]
fn log2_is_to_base_two() {
    let (device, out) = (Device::load(STANDARD), upload(&[[0.0_f64; 2]]));
    run!(device.logarithms<<<1, 1, 0>>>(1024.0_f32, out.as_device_ptr()));
    assert_eq!(download(&out), [[10.0; 2]]);
}

#[test]
fn integer_atomics_lose_no_update() {
    let device = Device::load(STANDARD);
    let (cells, words) = (upload(&[0_i64; 5]), upload(&[0, 0, u32::MAX, 0, 0, 0]));
    run!(device.integer_atomics<<<2, 32, 0>>>(cells.as_device_ptr(), words.as_device_ptr()));
    let sum = 63 * 64 / 2;
    assert_eq!(
        download(&cells),
        [-sum << 32, -sum, -64, 5 - 63, (1 << 40) - 1]
    );
    assert_eq!(download(&words), [64, 63 << 26, !0xff, 64, 1, 7]);
}

#[test]
fn float_atomics_work_in_local_shared_and_global_memory() {
    let device = Device::load(STANDARD);
    let (up, down) = (upload(&[0.0_f64]), upload(&[0.0_f64]));
    run!(device.float_atomics<<<3, 70, 0>>>(up.as_device_ptr(), down.as_device_ptr()));
    assert_eq!([download(&up), download(&down)], [[210.0], [-210.0]]);
}

#[test]
fn inline_ptx_runs() {
    let (device, numbers) = (Device::load(STANDARD), upload(&[0, 1, 6, u32::MAX]));
    run!(device.highest_bits<<<1, 4, 0>>>(numbers.as_device_ptr()));
    assert_eq!(download(&numbers), [u32::MAX, 0, 2, 31]);
}
