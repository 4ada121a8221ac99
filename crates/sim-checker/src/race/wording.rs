//! What is said of a race, and the advice that fits its cause.

use sim_events::{Buffer, WARP_SIZE};
use sim_memory_model::{Cause, Race};
use sim_report::{Finding, Kind};

use super::sites::{Doubt, Site};
use crate::buffers::action;
use crate::findings::Wording;

/// `is_update` if one of the two is part of a read, a change and a write of the same element.
#[cold]
pub fn race(
    race: &Race,
    [earlier, later]: [&Site; 2],
    cause: Cause,
    is_update: bool,
    buffer: &Buffer,
) -> Wording {
    let warp = |thread: u16| usize::from(thread) / WARP_SIZE;
    let (between, unordered) = if race.earlier.block != race.later.block {
        (
            "blocks",
            "blocks run in any order, and no barrier joins them: give each its own memory. For what other blocks have computed, start a second launch",
        )
    } else if warp(race.earlier.thread) != warp(race.later.thread) {
        (
            "warps",
            "if one access is meant to follow the other, put a barrier between them. Otherwise give each thread an element of its own",
        )
    } else {
        (
            "the lanes of one warp",
            "lanes need not run in step, and a shuffle or a vote orders no memory: if one access is meant to follow the other, put a barrier between them, or `sync_warp` if the two threads are always of one warp. Otherwise give each thread an element of its own",
        )
    };
    let doubts = [earlier.doubt, later.doubt];
    let (reason, help) = match cause {
        _ if doubts.contains(&Some(Doubt::Update)) => (
            ": updates are lost",
            "another thread can write between the read and the write, even if both are volatile or atomic: make them one operation, such as `atomic::add`",
        ),
        Cause::NarrowAccess => (
            ": an atomic has the scope of one block",
            "a block-scope atomic is atomic only among its block's threads: give both accesses device scope, as `cuda_ext::atomic` does",
        ),
        Cause::NarrowHandover => (
            ": a release or an acquire has the scope of one block",
            "block scope orders nothing for other blocks: give both sides device scope, with `device_fence`, or with `store_release` and `load_acquire`",
        ),
        Cause::MixedWidths => (
            ": the accesses have different widths",
            "atomic and volatile accesses may overlap only if they cover the same bytes: use one type for both",
        ),
        Cause::NoAcquire => (
            ": the reader of the flag has no fence",
            "seeing a flag does not order the accesses after it: put `device_fence` after the read of the flag, or read it with `load_acquire` or `Acquire` ordering",
        ),
        Cause::NoRelease => (
            ": relaxed atomics order no other access",
            "to hand data over by a flag or a lock, put `device_fence` before setting it and after seeing it, or use `Release` and `Acquire` ordering. Otherwise give each thread its own memory",
        ),
        Cause::Unordered if is_update => (
            "",
            "a thread reads an element, changes it and writes it back, and another thread writes it too. If they add to a common total, use an atomic for every such update. If the other's write is meant to come first, put a barrier after it. Otherwise give each thread an element of its own",
        ),
        // One store, so nothing could come between the two.
        Cause::Unordered if earlier.place == later.place => (
            "",
            "several threads write one element: let each find an element of its own from its index, in its block and in the grid",
        ),
        Cause::Unordered => ("", unordered),
    };
    let space = if buffer.is_shared { "shared" } else { "global" };
    let (address, bytes) = (
        race.address.max(buffer.start),
        earlier.bytes.min(later.bytes),
    );
    Wording {
        earlier_action: action(buffer, earlier.intent, address, bytes),
        ..Wording::new(
            format!("data race in {space} memory, between {between}{reason}"),
            action(buffer, later.intent, address, bytes),
            help,
        )
    }
}

#[cold]
pub fn as_same_value(finding: &mut Finding) {
    finding.kind = Kind::SameValueRace;
    finding.message = "data race between threads that all store the same value".to_owned();
    finding.help = "the value is the same, but plain accesses may not overlap: if all the threads may go on, write it with `atomic::store` and read it with `atomic::load`. If only one of them may, as when threads claim an element, make the test and the write one `compare_and_swap`".to_owned();
}

#[cold]
pub fn exhausted() -> Wording {
    Wording::new(
        "the race checker has run out of room, so the rest of this launch was not checked for races",
        "had got this far",
        "this is no mistake of the kernel's: check it on a smaller input",
    )
}
