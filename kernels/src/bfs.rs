//! How can threads search a graph, when nobody knows the work until it is found?
//!
//! ```text
//! while let Some(v) = queue.pop_front() {
//!     for w in neighbours(v) {
//!         if levels[w] == UNREACHED { levels[w] = levels[v] + 1; queue.push_back(w) }
//!     }
//! }
//! ```
//!
//! A vertex's level is its distance from the source, in edges. The vertices of the last level found
//! are the frontier. Each launch finds the next level, and adds its size to `reached`.
//!
//! The graph is in CSR form: vertex `v` has `neighbours[starts[v]..starts[v + 1]]`.

use cuda_ext::warp::{lane_id, WARP_SIZE};
use cuda_ext::{atomic, Atomics, Out};
use cuda_std::{kernel, thread};

/// The level of a vertex to which no path is known.
pub const UNREACHED: u32 = u32::MAX;
/// Threads in a warp.
pub const LANES: usize = WARP_SIZE as usize;

fn thread_in_grid() -> usize {
    (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize
}

/// Other threads may be setting a level, so even a look at it must be atomic.
#[inline(always)]
fn level_of(levels: Out<u32>, vertex: usize) -> u32 {
    assert!(vertex < levels.len());
    // SAFETY: it is in range, and a search accesses levels only atomically.
    unsafe { atomic::load(levels.as_mut_ptr().add(vertex)) }
}

/// Gives `vertex` this level, if it has none. Of all the threads that try, just one gets `true`.
#[inline(always)]
fn claim(levels: Out<u32>, vertex: usize, level: u32) -> bool {
    level_of(levels, vertex) == UNREACHED
        && Atomics::new(levels).compare_and_swap(vertex, UNREACHED, level) == UNREACHED
}

/// Level 0: only the source has been reached.
///
/// # Safety
///
/// Launch a thread for each of `levels`, in one dimension. The buffers must not overlap.
#[kernel]
pub unsafe fn bfs_start(source: u32, levels: Out<u32>, queue: Out<u32>, reached: Out<u32>) {
    let v = thread_in_grid();
    if v == source as usize {
        levels.write(v, 0);
        queue.write(0, source);
        reached.write(0, 1);
    } else if v < levels.len() {
        levels.write(v, UNREACHED);
    }
}

/// A thread for each vertex. Those of the frontier claim their neighbours, and the rest do nothing.
///
/// # Safety
///
/// As for [`bfs_start`], which must have run. Every level up to `level` must be complete.
#[kernel]
pub unsafe fn bfs_vertex(
    starts: &[u32],
    neighbours: &[u32],
    level: u32,
    levels: Out<u32>,
    reached: Atomics<u32>,
) {
    let v = thread_in_grid();
    if v < levels.len() && level_of(levels, v) == level {
        for edge in starts[v]..starts[v + 1] {
            let w = neighbours[edge as usize];
            if claim(levels, w as usize, level + 1) {
                reached.add(0, 1);
            }
        }
    }
}

/// A warp for each vertex of the frontier, which is `queue[first..end]`.
///
/// The count of vertices reached is also the queue's length, so adding 1 to it reserves a place.
/// The lanes share a vertex's edges, since one thread would take too long over a hub's.
///
/// # Safety
///
/// Launch a warp for each vertex of the frontier, in one dimension. Otherwise as for
/// [`bfs_vertex`], and `reached` must hold `end`.
#[kernel]
#[allow(clippy::too_many_arguments)]
pub unsafe fn bfs_push(
    starts: &[u32],
    neighbours: &[u32],
    level: u32,
    levels: Out<u32>,
    reached: Atomics<u32>,
    queue: Out<u32>,
    first: usize,
    end: usize,
) {
    let place = first + thread_in_grid() / LANES;
    if place < end {
        let v = queue.read(place) as usize;
        for edge in (starts[v] + lane_id()..starts[v + 1]).step_by(LANES) {
            let w = neighbours[edge as usize];
            if claim(levels, w as usize, level + 1) {
                queue.write(reached.add(0, 1) as usize, w);
            }
        }
    }
}

/// The other way round: each unreached vertex looks for an edge from the frontier, and stops at the
/// first. Here `neighbours` are the vertices that the edges come from.
///
/// # Safety
///
/// As for [`bfs_vertex`], and `reached` must hold the queue's length.
#[kernel]
pub unsafe fn bfs_pull(
    starts: &[u32],
    neighbours: &[u32],
    level: u32,
    levels: Out<u32>,
    reached: Atomics<u32>,
    queue: Out<u32>,
) {
    let w = thread_in_grid();
    if w < levels.len() && level_of(levels, w) == UNREACHED {
        let is_in_frontier = |v: u32| level_of(levels, v as usize) == level;
        if (starts[w]..starts[w + 1]).any(|edge| is_in_frontier(neighbours[edge as usize])) {
            // No other thread sets this level, but others are looking at it.
            Atomics::new(levels).exchange(w, level + 1);
            queue.write(reached.add(0, 1) as usize, w as u32);
        }
    }
}
