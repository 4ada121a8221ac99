//! Finds the array and the cell that an address lies in.

use fnv::FnvHashMap;
use sim_events::{Buffer, LaunchView, Space};
use sim_report::trace::{Array, Cell};

use crate::tables::Tables;

/// The heap can have a million blocks. Accesses to further ones are left out.
const MOST_ARRAYS: usize = 64;

#[derive(Default)]
pub struct Memory {
    /// One for each of the trace's arrays.
    buffers: Vec<Buffer>,
    cells: FnvHashMap<(usize, u64), u32>,
    guesses: FnvHashMap<(usize, u32), &'static str>,
}

impl Memory {
    /// The number of the array that `block` finds at `address`, in an access to `bytes` of `space`.
    pub fn array_at(
        &mut self,
        tables: &mut Tables,
        launch: &dyn LaunchView,
        (block, space): (usize, Space),
        (address, bytes): (u64, u32),
    ) -> Option<usize> {
        let block = (space == Space::Shared).then_some(block);
        let mut known = self.buffers.iter().zip(&tables.trace.arrays);
        let number = known.position(|(it, array)| it.contains(address) && array.block == block);
        if number.is_some() || self.buffers.len() == MOST_ARRAYS {
            return number;
        }
        let buffer = launch.buffer_at(address)?;
        let element_bytes = buffer.element.as_ref().map_or(bytes.into(), |it| it.size);
        tables.trace.arrays.push(Array {
            name: buffer.label.clone(),
            block,
            space: match space {
                Space::Shared => "shared",
                Space::Constant => "constant",
                _ => "global",
            },
            length: (buffer.start + buffer.bytes - buffer.origin) / element_bytes.max(1),
            row_length: buffer.row_width,
            is_typed: buffer.element.is_some(),
        });
        self.buffers.push(buffer);
        Some(self.buffers.len() - 1)
    }

    pub fn buffer(&self, array: usize) -> &Buffer {
        &self.buffers[array]
    }

    /// The cell of the number at `address`.
    pub fn cell(&mut self, tables: &mut Tables, array: usize, address: u64, bytes: u32) -> u32 {
        let buffer = &self.buffers[array];
        *self.cells.entry((array, address)).or_insert_with(|| {
            let part = buffer.parts(address, bytes).next().expect("there is one");
            let name = buffer.name_of(&part);
            let field = name[buffer.label.len()..].split_once(']').map(|it| it.1);
            let cell = Cell {
                array: array as u32,
                index: part.index,
                field: tables.text(field.unwrap_or_default().to_owned()),
            };
            tables.numbers += 3;
            tables.trace.cells.push(cell);
            tables.trace.cells.len() as u32 - 1
        })
    }

    /// The type to show for an array whose own is not known, from the first `values` of `bytes` each
    /// that are not all zero.
    pub fn guess(&mut self, array: usize, bytes: u32, values: &[u64]) -> &'static str {
        let is_float = |&bits: &u64| {
            let float = match bytes {
                4 => f32::from_bits(bits as u32).into(),
                _ => f64::from_bits(bits),
            };
            float == 0.0 || (1e-20..1e20).contains(&float.abs())
        };
        let guess = match bytes {
            1 => "u8",
            _ if values.iter().all(|&bits| bits == 0) => return "i64",
            4 if values.iter().all(is_float) => "f32",
            8 if values.iter().all(is_float) => "f64",
            _ => "i64",
        };
        self.guesses.entry((array, bytes)).or_insert(guess)
    }
}
