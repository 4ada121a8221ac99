//! How do several devices share one job?
//!
//! Each device has a context of its own, and calls go to whichever is current.

use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::prelude::{Context, DeviceBuffer, Module, Stream, StreamFlags};
use kernels::multi_device::BLOCK;
use launch::{Result, launch};

/// Enough blocks of [`BLOCK`] threads to fill a multiprocessor.
const BLOCKS_PER_MULTIPROCESSOR: u32 = 8;

#[derive(Clone, Copy)]
pub enum Order {
    /// Wait for one device before starting the next.
    InTurn,
    /// Start every device, and only then wait.
    Together,
}

/// The dot product of `a` and `b`, shared among `contexts`. One of those is left current.
pub fn dot(ptx: &str, contexts: &[Context], order: Order, a: &[f32], b: &[f32]) -> Result<f64> {
    let pieces = share_out(ptx, contexts, a, b)?;
    launch_and_add(&pieces, order)
}

/// Cuts `a` and `b` into a piece for each context, and copies each to its device.
pub fn share_out<'a>(
    ptx: &str,
    contexts: &'a [Context],
    a: &[f32],
    b: &[f32],
) -> Result<Vec<Piece<'a>>> {
    assert_eq!(a.len(), b.len());
    let length = a.len().div_ceil(contexts.len()).max(1);
    let pieces = a.chunks(length).zip(b.chunks(length)).zip(contexts);
    pieces
        .map(|((a, b), context)| Piece::upload(ptx, context, a, b))
        .collect()
}

/// Runs every piece, and adds up their answers.
pub fn launch_and_add(pieces: &[Piece], order: Order) -> Result<f64> {
    let mut dot = 0.0;
    match order {
        Order::InTurn => {
            for piece in pieces {
                piece.start()?;
                dot += piece.finish()?;
            }
        }
        Order::Together => {
            for piece in pieces {
                piece.start()?;
            }
            for piece in pieces {
                dot += piece.finish()?;
            }
        }
    }
    Ok(dot)
}

/// One device's part of the job. All of it belongs to `context`, and works only there.
pub struct Piece<'a> {
    context: &'a Context,
    module: Module,
    stream: Stream,
    a: DeviceBuffer<f32>,
    b: DeviceBuffer<f32>,
    partials: DeviceBuffer<f64>,
}

impl<'a> Piece<'a> {
    fn upload(ptx: &str, context: &'a Context, a: &[f32], b: &[f32]) -> Result<Self> {
        CurrentContext::set_current(context)?;
        let device = CurrentContext::get_device()?;
        let multiprocessors = device.get_attribute(DeviceAttribute::MultiprocessorCount)? as u32;
        let blocks = (a.len() as u32).div_ceil(BLOCK);
        let blocks = blocks.min(multiprocessors * BLOCKS_PER_MULTIPROCESSOR);
        Ok(Self {
            context,
            module: Module::from_ptx(ptx, &[])?,
            stream: Stream::new(StreamFlags::DEFAULT, None)?,
            a: DeviceBuffer::from_slice(a)?,
            b: DeviceBuffer::from_slice(b)?,
            // SAFETY: each block writes its sum before the host reads any.
            partials: unsafe { DeviceBuffer::uninitialized(blocks as usize)? },
        })
    }

    /// Queues the kernel, and returns at once.
    fn start(&self) -> Result<()> {
        CurrentContext::set_current(self.context)?;
        let Self { module, stream, .. } = self;
        let grid = self.partials.len() as u32;
        // SAFETY: the blocks are rows of `BLOCK` threads, and each has its own partial sum.
        unsafe {
            launch!(module.multi_device_dot<<<grid, BLOCK, 0, stream>>>(
                &self.a, &self.b, &self.partials
            ))
        }
    }

    /// Waits for the kernel, and adds up its blocks' sums.
    fn finish(&self) -> Result<f64> {
        CurrentContext::set_current(self.context)?;
        self.stream.synchronize()?;
        Ok(self.partials.as_host_vec()?.iter().sum())
    }
}

impl Drop for Piece<'_> {
    /// The fields are freed next, and that too must happen in their own context.
    fn drop(&mut self) {
        let _ = CurrentContext::set_current(self.context);
    }
}
