//! The [functions that the driver supplies](https://docs.nvidia.com/cuda/ptx-writers-guide-to-interoperability/#system-calls)
//! to kernels: `vprintf`, `malloc`, `free` and `__assertfail`.

use std::sync::atomic::Ordering::Relaxed;

use sim_events::{Event, Mask, Route};
use sim_report::{Kind, Location, ThreadId};

use super::fault::{Fault, Result};
use super::printf::{self, Arguments};
use super::turn::Turn;
use super::warp::Path;
use crate::memory;
use crate::panic_advice::panic_advice;
use crate::panic_message::PanicMessage;
use crate::program::{Call, SystemCall};
use crate::registers::Registers;

/// One thread's view of memory, and its place in a list of `printf` arguments.
struct Reader<'t, 'a, 'launch> {
    turn: &'t mut Turn<'a, 'launch>,
    /// Of one lane.
    path: Path,
    next_argument: u64,
}

impl Arguments for Reader<'_, '_, '_> {
    fn next(&mut self, bytes: u32) -> Result<u64> {
        let address = self
            .next_argument
            .checked_next_multiple_of(bytes.into())
            .unwrap_or(self.next_argument);
        self.next_argument = address.wrapping_add(bytes.into());
        self.turn.read(address, bytes, Route::SystemCall, self.path)
    }

    fn string(&mut self, address: u64, limit: usize) -> Result<Vec<u8>> {
        if address == 0 {
            return Ok(b"(null)".to_vec());
        }
        let mut text = Vec::new();
        while text.len() < limit {
            match self.turn.read(
                address.wrapping_add(text.len() as u64),
                1,
                Route::SystemCall,
                self.path,
            )? as u8
            {
                0 => break,
                byte => text.push(byte),
            }
        }
        Ok(text)
    }
}

/// What one system call counts for in the step budget, for each lane.
const STEPS_PER_CALL: u64 = 200;

impl Turn<'_, '_> {
    pub(super) fn system_call(
        &mut self,
        function: SystemCall,
        call: &Call,
        path: Path,
    ) -> Result<()> {
        self.resources.steps += STEPS_PER_CALL * u64::from(path.lanes.count());
        let launch = self.grid.launch;
        let memory = &launch.module.variables.memory;
        let mut failure = None;
        for lane in path.lanes.lanes() {
            let arguments: [u64; 4] = std::array::from_fn(|index| {
                call.arguments
                    .get(index)
                    .map_or(0, |&slot| self.warp.read_slot(path.frame, slot, lane))
            });
            let own = Path {
                lanes: Mask::lane(lane),
                ..path
            };
            let result = match (function, arguments) {
                (SystemCall::Printf, [0, ..]) => u64::MAX,
                (SystemCall::Printf, [format, list, ..]) => self.print(format, list, own)?,
                (SystemCall::Malloc, [bytes, ..]) => {
                    let block = memory.allocate(bytes, memory::Kind::Heap, launch.heap);
                    let thread = self.thread(lane);
                    let refused = &mut self.resources.refused_allocations;
                    match block {
                        Some(_) => refused.remove(&thread),
                        None => refused.insert(thread, bytes),
                    };
                    block.map_or(0, |block| block.start)
                }
                (SystemCall::Free, [address, ..])
                    if address == 0 || memory.free(address, |kind| *kind == memory::Kind::Heap) =>
                {
                    0
                }
                (SystemCall::Free, [address, ..]) => {
                    return Err(Fault::new(
                        Kind::OutOfBounds,
                        lane,
                        "this is not a live block of the device heap",
                        format!("frees address {address:#x}"),
                        "free each pointer from `malloc` once, and no other",
                    ));
                }
                (SystemCall::AssertFail, arguments) => {
                    let fault = self.fail_assertion(arguments, own)?;
                    failure.get_or_insert(fault);
                    0
                }
            };
            if let Some(&slot) = call.returns.first() {
                self.warp.write_slot(path.frame, slot, lane, result);
            }
        }
        failure.map_or(Ok(()), Err)
    }

    /// Returns the number of arguments used, as CUDA's `printf` does.
    fn print(&mut self, format: u64, list: u64, path: Path) -> Result<u64> {
        if self.grid.printed_bytes.load(Relaxed) >= self.grid.launch.limits.printed_bytes {
            let limit = self.grid.launch.limits.print_buffer_bytes;
            self.announce(path, &Event::PrintingDropped { limit });
            return Ok(0);
        }
        let mut reader = Reader {
            turn: self,
            path,
            next_argument: list,
        };
        let format = reader.string(format, printf::MAX_LENGTH)?;
        let (text, used) = printf::format(&format, &mut reader)?;
        self.grid.printed_bytes.fetch_add(text.len(), Relaxed);
        match self.resources.printed.last_mut() {
            Some((block, earlier)) if *block == self.block.number => earlier.extend(text),
            _ if text.is_empty() => {}
            _ => self.resources.printed.push((self.block.number, text)),
        }
        Ok(used)
    }

    #[cold]
    pub(super) fn prepare_message(
        &mut self,
        registers: &Registers,
        message: &PanicMessage,
        lanes: Mask,
    ) {
        for lane in lanes.lanes() {
            let (thread, text) = (self.thread(lane), message.text(registers, lane));
            self.resources.panic_messages.insert(thread, text);
        }
    }

    fn fail_assertion(
        &mut self,
        [message, file, line, function]: [u64; 4],
        path: Path,
    ) -> Result<Box<Fault>> {
        let lane = path.lanes.first();
        let mut reader = Reader {
            turn: self,
            path,
            next_argument: 0,
        };
        let mut text = |address: u64| {
            reader
                .string(address, printf::MAX_LENGTH)
                .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        };
        let (message, file, function, line) =
            (text(message)?, text(file)?, text(function)?, line as u32);
        let thread = self.thread(lane);
        let prepared = self.resources.panic_messages.remove(&thread);
        let message = prepared.unwrap_or(message);
        let ThreadId {
            block: [bx, by, bz],
            thread: [tx, ty, tz],
        } = thread;
        self.resources.assertions += &format!(
            "{file}:{line}: {function}: block: [{bx},{by},{bz}], thread: [{tx},{ty},{tz}] Assertion `{message}` failed.\n"
        );
        let mut fault = Fault::new(
            Kind::Panic,
            lane,
            format!("the kernel panicked: {message}"),
            "stops here",
            panic_advice(&message, thread, self.grid.launch.shape),
        );
        fault.location = Some(Location {
            file: Some(file),
            line,
        });
        Ok(fault)
    }
}
