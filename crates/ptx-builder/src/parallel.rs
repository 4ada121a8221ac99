//! Spreads the modules of a build over the cores.

use std::sync::Mutex;
use std::thread;

use crate::{Error, Result};

/// Does every job, even after one has failed, and returns the results or the first job's error.
pub fn in_parallel<J: Sync, T: Send>(
    jobs: &[J],
    work: impl Fn(&J) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    // LLVM recurses deeply on long kernels.
    const STACK_BYTES: usize = 16 << 20;
    let mut results: Vec<_> = jobs.iter().map(|_| None).collect();
    let queue = Mutex::new(jobs.iter().zip(&mut results));
    let next = || queue.lock().ok()?.next();
    let workers = thread::available_parallelism()
        .map_or(1, usize::from)
        .min(jobs.len());
    thread::scope(|scope| {
        (0..workers).try_for_each(|_| {
            let worker = thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, || {
                    while let Some((job, result)) = next() {
                        *result = Some(work(job));
                    }
                });
            worker.map(drop)
        })
    })
    .map_err(|error| Error::Toolchain(format!("cannot start a thread: {error}")))?;
    results.into_iter().flatten().collect()
}
