//! A Julia set's escape times, and the rule that a device's are held to.

use kernels::julia::{ESCAPE, View};
use lab_verify::cores;
use lab_verify::verify::{self, Verdict};

/// How many steps each pixel survives, row by row.
pub fn escape_times(view: &View) -> Vec<u32> {
    let pixels = (view.width * view.height) as usize;
    cores::tabulate(pixels, |pixel| {
        escape_time(view, pixel as u32, |a, b, c| a * b + c)
    })
}

/// The steps of all pixels together. A point that escapes has taken one more than it survived.
pub fn steps_taken(view: &View, times: &[u32]) -> usize {
    let taken = |&time: &u32| view.steps.min(time + 1) as usize;
    times.iter().map(taken).sum()
}

/// How many points survive every step.
pub fn staying(view: &View, times: &[u32]) -> usize {
    times.iter().filter(|&&time| time == view.steps).count()
}

/// The rule: each pixel's escape time must be exactly the CPU's, with either kind of rounding.
///
/// The device rounds `a * b + c` once where plain Rust rounds twice, and near the set's edge that
/// last bit can change a point's fate. So a pixel that differs is worked out again the device's
/// way. No share of the picture is excused: one wrong pixel fails.
pub fn check(view: &View, times: &[u32], expected: &[u32]) -> Verdict {
    let fused = |pixel| escape_time(view, pixel as u32, f32::mul_add);
    verify::by_rule(times, expected, |pixel, time, plain| {
        time == plain || time == fused(pixel)
    })
    .in_rows_of(view.width)
}

fn escape_time(view: &View, pixel: u32, multiply_add: impl Fn(f32, f32, f32) -> f32) -> u32 {
    let half_side = view.width.min(view.height) as f32 / 2.0;
    let offset = |at: u32, extent: u32| view.radius * (extent as f32 / 2.0 - at as f32) / half_side;
    let mut re = view.centre.re + offset(pixel % view.width, view.width);
    let mut im = view.centre.im + offset(pixel / view.width, view.height);
    let survives = |_: &u32| {
        (re, im) = (
            multiply_add(re, re, multiply_add(-im, im, view.c.re)),
            multiply_add(2.0 * re, im, view.c.im),
        );
        multiply_add(re, re, im * im) <= ESCAPE
    };
    (0..view.steps).take_while(survives).count() as u32
}

#[cfg(test)]
mod tests {
    use kernels::julia::Complex;

    use super::{View, check, escape_time, escape_times};

    #[test]
    fn the_rule_allows_fused_rounding_and_nothing_else() {
        let (c, centre) = (
            Complex {
                re: -0.8,
                im: 0.156,
            },
            Complex { re: 0.0, im: 0.0 },
        );
        let view = View {
            c,
            centre,
            radius: 1.5,
            width: 200,
            height: 200,
            steps: 200,
        };
        let plain = escape_times(&view);
        let mut fused: Vec<u32> = (0..200 * 200)
            .map(|pixel| escape_time(&view, pixel, f32::mul_add))
            .collect();
        assert_ne!(fused, plain);
        assert!(check(&view, &fused, &plain).is_right());

        fused[123] += 1;
        assert!(!check(&view, &fused, &plain).is_right());
        let other_constant = escape_times(&View {
            c: Complex { im: 0.1561, ..c },
            ..view
        });
        assert!(!check(&view, &other_constant, &plain).is_right());
    }
}
