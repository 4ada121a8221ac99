//! The instructions on an [`mbarrier`](https://docs.nvidia.com/cuda/parallel-thread-execution/#parallel-synchronization-and-communication-instructions-mbarrier).
//!
//! Its [state](super::phases) is kept aside. Its eight bytes hold only a seal, which shows whether
//! anything has overwritten them.

use sim_events::{Access, Event, Intent, LaunchView, Mask, Queue, Route, Space, Values, WARP_SIZE};
use sim_report::{Finding, Kind};

use super::aligned::require_shared;
use super::fault::{Fault, Result};
use super::locate::addresses;
use super::phases::{MOST, Phases};
use super::stalls::{Awaited, Stall};
use super::turn::Turn;
use super::warp::Path;
use super::window::Request;
use crate::registers::Registers;
use crate::tensor_ops::{Arrive, Mbarrier, MbarrierAction};

const SEAL: u64 = u64::from_le_bytes(*b"mbarrier");

impl Turn<'_, '_> {
    /// Gives the lanes that have found a phase unfinished.
    pub(super) fn mbarrier(
        &mut self,
        registers: &mut Registers,
        mbarrier: &Mbarrier,
        path: Path,
    ) -> Result<Mask> {
        let addresses = addresses(registers, &mbarrier.address);
        let operands = registers.read(mbarrier.operand);
        let (mut remaining, mut stalled) = (path.lanes, Mask::NONE);
        let mut results = [0; WARP_SIZE];
        while !remaining.is_empty() {
            let (address, operand) = (addresses[remaining.first()], operands[remaining.first()]);
            let lanes = remaining.filter(|it| (addresses[it], operands[it]) == (address, operand));
            let (path, count) = (Path { lanes, ..path }, i64::from(operand as u32));
            remaining -= lanes;
            match mbarrier.action {
                MbarrierAction::Init => self.initialise(address, Some(count), path)?,
                MbarrierAction::Invalidate => self.initialise(address, None, path)?,
                // A state has its phase in its low bits, so it serves as a parity.
                MbarrierAction::Test => {
                    let index = self.find_mbarrier(address, path)?;

                    if self.has_ended(index, operand as u32 % 2, path) {
                        lanes.lanes().for_each(|lane| results[lane] = u64::MAX);
                    } else {
                        stalled |= lanes;
                    }
                }
                action => {
                    let index = self.find_mbarrier(address, path)?;
                    if matches!(action, MbarrierAction::ArriveAfterCopies { .. }) {
                        self.land_copies(lanes);
                    }
                    if action != MbarrierAction::ExpectBytes {
                        self.announce(path, &Event::Signal(Queue::Mbarrier(address)));
                    }
                    for lane in lanes.lanes() {
                        let lanes = Mask::lane(lane);
                        results[lane] = self.count(index, action, count, Path { lanes, ..path })?;
                    }
                }
            }
        }
        if let Some(destination) = mbarrier.destination {
            registers.write(destination, &results, path.lanes);
        }
        Ok(stalled)
    }

    /// Checks and announces an access to the barrier's own bytes. A write stores `written`.
    fn touch_mbarrier(&mut self, address: u64, written: Option<u64>, path: Path) -> Result<u64> {
        require_shared(address, path.lanes.first(), "an `mbarrier`")?;
        let intent = written.map_or(Intent::Read, |_| Intent::Write);
        let request = Request {
            intent,
            bytes: 8,
            is_global: false,
            frame: path.frame,
            lanes: path.lanes,
        };
        let (pointer, cells) = self.locate_one(address, &request)?;
        // SAFETY: the request covered these bytes.
        let value = unsafe {
            written.inspect(|&value| cells.store(pointer, 8, value));
            cells.load(pointer, 8)
        };
        if self.resources.is_followed() && (written.is_some() || value == SEAL) {
            let values = Values {
                elements: &[[value; _]],
                element_bytes: 8,
            };
            let addresses = &[address; _];
            let access = Access::weak(intent, Space::Shared, Route::Mbarrier, addresses, values);
            self.announce(path, &Event::Access(access));
        }
        Ok(value)
    }

