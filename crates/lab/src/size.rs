//! What `--size` means to a lesson, and what it is when not given.

use std::fmt::{self, Display};

use driver::Kind;
use util_text::{format, parse};

/// Kernels index with `u32`. These limits leave room to round a grid up without overflow.
const MOST_ELEMENTS: usize = (1 << 31) - 1;
const LONGEST_SIDE: usize = 1 << 15;

/// The meaning of a lesson's `--size`, with its defaults: one that fills a GPU, and one that the
/// simulator finishes within seconds.
#[derive(Clone, Copy, Debug)]
pub enum Size {
    /// The lesson has no size.
    None,
    /// A count of elements. Read it with [`Lab::size`](crate::lab::Lab::size).
    Elements { gpu: usize, sim: usize },
    /// A count `of` something else, such as rows. Read it as a count of elements.
    Count {
        of: &'static str,
        gpu: usize,
        sim: usize,
    },
    /// The side of a square, or `WIDTHxHEIGHT`. Read it with [`Lab::shape`](crate::lab::Lab::shape).
    Rectangle { gpu: Shape, sim: Shape },
}

/// The extent of a picture or a row-major matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub width: u32,
    pub height: u32,
}

impl Shape {
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    pub const fn square(side: u32) -> Self {
        Self::new(side, side)
    }

    /// The number of elements.
    pub const fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    fn row(elements: usize) -> Self {
        Self::new(elements as u32, 1)
    }
}

impl Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.width, self.height)
    }
}

impl Size {
    pub fn default_on(self, device: Kind) -> Shape {
        match (self, device) {
            (Self::None, _) => Shape::row(1),
            (Self::Elements { gpu, .. } | Self::Count { gpu, .. }, Kind::Gpu) => Shape::row(gpu),
            (Self::Elements { sim, .. } | Self::Count { sim, .. }, Kind::Sim) => Shape::row(sim),
            (Self::Rectangle { gpu, .. }, Kind::Gpu) => gpu,
            (Self::Rectangle { sim, .. }, Kind::Sim) => sim,
        }
    }

    /// As `--size` takes it.
    pub fn option(self, shape: Shape) -> String {
        match self {
            Self::Rectangle { .. } if shape.width != shape.height => shape.to_string(),
            _ => shape.width.to_string(),
        }
    }

    pub fn parse(self, text: &str) -> Result<Shape, String> {
        let Self::Rectangle { .. } = self else {
            return parse::count(1..=MOST_ELEMENTS)(text).map(Shape::row);
        };
        let side = parse::count(1..=LONGEST_SIDE);
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        Ok(Shape::new(side(width)? as u32, side(height)? as u32))
    }

    /// The option's help, if the lesson has a size.
    pub fn help(self) -> Option<String> {
        let (meaning, gpu, sim) = match self {
            Self::None => return None,
            Self::Elements { gpu, sim } => {
                return Self::Count {
                    of: "elements",
                    gpu,
                    sim,
                }
                .help();
            }
            Self::Count { of, gpu, sim } => (
                format!("How many {of}"),
                format::count(gpu),
                format::count(sim),
            ),
            Self::Rectangle { gpu, sim } => (
                "A square's side, or WIDTHxHEIGHT".to_owned(),
                gpu.to_string(),
                sim.to_string(),
            ),
        };
        Some(if gpu == sim {
            format!("{meaning} [default: {gpu}]")
        } else {
            format!("{meaning} [default: {gpu} on a GPU, {sim} on the simulator]")
        })
    }
}
