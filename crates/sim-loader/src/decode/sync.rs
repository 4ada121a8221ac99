//! [Barriers, fences and warp instructions](https://docs.nvidia.com/cuda/parallel-thread-execution/#parallel-synchronization-and-communication-instructions).

use ptx_parser::Type::{B32, B64, Pred, S32, U32};
use ptx_parser::{Operand, Space};
use sim_events::{Register, Scope, Semantics};
use simulator::alu::Opcode;
use simulator::load_error::Result;
use simulator::memory::address::space_named;
use simulator::program::{
    Barrier, BarrierReduction, Collective, CollectiveKind, Op, Reduce, Shuffle, Special, Tally,
    Vote,
};
use simulator::tensor_ops::Asynchronous;

use super::Decoder;
use super::memory::{take_scope, take_semantics};

impl<'a> Decoder<'a> {
    pub(super) fn fence(&mut self, opcode: &mut Opcode<'_>) -> Result<Vec<Op>> {
        let is_of_proxy = opcode.take("proxy");
        if is_of_proxy && opcode.take("async") {
            let is_only_global = opcode.take_with(space_named) == Some(Space::Global);
            let fence = || Op::Asynchronous(Box::new(Asynchronous::ProxyFence));
            return Ok(Vec::from_iter((!is_only_global).then(fence)));
        }
        // The simulator has no aliases, no cache of tensor maps, and no other block in a cluster.
        let is_idle = opcode
            .one_of(&["alias", "tensormap::generic", "mbarrier_init"])
            .is_some();
        opcode.take("gl");
        let scope = take_scope(opcode).unwrap_or(Scope::Device);
        let semantics = take_semantics(opcode).unwrap_or(match opcode.name {
            "membar" => Semantics::SequentiallyConsistent,
            _ => Semantics::AcquireRelease,
        });
        Ok(Vec::from_iter(
            (!is_idle).then_some(Op::Fence { semantics, scope }),
        ))
    }

    /// In a cluster of one block, the wait is a barrier of that block, and the arrival adds nothing.
    pub(super) fn cluster_barrier(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Vec<Op>> {
        self.uses.cooperates = true;
        opcode.take("cluster");
        take_semantics(opcode);
        opcode.take("aligned");
        let waits = self.need(opcode.choose(&[("arrive", false), ("wait", true)]))?;
        if !operands.is_empty() {
            return self.wrong_operands();
        }
        let barrier = Barrier {
            id: Register::ZERO,
            threads: None,
            waits,
            reduction: None,
        };
        Ok(Vec::from_iter(
            waits.then(|| Op::Barrier(Box::new(barrier))),
        ))
    }

    pub(super) fn barrier(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Op> {
        self.uses.cooperates = true;
        if opcode.take("warp") {
            return self.collective(opcode, operands);
        }
        opcode.take("cta");
        opcode.take("aligned");
        let action = self.need(opcode.one_of(&["sync", "arrive", "red"]))?;
        let (reduction, numbers) = match (action, operands) {
            ("red", [result, numbers @ .., predicate]) => {
                let tally = self.need(opcode.choose(&[
                    ("popc", Tally::Count),
                    ("and", Tally::All),
                    ("or", Tally::Any),
                ]))?;
                let ty = self.need(opcode.ty_among(&[if matches!(tally, Tally::Count) {
                    U32
                } else {
                    Pred
                }]))?;
                let predicate = self.source(predicate, Pred)?.low;
                (
                    Some(BarrierReduction {
                        tally,
                        predicate,
                        destination: self.destination(result, ty)?,
                    }),
                    numbers,
                )
            }
            _ => (None, operands),
        };
        self.need(opcode.is_used_up().then_some(()))?;
        let (id, threads) = match numbers {
            [id] => (self.source(id, U32)?, None),
            [id, threads] => (self.source(id, U32)?, Some(self.source(threads, U32)?)),
            _ => return self.wrong_operands(),
        };
        Ok(Op::Barrier(Box::new(Barrier {
            id,
            threads,
            waits: action != "arrive",
            reduction,
        })))
    }

    pub(super) fn collective(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Op> {
        self.uses.cooperates = true;
        if let ("activemask", [result]) = (opcode.name, operands) {
            self.need(opcode.ty_among(&[B32]))?;
            return Ok(Op::ReadSpecial(
                self.destination(result, B32)?,
                Special::ActiveMask,
            ));
        }
        self.need(opcode.one_of(&["sync"]))?;

        // The kind, the type of its result, and the types of its operands before the member mask.
        let (kind, result_type, input_types) = match (opcode.name, opcode.ty()) {
            ("bar", None) => (CollectiveKind::Sync, None, vec![]),
            ("elect", None) => (CollectiveKind::Elect, Some(U32), vec![]),
            ("shfl", Some(B32)) => {
                let modes = [
                    ("up", Shuffle::Up),
                    ("down", Shuffle::Down),
                    ("bfly", Shuffle::Butterfly),
                    ("idx", Shuffle::Index),
                ];
                (
                    CollectiveKind::Shuffle(self.need(opcode.choose(&modes))?),
                    Some(B32),
                    vec![B32; 3],
                )
            }
            ("vote", Some(B32)) if opcode.take("ballot") => {
                (CollectiveKind::Vote(Vote::Ballot), Some(B32), vec![Pred])
            }
            ("vote", Some(Pred)) => {
                let modes = [
                    ("all", Vote::All),
                    ("any", Vote::Any),
                    ("uni", Vote::Uniform),
                ];
                (
                    CollectiveKind::Vote(self.need(opcode.choose(&modes))?),
                    Some(Pred),
                    vec![Pred],
                )
            }
            ("match", Some(ty @ (B32 | B64))) => {
                let modes = [
                    ("any", CollectiveKind::MatchAny),
                    ("all", CollectiveKind::MatchAll),
                ];
                (self.need(opcode.choose(&modes))?, Some(U32), vec![ty])
            }
            ("redux", Some(ty @ (B32 | U32 | S32))) => {
                let modes = [
                    ("add", Reduce::Add),
                    ("min", Reduce::Min),
                    ("max", Reduce::Max),
                    ("and", Reduce::And),
                    ("or", Reduce::Or),
                    ("xor", Reduce::Xor),
                ];
                (
                    CollectiveKind::Reduce(self.need(opcode.choose(&modes))?, ty),
                    Some(ty),
                    vec![ty],
                )
            }
            _ => return self.unknown_instruction(),
        };

        let (destination, predicate, inputs, members) = match (result_type, operands) {
            (None, [members]) => (None, None, &[][..], members),
            (Some(ty), [result, inputs @ .., members]) if inputs.len() == input_types.len() => {
                let (destination, predicate) = self.destination_pair(result, ty)?;
                (Some(destination), predicate, inputs, members)
            }
            _ => return self.wrong_operands(),
        };
        let mut sources = [Register::ZERO; 3];
        for ((source, input), ty) in sources.iter_mut().zip(inputs).zip(input_types) {
            *source = self.source(input, ty)?;
        }
        let [value, selector @ ..] = sources;
        Ok(Op::Collective(Box::new(Collective {
            kind,
            members: self.source(members, U32)?,
            value,
            selector,
            destination,
            predicate,
        })))
    }
}
