//! Spreads the modules of a build over the cores.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::{Error, Result};

/// Does every job, even after one has failed, and returns the results or the first job's error.
pub fn in_parallel<J: Sync, T: Send>(
    jobs: &[J],
    work: impl Fn(&J) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    // LLVM recurses deeply on long kernels.
    const STACK_BYTES: usize = 16 << 20;
    let pool = ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    let pool = pool.map_err(|error| Error::Toolchain(format!("cannot start a thread: {error}")))?;
    let results: Vec<_> = pool.install(|| jobs.par_iter().with_max_len(1).map(&work).collect());
    results.into_iter().collect()
}