    /// With no count of arrivals, it stops being a barrier.
    fn initialise(&mut self, address: u64, arrivals: Option<i64>, path: Path) -> Result<()> {
        self.touch_mbarrier(address, Some(arrivals.map_or(0, |_| SEAL)), path)?;
        self.block.mbarriers.retain(|it| it.address != address);
        if let Some(count) = arrivals {
            if !(1..=MOST).contains(&count) {
                let action = format!("gives it a count of {count}");
                let help = format!("the count of arrivals must be from 1 to {MOST}");
                return Err(self.misuse(address, path, action, help));
            }
            self.block.mbarriers.push(Phases::new(address, count));
        }
        Ok(())
    }

    /// Its place among the block's.
    pub(super) fn find_mbarrier(&mut self, address: u64, path: Path) -> Result<usize> {
        let is_sealed = self.touch_mbarrier(address, None, path)? == SEAL;
        let index = (self.block.mbarriers.iter()).position(|it| it.address == address);
        let message = match index {
            Some(index) if is_sealed => return Ok(index),
            Some(_) => "use of an `mbarrier` that has been overwritten",
            None => "use of an uninitialized `mbarrier`",
        };
        Err(Fault::new(
            Kind::Uninitialized,
            path.lanes.first(),
            message,
            format!("uses {}", self.name_mbarrier(address)),
            "one thread must initialise it, with a barrier of the block between that and any other's use, and nothing else may write its eight bytes",
        ))
    }

    /// One lane's arrival, or its change to the bytes that are due. Gives the state before it: the
    /// phase in the low half, and the arrivals that were due in the high.
    fn count(
        &mut self,
        index: usize,
        action: MbarrierAction,
        operand: i64,
        path: Path,
    ) -> Result<u64> {
        let (arrivals, bytes, arrive) = match action {
            MbarrierAction::Arrive(arrive) if arrive.expects_bytes => (1, operand, arrive),
            MbarrierAction::Arrive(arrive) => (operand, 0, arrive),
            MbarrierAction::ArriveAfterCopies { counts } => (counts.into(), 0, Arrive::default()),
            MbarrierAction::CompleteBytes => (0, -operand, Arrive::default()),
            _ => (0, operand, Arrive::default()),
        };
        // An arrival that is not due belongs to the next phase, if the loads can end this one.
        if arrivals > 0 && self.block.mbarriers[index].settle() {
            self.end_phase(index, path);
        }
        let phases = &mut self.block.mbarriers[index];
        let (address, due) = (phases.address, phases.arrivals_due);
        let state = u64::from(phases.ended) | (due as u64) << 32;
        phases.bytes_due += bytes;
        phases.bytes_expected += bytes.max(0);
        phases.arrivals_due -= arrivals;
        phases.arrivals -= if arrive.drops { arrivals } else { 0 };
        let (action, help) = if arrivals > due {
            (
                format!("arrives with a count of {arrivals}, when the phase lacks only {due}"),
                "give the barrier the count of all the arrivals of one phase, and let no thread arrive for the next phase until this one has ended",
            )
        } else if phases.bytes_due.abs() > MOST {
            (
                format!("takes the bytes that are due to {}", phases.bytes_due),
                "a phase can expect less than a mebibyte",
            )
        } else if !phases.advance() {
            self.stir(index);
            return Ok(state);
        } else if arrive.must_not_complete {
            (
                "ends a phase with `.noComplete`".to_owned(),
                "use a plain arrival for one that may be the last",
            )
        } else {
            self.end_phase(index, path);
            return Ok(state);
        };
        Err(self.misuse(address, path, action, help))
    }

