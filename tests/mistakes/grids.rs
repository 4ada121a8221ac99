//! Wrong indices and wrong grids, which only the check of the result can catch.

use clap::{Args, ValueEnum};
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use host::poison::poisoned;
use host::verify::Tolerance;
use host::{Lab, Lesson, Result, input, verify};
use launch::launch;

use crate::ptx::PTX;

pub const SIDE: usize = 20;
pub const TILE: u32 = 16;

#[derive(Args)]
pub struct Grids {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Indexing {
    PlaceInGrid,
    PlaceInBlock,
    RoundedUp,
    RoundedDown,
    XAlone,
}

impl Lesson for Grids {
    const NAME: &str = "grids";
    const QUESTION: &str = "Does every element get its own thread?";
    type Variant = Indexing;
    const FAULTY: &[Indexing] = &[
        Indexing::PlaceInBlock,
        Indexing::RoundedDown,
        Indexing::XAlone,
    ];

    fn run(&self, lab: &mut Lab<Indexing>) -> Result<()> {
        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        for variant in lab.variants() {
            let is_copy = matches!(variant, Indexing::PlaceInGrid | Indexing::PlaceInBlock);
            let values = input::floats(if is_copy { 8 } else { SIDE * SIDE }, 1);
            let (input, output) = (
                DeviceBuffer::from_slice(&values)?,
                poisoned::<f32>(values.len())?,
            );
            let (from, n, to) = (input.as_device_ptr(), input.len(), output.as_device_ptr());
            let tiles = if variant == Indexing::RoundedUp {
                (SIDE as u32).div_ceil(TILE)
            } else {
                SIDE as u32 / TILE
            };
            // SAFETY: both buffers hold `n` values, and no kernel goes beyond them.
            let time = lab.time(&stream, || unsafe {
                match variant {
                    Indexing::PlaceInGrid => launch!(module.scale<<<2, 4, 0, stream>>>(from, n, to, 1_f32)),
                    Indexing::PlaceInBlock => launch!(module.copy_by_block_place<<<2, 4, 0, stream>>>(from, n, to)),
                    Indexing::XAlone => launch!(module.multiply<<<2, 256, 0, stream>>>(from, n, from, n, to, SIDE)),
                    _ => launch!(module.multiply<<<(tiles, tiles), (TILE, TILE), 0, stream>>>(from, n, from, n, to, SIDE)),
                }
            })?;
            let expected = if is_copy { values } else { square(&values) };
            let tolerance = Tolerance {
                relative: 0.0,
                absolute: 1e-5,
            };
            lab.record(
                variant,
                time,
                verify::close(&output.as_host_vec()?, &expected, tolerance),
            );
        }
        Ok(())
    }
}

pub fn square(matrix: &[f32]) -> Vec<f32> {
    let element = |i: usize| {
        (0..SIDE)
            .map(|k| matrix[i / SIDE * SIDE + k] * matrix[k * SIDE + i % SIDE])
            .sum()
    };
    (0..SIDE * SIDE).map(element).collect()
}
