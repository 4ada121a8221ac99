//! What an observer from outside the crate is told.

use std::sync::mpsc::{self, Sender};

use sim_events::{
    At, Class, Cooperation, Event, Intent, LaunchView, Listener, Mask, Needs, Observed, Observer,
    Operation, Scope, Semantics, Space, Type, Watch,
};

use crate::{kernel, line, observe};

/// Sends on whatever `note` makes of each event, with the number of the core that heard it.
struct Recorder<T> {
    note: fn(&At, &Event<'_>) -> Option<T>,
    notes: Sender<(usize, T)>,
    core: usize,
}

struct Recording<'a, T> {
    first: &'a Recorder<T>,
    one_core: bool,
    cores: Vec<Recorder<T>>,
}

impl<T: Send> Observer for Recorder<T> {
    fn watch<'a>(&'a mut self, launch: &'a dyn LaunchView) -> Box<dyn Watch + 'a> {
        Box::new(Recording {
            first: self,
            one_core: launch.blocks_may_communicate(),
            cores: Vec::new(),
        })
    }
}

impl<T: Send> Watch for Recording<'_, T> {
    fn needs(&self) -> Needs {
        Needs {
            instructions: true,
            results: true,
            one_core: self.one_core,
            sample: false,
        }
    }

    fn listeners(&mut self, cores: usize) -> Vec<&mut dyn Listener> {
        self.cores.extend((0..cores).map(|core| Recorder {
            note: self.first.note,
            notes: self.first.notes.clone(),
            core,
        }));
        self.cores.iter_mut().map(|core| core as _).collect()
    }

    fn finish(self: Box<Self>, _: &mut Observed) {}
}

impl<T: Send> Listener for Recorder<T> {
    fn hear(&mut self, at: &At, event: &Event<'_>) {
        if let Some(note) = (self.note)(at, event) {
            self.notes.send((self.core, note)).unwrap();
        }
    }
}

fn heard_by_core<T: Send + 'static>(
    body: &str,
    blocks: u32,
    threads: u32,
    note: fn(&At, &Event<'_>) -> Option<T>,
) -> Vec<(usize, T)> {
    let (notes, heard) = mpsc::channel();
    let recorder = Box::new(Recorder {
        note,
        notes,
        core: 0,
    });
    let text = kernel(".shared .align 16 .u32 s[64]; .global .u32 flag;", body);
    let words = (blocks * threads) as usize;
    let (_, report) = observe(&text, line(blocks, threads), words, vec![recorder]).unwrap();
    assert_eq!(report.fault, None);
    heard.into_iter().collect()
}

fn heard<T: Send + 'static>(
    body: &str,
    threads: u32,
    note: fn(&At, &Event<'_>) -> Option<T>,
) -> Vec<T> {
    let notes = heard_by_core(body, 1, threads, note);
    notes.into_iter().map(|(_, note)| note).collect()
}

#[test]
fn accesses_and_fences_state_their_semantics_and_scope() {
    use Scope::{Block, Device, System, Thread};
    use Semantics::*;
    for (body, expected) in [
        ("ld.global.u32 %v, [flag];", (Weak, Thread)),
        ("ld.volatile.global.u32 %v, [flag];", (Volatile, System)),
        ("ld.acquire.cta.global.u32 %v, [flag];", (Acquire, Block)),
        ("st.release.gpu.global.u32 [flag], 1;", (Release, Device)),
        ("red.global.add.u32 [flag], 1;", (Relaxed, Device)),
        (
            "atom.acq_rel.sys.global.exch.b32 %v, [flag], 1;",
            (AcquireRelease, System),
        ),
        ("membar.gl;", (SequentiallyConsistent, Device)),
        ("fence.sc.sys;", (SequentiallyConsistent, System)),
        ("fence.cta;", (AcquireRelease, Block)),
    ] {
        let promises = heard(body, 1, |_, event| match *event {
            Event::Access(access) => Some((access.semantics, access.scope)),
            Event::Fence { semantics, scope } => Some((semantics, scope)),
            _ => None,
        });
        assert_eq!(promises[0], expected, "{body}");
    }
}

