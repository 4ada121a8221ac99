//! From the lanes' addresses to host pointers. Every access passes through here and is checked.

use std::sync::Arc;

use ptx_parser::Space;
use sim_events::{Address, Intent, Mask, PerLane, WARP_SIZE};
use sim_report::Kind;

use super::Turn;
use super::fault::{Fault, Result};
use super::warp::FrameId;
use crate::memory::{Allocation, Cells, address};
use crate::registers::Registers;

/// How many allocations a worker keeps at hand between instructions.
const ALLOCATIONS_AT_HAND: usize = 16;

/// One access by some lanes of a warp.
#[derive(Clone, Copy)]
pub struct Request {
    pub intent: Intent,
    /// A power of two; each address must be a multiple of it.
    pub bytes: u32,
    /// The instruction names the global space, so no generic address of another will do.
    pub is_global: bool,
    pub frame: FrameId,
    pub lanes: Mask,
}

impl Request {
    /// An atomic on local memory assembles when its address is generic, and gives wrong values.
    fn can_reach(self, space: Space) -> bool {
        match space {
            Space::Global => true,
            _ if self.is_global => false,
            Space::Shared => true,
            Space::Local => self.intent != Intent::Update,
            _ => self.intent == Intent::Read,
        }
    }
}

/// Pointers that are aligned and valid for the request's bytes until the next request. The lanes
/// that take no part have such pointers too.
pub struct Located {
    pub pointers: PerLane<*mut u8>,
    pub in_global: Mask,
    /// How the pointers must be used.
    pub cells: Cells,
}

/// A range of generic addresses that is one piece of host memory.
struct Window {
    space: Space,
    start: u64,
    bytes: u64,
    host: *mut u8,
    /// Each lane has its own local memory, this far from its neighbour's.
    lane_stride: usize,
}

impl Window {
    fn holds(&self, address: u64, bytes: u32) -> bool {
        self.bytes
            .checked_sub(bytes.into())
            .is_some_and(|last| address.wrapping_sub(self.start) <= last)
    }
}

/// The generic address of each lane.
#[inline(always)]
pub fn addresses(registers: &Registers, address: &Address) -> PerLane<u64> {
    match address.space {
        None | Some(Space::Global) => registers
            .read(address.base)
            .map(|base| base.wrapping_add_signed(address.offset)),
        Some(space) => {
            let (window, bases) = (address::window(space), registers.row(address.base.low));
            std::array::from_fn(|lane| {
                window | u64::from(bases[lane].wrapping_add(address.offset as u32))
            })
        }
    }
}

impl Turn<'_, '_> {
    #[inline(always)]
    pub(super) fn locate(
        &mut self,
        mut addresses: PerLane<u64>,
        request: Request,
    ) -> Result<Located> {
        let first = request.lanes.first();
        for lane in (Mask::ALL - request.lanes).lanes() {
            addresses[lane] = addresses[first];
        }
        self.resources.allocations.truncate(ALLOCATIONS_AT_HAND);
        let window = self.checked_window(addresses[first], first, request)?;

        // Nearly always every lane is in the first lane's window. An offset outside it makes one
        // of the two differences negative, so ORing everything together tests all lanes at once.
        let last = window.bytes - u64::from(request.bytes);
        let offsets = addresses.map(|address| address.wrapping_sub(window.start));
        let range_bits = offsets
            .iter()
            .fold(0, |bits, &offset| bits | offset | last.wrapping_sub(offset));
        let address_bits = addresses.iter().fold(0, |bits, address| bits | address);
        if (range_bits as i64) < 0 || address_bits & u64::from(request.bytes - 1) != 0 {
            return self.locate_one_by_one(&addresses, request);
        }
        let mut pointers = offsets.map(|offset| window.host.wrapping_add(offset as usize));
        if window.lane_stride != 0 {
            for (lane, pointer) in pointers.iter_mut().enumerate() {
                *pointer = pointer.wrapping_add(lane * window.lane_stride);
            }
        }
        Ok(Located {
            pointers,
            in_global: if window.space == Space::Global {
                Mask::ALL
            } else {
                Mask::NONE
            },
            cells: self.cells(window.space),
        })
    }

    #[inline(never)]
    fn locate_one_by_one(&mut self, addresses: &PerLane<u64>, request: Request) -> Result<Located> {
        let mut located = Located {
            pointers: [std::ptr::null_mut(); WARP_SIZE],
            in_global: Mask::NONE,
            // Any of the spaces may turn up, and what suits global memory suits them all.
            cells: self.cells(Space::Global),
        };
        for (lane, &address) in addresses.iter().enumerate() {
            let window = self.checked_window(address, lane, request)?;
            located.pointers[lane] = window
                .host
                .wrapping_add((address - window.start) as usize + lane * window.lane_stride);
            if window.space == Space::Global {
                located.in_global |= Mask::lane(lane);
            }
        }
        Ok(located)
    }

    /// A core's own memory is whole words too. Global memory is, or the launch would have one core.
    #[inline(always)]
    fn cells(&self, space: Space) -> Cells {
        match space {
            Space::Global | Space::Constant if self.grid.cores > 1 => Cells::Words,
            _ => Cells::Exact,
        }
    }

    fn checked_window(&mut self, address: u64, lane: usize, request: Request) -> Result<Window> {
        let is_allowed = |window: &Window| {
            window.holds(address, request.bytes)
                && address.is_multiple_of(request.bytes.into())
                && request.can_reach(window.space)
        };
        match self.window(address, request.frame) {
            Some(window) if is_allowed(&window) => Ok(window),
            window => Err(self.bad_access(address, window, lane, request)),
        }
    }

