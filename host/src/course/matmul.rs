//! How often can a value be used, once it has been fetched?

use clap::{Args, ValueEnum};
use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream, StreamFlags};
use kernels::matmul::tuned::tiling::{LARGE, SMALL, Tiling};
use kernels::matmul::{Sides, registers, tiles};
use launch::launch;
use nalgebra::{DMatrix, DMatrixViewMut};

use crate::poison::{poison, poisoned};
use crate::verify::{Tolerance, Verdict};
use crate::{Lab, Lesson, Result, Shape, Size, cores, format, input, parse, verify};

const PTX: &str = include_str!("../../../kernels/ptx/matmul.ptx");

/// The tile of C that a block works out: with a thread for each element, or for each patch.
const SMALL_TILE: u32 = tiles::TILE as u32;
const LARGE_TILE: u32 = registers::TILE as u32;

#[derive(Args)]
pub struct Matmul {
    /// K, the columns of A and the rows of B. --size is the product's, as NxM [default: N]
    #[arg(long, value_name = "K", value_parser = parse::count(1..=1 << 15))]
    depth: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// A thread for each element, with warps lying down the columns
    Naive,
    /// Warps lie along the rows, so that their loads coalesce
    Coalesced,
    /// A block shares 32×32 tiles of A and B
    Tiles,
    /// Each thread keeps 8×8 sums in registers
    Registers,
    /// Values move 16 bytes at a time
    Vectors,
    /// A compact tile for each warp, and double buffering
    Warps,
    /// Larger patches, no guards, and tiles to suit the size
    Tuned,
}

impl Lesson for Matmul {
    const NAME: &str = "matmul";
    const QUESTION: &str = "How often can a value be used, once it has been fetched?";
    const SIZE: Size = Size::Rectangle {
        gpu: Shape::square(2048),
        sim: Shape::square(256),
    };
    const EXAMPLE: Option<&str> = Some("--size 128x64 --depth 256");
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let Shape { width, height } = lab.shape();
        let (m, n) = (height as usize, width as usize);
        let k = self.depth.unwrap_or(n);
        let sides = Sides { m, n, k };
        // The reference keeps all three matrices in `f64` too, which this allows for.
        lab.require_memory((m * k + k * n + m * n) * size_of::<f64>())?;
        // A term of a sum costs as much as 10 simple instructions.
        lab.require_time(&[m, n, k, 10], "a smaller --size or --depth")?;

        let (a, b) = (input::floats(m * k, 1), input::floats(k * n, 2));
        let expected = lab.reference(|| multiply_on_cpu(&a, &b, sides));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;

        // Allocate, and copy the inputs to the device.
        let (a_device, b_device) = (DeviceBuffer::from_slice(&a)?, DeviceBuffer::from_slice(&b)?);
        let mut c_device = poisoned::<f32>(m * n)?;
        let mut c = vec![0.0; m * n];

        let multiprocessors =
            CurrentContext::get_device()?.get_attribute(DeviceAttribute::MultiprocessorCount)?;

        for variant in lab.variants() {
            let cover = |tile: u32| (width.div_ceil(tile), height.div_ceil(tile));
            let (across, down) = cover(SMALL_TILE);
            let (square, patches) = ((SMALL_TILE, SMALL_TILE), (registers::THREADS as u32, 1));
            // `uses` is how many multiply-adds the average value read from global memory goes into.
            let (kernel, grid, block, uses) = match variant {
                Variant::Naive => ("matmul_naive", (down, across), square, 1),
                Variant::Coalesced => ("matmul_coalesced", (across, down), square, 1),
                Variant::Tiles => ("matmul_tiles", (across, down), square, SMALL_TILE),
                Variant::Registers => ("matmul_registers", cover(LARGE_TILE), patches, LARGE_TILE),
                Variant::Vectors => ("matmul_vectors", cover(LARGE_TILE), patches, LARGE_TILE),
                Variant::Warps => ("matmul_warps", cover(LARGE_TILE), patches, LARGE_TILE),
                Variant::Tuned => {
                    let (kernel, tiling) = choose_tiling(sides, multiprocessors as usize);
                    let (wide, high) = (tiling.width() as u32, tiling.height() as u32);
                    let grid = (width.div_ceil(wide), height.div_ceil(high));
                    let uses = 2 * wide * high / (wide + high);
                    (kernel, grid, (tiling.threads() as u32, 1), uses)
                }
            };
            let kernel = module.get_function(kernel)?;
            poison(&mut c_device)?;

            // Launch.
            // SAFETY: the three are separate allocations of the sizes in `sides`, and each kernel
            // has the launch shape that it asks for.
            let time = lab.time(&stream, || unsafe {
                launch!(kernel<<<grid, block, 0, stream>>>(
                    a_device.as_device_ptr(), a_device.len(),
                    b_device.as_device_ptr(), b_device.len(),
                    c_device.as_device_ptr(), sides,
                ))
            })?;

            // Copy back, and verify.
            c_device.copy_to(&mut c)?;
            lab.record(variant, time, check(&c, &expected, sides))
                .flops(2 * m * n * k)
                .column("uses per fetch", uses);
        }

