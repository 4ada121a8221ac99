//! Spreads the CPU's side of a lesson over its cores. At the benchmark's sizes, making an input or
//! a reference on one core takes thousands of times as long as the kernel does.

use std::cell::Cell;
use std::sync::OnceLock;

use bytemuck::Zeroable;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// More parts than cores, so that a core with cheap parts takes more of them.
const PARTS_PER_CORE: usize = 8;

type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

thread_local! {
    static ONE_CORE: Cell<bool> = const { Cell::new(false) };
}

/// `value(0)` to `value(count - 1)`, worked out on every core unless this is inside [`on_one`].
pub fn tabulate<T>(count: usize, value: impl Fn(usize) -> T + Sync) -> Vec<T>
where
    T: Zeroable + Clone + Send,
{
    let mut values = vec![T::zeroed(); count];
    fill(&mut values, 1, |start, part| {
        for (i, slot) in part.iter_mut().enumerate() {
            *slot = value(start + i);
        }
    });
    values
}

/// Cuts `values` into parts of whole rows, and gives each to `fill_part` with the number of its
/// first row. The cores share the parts out, unless this is inside [`on_one`].
pub fn fill<T: Send>(values: &mut [T], width: usize, fill_part: impl Fn(usize, &mut [T]) + Sync) {
    let Some(pool) = pool() else {
        return fill_part(0, values);
    };
    let parts = pool.current_num_threads() * PARTS_PER_CORE;
    let (rows, fill_part) = ((values.len() / width).div_ceil(parts).max(1), &fill_part);
    let mut jobs: Vec<Job<'_>> = Vec::new();
    for (index, part) in values.chunks_mut(rows * width).enumerate() {
        jobs.push(Box::new(move || fill_part(index * rows, part)));
    }
    share_out(pool, jobs);
}

/// `None` inside [`on_one`], or if there are no threads to be had, when Rayon's own pool would panic.
fn pool() -> Option<&'static ThreadPool> {
    static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
    if ONE_CORE.get() {
        return None;
    }
    POOL.get_or_init(|| ThreadPoolBuilder::new().build().ok())
        .as_ref()
}

/// The jobs are boxed so that Rayon's code is compiled once, and not for each caller of [`fill`].
fn share_out(pool: &ThreadPool, jobs: Vec<Job<'_>>) {
    pool.in_place_scope(|scope| {
        for job in jobs {
            scope.spawn(move |_| job());
        }
    });
}

/// Keeps `work` to the calling thread, for when its time is shown as one core's.
pub fn on_one<T>(work: impl FnOnce() -> T) -> T {
    let before = ONE_CORE.replace(true);
    let result = work();
    ONE_CORE.set(before);
    result
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::{on_one, tabulate};

    #[test]
    fn the_parts_join_up() {
        for count in [0, 1, 17, 100_003] {
            assert!(tabulate(count, |i| i).into_iter().eq(0..count));
        }
    }

    #[test]
    fn timed_work_stays_on_its_thread() {
        let caller = thread::current().id();
        let stayed = on_one(|| tabulate(100_003, |_| thread::current().id() == caller));
        assert!(!stayed.contains(&false));
    }
}
