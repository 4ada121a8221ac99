//! One launch of a kernel: what goes in, which shapes are refused, and what comes out.

use std::collections::HashMap;
use std::sync::Arc;

use sim_report::Finding;

use crate::memory::Pool;
use crate::observe::{Observation, Observed, Observers};
use crate::texture::Texture;
use crate::{Kernel, Module, card, execute};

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
    pub limits: Limits,
}

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// How many warp instructions may pass, in loops and calls, without a block finishing.
    pub steps: u64,
    /// Printing beyond this many bytes is dropped, as it is when a GPU's buffer fills.
    pub printed_bytes: usize,
    /// What the kernel has opted in to, if it has.
    pub dynamic_shared_bytes: Option<u32>,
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
}

/// What a launch did.
#[derive(Debug, Default)]
pub struct Outcome {
    /// What it printed, block by block.
    pub printed: Vec<u8>,
    /// A line for each failed assertion, in the words of NVIDIA's driver.
    pub assertions: String,
    /// What stopped it, if anything did.
    pub fault: Option<Finding>,
}

impl Shape {
    pub(crate) fn threads(&self) -> u32 {
        self.block.iter().product()
    }

    pub(crate) fn blocks(&self) -> u64 {
        self.grid.iter().map(|&extent| u64::from(extent)).product()
    }
}

impl Launch<'_> {
    /// Runs the whole grid before it returns.
    pub fn run(&self) -> Result<Outcome, Refusal> {
        self.check()?;
        Ok(execute::run(self, None).0)
    }

    /// Like [`run`](Self::run), with checkers or counters listening.
    pub fn observe(&self, observation: Observation) -> Result<(Outcome, Observed), Refusal> {
        self.check()?;
        let observers = (observation != Observation::default())
            .then(|| Box::new(Observers::new(self, observation)));
        let (outcome, observers) = execute::run(self, observers);
        Ok((
            outcome,
            observers
                .map(|observers| observers.finish())
                .unwrap_or_default(),
        ))
    }

    fn check(&self) -> Result<(), Refusal> {
        let Shape {
            grid,
            block,
            dynamic_shared_bytes,
        } = self.shape;
        let kernel = self.kernel;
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
                .min(card::SHARED_BYTES_OPT_IN)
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
