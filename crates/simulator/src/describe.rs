//! Each instruction's class, and the registers that it reads and writes.

use sim_events::{Address, Class, Pc, Register, RoutineId};

use crate::program::{Callee, Instruction, Op, Place, Program, Routine, Slot, Special};

impl Program {
    /// A routine's code, as observers see it.
    pub fn describe(&self, id: RoutineId) -> &[sim_events::Instruction] {
        let routine = &self.routines[id.0];
        routine.description.get_or_init(|| {
            let describe = |(pc, instruction): (Pc, &Instruction)| sim_events::Instruction {
                routine: id,
                pc,
                origin: instruction.origin,
                class: instruction.op.class(),
                opcode: instruction.opcode.clone(),
                varies_by_lane: matches!(
                    instruction.op,
                    Op::ReadSpecial(
                        _,
                        Special::ThreadIndex(_) | Special::Lane | Special::LaneMask { .. }
                    )
                ),
                guard: (instruction.guard).map(|guard| Register::narrow(guard.predicate)),
                addresses: instruction.op.addresses(),
                dynamic_array: match &instruction.op {
                    Op::Load(transfer) | Op::Store(transfer) => transfer.dynamic_array,
                    _ => None,
                },
                reads: instruction.op.reads(routine),
                writes: instruction.op.writes(),
                successors: instruction.successors(pc),
            };
            routine.code.iter().enumerate().map(describe).collect()
        })
    }
}

impl Instruction {
    fn successors(&self, pc: Pc) -> Vec<Pc> {
        match self.op {
            Op::Branch {
                taken, otherwise, ..
            } if taken != otherwise => vec![taken, otherwise],
            Op::Branch { taken, .. } => vec![taken],
            Op::Return | Op::Exit | Op::Trap if self.guard.is_none() => Vec::new(),
            _ => vec![pc + 1],
        }
    }
}

impl Op {
    fn class(&self) -> Class {
        match self {
            Self::Compute(_, computation) => computation.class,
            Self::ReadSpecial(..) => Class::SpecialRegister,
            Self::ReadParameter { .. } => Class::Parameter,
            Self::Load(_) => Class::Load,
            Self::Store(_) => Class::Store,
            Self::Atomic(_) => Class::Atomic,
            Self::Fence { .. } => Class::Fence,
            Self::CopyAsync(_) | Self::CommitCopies | Self::AwaitCopies(_) => Class::AsyncCopy,
            Self::Texture(_) => Class::Texture,
            Self::Branch { .. } => Class::Branch,
            Self::Call(_) => Class::Call,
            Self::Return => Class::Return,
            Self::Exit | Self::Trap => Class::Exit,
            Self::PrepareMessage(_) => Class::Note,
            Self::Barrier(_) => Class::Barrier,
            Self::Collective(_) => Class::Collective,
        }
    }

    fn addresses(&self) -> Vec<Address> {
        match self {
            Self::Load(transfer) | Self::Store(transfer) => vec![transfer.address],
            Self::Atomic(atomic) => vec![atomic.address],
            Self::CopyAsync(copy) => vec![copy.from, copy.to],
            _ => Vec::new(),
        }
    }

    fn reads(&self, routine: &Routine) -> Vec<Register> {
        match self {
            Self::Compute(_, computation) => computation.sources.clone(),
            Self::Store(store) => store.registers.clone(),
            Self::Atomic(atomic) => atomic.operands[..1 + usize::from(atomic.compares)].to_vec(),
            Self::CopyAsync(copy) => vec![copy.source_bytes],
            Self::Texture(fetch) => [&[fetch.handle][..], &fetch.coordinates].concat(),
            Self::Call(call) => {
                let mut reads = in_registers(&call.arguments);
                if let Callee::Pointer(pointer) = call.target {
                    reads.push(pointer);
                }
                reads
            }
            Self::Return => in_registers(&routine.returns),
            Self::PrepareMessage(message) => message.registers().collect(),
            Self::Barrier(barrier) => {
                let vote =
                    (barrier.reduction.as_ref()).map(|vote| Register::narrow(vote.predicate));
                present([Some(barrier.id), barrier.threads, vote])
            }
            Self::Collective(collective) => {
                let [lane, bounds] = collective.selector;
                vec![collective.value, lane, bounds, collective.members]
            }
            Self::ReadSpecial(..)
            | Self::ReadParameter { .. }
            | Self::Load(_)
            | Self::Fence { .. }
            | Self::CommitCopies
            | Self::AwaitCopies(_)
            | Self::Branch { .. }
            | Self::Exit
            | Self::Trap => Vec::new(),
        }
    }

    pub fn writes(&self) -> Vec<Register> {
        match self {
            Self::Compute(_, computation) => {
                present([Some(computation.destination), computation.flag])
            }
            &Self::ReadSpecial(destination, _) | &Self::ReadParameter { destination, .. } => {
                vec![destination]
            }
            Self::Load(load) => load.registers.clone(),
            Self::Atomic(atomic) => present([atomic.destination]),
            Self::Texture(fetch) => fetch.destinations.clone(),
            Self::Call(call) => in_registers(&call.returns),
            Self::Barrier(barrier) => {
                present([barrier.reduction.as_ref().map(|vote| vote.destination)])
            }
            Self::Collective(collective) => present([collective.destination, collective.predicate]),
            Self::Store(_)
            | Self::Fence { .. }
            | Self::CopyAsync(_)
            | Self::CommitCopies
            | Self::AwaitCopies(_)
            | Self::Branch { .. }
            | Self::Return
            | Self::Exit
            | Self::Trap
            | Self::PrepareMessage(_) => Vec::new(),
        }
    }
}

fn present<const N: usize>(registers: [Option<Register>; N]) -> Vec<Register> {
    registers.into_iter().flatten().collect()
}

fn in_registers(slots: &[Slot]) -> Vec<Register> {
    let register = |slot: &Slot| match slot.place {
        Place::Register(register) => Some(register),
        Place::Stack(_) => None,
    };
    slots.iter().filter_map(register).collect()
}
