//! A loaded module: its decoded code, its variables and its kernels.

use std::collections::BTreeSet;
use std::sync::Arc;

use ptx_parser::RegisterLimit;
use ptx_parser::signature::Layout;
use ptx_parser::statics::Static;
use sim_events::{RoutineId, Shape};

use crate::load_error::LoadError;
use crate::memory::{Allocation, SharedLayout};
use crate::program::{Parameter, Program};
use crate::variables::Variables;

pub struct Module {
    pub program: Program,
    pub variables: Variables,
    /// The PTX that each routine is in.
    pub texts: Vec<Arc<str>>,
    /// What Rust calls the variables, where the PTX records that.
    pub statics: Vec<Static>,
    pub kernels: Vec<Kernel>,
}

pub struct Kernel {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub max_threads: u32,
    pub static_shared_bytes: u32,
    pub local_bytes: u32,
    /// The architecture that its PTX was written for.
    pub target: u32,
    /// The first thing that it can reach and the simulator lacks.
    pub unsupported: Option<LoadError>,
    /// Whether it can reach a circle of direct calls.
    pub recurses: bool,
    pub indexes: [bool; 3],
    pub required_block: Option<[u32; 3]>,
    pub register_limit: Option<RegisterLimit>,
    pub routine: RoutineId,
    /// One for each of `parameters`, if the PTX records the Rust signature.
    pub rust_names: Option<Vec<String>>,
    /// For each parameter that points to a buffer, what that holds.
    pub elements: Vec<Option<Arc<Layout>>>,
    /// The slots of the shared variables that it can reach.
    pub shared_slots: BTreeSet<usize>,
    pub shared_layout: SharedLayout,
    /// Whether it has a bulk copy or a `wgmma`.
    pub starts_jobs: bool,
    /// Whether a thread could tell which other threads share its warp or its block.
    pub cooperates: bool,
    /// Whether its blocks could affect each other without a data race.
    pub communicates: bool,
    /// Whether it may wait at a barrier across the grid.
    pub syncs_grid: bool,
    /// Whether it could tell the host something before it ends.
    pub signals_host: bool,
    pub contact: Contact,
    pub uses_heap: bool,
}

/// What one block of a kernel can learn of another, short of a data race.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Contact {
    None,
    /// It uses the value of a strong read, so it may wait for another.
    Relaxed,
    /// It also has fences, acquires or releases, so it may take data from another.
    Ordered,
}

impl Kernel {
    /// Whether one of its blocks could wait for another.
    pub fn blocks_may_wait(&self) -> bool {
        self.contact != Contact::None
    }

    /// An axis on which it reads an index, and along which a launch of this shape has one thread.
    pub fn absent_axis(&self, shape: Shape) -> Option<char> {
        let is_absent =
            |axis: usize| self.indexes[axis] && shape.grid[axis] == 1 && shape.block[axis] == 1;
        [(1, 'y'), (2, 'z')]
            .into_iter()
            .find_map(|(axis, name)| is_absent(axis).then_some(name))
    }

    pub fn parameter_bytes(&self) -> usize {
        self.parameters
            .last()
            .map_or(0, |last| last.offset + last.bytes)
    }
}

impl Module {
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The PTX that one of its kernels is in.
    pub fn text_of(&self, kernel: &Kernel) -> &str {
        &self.texts[kernel.routine.0]
    }

    pub fn code_of(&self, kernel: &Kernel) -> &[sim_events::Instruction] {
        self.program.describe(kernel.routine)
    }

    /// Where the kernel's instruction at a line of its PTX came from, or the next if that line has none.
    pub fn locate(&self, kernel: &Kernel, ptx_line: u32) -> Option<sim_report::Location> {
        let mut origins = self.code_of(kernel).iter().map(|it| it.origin);
        let origin = origins.find(|it| it.ptx_line >= ptx_line)?;
        Some(self.program.locate(origin))
    }

    /// A global or constant variable.
    pub fn variable(&self, name: &str) -> Option<&Arc<Allocation>> {
        self.variables.named(name)
    }

    pub fn constant_bytes(&self) -> u64 {
        self.variables.constant_bytes()
    }
}
