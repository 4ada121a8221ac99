//! What does shared memory save when every thread reads everything?

use std::mem::swap;

use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::crowd::TILE;
use launch::{Result, launch};

/// The kernels' `Agent`, as plain numbers: x, y, vx and vy.
pub type Agent = [f32; 4];

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Naive,
    Tiled,
}

/// A crowd that stays on the device: each step's output is the next one's input.
pub struct Simulation {
    now: DeviceBuffer<Agent>,
    next: DeviceBuffer<Agent>,
}

impl Simulation {
    /// Copies the agents to the device.
    pub fn new(agents: &[Agent]) -> Result<Self> {
        Ok(Self {
            now: DeviceBuffer::from_slice(agents)?,
            // SAFETY: a step writes every agent, before this buffer becomes `now`.
            next: unsafe { DeviceBuffer::uninitialized(agents.len())? },
        })
    }

    /// Queues a step on `stream`.
    pub fn step(&mut self, module: &Module, stream: &Stream, variant: Variant) -> Result<()> {
        self.launch_step(module, stream, variant)?;
        swap(&mut self.now, &mut self.next);
        Ok(())
    }

    /// Waits for the steps on `stream`, and copies the agents back.
    pub fn read(&self, stream: &Stream) -> Result<Vec<Agent>> {
        stream.synchronize()?;
        Ok(self.now.as_host_vec()?)
    }

    /// Queues the kernel that works out `next` from `now`.
    pub fn launch_step(
        &mut self,
        module: &Module,
        stream: &Stream,
        variant: Variant,
    ) -> Result<()> {
        let kernel = module.get_function(match variant {
            Variant::Naive => "crowd_naive",
            Variant::Tiled => "crowd_tiled",
        })?;
        let (grid, block) = (self.now.len().div_ceil(TILE) as u32, TILE as u32);
        // SAFETY: the two buffers are separate and equally long, and a block is one tile.
        unsafe { launch!(kernel<<<grid, block, 0, stream>>>(&self.now, &self.next)) }
    }
}
