//! Fast math, casts and the clock.

use cuda_ext::fast;

use crate::{Device, PASCAL, download, upload};

#[test]
fn approximations_are_close_on_the_device_and_the_host() {
    let device = Device::load(PASCAL);
    let xs = [0.01_f32, 0.3, 0.999, 1.0, 1.25, 2.0, 3.1];
    let (input, out) = (upload(&xs), upload(&[f32::NAN; 7 * 14]));
    run!(device.approximations<<<1, 7, 0>>>(input.as_device_ptr(), input.len(), out.as_device_ptr()));
    type Pair = (fn(f32) -> f32, fn(f64) -> f64);
    let functions: [Pair; 14] = [
        (fast::sin, f64::sin),
        (fast::cos, f64::cos),
        (fast::tan, f64::tan),
        (fast::exp, f64::exp),
        (fast::exp2, f64::exp2),
        (fast::exp10, |x| 10_f64.powf(x)),
        (fast::ln, f64::ln),
        (fast::log2, f64::log2),
        (fast::log10, f64::log10),
        (|x| fast::pow(x, 2.5), |x| x.powf(2.5)),
        (|x| fast::divide(3.0, x), |x| 3.0 / x),
        (fast::recip, f64::recip),
        (fast::sqrt, f64::sqrt),
        (fast::rsqrt, |x| x.sqrt().recip()),
    ];
    for (x, row) in xs.into_iter().zip(download(&out).chunks(14)) {
        for (column, (on_host, accurate)) in functions.into_iter().enumerate() {
            let expected = accurate(x.into());
            for found in [row[column], on_host(x)] {
                let error = (f64::from(found) - expected).abs() / expected.abs().max(1.0);
                assert!(
                    error < 1e-5,
                    "function {column} of {x}: {found}, not {expected}"
                );
            }
        }
    }
}

#[test]
fn casts_saturate_and_turn_nan_into_zero() {
    macro_rules! all {
        ($x:expr) => {
            [
                $x as u8 as i128,
                $x as i8 as i128,
                $x as u16 as i128,
                $x as i16 as i128,
                $x as u32 as i128,
                $x as i32 as i128,
                $x as u64 as i128,
                $x as i64 as i128,
            ]
        };
    }
    let device = Device::load(PASCAL);
    let xs = [
        f64::NAN,
        -f64::NAN,
        f64::INFINITY,
        -1e30,
        5e9,
        -300.7,
        -0.9,
        7e4,
    ];
    let (doubles, singles) = (upload(&xs), upload(&xs.map(|x| x as f32)));
    let out = upload(&[1_i128; 8 * 16]);
    run!(device.casts<<<1, 8, 0>>>(
        doubles.as_device_ptr(), 8_usize, singles.as_device_ptr(), 8_usize, out.as_device_ptr()
    ));
    for (x, row) in xs.into_iter().zip(download(&out).chunks(16)) {
        assert_eq!(row, [all!(x), all!(x as f32)].as_flattened(), "{x}");
    }
}

#[test]
fn the_clock_advances() {
    let device = Device::load(PASCAL);
    let out = upload(&[0_u64; 2]);
    run!(device.clocks<<<1, 1, 0>>>(out.as_device_ptr()));
    let readings = download(&out);
    assert!(readings[0] < readings[1], "{readings:?}");
}
