//! Operations that PTX has no instruction for, and their right values.

use fuzz_rust::Scalar::{F32, F64, Signed, Unsigned};

use crate::{assert_right, function};

fn singles(row: [f32; 3]) -> [u128; 3] {
    row.map(|value| value.to_bits().into())
}

fn doubles(row: [f64; 3]) -> [u128; 3] {
    row.map(|value| value.to_bits().into())
}

#[test]
fn a_float_remainder_is_exact() {
    let of_singles = [
        [1.0, 0.1, 0.099_999_99],
        [-6.0, 3.0, -0.0],
        [1e30, 7.0, 1.0],
        [f32::MAX, 4e-45, 0.0],
        [2.5, f32::INFINITY, 2.5],
        [f32::INFINITY, 2.0, f32::NAN],
        [1.0, 0.0, f32::NAN],
    ];
    let of_doubles = [
        [1.0, 0.1, 0.099_999_999_999_999_95],
        [-0.0, 3.0, -0.0],
        [-1e300, 7.0, -1.0],
        [2.5, f64::NEG_INFINITY, 2.5],
    ];
    let euclidean = [
        3.191_756_746_559_106e21,
        16.740_036_509_965_762,
        10.561_228_070_342_736,
    ];
    assert_right(&[
        function(0, F32, "x % y", F32, &of_singles.map(singles)),
        function(1, F64, "x % y", F64, &of_doubles.map(doubles)),
        function(2, F32, "x.div_euclid(y)", F32, &[singles([1.0, 0.1, 10.0])]),
        function(
            3,
            F32,
            "x.rem_euclid(y)",
            F32,
            &[singles([-1e30, 7.0, 6.0])],
        ),
        function(4, F64, "x.rem_euclid(y)", F64, &[doubles(euclidean)]),
    ]);
}

#[test]
fn a_float_saturates_to_128_bits() {
    let large = 300_000_006_012_263_202_816;
    // Each of these is an `f32` too.
    let casts: [(f64, i128, u128); 9] = [
        (3.0e20f32.into(), large, large as u128),
        ((-3.0e20f32).into(), -large, 0),
        (-0.75, 0, 0),
        (2f64.powi(64), 1 << 64, 1 << 64),
        (2f64.powi(127), i128::MAX, 1 << 127),
        (-2f64.powi(127), i128::MIN, 0),
        (f64::INFINITY, i128::MAX, u128::MAX),
        (f64::NEG_INFINITY, i128::MIN, 0),
        (f64::NAN, 0, 0),
    ];
    let signed = casts.map(|(x, result, _)| [x.to_bits().into(), 0, result as u128]);
    let unsigned = casts.map(|(x, _, result)| [x.to_bits().into(), 0, result]);
    let narrowed = |[x, y, result]: [u128; 3]| {
        [
            (f64::from_bits(x as u64) as f32).to_bits().into(),
            y,
            result,
        ]
    };
    let beyond = [2f64.powi(128).to_bits().into(), 0, u128::MAX];
    assert_right(&[
        function(0, F64, "x as i128", Signed(128), &signed),
        function(
            1,
            F64,
            "x as u128",
            Unsigned(128),
            &[&unsigned[..], &[beyond]].concat(),
        ),
        function(2, F32, "x as i128", Signed(128), &signed.map(narrowed)),
        function(3, F32, "x as u128", Unsigned(128), &unsigned.map(narrowed)),
    ]);
}

#[test]
fn a_128_bit_integer_rounds_to_the_nearest_float() {
    // Around each power of two, and on either side of the ties just above it.
    let around = |power: u32| {
        let steps = [0, 24, 25, 53, 54].map(|below| (1u128 << power) >> below);
        steps.into_iter().flat_map(move |step| {
            [1, 3].into_iter().flat_map(move |odd| {
                let tie = (1u128 << power).wrapping_add(step.wrapping_mul(odd));
                [tie.wrapping_sub(1), tie, tie + 1, tie.wrapping_neg()]
            })
        })
    };
    let values: Vec<u128> = [0, 53, 64, 127].into_iter().flat_map(around).collect();
    let rows = |cast: fn(u128) -> u128| values.iter().map(|&x| [x, 0, cast(x)]).collect::<Vec<_>>();
    assert_right(&[
        function(
            0,
            Unsigned(128),
            "x as f32",
            F32,
            &rows(|x| (x as f32).to_bits().into()),
        ),
        function(
            1,
            Unsigned(128),
            "x as f64",
            F64,
            &rows(|x| (x as f64).to_bits().into()),
        ),
        function(
            2,
            Signed(128),
            "x as f32",
            F32,
            &rows(|x| (x as i128 as f32).to_bits().into()),
        ),
        function(
            3,
            Signed(128),
            "x as f64",
            F64,
            &rows(|x| (x as i128 as f64).to_bits().into()),
        ),
    ]);
}
