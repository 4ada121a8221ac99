//! One launch of a kernel: what goes in, which shapes are refused, and what comes out.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::Arc;
use std::thread;

use sim_events::{Observed, Shape};
use sim_report::Finding;

use crate::card::{self, Card};
use crate::lengths::Lengths;
use crate::memory::Pool;
use crate::module::{Kernel, Module};
use crate::texture::Texture;

pub struct Launch<'a> {
    pub module: &'a Module,
    /// One of `module`'s.
    pub kernel: &'a Kernel,
    pub shape: Shape,
    /// Laid out as [`Kernel::parameters`] says.
    pub arguments: &'a [u8],
    /// By handle.
    pub textures: &'a HashMap<u64, Arc<Texture>>,
    /// What `malloc` draws on.
    pub heap: &'a Arc<Pool>,
    /// For a cooperative launch, the address of the memory that the grid's barrier counts in.
    pub grid_workspace: Option<u64>,
    /// Where the allocations start that are another device's, and out of this one's reach.
    pub foreign: &'a [u64],
    pub limits: Limits,
}

/// How a simulator runs all its launches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Settings {
    /// How many warp instructions may pass, in loops and calls, without a block finishing.
    pub steps: u64,
    /// The most cores that a launch is spread over.
    pub cores: NonZero<usize>,
    /// Shuffles the order of blocks, warps and lanes. One core then runs the launch.
    pub seed: Option<u64>,
    /// Each launch is also tried with the seeds from 1 to this, to see if its result changes.
    pub schedules: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            steps: 200_000_000,
            cores: thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
            seed: None,
            schedules: 0,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Printing beyond this many bytes is dropped, as it is when a GPU's buffer fills.
    pub printed_bytes: usize,
    /// The whole of that buffer, which earlier launches may have partly filled.
    pub print_buffer_bytes: usize,
    /// What the kernel has opted in to, if it has.
    pub dynamic_shared_bytes: Option<u32>,
    /// Each thread's stack, in a kernel whose need is unknown before it runs because it recurses.
    pub stack_bytes: u32,
}

/// Those of a new context.
impl Default for Limits {
    fn default() -> Self {
        Self {
            printed_bytes: 8_650_752,
            print_buffer_bytes: 8_650_752,
            dynamic_shared_bytes: None,
            stack_bytes: 1024,
        }
    }
}

/// Why a launch never started.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the {what} is {size:?}, which is empty: every dimension must be at least 1")]
    Empty { what: &'static str, size: [u32; 3] },
    #[error("the launch asks for {asked} threads in a block, and the limit is {limit}")]
    TooManyThreads { asked: u128, limit: u32 },
    #[error("the {what}'s {axis} dimension is {asked}, and the limit is {limit}")]
    TooLong {
        what: &'static str,
        axis: char,
        asked: u32,
        limit: u32,
    },
    #[error("the block is {asked:?}, and this kernel was compiled for {required:?} alone")]
    WrongBlock { asked: [u32; 3], required: [u32; 3] },
    #[error(
        "the launch asks for {asked} bytes of shared memory in a block, and the limit is {limit}"
    )]
    TooMuchShared { asked: u64, limit: u32 },
    #[error("the arguments take {given} bytes, and the kernel's parameters take {wanted}")]
    WrongArguments { given: usize, wanted: usize },
    #[error("the kernel `{kernel}` cannot run: {cause}")]
    Unsupported { kernel: String, cause: String },
}

/// What a launch did.
#[derive(Debug, Default)]
pub struct Report {
    /// What it printed, block by block.
    pub printed: Vec<u8>,
    /// A line for each failed assertion, in the words of NVIDIA's driver.
    pub assertions: String,
    /// What stopped it, if anything did.
    pub fault: Option<Finding>,
    pub observed: Observed,
    pub(crate) lengths: Lengths,
}

impl Launch<'_> {
    /// Whether the launch can start.
    pub fn check(&self, card: &Card) -> Result<(), Refusal> {
        let Shape {
            grid,
            block,
            dynamic_shared_bytes,
        } = self.shape;
        let kernel = self.kernel;
        if let Some(cause) = &kernel.unsupported {
            return Err(Refusal::Unsupported {
                kernel: ptx_parser::demangled(&kernel.name),
                cause: cause.to_string(),
            });
        }
        let threads = block.iter().map(|&extent| u128::from(extent)).product();
        if threads > kernel.max_threads.into() {
            return Err(Refusal::TooManyThreads {
                asked: threads,
                limit: kernel.max_threads,
            });
        }
        for (what, size, limits) in [
            ("grid", grid, card::MAX_GRID),
            ("block", block, card::MAX_BLOCK),
        ] {
            if size.contains(&0) {
                return Err(Refusal::Empty { what, size });
            }
            if let Some(axis) = (0..3).find(|&axis| size[axis] > limits[axis]) {
                return Err(Refusal::TooLong {
                    what,
                    axis: ['x', 'y', 'z'][axis],
                    asked: size[axis],
                    limit: limits[axis],
                });
            }
        }
        if let Some(required) = kernel.required_block.filter(|&required| required != block) {
            return Err(Refusal::WrongBlock {
                asked: block,
                required,
            });
        }
        let asked = u64::from(kernel.static_shared_bytes) + u64::from(dynamic_shared_bytes);
        let opted = self.limits.dynamic_shared_bytes.map(|bytes| {
            bytes
                .saturating_add(kernel.static_shared_bytes)
                .min(card.shared_bytes_opt_in)
        });
        let limit = opted.unwrap_or(card::SHARED_BYTES_PER_BLOCK);
        if asked > limit.into() {
            return Err(Refusal::TooMuchShared { asked, limit });
        }
        if self.arguments.len() < kernel.parameter_bytes() {
            return Err(Refusal::WrongArguments {
                given: self.arguments.len(),
                wanted: kernel.parameter_bytes(),
            });
        }
        Ok(())
    }
}
