//! How do threads share a matrix whose rows are of any length?

use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::spmv::merge::SHARE;
use kernels::spmv::tile::TILE;
use kernels::spmv::tuned::{self, RUN, WARPS};
use launch::{Result, launch};

const BLOCK: u32 = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Thread,
    Warp,
    Merge,
    Tuned,
}

/// The product of `matrix` and `x`.
pub fn multiply(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    matrix: &Matrix,
    x: &[f32],
) -> Result<Vec<f32>> {
    let x = DeviceBuffer::from_slice(x)?;
    // SAFETY: every element is cleared or written before anything reads it.
    let mut y = unsafe { DeviceBuffer::uninitialized(matrix.rows())? };
    let mut product = Product::new(module, stream, variant, matrix)?;
    product.launch(&x, &mut y)?;
    stream.synchronize()?;
    Ok(y.as_host_vec()?)
}

/// A matrix on the device, in compressed sparse rows.
pub struct Matrix {
    width: usize,
    starts: DeviceBuffer<u32>,
    columns: DeviceBuffer<u32>,
    values: DeviceBuffer<f32>,
}

impl Matrix {
    /// # Safety
    ///
    /// `starts` must rise from 0 to the number of entries, and every column be below `width`.
    pub unsafe fn upload(
        width: usize,
        starts: &[u32],
        columns: &[u32],
        values: &[f32],
    ) -> Result<Self> {
        assert!(!values.is_empty() && columns.len() == values.len());
        assert!(starts.len() + values.len() <= 1 << 31);
        Ok(Self {
            width,
            starts: DeviceBuffer::from_slice(starts)?,
            columns: DeviceBuffer::from_slice(columns)?,
            values: DeviceBuffer::from_slice(values)?,
        })
    }

    fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The length of its path: a step for each entry, and one to end each row.
    fn steps(&self) -> usize {
        self.values.len() + self.rows()
    }
}

/// A matrix that is ready to be multiplied, by any number of vectors.
pub struct Product<'a> {
    module: &'a Module,
    stream: &'a Stream,
    variant: Variant,
    matrix: &'a Matrix,
    /// These two are for [`Variant::Tuned`].
    first_rows: DeviceBuffer<u32>,
    carries: DeviceBuffer<f32>,
}

impl<'a> Product<'a> {
    pub fn new(
        module: &'a Module,
        stream: &'a Stream,
        variant: Variant,
        matrix: &'a Matrix,
    ) -> Result<Self> {
        let tiles = matrix.steps().div_ceil(TILE as usize);
        // SAFETY: one launch writes every element before a later one reads any.
        let (first_rows, carries) = unsafe {
            (
                DeviceBuffer::uninitialized(tiles + 1)?,
                DeviceBuffer::uninitialized(tiles.div_ceil(RUN))?,
            )
        };
        if variant == Variant::Tuned {
            let grid = blocks(first_rows.len());
            // SAFETY: there is a thread for each element, and the buffers are separate.
            unsafe {
                launch!(module.spmv_find_tiles<<<grid, BLOCK, 0, stream>>>(&matrix.starts, &first_rows))?
            };
        }
        Ok(Self {
            module,
            stream,
            variant,
            matrix,
            first_rows,
            carries,
        })
    }

    /// Queues `y = matrix × x`.
    pub fn launch(&mut self, x: &DeviceBuffer<f32>, y: &mut DeviceBuffer<f32>) -> Result<()> {
        let (module, stream, rows) = (self.module, self.stream, self.matrix.rows());
        let Matrix {
            width,
            starts,
            columns,
            values,
        } = self.matrix;
        assert!(x.len() == *width && y.len() == rows);
        let (name, threads) = match self.variant {
            Variant::Thread => ("spmv_thread", rows),
            Variant::Warp => ("spmv_warp", 32 * rows),
            Variant::Merge => {
                // SAFETY: only later work on this stream uses `y`.
                unsafe { y.set_zero_async(stream)? };
                ("spmv_merge", self.matrix.steps().div_ceil(SHARE))
            }
            Variant::Tuned => return self.launch_tuned(x, y),
        };
        let kernel = module.get_function(name)?;
        // SAFETY: the matrix is sound, the vectors fit it, and the threads are as the kernel asks.
        unsafe {
            launch!(kernel<<<blocks(threads), BLOCK, 0, stream>>>(starts, columns, values, x, y))
        }
    }

    fn launch_tuned(&self, x: &DeviceBuffer<f32>, y: &DeviceBuffer<f32>) -> Result<()> {
        let (module, stream) = (self.module, self.stream);
        let (first_rows, carries) = (&self.first_rows, &self.carries);
        let Matrix {
            starts,
            columns,
            values,
            ..
        } = self.matrix;
        let (grid, block) = (carries.len().div_ceil(WARPS) as u32, tuned::BLOCK as u32);
        // SAFETY: the matrix is sound and its tiles are found. Each run has a warp, and then a thread.
        unsafe {
            launch!(module.spmv_tuned<<<grid, block, 0, stream>>>(
                starts, columns, values, x, y, first_rows, carries,
            ))?;
            launch!(module.spmv_add_carries<<<blocks(carries.len()), BLOCK, 0, stream>>>(first_rows, carries, y))
        }
    }
}

fn blocks(threads: usize) -> u32 {
    threads.div_ceil(BLOCK as usize) as u32
}