    /// After a change that has not ended the phase. Once it lacks only bytes, a waiter may land them.
    pub(super) fn stir(&mut self, index: usize) {
        let phases = &self.block.mbarriers[index];
        self.block.stalls.wake(match phases.arrivals_due {
            0 => phases.waiters,
            _ => Mask::NONE,
        });
    }

    fn end_phase(&mut self, index: usize, path: Path) {
        let phases = &mut self.block.mbarriers[index];
        let (mbarrier, landed) = (phases.address, phases.visible);
        self.block.stalls.wake(std::mem::take(&mut phases.waiters));
        self.announce(path, &Event::PhaseEnd { mbarrier, landed });
    }

    /// Only the present phase and the one before can be told apart.
    fn has_ended(&mut self, index: usize, parity: u32, path: Path) -> bool {
        let phases = &mut self.block.mbarriers[index];
        let address = phases.address;
        if phases.ended % 2 == parity {
            if !phases.settle() {
                phases.waiters |= Mask::lane(self.warp.index);
                self.stall(path, Awaited::Mbarrier(address));
                return false;
            }
            self.end_phase(index, path);
        }
        let (queue, number) = (
            Queue::Mbarrier(address),
            self.block.mbarriers[index].visible,
        );
        self.announce(path, &Event::Completion { queue, number });
        true
    }

    pub(super) fn stall(&mut self, path: Path, awaited: Awaited) {
        self.block.stalls.latest[self.warp.index] = Some(Stall {
            awaited,
            origin: self.warp.instruction(self.grid.program, &path).origin,
            lane: path.lanes.first(),
        });
    }

    fn name_mbarrier(&self, address: u64) -> String {
        let buffer = self.grid.launch.buffer_at(address);
        buffer.map_or("it".to_owned(), |it| it.place(address, 8))
    }

    #[cold]
    pub(super) fn misuse(
        &self,
        address: u64,
        path: Path,
        action: String,
        help: impl Into<String>,
    ) -> Box<Fault> {
        let name = self.name_mbarrier(address);
        let message = format!("a count of the `mbarrier` {name} goes out of range");
        let lane = path.lanes.first();
        Fault::new(Kind::InvalidOperand, lane, message, action, help)
    }

    /// The finding for a stalled warp in a block where nothing can change any more.
    #[cold]
    pub(super) fn endless_wait(&self, stall: Stall) -> Box<Finding> {
        let fault = match stall.awaited {
            Awaited::Warp(warp) => Fault::new(
                Kind::InvalidWarpSync,
                stall.lane,
                "only some of a warpgroup's warps take part in a `wgmma`",
                format!("waits for a group that warp {warp} never commits"),
                "all four warps must start, commit and await the same `wgmma`s: branch on the warpgroup's number, not the warp's",
            ),
            Awaited::Mbarrier(address) => {
                let phases = self.block.mbarriers.iter().find(|it| it.address == address);
                let (lack, help) = match phases {
                    Some(it) if it.arrivals_due == 0 => (
                        format!(
                            "expects {} bytes and gets {}",
                            it.bytes_expected,
                            it.bytes_expected - it.bytes_due
                        ),
                        "expect exactly the bytes of all the phase's copies. A tensor copy counts its whole box, even where that is outside the array",
                    ),
                    _ => (
                        phases.map_or("is no longer a barrier".to_owned(), |it| {
                            let (ended, due, all) = (it.ended, it.arrivals_due, it.arrivals);
                            format!("lacks {due} of the {all} arrivals of its phase {ended}")
                        }),
                        "the barrier's count must be that of the arrivals in each phase, and the parity awaited must flip each time that the barrier is used again",
                    ),
                };
                Fault::new(
                    Kind::BarrierDivergence,
                    stall.lane,
                    "a wait on an `mbarrier` can never end",
                    format!("waits for {}, which {lack}", self.name_mbarrier(address)),
                    help,
                )
            }
        };
        self.finding(*fault, stall.origin)
    }
}
