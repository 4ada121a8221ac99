//! What does shared memory save when every thread reads everything?
//!
//! Each agent in a crowd steers by all the others, and most by the nearest. It turns to go their
//! way, drifts towards them, and backs off from any that are too close. Nobody leads, and flocks
//! form all the same. On a CPU, one step is:
//!
//! ```text
//! for each agent { for each other { notice the other }; steer; move }
//! ```
//!
//! The outer loop becomes the grid, and every thread reads the whole crowd. A step writes to a
//! second buffer, or late threads would see agents that had already moved.

use cuda_ext::{fast, shared};
use cuda_std::{kernel, thread};

/// Threads in a block, and agents in a tile.
pub const TILE: usize = 128;

/// An agent this far away counts a quarter as much as one at hand. The arena's radius is about 1.
pub const SIGHT: f32 = 0.05;
/// How strongly an agent takes on its neighbours' velocity.
pub const ALIGNMENT: f32 = 0.3;
/// How strongly it makes for their middle.
pub const COHESION: f32 = 0.2;
/// How strongly it backs off from the very closest.
pub const SEPARATION: f32 = 12.0;
/// How strongly it turns back from the edge of the arena.
pub const HOMING: f32 = 0.15;
/// How strongly it keeps to a speed of 1.
pub const CRUISING: f32 = 0.3;
/// How far it goes in a step, at that speed.
pub const STRIDE: f32 = 0.025;

/// A position and a velocity, aligned so that one load fetches both.
#[repr(C, align(16))]
#[derive(Clone, Copy, Default)]
pub struct Agent {
    pub x: f32,
    pub y: f32,
    pub vx: f32,
    pub vy: f32,
}

/// What one agent has seen of the others, as weighted sums. They stay in registers.
#[derive(Default)]
struct Impression {
    weight: f32,
    velocity: [f32; 2],
    offset: [f32; 2],
    /// These two use a weight that falls off much sooner.
    close_weight: f32,
    close_offset: [f32; 2],
}

impl Impression {
    /// Adds one other agent. An agent notices itself too, so no total weight is ever 0.
    fn notice(&mut self, me: Agent, other: Agent) {
        let (dx, dy) = (other.x - me.x, other.y - me.y);
        let nearness = SIGHT * SIGHT * fast::recip(SIGHT * SIGHT + dx * dx + dy * dy);
        let weight = nearness * nearness;
        self.weight += weight;
        self.velocity[0] += weight * other.vx;
        self.velocity[1] += weight * other.vy;
        self.offset[0] += weight * dx;
        self.offset[1] += weight * dy;

        let close_weight = (weight * weight) * (weight * weight);
        self.close_weight += close_weight;
        self.close_offset[0] += close_weight * dx;
        self.close_offset[1] += close_weight * dy;
    }

    /// Where `me` is after one step.
    fn steer(&self, me: Agent) -> Agent {
        let radius_squared = me.x * me.x + me.y * me.y;
        let speed_squared = me.vx * me.vx + me.vy * me.vy;
        let along = |axis: usize, position: f32, velocity: f32| {
            velocity
                + ALIGNMENT * (self.velocity[axis] / self.weight - velocity)
                + COHESION * self.offset[axis] / self.weight
                - SEPARATION * self.close_offset[axis] / self.close_weight
                - HOMING * radius_squared * radius_squared * position
                + CRUISING * (1.0 - speed_squared) * velocity
        };
        let (vx, vy) = (along(0, me.x, me.vx), along(1, me.y, me.vy));
        let (x, y) = (me.x + STRIDE * vx, me.y + STRIDE * vy);
        Agent { x, y, vx, vy }
    }
}

/// Thread `i` moves agent `i`, and reads every other from global memory.
///
/// That is n² reads of only n agents.
///
/// # Safety
///
/// The launch must be one-dimensional. `next` must be as long as `crowd`, and not overlap it.
#[kernel]
pub unsafe fn crowd_naive(crowd: &[Agent], next: *mut Agent) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < crowd.len() {
        let (me, mut seen) = (crowd[i], Impression::default());
        for &other in crowd {
            seen.notice(me, other);
        }
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *next.add(i) = seen.steer(me) };
    }
}

/// A block copies the crowd into shared memory a tile at a time, and its threads read it there.
///
/// Each thread fetches one agent of the tile and then uses all of them, so global memory is read
/// [`TILE`] times less. A thread with no agent of its own must stay, to fetch its share.
///
/// # Safety
///
/// Launch blocks of [`TILE`] threads. `next` must be as long as `crowd`, and not overlap it.
#[kernel]
pub unsafe fn crowd_tiled(crowd: &[Agent], next: *mut Agent) {
    let tile = shared![Agent; TILE];
    let t = thread::thread_idx_x() as usize;
    let i = thread::block_idx_x() as usize * TILE + t;
    let me = crowd.get(i).copied().unwrap_or_default();
    let mut seen = Impression::default();

    for others in crowd.chunks(TILE) {
        if t < others.len() {
            // SAFETY: `t` is below `TILE`, and this thread's alone.
            unsafe { tile.write(t, others[t]) };
        }
        // Nobody may read the tile until everybody has written.
        thread::sync_threads();

        for j in 0..others.len() {
            // SAFETY: thread `j` wrote this before the barrier.
            seen.notice(me, unsafe { tile.read(j) });
        }
        // Nobody may overwrite the tile until everybody has read.
        thread::sync_threads();
    }

    if i < crowd.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *next.add(i) = seen.steer(me) };
    }
}
