//! The standard litmus shapes, for every scope, ordering and placing of their threads. Each verdict
//! is compared with the model's, and with the rule that the shape is known for.

use sim_memory_model::Operation::{Read, Reduce, Update, Write};
use sim_memory_model::Ordering::{Acquire, AcquireRelease, Relaxed, Release};
use sim_memory_model::Scope::{Block, Device};
use sim_memory_model::Strength::{Strong, Weak};
use sim_memory_model::{Cause, Operation, Ordering, Scope, Strength, Warp};

use crate::axioms::agreed_verdict;
use crate::trace::{Location, Step, Thread};

const fn word(index: u64) -> Location {
    Location {
        is_shared: false,
        offset: 4 * index,
        bytes: 4,
    }
}

const fn thread(block: u64, warp: usize, lane: usize) -> Thread {
    Thread { block, warp, lane }
}

const DATA: Location = word(0);
const X: Location = word(1);
const Y: Location = word(2);

const FIRST: Thread = thread(0, 0, 0);
/// In the same warp as the first, in the same block, and in another.
const SECONDS: [Thread; 3] = [thread(0, 0, 1), thread(0, 1, 0), thread(1, 0, 0)];
const TRIOS: [[Thread; 3]; 4] = [
    [FIRST, thread(0, 1, 0), thread(0, 2, 0)],
    [FIRST, thread(0, 1, 0), thread(1, 0, 0)],
    [FIRST, thread(1, 0, 0), thread(1, 1, 0)],
    [FIRST, thread(1, 0, 0), thread(2, 0, 0)],
];

/// How one side of a hand-over touches the flag.
#[derive(Debug, Clone, Copy)]
enum Side {
    Plain,
    Relaxed(Scope),
    /// A release or acquire operation.
    Ordered(Scope),
    /// A fence of the first scope, and a relaxed access of the second.
    Fenced(Scope, Scope),
}

const SIDES: [Side; 9] = [
    Side::Plain,
    Side::Relaxed(Block),
    Side::Relaxed(Device),
    Side::Ordered(Block),
    Side::Ordered(Device),
    Side::Fenced(Block, Block),
    Side::Fenced(Block, Device),
    Side::Fenced(Device, Block),
    Side::Fenced(Device, Device),
];

fn reaches(scope: Scope, a: Thread, b: Thread) -> bool {
    scope == Device || a.block == b.block
}

fn access(
    thread: Thread,
    location: Location,
    operation: Operation,
    strength: Strength,
) -> Vec<Step> {
    vec![Step::Access(thread.alone(), location, operation, strength)]
}

fn plain(thread: Thread, operation: Operation) -> Vec<Step> {
    access(thread, DATA, operation, Weak)
}

impl Side {
    fn steps(
        self,
        thread: Thread,
        flag: Location,
        operation: Operation,
        ordering: Ordering,
    ) -> Vec<Step> {
        let strength = match self {
            Self::Plain => Weak,
            Self::Relaxed(scope) | Self::Fenced(_, scope) => Strong(Relaxed, scope),
            Self::Ordered(scope) => Strong(ordering, scope),
        };
        let mut steps = access(thread, flag, operation, strength);
        if let Self::Fenced(scope, _) = self {
            let place = usize::from(ordering == Acquire);
            steps.insert(place, Step::Fence(thread.alone(), AcquireRelease, scope));
        }
        steps
    }

    fn send(self, thread: Thread, flag: Location) -> Vec<Step> {
        self.steps(thread, flag, Write, Release)
    }

    fn receive(self, thread: Thread, flag: Location) -> Vec<Step> {
        self.steps(thread, flag, Read, Acquire)
    }

    fn is_strong_between(self, a: Thread, b: Thread) -> bool {
        match self {
            Self::Plain => false,
            Self::Relaxed(scope) | Self::Ordered(scope) | Self::Fenced(_, scope) => {
                reaches(scope, a, b)
            }
        }
    }

    fn orders(self, a: Thread, b: Thread) -> bool {
        match self {
            Self::Plain | Self::Relaxed(_) => false,
            Self::Ordered(scope) => reaches(scope, a, b),
            Self::Fenced(fence, flag) => reaches(fence, a, b) && reaches(flag, a, b),
        }
    }
}

fn pairs_of_sides() -> impl Iterator<Item = (Side, Side)> {
    SIDES.into_iter().flat_map(|a| SIDES.map(|b| (a, b)))
}

/// Every second thread, with every pair of sides.
fn duets() -> impl Iterator<Item = (Thread, Side, Side)> {
    pairs_of_sides().flat_map(|(send, receive)| SECONDS.map(|second| (second, send, receive)))
}

