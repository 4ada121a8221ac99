//! Atomic operations and fences, under contention.

use crate::{AMPERE, Device, PASCAL, download, upload};

/// Has 70 threads apply each operation. Sums are of whole numbers, so their order cannot matter.
macro_rules! contend {
    ($($kernel:ident: $type:ty = $value:expr, [$($bitwise:tt)*];)*) => {$(
        #[test]
        fn $kernel() {
            let device = Device::load(PASCAL);
            let value: fn(i64) -> i64 = $value;
            let values: Vec<$type> = (0..70).map(|i| value(i * 37 % 70) as $type).collect();
            let sum: $type = values.iter().sum();
            let start = [0 as $type, sum, values[9], values[9], 0 as _, 1 as _, 0xf7 as _, 0 as _, 0 as _];
            let fold = |first, combine: fn($type, $type) -> $type| values.iter().copied().fold(first, combine);
            for in_shared in [false, true] {
                let (input, cells, old) = (upload(&values), upload(&start), upload(&[0 as $type; 70]));
                run!(device.$kernel<<<1, 70, 0>>>(
                    input.as_device_ptr(), input.len(), in_shared, cells.as_device_ptr(), old.as_device_ptr()
                ));
                let cells = download(&cells);
                let (least, most) = (fold(values[0], <$type>::min), fold(values[0], <$type>::max));
                assert_eq!(cells[..5], [sum, 0 as $type, least, most, sum]);
                let mut _next = 5;
                $(_next += 1; assert_eq!(cells[_next], fold(start[_next], |a, b| a $bitwise b));)*

                // Exchanges pass each value on exactly once.
                let mut taken = [download(&old), vec![cells[5]]].concat();
                let mut given = [values.clone(), vec![start[5]]].concat();
                taken.sort_by(|a, b| a.partial_cmp(b).unwrap());
                given.sort_by(|a, b| a.partial_cmp(b).unwrap());
                assert_eq!(taken, given);
            }
        }
    )*};
}

contend! {
    atomics_u32: u32 = |i| if i == 3 { 0x8000_0003 } else { i << 4 | 3 }, [& | ^];
    atomics_i32: i32 = |i| (i - 20) << 4 | 3, [& | ^];
    atomics_u64: u64 = |i| if i == 3 { i64::MIN + 3 } else { i << 30 | 3 }, [& | ^];
    atomics_i64: i64 = |i| (i - 20) << 30 | 3, [& | ^];
    atomics_f32: f32 = |i| i - 20, [];
    atomics_f64: f64 = |i| (i - 20) << 30 | 3, [];
}

#[test]
fn the_last_block_sees_every_part_and_counters_wrap() {
    let device = Device::load(PASCAL);
    let (parts, out) = (upload(&[1000_u32; 103]), upload(&[0_u32; 3]));
    run!(device.last_block<<<103, 1, 0>>>(parts.as_device_ptr(), out.as_device_ptr()));
    assert_eq!(download(&out), [0, 7, 102 * 103 / 2]);
}

#[test]
fn release_and_acquire_pass_a_turn_between_warps() {
    let device = Device::load(AMPERE);
    let (turn, numbers) = (upload(&[0_u32]), upload(&[1.0_f64; 5]));
    run!(device.relay<<<1, 128, 0>>>(turn.as_device_ptr(), numbers.as_device_ptr()));
    assert_eq!(download(&numbers), [1.0, 2.5, 4.0, 5.5, 7.0]);
    assert_eq!(download(&turn), [4]);
}
