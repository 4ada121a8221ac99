//! Vector clocks that share their common parts.
//!
//! A grid has too many threads for each to carry an array of them all. So a clock is an immutable
//! Patricia tree (Okasaki and Gill, 1998) with a leaf for each warp or block that it knows of. A
//! copy is a pointer, and a join visits only the branches in which two clocks differ.

use std::array;
use std::sync::Arc;

use crate::access::WARP_SIZE;
use crate::record::{BlockId, Record, Time};

/// For each thread, the time before which its accesses are known.
#[derive(Clone, Default)]
pub struct Clock(Option<Arc<Node>>);

struct Node {
    /// The bits above `fork`, which all the keys below have in common.
    prefix: u64,
    /// The highest bit in which those keys differ, or 0 in a leaf.
    fork: u64,
    body: Body,
}

enum Body {
    Leaf(Box<[Time; WARP_SIZE]>),
    Branch([Arc<Node>; 2]),
}

/// In place of a warp's number, this stands for all the warps of the block.
const EVERY_WARP: u8 = 32;

#[inline]
fn key(block: BlockId, warp: u8) -> u64 {
    u64::from(block) << 6 | u64::from(warp)
}

impl Clock {
    /// Knows what these lanes did before `time`.
    #[inline]
    pub fn of_lanes(block: BlockId, warp: u8, lanes: u32, time: Time) -> Self {
        let times = array::from_fn(|lane| (lanes >> lane & 1) * time);
        Self(Some(leaf(key(block, warp), times)))
    }

    /// Knows what the whole block did before `time`.
    #[inline]
    pub fn of_block(block: BlockId, time: Time) -> Self {
        Self::of_lanes(block, EVERY_WARP, u32::MAX, time)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether one is a copy of the other. Clocks that are not may still know the same.
    #[inline]
    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }

    /// Learns all that `other` knows.
    #[inline]
    pub fn join(&mut self, other: &Self) {
        match (&self.0, &other.0) {
            (Some(ours), Some(theirs)) if !Arc::ptr_eq(ours, theirs) => {
                self.0 = Some(join(ours, theirs));
            }
            (None, Some(theirs)) => self.0 = Some(Arc::clone(theirs)),
            _ => {}
        }
    }

    /// The lanes of a record that this clock does not know of.
    #[inline]
    pub fn unknown(&self, record: Record) -> u32 {
        let Some(root) = &self.0 else {
            return record.lanes;
        };
        let known = |warp| match find(root, key(record.block, warp)) {
            Some(times) => (0..WARP_SIZE).fold(0, |lanes, lane| {
                lanes | u32::from(record.time < times[lane]) << lane
            }),
            None => 0,
        };
        record.lanes & !known(EVERY_WARP) & !known(record.warp)
    }
}

#[inline]
fn find(mut node: &Node, key: u64) -> Option<&[Time; WARP_SIZE]> {
    loop {
        match &node.body {
            Body::Leaf(times) => return (node.prefix == key).then_some(times),
            Body::Branch(children) => node = &children[usize::from(key & node.fork != 0)],
        }
    }
}

/// Wherever `theirs` knows all that `ours` does, the result shares its nodes. So clocks that follow
/// one flag become one tree, and the next join of them is quick.
#[inline]
fn join(ours: &Arc<Node>, theirs: &Arc<Node>) -> Arc<Node> {
    if Arc::ptr_eq(ours, theirs) {
        return Arc::clone(ours);
    }
    let fork = ours.fork.max(theirs.fork);
    let prefix = above(ours.prefix, fork);
    if prefix != above(theirs.prefix, fork) {
        let fork = 1 << (ours.prefix ^ theirs.prefix).ilog2();
        let children = match ours.prefix & fork {
            0 => [ours, theirs],
            _ => [theirs, ours],
        };
        return branch(above(prefix, fork), fork, children.map(Arc::clone));
    }
    if let (Body::Leaf(our_times), Body::Leaf(their_times)) = (&ours.body, &theirs.body) {
        let times = array::from_fn(|lane| our_times[lane].max(their_times[lane]));
        return match (times == **their_times, times == **our_times) {
            (true, _) => Arc::clone(theirs),
            (_, true) => Arc::clone(ours),
            _ => leaf(prefix, times),
        };
    }
    let child = |side| match (half(ours, fork, side), half(theirs, fork, side)) {
        (Some(ours), Some(theirs)) => join(ours, theirs),
        (ours, theirs) => Arc::clone(ours.or(theirs).expect("one of them forks here")),
    };
    let children = [child(0), child(1)];
    let has_these_children = |node: &&Arc<Node>| {
        matches!(&node.body, Body::Branch([low, high])
            if Arc::ptr_eq(low, &children[0]) && Arc::ptr_eq(high, &children[1]))
    };
    match [theirs, ours].into_iter().find(has_these_children) {
        Some(node) => Arc::clone(node),
        None => branch(prefix, fork, children),
    }
}

/// The part of a tree on one side of a fork that is no lower than its own.
#[inline]
fn half(node: &Arc<Node>, fork: u64, side: usize) -> Option<&Arc<Node>> {
    match &node.body {
        Body::Branch(children) if node.fork == fork => Some(&children[side]),
        _ => (usize::from(node.prefix & fork != 0) == side).then_some(node),
    }
}

/// The bits of `key` above the bit `fork`: all of them, if that is 0.
#[inline]
fn above(key: u64, fork: u64) -> u64 {
    key & !(fork | fork.saturating_sub(1))
}

#[inline]
fn leaf(key: u64, times: [Time; WARP_SIZE]) -> Arc<Node> {
    Arc::new(Node {
        prefix: key,
        fork: 0,
        body: Body::Leaf(Box::new(times)),
    })
}

#[inline]
fn branch(prefix: u64, fork: u64, children: [Arc<Node>; 2]) -> Arc<Node> {
    Arc::new(Node {
        prefix,
        fork,
        body: Body::Branch(children),
    })
}
