//! Shuffles, votes, matches and reductions.

use crate::{AMPERE, Device, PASCAL, download, upload};

#[test]
fn shuffles_read_the_right_lane_and_say_whether_it_exists() {
    let device = Device::load(PASCAL);
    for width in [1_u32, 2, 8, 32] {
        for operand in [0_u32, 1, 5, 8, 31, 33] {
            let out = upload(&[u64::MAX; 32 * 4]);
            run!(device.shuffles<<<1, 32, 0>>>(operand, width, out.as_device_ptr()));
            for (lane, row) in (0_i64..).zip(download(&out).chunks(4)) {
                let (n, width) = (i64::from(operand % 32), i64::from(width));
                let group = lane / width * width..lane / width * width + width;
                let expected = [
                    Some(group.start + n % width),
                    Some(lane - n).filter(|source| group.contains(source)),
                    Some(lane + n).filter(|source| group.contains(source)),
                    Some(lane ^ n).filter(|&source| source < group.end),
                ]
                .map(|source| {
                    let from = source.unwrap_or(lane) as u64;
                    (from << 40 | from) << 1 | u64::from(source.is_some())
                });
                assert_eq!(row, expected, "lane {lane}, by {operand}, width {width}");
            }
        }
    }
}

#[test]
fn shuffles_carry_narrow_and_float_types() {
    let device = Device::load(PASCAL);
    let out = upload(&[f64::NAN; 32 * 3]);
    run!(device.shuffled_types<<<1, 32, 0>>>(out.as_device_ptr()));
    for (lane, row) in (0..).zip(download(&out).chunks(3)) {
        let other = f64::from(lane ^ 1);
        assert_eq!(row, [-other, other + 0.5, other + 0.1]);
    }
}

#[test]
fn votes_count_the_lanes_of_their_mask() {
    let device = Device::load(PASCAL);
    let out = upload(&[u32::MAX; 32 * 5]);
    run!(device.votes<<<1, 32, 0>>>(out.as_device_ptr()));
    for (lane, row) in (0..).zip(download(&out).chunks(5)) {
        assert_eq!(row, [31 - lane, 1, 0x1111_1111, 1 - lane / 16, lane / 16]);
    }
}

#[test]
fn matches_compare_bits() {
    let device = Device::load(AMPERE);
    let out = upload(&[[1_u32; 5]; 32]);
    run!(device.matches<<<1, 32, 0>>>(out.as_device_ptr()));
    for (lane, row) in download(&out).into_iter().enumerate() {
        let half = 0xffff << (lane / 16 * 16);
        assert_eq!(row, [0xff << (lane / 8 * 8), half, half, u32::MAX, 7]);
    }
}

#[test]
fn a_match_of_bits_ignores_higher_bits_and_other_lanes() {
    let device = Device::load(AMPERE);
    let out = upload(&[1_u32; 20]);
    run!(device.matches_bits<<<1, 32, 0>>>(out.as_device_ptr()));
    let expected = Vec::from_iter((0..20).map(|lane| 0x0101_0101 << (lane % 8) & 0xf_ffff));
    assert_eq!(download(&out), expected);
}

#[test]
fn reductions_respect_the_sign() {
    let device = Device::load(AMPERE);
    let values: Vec<i32> = (-9..23).map(|i| (i * i * i) << 8 | 5).collect();
    let (input, out) = (upload(&values), upload(&[[[1_i32; 2]; 6]; 32]));
    run!(device.reductions<<<1, 32, 0>>>(input.as_device_ptr(), input.len(), out.as_device_ptr()));
    let fold = |combine: fn(i32, i32) -> i32| values.iter().copied().reduce(combine).unwrap();
    let expected = [
        [fold(i32::wrapping_add); 2],
        [fold(i32::min), fold(|a, b| (a as u32).min(b as u32) as i32)],
        [fold(i32::max), fold(|a, b| (a as u32).max(b as u32) as i32)],
        [fold(|a, b| a & b); 2],
        [fold(|a, b| a | b); 2],
        [fold(|a, b| a ^ b); 2],
    ];
    assert_eq!(download(&out), [expected; 32]);
}