#[test]
fn accesses_carry_their_values_and_say_whose_swap_failed() {
    let body = "st.shared.v2.u32 [s], {7, %t}; ld.shared.s8 %v, [s];
        atom.shared.cas.b32 %v, [s], 7, 9;";
    let accesses = heard(body, 2, |_, event| match event {
        Event::Access(access) if access.space == Space::Shared => {
            let [read, written] = [access.read, access.written]
                .map(|values| values.map(|values| [values.of(0), values.of(1)]));
            Some((access.intent, access.bytes, read, written, access.failed))
        }
        _ => None,
    });
    let expected = [
        (Intent::Write, 8, None, Some([7, 1 << 32 | 7]), Mask::NONE),
        (Intent::Read, 1, Some([7, 7]), None, Mask::NONE),
        (Intent::Update, 4, Some([7, 9]), Some([9, 9]), Mask::lane(1)),
    ];
    assert_eq!(accesses, expected);
}

#[test]
fn a_generic_access_is_announced_once_for_each_space() {
    let body = "mov.u64 %d0, s; cvta.shared.u64 %d0, %d0; setp.eq.u32 %p0, %t, 1;
        selp.b64 %d0, %d0, %mine, %p0; ld.u32 %v, [%d0];";
    let reads = heard(body, 3, |at, event| match event {
        Event::Access(access) if access.intent == Intent::Read => Some((access.space, at.lanes.0)),
        _ => None,
    });
    assert_eq!(reads, [(Space::Global, 0b101), (Space::Shared, 0b010)]);
}

#[test]
fn a_barrier_says_who_came_and_who_had_left() {
    let body = "setp.ge.u32 %p0, %t, 40; @%p0 ret; bar.sync 3;";
    let openings = heard(body, 70, |_, event| match event {
        Event::Opening(opening) => {
            Some((opening.barrier, opening.arrived, opening.exited.to_vec()))
        }
        _ => None,
    });
    let exited = vec![Mask::NONE, Mask(0xffff_ff00), Mask::below(6)];
    assert_eq!(openings, [(3, Mask(0b11), exited)]);
}

#[test]
fn a_shuffle_names_its_sources_and_a_warp_sync_its_mask() {
    let body = "shfl.sync.bfly.b32 %v, %t, 5, 31, -1; bar.warp.sync -1;";
    let meetings = heard(body, 32, |_, event| match *event {
        Event::Collective { kind, masks, .. } => Some(match kind {
            Cooperation::Shuffle { sources } => (Some(sources[1]), masks[1]),
            _ => (None, masks[1]),
        }),
        _ => None,
    });
    assert_eq!(meetings, [(Some(4), u32::MAX), (None, u32::MAX)]);
}

#[test]
fn a_value_can_be_followed_from_register_to_register() {
    let body =
        "add.u32 %r0, %t, 5; shfl.sync.idx.b32 %r1, %r0, 2, 31, -1; mul.lo.u32 %v, %r1, %r0;";
    let instructions = heard(body, 32, |_, event| match *event {
        Event::Instruction { instruction, .. } => Some(instruction.clone()),
        _ => None,
    });
    let [.., add, shuffle, multiply, store, _] = &instructions[..] else {
        panic!("too few instructions");
    };
    assert_eq!(
        [add, shuffle, multiply, store].map(|instruction| instruction.class),
        [
            Class::Compute(Operation::Add, Type::U32),
            Class::Collective,
            Class::Compute(Operation::Multiply, Type::U32),
            Class::Store,
        ]
    );
    assert_eq!(multiply.reads, [shuffle.writes[0], add.writes[0]]);
    assert_eq!(store.reads, multiply.writes);

    let results = heard(body, 32, |_, event| match event {
        Event::Result { values, .. } => Some(values[1]),
        _ => None,
    });
    assert!(results.ends_with(&[6, 7, 42]), "{results:?}");
}

#[test]
fn blocks_that_communicate_run_in_order_on_one_core_if_asked() {
    let bounds = |at: &At, event: &Event<'_>| match event {
        Event::BlockStart | Event::BlockEnd => Some(at.block),
        _ => None,
    };
    let expected: Vec<_> = (0..200).map(|event| (0, event / 2)).collect();
    assert_eq!(
        heard_by_core("red.global.add.u32 [flag], 1;", 100, 32, bounds),
        expected
    );

    // Otherwise each block is still heard once, from start to end, by one core.
    let mut spread = heard_by_core("", 100, 32, bounds);
    spread.sort_by_key(|&(_, block)| block);
    assert_eq!(spread.len(), 200);
    assert!(spread.chunks(2).all(|pair| pair[0] == pair[1]));
}
