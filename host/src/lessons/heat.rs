//! What does a texture offer a kernel that reads its neighbours?

use std::mem::swap;

use cust::prelude::{Module, Stream};
use cust_ext::{Filter, Plane};
use kernels::heat::Plate;
use launch::{Result, launch};

/// Each warp is one row of a block.
const BLOCK: (u32, u32) = (32, 8);

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Global,
    Texture1D,
    Texture2D,
}

/// A plate that stays on the device from one step to the next.
pub struct Simulation {
    sources: Plane<f32>,
    now: Plane<f32>,
    next: Plane<f32>,
}

impl Simulation {
    /// Copies each cell's source and starting temperature to the device.
    pub fn new(sources: &[f32], start: &[f32], width: u32, height: u32) -> Result<Self> {
        Ok(Self {
            sources: Plane::from_slice(sources, width, height)?,
            now: Plane::from_slice(start, width, height)?,
            // SAFETY: a step writes every cell, before this plane becomes `now`.
            next: unsafe { Plane::uninitialized(width, height)? },
        })
    }

    /// Queues a step. A stream runs its launches in order, so there is no need to wait between two.
    pub fn step(&mut self, module: &Module, stream: &Stream, variant: Variant) -> Result<()> {
        self.launch_step(module, stream, variant)?;
        swap(&mut self.now, &mut self.next);
        Ok(())
    }

    /// Waits for the steps on `stream`, and copies the temperatures back.
    pub fn read(&self, stream: &Stream) -> Result<Vec<f32>> {
        stream.synchronize()?;
        self.now.as_host_vec()
    }

    /// Queues the kernel that works out `next` from `now`.
    pub fn launch_step(
        &mut self,
        module: &Module,
        stream: &Stream,
        variant: Variant,
    ) -> Result<()> {
        let Self { sources, now, next } = self;
        let ((width, height), pitch) = (now.size(), now.pitch() as u32);
        let plate = Plate {
            width,
            height,
            pitch,
        };
        let grid = (width.div_ceil(BLOCK.0), height.div_ceil(BLOCK.1));
        // SAFETY: all three planes have the plate's shape, and `next` is not one that is read.
        unsafe {
            match variant {
                Variant::Global => launch!(module.heat_global<<<grid, BLOCK, 0, stream>>>(
                    plate, sources, now, next
                )),
                Variant::Texture1D => launch!(module.heat_texture_1d<<<grid, BLOCK, 0, stream>>>(
                    plate, sources, now.texture_1d()?, next
                )),
                Variant::Texture2D => launch!(module.heat_texture_2d<<<grid, BLOCK, 0, stream>>>(
                    plate, sources, now.texture_2d(Filter::Nearest)?, next
                )),
            }
        }
    }
}
