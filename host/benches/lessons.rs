//! Times the lessons' kernels by events, on whichever device `WARPLAB_DEVICE` selects.
//!
//! Each lesson runs as usual, at its default size and verified, but hands its launches to
//! criterion. A new lesson is therefore benchmarked without a line here.

use std::env;
use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use host::course::COURSE;

fn main() -> host::Result<()> {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();

    // `cargo bench -- julia` need not prepare the inputs of every other lesson.
    let lessons = || COURSE.iter().flat_map(|chapter| chapter.lessons);
    let is_named = |name| env::args().any(|argument| argument.split('/').any(|part| part == name));
    let named = lessons().find(|lesson| is_named(lesson.name));

    for lesson in lessons().filter(|lesson| named.is_none_or(|named| named.name == lesson.name)) {
        cli_bench::benchmark(lesson, &mut |kernel| {
            let mut group = criterion.benchmark_group(format!("{}/{}", kernel.device, lesson.name));
            group.sampling_mode(SamplingMode::Flat);
            group.bench_function(kernel.label, |bencher| {
                bencher.iter_custom(|launches| (kernel.time)(launches).expect("the launch failed"));
            });
        })?;
    }
    criterion.final_summary();
    Ok(())
}
