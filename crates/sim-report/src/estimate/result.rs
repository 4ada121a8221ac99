//! An estimate, as data.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::finding::Location;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub card: String,
    /// The card's rates were measured, and are not from its data sheet.
    pub is_card_measured: bool,
    /// Only a sample of the blocks was run, so a far longer one may have been missed.
    #[serde(default)]
    pub has_unrun_blocks: bool,
    /// Of all its `launches`, as are the bounds, the lines, the flops, the bytes and the instructions.
    /// The rest is of the longest launch.
    pub ms: f64,
    /// Of the launches that take most of the time.
    pub limit: Limit,
    pub registers: u32,
    pub resources: Resources,
    pub threads_per_block: u32,
    /// Of a block, static and dynamic.
    pub shared_bytes: u32,
    pub blocks_per_sm: u32,
    /// The share of a multiprocessor's warps that fit.
    pub occupancy: f64,
    /// How many times over the grid fills the card.
    pub waves: f64,
    /// How long each limit alone would make it take, longest first.
    pub bounds: Vec<Bound>,
    /// Those that weigh most in the longest bound of their launch. Launches count by their times.
    pub lines: Vec<LineShare>,
    pub flops: f64,
    /// That it touches in global memory.
    pub bytes: f64,
    /// The card's `f32` rate and its memory's.
    pub peak_gflops: f64,
    pub peak_gb_per_s: f64,
    /// Its tensor cores' rate on the fastest type of float that they multiplied, or 0 if on none.
    #[serde(default)]
    pub peak_tensor_gflops: f64,
    /// Of warps, as are the `instructions`.
    pub peak_instructions_per_ns: f64,
    pub instructions: f64,
    pub launches: u64,
}

/// What a kernel needs for each thread.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resources {
    pub registers: u32,
    /// The code's stores of registers that do not fit.
    pub spill_bytes: u32,
    pub local_bytes: u32,
    /// NVIDIA's assembler gave these. Otherwise they are a guess.
    pub is_assembled: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    pub limit: Limit,
    pub ms: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LineShare {
    #[serde(flatten)]
    pub location: Location,
    pub share: f64,
}

impl LineShare {
    /// Those that are worth showing, greatest first.
    pub fn greatest(mut lines: Vec<Self>) -> Vec<Self> {
        lines.retain(|it| it.share >= 0.03);
        lines.sort_by(|a, b| b.share.total_cmp(&a.share));
        lines.truncate(5);
        lines
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limit {
    MemoryBandwidth,
    L2Cache,
    L1Cache,
    SharedMemory,
    Atomics,
    Latency,
    LongestBlock,
    Issue,
    F32Pipe,
    F64Pipe,
    IntegerPipe,
    SpecialPipe,
    TensorCores,
    ConstantCache,
    TextureUnit,
    TooFewBlocks,
    BlockStarts,
    Launch,
}

impl Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::MemoryBandwidth => "memory bandwidth",
            Self::L2Cache => "L2 cache",
            Self::L1Cache => "L1 cache",
            Self::SharedMemory => "shared memory",
            Self::Atomics => "atomics",
            Self::Latency => "latency",
            Self::LongestBlock => "the longest block",
            Self::Issue => "instruction issue",
            Self::F32Pipe => "f32 pipe",
            Self::F64Pipe => "f64 pipe",
            Self::IntegerPipe => "integer pipe",
            Self::SpecialPipe => "special-function pipe",
            Self::TensorCores => "tensor cores",
            Self::ConstantCache => "constant cache",
            Self::TextureUnit => "texture unit",
            Self::TooFewBlocks => "too few blocks",
            Self::BlockStarts => "starting blocks",
            Self::Launch => "the launch itself",
        })
    }
}

impl Estimate {
    /// How far it may be off, as a sentence with no full stop.
    pub fn error(&self) -> &'static str {
        if self.is_card_measured {
            "On test kernels, half were within 1.2× of the real time, and nine in ten within 1.6×"
        } else {
            "This card's rates are from its data sheet, and have not been checked against hardware"
        }
    }

    /// What goes with the figures wherever they are shown.
    pub fn caveat(&self) -> String {
        let error = self.error();
        let registers = if self.resources.is_assembled {
            ""
        } else {
            " The registers are a guess, for want of NVIDIA's assembler."
        };
        let unrun = if self.has_unrun_blocks {
            " They assume that no block which was left unrun is far longer than those that ran."
        } else {
            ""
        };
        format!(
            "These times are estimates for the {}, not measurements. {error} (docs/estimates.md).{unrun}{registers}",
            self.card
        )
    }

    /// Rounded down, as the `occupancy` lesson's is.
    pub fn occupancy_percent(&self) -> u32 {
        (100.0 * self.occupancy + 1e-9) as u32
    }

    /// Whether the launch itself is much of the time, or much of the card is idle.
    pub fn is_too_small(&self) -> bool {
        matches!(self.limit, Limit::Launch | Limit::TooFewBlocks)
    }

    /// Makes it that of one of so many `devices`, which have equal shares and work at once.
    pub fn share_among(&mut self, devices: usize) {
        let bounds = self.bounds.iter_mut().map(|bound| &mut bound.ms);
        let sums = [
            &mut self.ms,
            &mut self.flops,
            &mut self.bytes,
            &mut self.instructions,
        ];
        bounds.chain(sums).for_each(|sum| *sum /= devices as f64);
    }

    /// Of all these, one after another.
    pub fn total(estimates: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut total = estimates.into_iter().reduce(Self::and)?;
        total.lines = LineShare::greatest(total.lines);
        Some(total)
    }

    /// Of both. It keeps all their lines, since later launches may add to any.
    pub(crate) fn and(self, other: Self) -> Self {
        let each = |it: &Self| it.ms / it.launches as f64;
        let (mut sum, lesser) = if each(&self) >= each(&other) {
            (self, other)
        } else {
            (other, self)
        };
        for bound in lesser.bounds {
            match sum.bounds.iter_mut().find(|it| it.limit == bound.limit) {
                Some(known) => known.ms += bound.ms,
                None => sum.bounds.push(bound),
            }
        }
        sum.bounds.sort_by(|a, b| b.ms.total_cmp(&a.ms));
        if sum.bounds[0].limit == Limit::Launch {
            sum.limit = Limit::Launch;
        } else if lesser.ms > sum.ms {
            sum.limit = lesser.limit;
        }
        let ms = sum.ms + lesser.ms;
        (sum.lines.iter_mut()).for_each(|line| line.share *= sum.ms / ms);
        for mut line in lesser.lines {
            line.share *= lesser.ms / ms;
            match sum.lines.iter_mut().find(|it| it.location == line.location) {
                Some(known) => known.share += line.share,
                None => sum.lines.push(line),
            }
        }
        Self {
            ms,
            has_unrun_blocks: sum.has_unrun_blocks || lesser.has_unrun_blocks,
            flops: sum.flops + lesser.flops,
            peak_tensor_gflops: sum.peak_tensor_gflops.max(lesser.peak_tensor_gflops),
            bytes: sum.bytes + lesser.bytes,
            instructions: sum.instructions + lesser.instructions,
            launches: sum.launches + lesser.launches,
            ..sum
        }
    }
}
