//! The movements of data between lanes that an instruction on matrices makes.

use std::collections::BTreeMap;

use sim_events::{
    Matrix, Operand, PerLane, Product, Register, Sources, Tile, WARP_SIZE, row_element,
};

/// Something that a lane holds.
#[derive(Clone, Copy)]
pub enum Held {
    Register(Register),
    /// One of the sixteen that it moves for the warp.
    Byte(u32),
}

/// In each lane, `target` is made of some lanes' `sources`.
pub struct Gathering {
    pub target: Held,
    /// Those that come from the same lanes are together, under each lane's mask of them.
    pub sources: BTreeMap<PerLane<u32>, Vec<Held>>,
}

fn gathering(target: Held, masks: impl Iterator<Item = (Held, PerLane<u32>)>) -> Gathering {
    let mut sources = BTreeMap::<_, Vec<_>>::new();
    for (held, masks) in masks.filter(|(_, masks)| *masks != [0; WARP_SIZE]) {
        sources.entry(masks).or_default().push(held);
    }
    Gathering { target, sources }
}

fn from_bytes(register: Register, masks: [PerLane<u32>; 16]) -> Gathering {
    gathering(Held::Register(register), (0..).map(Held::Byte).zip(masks))
}

/// From registers to registers. `reads` may lack those at the end, which then count for nothing.
pub fn of_registers(sources: &Sources, reads: &[Register], writes: &[Register]) -> Vec<Gathering> {
    let of_result = |(&register, by_lane): (&Register, &PerLane<Vec<(usize, u32)>>)| {
        let mut masks = BTreeMap::<usize, PerLane<u32>>::new();
        for (lane, sources) in by_lane.iter().enumerate() {
            for &(read, lanes) in sources.iter().filter(|it| it.0 < reads.len()) {
                masks.entry(read).or_default()[lane] = lanes;
            }
        }
        let masks = (masks.into_iter()).map(|(read, it)| (Held::Register(reads[read]), it));
        gathering(Held::Register(register), masks)
    };
    writes.iter().zip(sources).map(of_result).collect()
}

/// From the rows that `ldmatrix` has read to its registers.
pub fn of_loaded_rows(matrix: Matrix, registers: &[Register]) -> Vec<Gathering> {
    let mut masks = vec![[[0; WARP_SIZE]; 16]; registers.len()];
    for (row, byte, register, lane) in row_bytes(matrix, registers.len()) {
        masks[register][byte][lane] |= 1 << row;
    }
    let pairs = registers.iter().zip(masks);
    pairs.map(|(&it, masks)| from_bytes(it, masks)).collect()
}

/// From the registers of `stmatrix` to the rows that it writes.
pub fn of_stored_rows(matrix: Matrix, registers: &[Register]) -> Vec<Gathering> {
    let mut masks = vec![vec![[0; WARP_SIZE]; registers.len()]; 16];
    for (row, byte, register, lane) in row_bytes(matrix, registers.len()) {
        masks[byte][register][row] |= 1 << lane;
    }
    let held = || registers.iter().map(|&it| Held::Register(it));
    let of_byte = |(byte, masks)| gathering(Held::Byte(byte), held().zip::<Vec<_>>(masks));
    (0..).zip(masks).map(of_byte).collect()
}

/// Each row and byte of so many matrices, with the register and the lane that hold it.
fn row_bytes(matrix: Matrix, count: usize) -> impl Iterator<Item = (usize, usize, usize, usize)> {
    let is_transposed = matrix
        == Matrix::Rows {
            is_transposed: true,
        };
    (0..8 * count * 16).map(move |index| {
        let (row, byte) = (index / 16, index % 16);
        let (register, lane, _) = row_element(row, byte / 2, is_transposed);
        (row, byte, register, lane)
    })
}

/// From some `chunks` that a `wgmma` has read, the first of them in lane 0, to the accumulators that they go into.
pub fn of_tile(
    product: &Product,
    tile: Tile,
    chunks: std::ops::Range<usize>,
    accumulators: &[Register],
) -> Vec<Gathering> {
    let mut by_line = BTreeMap::<usize, [u32; 16]>::new();
    for (lane, chunk) in chunks.enumerate() {
        for byte in 0..16 {
            let (line, _) = tile.place(chunk, byte / 2, 8);
            by_line.entry(line).or_default()[byte] |= 1 << lane;
        }
    }
    let of_accumulator = |(index, &register): (usize, &Register)| {
        let mut masks = [[0; WARP_SIZE]; 16];
        for lane in 0..WARP_SIZE {
            let places = product.places(Operand::D, index, lane);
            for lanes in places.filter_map(|place| by_line.get(&tile.line_of(place))) {
                (masks.iter_mut().zip(lanes)).for_each(|(masks, lanes)| masks[lane] |= lanes);
            }
        }
        Some(from_bytes(register, masks)).filter(|it| !it.sources.is_empty())
    };
    let numbered = accumulators.iter().enumerate();
    numbered.filter_map(of_accumulator).collect()
}