#[track_caller]
fn assert_clean_if(is_clean: bool, parts: &[Vec<Step>]) {
    let steps = parts.concat();
    assert_eq!(agreed_verdict(&steps).is_none(), is_clean, "{steps:#?}");
}

#[test]
fn message_passing_needs_a_release_and_an_acquire_that_reach_each_other() {
    for (second, send, receive) in duets() {
        let is_clean = send.orders(FIRST, second) && receive.orders(FIRST, second);
        for (before, after) in [(Write, Read), (Read, Write), (Write, Write)] {
            for ending in [vec![], vec![Step::End { block: 0 }]] {
                if ending.is_empty() || second.block != 0 {
                    assert_clean_if(
                        is_clean,
                        &[
                            plain(FIRST, before),
                            send.send(FIRST, X),
                            ending,
                            receive.receive(second, X),
                            plain(second, after),
                        ],
                    );
                }
            }
        }
    }
}

#[test]
fn a_broken_handover_is_explained() {
    let (wide, second) = (Side::Fenced(Device, Device), SECONDS[2]);
    for (send, receive, cause) in [
        (Side::Relaxed(Device), wide, Cause::NoRelease),
        (wide, Side::Relaxed(Device), Cause::NoAcquire),
        (Side::Fenced(Block, Device), wide, Cause::NarrowHandover),
        (wide, Side::Fenced(Block, Device), Cause::NarrowHandover),
        (Side::Ordered(Block), wide, Cause::NarrowAccess),
        (Side::Plain, Side::Plain, Cause::Unordered),
    ] {
        let parts = [
            plain(FIRST, Write),
            send.send(FIRST, X),
            receive.receive(second, X),
            plain(second, Read),
        ];
        assert_eq!(agreed_verdict(&parts.concat()).unwrap().cause, cause);
    }
}

#[test]
fn what_follows_a_release_or_precedes_an_acquire_is_not_ordered() {
    for (second, send, receive) in duets() {
        let (sent, received) = (send.send(FIRST, X), receive.receive(second, X));
        assert_clean_if(
            false,
            &[
                sent.clone(),
                plain(FIRST, Write),
                received.clone(),
                plain(second, Read),
            ],
        );
        assert_clean_if(
            false,
            &[plain(FIRST, Write), sent, plain(second, Read), received],
        );
    }
}

#[test]
fn store_buffering_is_clean_when_its_accesses_are_morally_strong() {
    for (second, send, receive) in duets() {
        let is_clean =
            send.is_strong_between(FIRST, second) && receive.is_strong_between(FIRST, second);
        assert_clean_if(
            is_clean,
            &[
                send.send(FIRST, X),
                send.send(second, Y),
                receive.receive(FIRST, Y),
                receive.receive(second, X),
            ],
        );
    }
}

#[test]
fn load_buffering_is_clean_when_its_accesses_are_morally_strong() {
    for (second, send, receive) in duets() {
        let is_clean =
            send.is_strong_between(FIRST, second) && receive.is_strong_between(FIRST, second);
        assert_clean_if(
            is_clean,
            &[
                receive.receive(FIRST, X),
                receive.receive(second, Y),
                send.send(FIRST, Y),
                send.send(second, X),
            ],
        );
    }
}

#[test]
fn write_to_read_causality_passes_on_an_observed_write() {
    for [a, b, c] in TRIOS {
        for (send, receive) in pairs_of_sides() {
            for scope in [Block, Device] {
                let is_clean = reaches(scope, a, b) && send.orders(b, c) && receive.orders(b, c);
                let relaxed = Strong(Relaxed, scope);
                assert_clean_if(
                    is_clean,
                    &[
                        access(a, DATA, Write, relaxed),
                        access(b, DATA, Read, relaxed),
                        send.send(b, X),
                        receive.receive(c, X),
                        plain(c, Read),
                    ],
                );
            }
        }
    }
}

#[test]
fn isa2_chains_two_handovers_of_any_scopes() {
    for [a, b, c] in TRIOS {
        for (one, two) in pairs_of_sides() {
            assert_clean_if(
                one.orders(a, b) && two.orders(b, c),
                &[
                    plain(a, Write),
                    one.send(a, X),
                    one.receive(b, X),
                    two.send(b, Y),
                    two.receive(c, Y),
                    plain(c, Read),
                ],
            );
        }
    }
}

