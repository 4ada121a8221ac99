//! Loads and stores.

use std::sync::atomic::{Ordering, fence};

use sim_events::{Address, Intent, Mask, PerLane, Register, Semantics, Space, WARP_SIZE};

use super::fault::Result;
use super::locate::addresses;
use super::turn::Turn;
use super::warp::Path;
use super::window::Request;
use crate::memory::Cells;
use crate::program::Transfer;
use crate::registers::{Registers, Row};

impl Turn<'_, '_> {
    #[inline(always)]
    pub(super) fn load(
        &mut self,
        registers: &mut Registers,
        load: &Transfer,
        path: Path,
    ) -> Result<()> {
        if self.resources.hears(load.semantics) {
            // The load may overwrite its own address.
            let addresses = addresses(registers, &load.address);
            self.transfer::<true>(registers, load, path)?;
            self.announce_transfer(path, load, Intent::Read, &addresses, registers);
        } else {
            self.transfer::<true>(registers, load, path)?;
        }
        if load.semantics == Semantics::Acquire {
            fence(Ordering::Acquire);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn store(
        &mut self,
        registers: &mut Registers,
        store: &Transfer,
        path: Path,
    ) -> Result<()> {
        if store.semantics == Semantics::Release {
            fence(Ordering::Release);
        }
        self.transfer::<false>(registers, store, path)?;
        if self.resources.is_outside_sample() {
            self.mark_written(registers, &store.address, store.bytes(), path.lanes);
        }
        if self.resources.hears(store.semantics) {
            let addresses = addresses(registers, &store.address);
            self.announce_transfer(path, store, Intent::Write, &addresses, registers);
        }
        Ok(())
    }

    /// Like the arithmetic, it is compiled twice on x86-64, and the AVX2 copy chosen at run time.
    #[inline(always)]
    fn transfer<const LOADS: bool>(
        &mut self,
        registers: &mut Registers,
        transfer: &Transfer,
        path: Path,
    ) -> Result<()> {
        if let Some(variable) = &transfer.variable {
            let intent = if LOADS { Intent::Read } else { Intent::Write };
            self.check_local_variable(registers, transfer, variable, intent, path)?;
        }
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has the feature.
            return unsafe { self.transfer_with_avx2::<LOADS>(registers, transfer, path) };
        }
        self.transfer_portably::<LOADS>(registers, transfer, path)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn transfer_with_avx2<const LOADS: bool>(
        &mut self,
        registers: &mut Registers,
        transfer: &Transfer,
        path: Path,
    ) -> Result<()> {
        self.locate_and_move::<LOADS>(registers, transfer, path)
    }

    #[inline(never)]
    fn transfer_portably<const LOADS: bool>(
        &mut self,
        registers: &mut Registers,
        transfer: &Transfer,
        path: Path,
    ) -> Result<()> {
        self.locate_and_move::<LOADS>(registers, transfer, path)
    }

    /// Kernels that have been tuned use shared memory most. With the space known, the search for
    /// the window compiles to almost nothing.
    #[inline(always)]
    fn locate_and_move<const LOADS: bool>(
        &mut self,
        registers: &mut Registers,
        transfer: &Transfer,
        path: Path,
    ) -> Result<()> {
        match transfer.address.space {
            Some(Space::Shared) => {
                self.move_in::<LOADS>(Some(Space::Shared), registers, transfer, path)
            }
            space => self.move_in::<LOADS>(space, registers, transfer, path),
        }
    }

    #[inline(always)]
    fn move_in<const LOADS: bool>(
        &mut self,
        space: Option<Space>,
        registers: &mut Registers,
        transfer: &Transfer,
        path: Path,
    ) -> Result<()> {
        let address = &Address {
            space,
            ..transfer.address
        };
        let Path { frame, lanes, .. } = path;
        let request = &Request {
            intent: if LOADS { Intent::Read } else { Intent::Write },
            bytes: transfer.bytes(),
            is_global: space == Some(Space::Global),
            frame,
            lanes,
        };
        let offsets = &mut Row::default();
        let Some(span) = self.span(registers, address, request, offsets)? else {
            return self.move_scattered::<LOADS>(registers, transfer, request);
        };
        let pointer = |lane: usize| span.pointer(lane);
        // SAFETY: the pointers and the cells answer a request for the whole transfer. Each arm
        // names its cells, so that its loops have no choice to make.
        unsafe {
            match span.cells {
                Cells::Exact => transfer.make::<LOADS>(registers, lanes, Cells::Exact, pointer),
                Cells::Words => transfer.make::<LOADS>(registers, lanes, Cells::Words, pointer),
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn move_scattered<const LOADS: bool>(
        &mut self,
        registers: &mut Registers,
        transfer: &Transfer,
        request: &Request,
    ) -> Result<()> {
        let located = self.locate_one_by_one(registers, &transfer.address, request)?;
        let pointer = |lane: usize| located.pointers[lane];
        // SAFETY: the pointers and the cells answer a request for the whole transfer.
        unsafe { transfer.make::<LOADS>(registers, request.lanes, located.cells, pointer) };
        Ok(())
    }
}

impl Transfer {
    /// # Safety
    /// The pointer of each of `lanes` suits `cells` for all of the elements.
    #[inline(always)]
    unsafe fn make<const LOADS: bool>(
        &self,
        registers: &mut Registers,
        lanes: Mask,
        cells: Cells,
        pointer: impl Fn(usize) -> *mut u8,
    ) {
        let bytes = self.element_bytes;
        let element =
            |lane: usize, index: usize| pointer(lane).wrapping_add(index * bytes as usize);
        // SAFETY: the caller's promise.
        unsafe {
            match self.registers[..] {
                [register] if LOADS => {
                    self.load_element(registers, register, lanes, cells, &pointer)
                }
                _ if LOADS => {
                    for (index, &register) in self.registers.iter().enumerate() {
                        self.load_element(registers, register, lanes, cells, |lane| {
                            element(lane, index)
                        });
                    }
                }
                [register] if bytes == 4 => {
                    let words = registers.row(register.low);
                    let store = |lane: usize| (pointer(lane), words[lane].into());
                    if lanes == Mask::ALL {
                        cells.store_all(4, (0..WARP_SIZE).map(store));
                    } else {
                        cells.store_all(4, lanes.lanes().map(store));
                    }
                }
                [register] => {
                    let values = registers.read(register);
                    cells.store_all(
                        bytes,
                        lanes.lanes().map(|lane| (pointer(lane), values[lane])),
                    );
                }
                _ => {
                    let (registers, element) = (&*registers, &element);
                    let stores = |lane: usize| {
                        (self.registers.iter().enumerate()).map(move |(index, &register)| {
                            (element(lane, index), registers.get(register, lane))
                        })
                    };
                    cells.store_all(bytes, lanes.lanes().flat_map(stores));
                }
            }
        }
    }

    /// # Safety
    /// The pointer of each of `lanes` suits `cells` for one element.
    #[inline(always)]
    unsafe fn load_element(
        &self,
        registers: &mut Registers,
        register: Register,
        lanes: Mask,
        cells: Cells,
        pointer: impl Fn(usize) -> *mut u8,
    ) {
        // SAFETY: the caller's promise.
        let load = |lane: usize, bytes: u32| unsafe { cells.load(pointer(lane), bytes) };
        let extended = |lane: usize| self.extension.apply(load(lane, self.element_bytes));
        if register.is_wide() {
            let mut values = [0; WARP_SIZE];
            fill(&mut values, lanes, extended);
            registers.write(register, &values, lanes);
        } else if self.element_bytes == 4 {
            fill(registers.row_mut(register.low), lanes, |lane| {
                load(lane, 4) as u32
            });
        } else {
            fill(registers.row_mut(register.low), lanes, |lane| {
                extended(lane) as u32
            });
        }
    }
}

#[inline(always)]
fn fill<T>(values: &mut PerLane<T>, lanes: Mask, value_of: impl Fn(usize) -> T) {
    if lanes == Mask::ALL {
        for (lane, value) in values.iter_mut().enumerate() {
            *value = value_of(lane);
        }
    } else {
        for lane in lanes.lanes() {
            values[lane] = value_of(lane);
        }
    }
}
