//! [`mbarrier`](https://docs.nvidia.com/cuda/parallel-thread-execution/#parallel-synchronization-and-communication-instructions-mbarrier)
//! and [bulk copies](https://docs.nvidia.com/cuda/parallel-thread-execution/#data-movement-and-conversion-instructions-bulk-copy).

use ptx_parser::Type::{B64, Pred, S32, U32};
use ptx_parser::{Operand, Space};
use sim_events::{Address, Register};
use simulator::alu::{self, Opcode};
use simulator::load_error::Result;
use simulator::memory::address::space_named;
use simulator::program::Op;
use simulator::tensor_ops::{
    Arrive, Asynchronous, BulkCopy, Direction, Extent, Mbarrier, MbarrierAction, Reduction,
};

use super::Decoder;
use super::memory::{take_scope, take_semantics};

const DIMENSIONS: [(&str, usize); 5] = [("1d", 1), ("2d", 2), ("3d", 3), ("4d", 4), ("5d", 5)];
const REDUCTIONS: [&str; 8] = ["add", "min", "max", "inc", "dec", "and", "or", "xor"];

impl<'a> Decoder<'a> {
    pub(super) fn mbarrier(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Op> {
        self.need(opcode.ty_among(&[B64]))?;
        if let (true, [count, state]) = (opcode.take("pending_count"), operands) {
            let high_half = alu::parts::cut(U32, B64, 32);
            let (count, state) = (self.destination(count, U32)?, self.source(state, B64)?);
            return Ok(self.repack(high_half, count, &[state]));
        }
        take_semantics(opcode);
        take_scope(opcode);
        let one = self.rows.literal(1);
        let arrival = opcode.one_of(&["arrive", "arrive_drop"]);
        let name = arrival.or_else(|| {
            let names = ["init", "inval", "expect_tx", "complete_tx"];
            (opcode.one_of(&names)).or_else(|| opcode.one_of(&["test_wait", "try_wait"]))
        });
        let name = self.need(name)?;
        let (action, destination, address, operand) = match (name, operands) {
            ("inval", [address]) => (MbarrierAction::Invalidate, None, address, one),
            ("init" | "expect_tx" | "complete_tx", [address, count]) => {
                let action = match name {
                    "init" => MbarrierAction::Init,
                    "expect_tx" => MbarrierAction::ExpectBytes,
                    _ => MbarrierAction::CompleteBytes,
                };
                (action, None, address, self.source(count, U32)?)
            }
            ("arrive" | "arrive_drop", [state, address, count @ ..]) => {
                let arrive = Arrive {
                    expects_bytes: opcode.take("expect_tx"),
                    drops: name == "arrive_drop",
                    must_not_complete: opcode.take("noComplete"),
                };
                let count = match count {
                    [] if !arrive.expects_bytes && !arrive.must_not_complete => one,
                    [count] => self.source(count, U32)?,
                    _ => return self.wrong_operands(),
                };
                let state = self.destination(state, B64)?;
                (MbarrierAction::Arrive(arrive), Some(state), address, count)
            }
            // How long a thread may sleep changes no result.
            ("test_wait", [done, address, phase])
            | ("try_wait", [done, address, phase] | [done, address, phase, _]) => {
                let is_by_parity = opcode.take("parity");
                let phase = self.source(phase, if is_by_parity { U32 } else { B64 })?;
                let done = Some(self.destination(done, Pred)?);
                (MbarrierAction::Test, done, address, phase)
            }
            _ => return self.wrong_operands(),
        };
        self.on_mbarrier(opcode, action, address, operand, destination)
    }

    /// `cp.async.mbarrier.arrive`
    pub(super) fn arrive_after_copies(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Op> {
        self.need(opcode.one_of(&["arrive"]).and(opcode.ty_among(&[B64])))?;
        let [address] = operands else {
            return self.wrong_operands();
        };
        let counts = opcode.take("noinc");
        let action = MbarrierAction::ArriveAfterCopies { counts };
        self.on_mbarrier(opcode, action, address, Register::ZERO, None)
    }

    fn on_mbarrier(
        &mut self,
        opcode: &mut Opcode<'_>,
        action: MbarrierAction,
        address: &'a Operand,
        operand: Register,
        destination: Option<Register>,
    ) -> Result<Op> {
        self.uses.cooperates = true;
        let mbarrier = Mbarrier {
            action,
            address: self.address(address, opcode.take_with(space_named))?,
            operand,
            destination,
        };
        Ok(Op::Asynchronous(Box::new(Asynchronous::Mbarrier(mbarrier))))
    }

    /// What follows `cp.async.bulk` or `cp.reduce.async.bulk`.
    pub(super) fn bulk(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Vec<Op>> {
        let action = opcode.one_of(&["commit_group", "wait_group", "prefetch"]);
        let asynchronous = match (action, operands) {
            (Some("commit_group"), []) => Asynchronous::CommitStores,
            (Some("wait_group"), &[Operand::Integer(groups @ 0..)]) => Asynchronous::AwaitStores {
                groups: groups as u32,
                only_reads: opcode.take("read"),
            },
            // A hint for a cache that the simulator does not have.
            (Some("prefetch"), _) => {
                self.need(opcode.one_of(&["L2"]).and(opcode.one_of(&["global"])))?;
                let rank = self.take_rank(opcode)?;
                match (rank, operands) {
                    (Some(rank), [map]) => drop(self.tensor_box(map, rank)?),
                    (None, [address, bytes]) => {
                        self.address(address, Some(Space::Global))?;
                        self.source(bytes, U32)?;
                    }
                    _ => return self.wrong_operands(),
                }
                return Ok(Vec::new());
            }
            (Some(_), _) => return self.wrong_operands(),
            (None, _) => Asynchronous::Copy(self.bulk_copy(opcode, operands)?),
        };
        Ok(vec![Op::Asynchronous(Box::new(asynchronous))])
    }

    /// `None` for a copy of plain bytes.
    fn take_rank(&self, opcode: &mut Opcode<'_>) -> Result<Option<usize>> {
        if !opcode.take("tensor") {
            return Ok(None);
        }
        opcode.take("tile");
        self.need(opcode.choose(&DIMENSIONS)).map(Some)
    }

    /// `[map, {x, y}]`
    fn tensor_box(&mut self, operand: &'a Operand, rank: usize) -> Result<(Address, Extent)> {
        match operand {
            Operand::Image {
                handle,
                coordinates,
            } if coordinates.len() == rank => {
                let corner = coordinates.iter().map(|it| self.source(it, S32));
                let corner = corner.collect::<Result<_>>()?;
                Ok((self.address_of(Some(handle), 0, None)?, Extent::Box(corner)))
            }
            _ => self.wrong_operands(),
        }
    }

    fn bulk_copy(&mut self, opcode: &mut Opcode<'_>, operands: &'a [Operand]) -> Result<BulkCopy> {
        let rank = self.take_rank(opcode)?;
        let spaces = opcode.take_with(space_named);
        let (to, from) = self.need(spaces.zip(opcode.take_with(space_named)))?;
        let is_load = to == Space::Shared;
        let completion = match is_load {
            true => "mbarrier::complete_tx::bytes",
            false => "bulk_group",
        };
        self.need(opcode.one_of(&[completion]))?;
        let mut reduction = None;
        if !is_load && opcode.take("reduce") {
            opcode.take("noftz");
            self.uses.communicates = true;
            reduction = Some(Reduction {
                operation: self.need(opcode.one_of(&REDUCTIONS))?,
                ty: opcode.ty(),
            });
        }
        self.finish_opcode(opcode)?;
        self.uses.async_proxy = true;
        self.uses.packs_shared |= rank.is_some();

        let (shared, other, rest, direction) = match operands {
            [shared, other, rest @ .., mbarrier] if is_load => {
                let mbarrier = self.address(mbarrier, Some(Space::Shared))?;
                (shared, other, rest, Direction::Load { mbarrier })
            }
            [other, shared, rest @ ..] if !is_load => {
                (shared, other, rest, Direction::Store(reduction))
            }
            _ => return self.wrong_operands(),
        };
        let (other, extent) = match (rank, rest) {
            (Some(rank), []) => self.tensor_box(other, rank)?,
            (None, [bytes]) => (
                self.address(other, Some(if is_load { from } else { to }))?,
                Extent::Bytes(self.source(bytes, U32)?),
            ),
            _ => return self.wrong_operands(),
        };
        Ok(BulkCopy {
            shared: self.address(shared, Some(Space::Shared))?,
            other,
            extent,
            direction,
        })
    }
}