    /// For global memory, the allocation that holds `address`; otherwise the variable it is near.
    fn window(&mut self, address: u64, frame: FrameId) -> Option<Window> {
        let space = address::space_of(address);
        let base = address::window(space);
        let slot = address::slot_at(address as u32);
        let (start, bytes, host) = match space {
            Space::Shared => {
                let range = self.grid.shared_slots.get(slot?)?.as_ref()?;
                (
                    base + address::of_slot(slot?),
                    range.len() as u64,
                    self.block.shared.pointer().wrapping_add(range.start),
                )
            }
            Space::Constant => {
                let constant = self.grid.launch.module.variables.constants.get(slot?)?;
                (
                    base + address::of_slot(slot?),
                    constant.bytes,
                    constant.host(),
                )
            }
            Space::Local => (
                base,
                self.warp.frames[frame].stack_top.into(),
                self.warp.stacks.pointer(),
            ),
            Space::Param => (
                base,
                self.grid.launch.arguments.len() as u64,
                self.resources.arguments.pointer(),
            ),
            _ => {
                let allocation = self.allocation(address)?;
                (allocation.start, allocation.bytes, allocation.host())
            }
        };
        let lane_stride = if space == Space::Local {
            self.warp.stacks.stride()
        } else {
            0
        };
        Some(Window {
            space,
            start,
            bytes,
            host,
            lane_stride,
        })
    }

    fn allocation(&mut self, address: u64) -> Option<&Arc<Allocation>> {
        let at_hand = &mut self.resources.allocations;
        let index = match at_hand
            .iter()
            .position(|allocation| allocation.contains(address) && !allocation.is_freed())
        {
            Some(index) => index,
            None => {
                at_hand.insert(0, self.grid.launch.module.variables.memory.find(address)?);
                0
            }
        };
        at_hand.get(index)
    }

    #[cold]
    fn bad_access(
        &self,
        address: u64,
        window: Option<Window>,
        lane: usize,
        request: Request,
    ) -> Box<Fault> {
        let verb = request.intent.verb();
        let access = format!(
            "{verb} {} byte{}",
            request.bytes,
            if request.bytes == 1 { "" } else { "s" }
        );
        let variables = &self.grid.launch.module.variables;
        let slot = address::slot_at(address as u32).unwrap_or_default();
        let (name, start, bytes, is_freed) = match (
            window.as_ref().map(|window| (window.space, window)),
            variables.memory.nearest(address),
        ) {
            (Some((Space::Shared, window)), _) => (
                self.grid.launch.name_shared(slot),
                window.start,
                window.bytes,
                false,
            ),
            (Some((Space::Constant, window)), _) => (
                format!("the constant {}", variables.constants[slot].kind),
                window.start,
                window.bytes,
                false,
            ),
            (Some((Space::Local, window)), _) => (
                "the thread's local memory".to_owned(),
                window.start,
                window.bytes,
                false,
            ),
            (Some((Space::Param, window)), _) => (
                "the kernel's parameters".to_owned(),
                window.start,
                window.bytes,
                false,
            ),
            (_, Some(extent)) => (
                self.grid
                    .launch
                    .name_global(&extent.kind, extent.start, extent.bytes),
                extent.start,
                extent.bytes,
                extent.is_freed,
            ),
            (_, None) => return stray_access(address, lane, &access),
        };

        let action = format!(
            "{access} at offset {} of {name}, which has {bytes} bytes",
            address.wrapping_sub(start) as i64
        );
        let (kind, message, help) = if is_freed {
            (
                Kind::OutOfBounds,
                "use of freed memory",
                "keep the buffer alive until the stream has been synchronised",
            )
        } else if !window
            .as_ref()
            .is_some_and(|window| window.holds(address, request.bytes))
        {
            (
                Kind::OutOfBounds,
                "out-of-bounds access",
                "guard the access with a test of the index, and check the size of the allocation",
            )
        } else if !address.is_multiple_of(request.bytes.into()) {
            (
                Kind::Misaligned,
                "misaligned access",
                "an access of N bytes needs an address that is a multiple of N",
            )
        } else if request.is_global {
            (
                Kind::OutOfBounds,
                "a global access to another state space",
                "use a generic instruction, or the one for the space that the pointer leads to",
            )
        } else if window.is_some_and(|window| window.space == Space::Local) {
            (
                Kind::OutOfBounds,
                "an atomic on local memory",
                "atomics work only on global and shared memory: no other thread can see a local variable, so read and write it plainly",
            )
        } else {
            (
                Kind::OutOfBounds,
                "write to read-only memory",
                "only the host can change constant memory and a kernel's parameters",
            )
        };
        Fault::new(kind, lane, message, action, help)
    }
}

/// An access that is near nothing the device knows.
fn stray_access(address: u64, lane: usize, access: &str) -> Box<Fault> {
    let (message, help) = if address < 1 << 16 {
        (
            "null pointer access",
            "allocate the buffer before the launch, and pass its device pointer",
        )
    } else if address < 1 << 48
        && !address::GLOBAL.contains(&address)
        && address::space_of(address) == Space::Global
    {
        (
            "the address is not device memory",
            "a kernel cannot use a host pointer: copy the data into a device buffer, and pass that",
        )
    } else {
        (
            "out-of-bounds access",
            "the address is far from every allocation: look for an index that is negative, huge or never set",
        )
    };
    Fault::new(
        Kind::OutOfBounds,
        lane,
        message,
        format!("{access} at address {address:#x}"),
        help,
    )
}
