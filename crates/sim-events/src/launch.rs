//! What an observer can ask about the launch that it watches.

use std::sync::Arc;

use sim_report::Location;

use crate::instruction::{Instruction, Origin, RoutineId};
use crate::written::Written;

pub trait LaunchView: Sync {
    fn shape(&self) -> Shape;

    /// The kernel's own code, without the functions that it calls.
    fn code(&self) -> &[Instruction];

    /// The code of any routine of the kernel's module.
    fn code_of(&self, routine: RoutineId) -> &[Instruction];

    fn locate(&self, origin: Origin) -> Location;

    /// The global allocation, or shared or constant variable, that holds a generic address. It is slow, so keep
    /// the answer.
    fn buffer_at(&self, address: u64) -> Option<Buffer>;

    /// Whether the kernel can reach an atomic, volatile or other strong access that may be to
    /// global memory, or the device heap. If not, one block affects another only by a data race.
    fn blocks_may_communicate(&self) -> bool;
}

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
}

impl Shape {
    /// In each block.
    #[inline]
    pub fn threads(&self) -> u32 {
        self.block.iter().product()
    }

    #[inline]
    pub fn blocks(&self) -> u64 {
        self.grid.iter().map(|&extent| u64::from(extent)).product()
    }
}

/// The position of element `number` in a box where x runs fastest.
#[inline]
pub fn coordinates(number: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let (width, height) = (u64::from(width), u64::from(height));
    [
        number % width,
        number / width % height,
        number / width / height,
    ]
    .map(|coordinate| coordinate as u32)
}

/// A global allocation, or a shared or constant variable.
pub struct Buffer {
    /// Its generic address, which is the same in every block.
    pub start: u64,
    pub bytes: u64,
    /// What findings call it.
    pub name: String,
    pub is_shared: bool,
    /// It came from `malloc` in a kernel.
    pub is_heap: bool,
    /// For global and constant memory, if [writes were tracked](crate::Observer::tracks_writes) when it was
    /// allocated. The driver marks what the host writes, and the observer what kernels do.
    pub written: Option<Arc<Written>>,
}

impl Buffer {
    #[inline]
    pub fn offset_of(&self, address: u64) -> u64 {
        address.wrapping_sub(self.start)
    }

    #[inline]
    pub fn contains(&self, address: u64) -> bool {
        self.offset_of(address) < self.bytes
    }
}
