//! A warp's registers for one call of one function.
//!
//! Everything is a *row* of 32 words, one for each lane, so that one instruction is a few SIMD
//! instructions. A 64-bit register is two rows. A predicate is a row of zeros and all-ones. A
//! literal is a row that nothing writes.

use sim_events::{Mask, PerLane, Register, RegisterFile, RowId, WARP_SIZE};

pub type Row = PerLane<u32>;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct AlignedRow(Row);

#[derive(Default)]
pub struct Registers(Box<[AlignedRow]>);

impl RegisterFile for Registers {
    fn read(&self, register: Register) -> PerLane<u64> {
        self.read(register)
    }

    fn get(&self, register: Register, lane: usize) -> u64 {
        Self::get(self, register, lane)
    }
}

impl Registers {
    pub fn new(rows: u32, literals: &[(RowId, u32)]) -> Self {
        let mut registers = Self(vec![AlignedRow([0; WARP_SIZE]); rows as usize].into());
        for &(row, value) in literals {
            registers.fill(row, value);
        }
        registers
    }

    #[inline(always)]
    pub fn row(&self, id: RowId) -> &Row {
        &self.0[id.0 as usize].0
    }

    #[inline(always)]
    pub fn row_mut(&mut self, id: RowId) -> &mut Row {
        &mut self.0[id.0 as usize].0
    }

    pub fn fill(&mut self, id: RowId, value: u32) {
        *self.row_mut(id) = [value; WARP_SIZE];
    }

    /// Writes the words of `lanes` and leaves the others.
    #[inline(always)]
    pub fn write_row(&mut self, id: RowId, words: &Row, lanes: Mask) {
        let row = self.row_mut(id);
        if lanes == Mask::ALL {
            *row = *words;
            return;
        }
        for lane in 0..WARP_SIZE {
            let keep = u32::from(lanes.contains(lane)).wrapping_sub(1);
            row[lane] = row[lane] & keep | words[lane] & !keep;
        }
    }

    #[inline(always)]
    pub fn read(&self, register: Register) -> PerLane<u64> {
        let (low, high) = (self.row(register.low), self.row(register.high));
        // Unlike `array::from_fn`, a loop is always inlined and vectorised.
        let mut values = [0; WARP_SIZE];
        for lane in 0..WARP_SIZE {
            values[lane] = u64::from(low[lane]) | u64::from(high[lane]) << 32;
        }
        values
    }

    #[inline(always)]
    pub fn write(&mut self, register: Register, values: &PerLane<u64>, lanes: Mask) {
        self.write_row(
            register.low,
            &std::array::from_fn(|lane| values[lane] as u32),
            lanes,
        );
        if register.is_wide() {
            self.write_row(
                register.high,
                &std::array::from_fn(|lane| (values[lane] >> 32) as u32),
                lanes,
            );
        }
    }

    #[inline(always)]
    pub fn get(&self, register: Register, lane: usize) -> u64 {
        u64::from(self.row(register.low)[lane]) | u64::from(self.row(register.high)[lane]) << 32
    }

    pub fn set(&mut self, register: Register, lane: usize, value: u64) {
        self.0[register.low.0 as usize].0[lane] = value as u32;
        if register.is_wide() {
            self.0[register.high.0 as usize].0[lane] = (value >> 32) as u32;
        }
    }

    pub fn set_predicate(&mut self, register: Register, lane: usize, value: bool) {
        self.set(register, lane, u64::from(value).wrapping_neg());
    }

    /// The lanes in which a predicate holds.
    #[inline(always)]
    pub fn holds(&self, predicate: RowId) -> Mask {
        Mask::from_signs(self.row(predicate))
    }
}
