//! A kernel that panics in each way whose values the simulator shows.

use cuda_std::{kernel, thread};

#[kernel]
pub unsafe fn panics(case: u32, numbers: &[f32], out: *mut f32) {
    let i = thread::index_1d() as usize;
    let (first, below) = (&numbers[0], -1 - i as i8);
    match case {
        0 => *out.add(i) = numbers[i + 1],
        1 => *out.add(i) = numbers[2..i + 2].iter().sum(),
        2 => assert!(i < 7, "{i}: {below} and {first:?}, {i} is {}% é", i > 3),
        3 => assert_eq!(*first * 2.0, i as f32),
        4 => assert_ne!(i as i64 - 9, -4, "thread {:x}", i + 250),
        5 => assert_ne!(case, 5, "not five"),
        6 => panic!("{}", f64::from(*first) / 4.0),
        7 => panic!("{:?} is no vote. {case}", Some(i)),
        _ => panic!("{case:i$} wide"),
    }
}
