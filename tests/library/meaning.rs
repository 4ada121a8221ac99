use cust::DeviceCopy;

use crate::{Device, download, upload};

const MEANING: &str = include_str!(concat!(env!("OUT_DIR"), "/meaning.ptx"));

#[test]
fn a_narrow_index_wraps_before_it_is_widened() {
    let device = Device::load(MEANING);
    let (x, out) = (upload(&Vec::from_iter(0..400_u32)), upload(&[u32::MAX; 4]));
    run!(device.narrow_indices<<<1, 1, 0>>>(x.as_device_ptr(), x.len(), true, 100_i8, out.as_device_ptr()));
    assert_eq!(download(&out), [3, 4, 228, 72]);
}

#[test]
fn the_threads_of_a_warp_can_take_turns_at_a_lock() {
    let device = Device::load(MEANING);
    let (lock, count) = (upload(&[0_u32]), upload(&[0_u32]));
    run!(device.locked_count<<<4, 64, 0>>>(lock.as_device_ptr(), count.as_device_ptr()));
    assert_eq!((download(&lock), download(&count)), (vec![0], vec![256]));
}

#[test]
fn an_atomic_may_be_a_local_variable() {
    let device = Device::load(MEANING);
    let (global, out) = (upload(&[0_u32]), upload(&[[u32::MAX; 5]; 32]));
    run!(device.local_atomics<<<1, 32, 0>>>(1_usize, global.as_device_ptr(), out.as_device_ptr()));
    assert_eq!(download(&out), [[1, 5, 1, 6, 254]; 32]);
    assert_eq!(download(&global), [32]);
}

#[test]
fn a_nested_struct_arrives_field_for_field() {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    struct Inner(u8, f64);
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    struct Outer(u8, Inner, u16);

    let device = Device::load(MEANING);
    let outer = Outer(2, Inner(3, 4.5), 600);
    let more = upload(&[outer, Outer(0, Inner(0, 7.25), 0)]);
    let out = upload(&[f64::NAN; 6]);
    run!(device.fields<<<1, 1, 0>>>(1_u8, outer, more.as_device_ptr(), more.len(), out.as_device_ptr()));
    assert_eq!(download(&out), [1.0, 2.0, 3.0, 4.5, 600.0, 7.25]);
}

#[test]
fn narrow_results_keep_their_bits() {
    let device = Device::load(MEANING);
    let least = upload(&[i16::MIN; 2]);
    let (wide, low, packed) = (upload(&[0_i64; 2]), upload(&[0_u32]), upload(&[9_u8; 10]));
    run!(device.narrow_bits<<<1, 1, 0>>>(
        least.as_device_ptr(), least.len(), 0.1, false,
        wide.as_device_ptr(), low.as_device_ptr(), packed.as_device_ptr()
    ));
    assert_eq!(download(&wide), [i64::from(i16::MIN); 2]);
    assert_eq!(download(&low), [1.1_f64.to_bits() as u32]);
    assert_eq!(
        download(&packed),
        [9, 0xcd, 0xcc, 0xcc, 0x3d, 9, 0, 0, 0, 0x80]
    );
    for faulty in ["neg.s16", "abs.s16"] {
        assert!(!MEANING.contains(faulty), "{faulty}");
    }
}

#[test]
fn a_sum_or_an_absolute_value_wraps_before_it_is_used() {
    let device = Device::load(MEANING);
    let bytes = upload(&Vec::from_iter((0..70_000).map(|i| (i % 251) as u8)));
    let (at, least, out) = (
        upload(&[65_528_u16, 2]),
        upload(&[i32::MIN]),
        upload(&[0_u32; 2]),
    );
    run!(device.wrapped<<<1, 1, 0>>>(
        bytes.as_device_ptr(), bytes.len(), at.as_device_ptr(), at.len(),
        least.as_device_ptr(), least.len(), out.as_device_ptr()
    ));
    assert_eq!(download(&out), [31, 77]);
    for faulty in ["abs.s32", "cvt.u64.u16"] {
        assert!(!MEANING.contains(&format!("\n\t{faulty} \t%r")), "{faulty}");
    }
}