        let [m, n, k] = [m, n, k].map(format::count);
        lab.remark(format!(
            "M = {m}, N = {n} and K = {k}. Every variant does the same multiply-adds. In a full \
             tile, each value that a thread fetches from global memory goes into as many of them \
             as the tile is wide, for A, or high, for B."
        ));
        lab.remark_on_times(
            "Coalescing comes first. Shared tiles then gain less than their reuse suggests, since \
             the cache was already catching repeated loads, and there are still two loads for \
             each multiply-add. Registers are what removes those. Large tiles need a large \
             matrix, though: try --size 256, where they make only a few blocks.",
            "docs/course/3-cooperation.md",
        );
        Ok(())
    }
}

/// The tuned kernel for a product. It ends when the busiest multiprocessor does, so small tiles
/// are worth their extra loads only if they take a tenth off that one's share.
fn choose_tiling(Sides { m, n, .. }: Sides, multiprocessors: usize) -> (&'static str, Tiling) {
    let greatest_share = |tiling: Tiling| {
        let tiles = m.div_ceil(tiling.height()) * n.div_ceil(tiling.width());
        tiles.div_ceil(multiprocessors) * tiling.height() * tiling.width()
    };
    if 10 * greatest_share(SMALL) <= 9 * greatest_share(LARGE) {
        ("matmul_tuned_small", SMALL)
    } else {
        ("matmul_tuned", LARGE)
    }
}

/// The product in `f64`, with its values in the order of C's.
///
/// `nalgebra` stores a matrix column by column, so it sees each of ours transposed. That does no
/// harm, because Cᵀ = BᵀAᵀ.
fn multiply_on_cpu(a: &[f32], b: &[f32], Sides { m, n, k }: Sides) -> Vec<f64> {
    let transposed = |values: &[f32], rows, columns| {
        DMatrix::from_iterator(columns, rows, values.iter().copied().map(f64::from))
    };
    let (a, b) = (transposed(a, m, k), transposed(b, k, n));
    let mut c = vec![0.0; m * n];
    cores::fill(&mut c, n, |first_row, part| {
        let rows = part.len() / n;
        let mut part = DMatrixViewMut::from_slice(part, n, rows);
        b.mul_to(&a.columns(first_row, rows), &mut part);
    });
    c
}

/// The rule: each element must be within 4ε of the `f64` product for each of its `k` terms.
///
/// The terms lie within ±1 and have random signs, so rounding errors mostly cancel, and grow no
/// faster than `k`. A typical term is 0.25: far more than is allowed, even at the greatest depth.
fn check(c: &[f32], expected: &[f64], sides: Sides) -> Verdict {
    let tolerance = Tolerance {
        relative: 0.0,
        absolute: 4.0 * f64::from(f32::EPSILON) * sides.k as f64,
    };
    verify::close(c, expected, tolerance).in_rows_of(sides.n as u32)
}

#[cfg(test)]
mod tests {
    use super::{LARGE, SMALL, Sides, check, choose_tiling, multiply_on_cpu};
    use crate::input;

    #[test]
    fn small_tiles_are_for_products_that_would_leave_the_card_idle() {
        let tiling = |m, n| choose_tiling(Sides { m, n, k: 1 }, 132).1;
        assert_eq!([tiling(1000, 1000), tiling(1, 1)], [SMALL; 2]);
        assert_eq!([tiling(2048, 2048), tiling(8192, 8192)], [LARGE; 2]);
    }

    #[test]
    fn the_reference_is_in_row_order() {
        let sides = Sides { m: 2, n: 3, k: 1 };
        let product = multiply_on_cpu(&[1.0, 2.0], &[3.0, 4.0, 5.0], sides);
        assert_eq!(product, [3.0, 4.0, 5.0, 6.0, 8.0, 10.0]);
    }

    #[test]
    fn the_rule_allows_rounding_but_not_a_lost_term_or_nan() {
        let sides @ Sides { m, n, k } = Sides {
            m: 5,
            n: 7,
            k: 1 << 15,
        };
        let (a, b) = (input::floats(m * k, 1), input::floats(k * n, 2));
        let expected = multiply_on_cpu(&a, &b, sides);
        let passes = |c: &[f32]| check(c, &expected, sides).is_right();
        let product = |terms: usize| -> Vec<f32> {
            let element = |at: usize| {
                (0..terms)
                    .map(|i| a[at / n * k + i] * b[i * n + at % n])
                    .sum::<f32>()
            };
            (0..m * n).map(element).collect()
        };
        assert!(passes(&product(k)));
        assert!(!passes(&product(k - 1)));

        let mut c = product(k);
        c[11] = f32::NAN;
        assert!(!passes(&c));
    }
}