#[test]
fn a_release_sequence_runs_through_atomics_and_ends_at_a_store() {
    for [a, b, c] in TRIOS {
        for side in SIDES {
            for scope in [Block, Device] {
                for operation in [Update, Reduce, Write] {
                    let links = reaches(scope, a, b)
                        && reaches(scope, b, c)
                        && side.is_strong_between(a, b);
                    assert_clean_if(
                        operation != Write && links && side.orders(a, c),
                        &[
                            plain(a, Write),
                            side.send(a, X),
                            access(b, X, operation, Strong(Relaxed, scope)),
                            side.receive(c, X),
                            plain(c, Read),
                        ],
                    );
                }
            }
        }
    }
}

#[test]
fn a_reduction_acquires_nothing() {
    let (side, second) = (Side::Fenced(Device, Device), SECONDS[2]);
    for operation in [Update, Reduce] {
        assert_clean_if(
            operation == Update,
            &[
                plain(FIRST, Write),
                side.send(FIRST, X),
                side.steps(second, X, operation, Acquire),
                plain(second, Read),
            ],
        );
    }
}

#[test]
fn the_last_to_update_a_counter_may_reset_it() {
    for [a, b, c] in TRIOS {
        let count = |thread| access(thread, DATA, Update, Strong(Relaxed, Device));
        for resetter in [a, b, c] {
            assert_clean_if(
                resetter == c,
                &[count(a), count(b), count(c), plain(resetter, Write)],
            );
        }
    }
}

#[test]
fn a_lock_must_acquire_and_release() {
    for (second, unlock, lock) in duets().filter(|(_, _, lock)| !matches!(lock, Side::Plain)) {
        let turn = |thread| {
            [
                lock.steps(thread, X, Update, Acquire),
                plain(thread, Read),
                plain(thread, Write),
                unlock.send(thread, X),
            ]
            .concat()
        };
        let is_clean = lock.orders(FIRST, second) && unlock.orders(FIRST, second);
        assert_clean_if(is_clean, &[turn(FIRST), turn(second), turn(FIRST)]);
    }
}

#[test]
fn a_barrier_orders_those_that_arrive_before_those_that_wait() {
    for second in SECONDS {
        let around = |barrier| [plain(FIRST, Write), vec![barrier], plain(second, Read)];
        assert_clean_if(second.block == 0, &around(Step::Barrier { block: 0 }));
        for (arrived, waiting) in
            (1..8).flat_map(|arrived| (1..8).map(move |it| (arrived | it, it)))
        {
            let is_clean = second.block == 0 && arrived & 1 != 0 && waiting >> second.warp & 1 != 0;
            assert_clean_if(
                is_clean,
                &around(Step::PartialBarrier {
                    block: 0,
                    arrived,
                    waiting,
                }),
            );
        }
    }
}

#[test]
fn a_warp_sync_orders_only_its_own_lanes_and_a_release_passes_that_on() {
    let (writer, reader) = (SECONDS[0], SECONDS[2]);
    for lanes in 1..8 {
        let sync = vec![Step::SyncWarp(Warp {
            lanes,
            ..FIRST.alone()
        })];
        let meet = lanes & 0b11 == 0b11;
        assert_clean_if(
            meet,
            &[plain(writer, Write), sync.clone(), plain(FIRST, Read)],
        );
        for side in SIDES {
            assert_clean_if(
                meet && side.orders(FIRST, reader),
                &[
                    plain(writer, Write),
                    sync.clone(),
                    side.send(FIRST, X),
                    side.receive(reader, X),
                    plain(reader, Read),
                ],
            );
        }
    }
}

#[test]
fn one_unordered_reader_among_many_is_not_forgotten() {
    let readers: Vec<_> = (1..4)
        .flat_map(|block| (0..9).map(move |n| thread(block, n / 3, n % 3)))
        .collect();
    let side = Side::Ordered(Device);
    for silent in 0..=readers.len() {
        let mut parts: Vec<_> = readers.iter().map(|&reader| plain(reader, Read)).collect();
        let others = readers
            .iter()
            .enumerate()
            .filter(|&(index, _)| index != silent);
        parts.extend(others.map(|(_, &reader)| side.steps(reader, X, Reduce, Release)));
        parts.push((1..4).map(|block| Step::End { block }).collect());
        parts.extend([side.receive(FIRST, X), plain(FIRST, Write)]);
        assert_clean_if(silent == readers.len(), &parts);
    }
}

#[test]
fn atomics_of_different_widths_race() {
    let (relaxed, wide) = (Strong(Relaxed, Device), Location { bytes: 8, ..DATA });
    let steps = [
        access(FIRST, wide, Update, relaxed),
        access(SECONDS[1], X, Update, relaxed),
    ];
    assert_eq!(
        agreed_verdict(&steps.concat()).unwrap().cause,
        Cause::MixedWidths
    );
}
