//! Texture objects, sampled as in the CUDA C++ Programming Guide, "Texture Fetching".

use std::sync::Arc;

use ptx_parser::Type;

use crate::alu::{Format, extend};
use crate::memory::{Allocation, Cells};

/// What a coordinate outside the texture reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AddressMode {
    Wrap,
    Clamp,
    Mirror,
    Border,
}

/// How texels lie in memory.
#[derive(Debug, Clone, Copy)]
pub struct Layout {
    pub channel: Type,
    pub channels: usize,
    /// Width, height and depth; 1 for an axis that is not used.
    pub extent: [usize; 3],
    /// Bytes from one row to the next.
    pub pitch: usize,
}

impl Layout {
    pub fn texel_bytes(&self) -> usize {
        self.channel.bytes() as usize * self.channels
    }

    /// From the first texel to the end of the last; `None` if the layout is empty or impossible.
    pub fn bytes(&self) -> Option<usize> {
        let [width, height, depth] = self.extent;
        let row = width
            .checked_mul(self.texel_bytes())
            .filter(|row| (1..=self.pitch).contains(row))?;
        height
            .checked_mul(depth)?
            .checked_sub(1)?
            .checked_mul(self.pitch)?
            .checked_add(row)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Sampler {
    pub address_modes: [AddressMode; 3],
    pub interpolates: bool,
    /// Coordinates run from 0 to 1 instead of counting texels.
    pub normalized: bool,
    /// Otherwise 8- and 16-bit integers are read as fractions of their range.
    pub reads_integers: bool,
    /// The bits of each channel outside a `Border` axis.
    pub border: [u32; 4],
}

pub struct Texture {
    storage: Arc<Allocation>,
    offset: usize,
    layout: Layout,
    sampler: Sampler,
}

/// The bits of four channels.
type Texel = [u32; 4];

impl Texture {
    /// `None` unless the texels are aligned and lie inside `storage`.
    pub fn new(
        storage: Arc<Allocation>,
        offset: usize,
        layout: Layout,
        mut sampler: Sampler,
    ) -> Option<Self> {
        let channel_bytes = layout.channel.bytes() as usize;
        let is_aligned =
            (storage.start as usize | offset | layout.pitch).is_multiple_of(channel_bytes);
        let fits = offset.checked_add(layout.bytes()?)? as u64 <= storage.bytes;
        for mode in &mut sampler.address_modes {
            // Only normalised coordinates can repeat.
            if !sampler.normalized && *mode != AddressMode::Border {
                *mode = AddressMode::Clamp;
            }
        }
        (is_aligned && fits && channel_bytes <= 4).then_some(Self {
            storage,
            offset,
            layout,
            sampler,
        })
    }

    pub(crate) fn is_freed(&self) -> bool {
        self.storage.is_freed()
    }

    /// How many of a texel's channels make one aligned access, and the bytes of each.
    pub(crate) fn texel_shape(&self) -> (usize, u32) {
        let (layout, bytes) = (&self.layout, self.layout.texel_bytes());
        let is_aligned = bytes.is_power_of_two()
            && (self.storage.start as usize | self.offset | layout.pitch).is_multiple_of(bytes);
        (
            if is_aligned { layout.channels } else { 1 },
            layout.channel.bytes(),
        )
    }

    /// The texel with these indices, one for each axis in use. `note` gets its address and its
    /// channels as stored.
    pub(crate) fn fetch(&self, indices: [i64; 3], note: &mut impl FnMut(u64, Texel)) -> Texel {
        let mut position = [0; 3];
        for axis in 0..3 {
            let (index, extent) = (indices[axis], self.layout.extent[axis] as i64);
            position[axis] = match self.sampler.address_modes[axis] {
                AddressMode::Border if !(0..extent).contains(&index) => return self.sampler.border,
                AddressMode::Border | AddressMode::Clamp => index.clamp(0, extent - 1),
                AddressMode::Wrap => index.rem_euclid(extent),
                AddressMode::Mirror => {
                    let folded = index.rem_euclid(2 * extent);
                    folded.min(2 * extent - 1 - folded)
                }
            } as usize;
        }
        let [x, y, z] = position;
        let start = self.offset
            + (z * self.layout.extent[1] + y) * self.layout.pitch
            + x * self.layout.texel_bytes();
        let bytes = self.layout.channel.bytes();
        let cells = match self.storage.is_whole_words() {
            true => Cells::Words,
            false => Cells::Exact,
        };
        let stored: Texel = std::array::from_fn(|channel| {
            if channel >= self.layout.channels {
                return 0;
            }
            // SAFETY: the position is inside the layout, which `new` found aligned and inside the storage.
            // Storage that is not whole words keeps the launch to one core.
            unsafe {
                cells.load(
                    self.storage.host().add(start + channel * bytes as usize),
                    bytes,
                ) as u32
            }
        });
        note(self.storage.start + start as u64, stored);
        stored.map(|bits| self.widen(bits.into()))
    }

    pub(crate) fn sample(&self, coordinates: &[f32], note: &mut impl FnMut(u64, Texel)) -> Texel {
        // The hardware samples a 1-D texture as the edge y = 0 of a 2-D one, so with a border on
        // the y axis, filtering blends half of the border in.
        if let &[x] = coordinates {
            return self.sample(&[x, 0.0], note);
        }
        let mut corner = [0; 3];
        let mut fractions = [0; 3];
        let interpolates = self.sampler.interpolates && self.gives_floats();
        for (axis, &coordinate) in coordinates.iter().enumerate() {
            let scale = if self.sampler.normalized {
                self.layout.extent[axis] as f64
            } else {
                1.0
            };
            let position = if coordinate.is_nan() {
                0.0
            } else {
                f64::from(coordinate) * scale
            };
            if interpolates {
                // The hardware keeps 8 bits of the fraction between two texel centres.
                let fixed = ((position - 0.5) * 256.0 + 0.5).floor() as i64;
                (corner[axis], fractions[axis]) = (fixed >> 8, fixed & 255);
            } else {
                corner[axis] = position.floor() as i64;
            }
        }
        if fractions == [0; 3] {
            return self.fetch(corner, note);
        }

        // Unsigned integers are blended as 16-bit fractions.
        let steps = matches!(self.layout.channel, Type::U8 | Type::U16).then_some(65535.0);
        let mut sum = [0.0; 4];
        for neighbour in 0..1_i64 << coordinates.len() {
            let step = |axis: usize| neighbour >> axis & 1;
            let weight = weight(fractions, std::array::from_fn(step)) as f64 / 256.0;
            if weight > 0.0 {
                let texel = self.fetch(std::array::from_fn(|axis| corner[axis] + step(axis)), note);
                for (total, bits) in sum.iter_mut().zip(texel) {
                    let value = f64::from(f32::from_bits(bits));
                    *total += weight * steps.map_or(value, |steps| (value * steps).round());
                }
            }
        }
        sum.map(|total| (steps.map_or(total, |steps| total.round() / steps) as f32).to_bits())
    }

    fn gives_floats(&self) -> bool {
        self.layout.channel.is_float()
            || !self.sampler.reads_integers && self.layout.channel.bits() < 32
    }

    /// A channel as a kernel sees it.
    fn widen(&self, bits: u64) -> u32 {
        let channel = self.layout.channel;
        match channel {
            Type::F32 => bits as u32,
            Type::F16 => (Format::Half.value(bits) as f32).to_bits(),
            _ if self.gives_floats() => {
                let largest = (1_u32 << (channel.bits() - u32::from(channel.is_signed()))) - 1;
                (extend(channel, bits) as i32 as f32 / largest as f32)
                    .max(-1.0)
                    .to_bits()
            }
            _ => extend(channel, bits) as u32,
        }
    }
}

/// The share, in 256ths, of the texel that is `steps` from the corner of a blend.
///
/// The hardware splits the whole along z, then x, then y, and rounds at each split.
fn weight(fractions: [i64; 3], steps: [i64; 3]) -> i64 {
    let split = |whole: i64, axis: usize, half: i64| {
        let far = (whole * fractions[axis] + half) >> 8;
        if steps[axis] == 1 { far } else { whole - far }
    };
    split(split(split(256, 2, 0), 0, 128), 1, 127 + steps[0])
}

/// The weights are an H100's.
#[test]
fn a_blend_rounds_its_weights_as_the_hardware_does() {
    let weights = |fractions| {
        std::array::from_fn(|texel| {
            weight(fractions, [0, 1, 2].map(|axis| texel as i64 >> axis & 1))
        })
    };
    assert_eq!(weights([121, 131, 193]), [16, 15, 17, 15, 50, 44, 52, 47]);
    assert_eq!(weights([243, 8, 36]), [11, 202, 0, 7, 2, 33, 0, 1]);
    assert_eq!(weights([192, 214, 137]), [5, 15, 25, 74, 6, 17, 28, 86]);
}
