//! A piece of memory, and how its bytes are named as elements and shown as numbers.

use std::ops::Range;
use std::sync::Arc;

use ptx_parser::signature::{Half, Layout};

use crate::written::Written;

/// A global allocation, or a shared or constant variable.
#[derive(Clone)]
pub struct Buffer {
    /// Its generic address, which is the same in every block.
    pub start: u64,
    pub bytes: u64,
    /// What findings call it.
    pub name: String,
    /// What stands before an index: `bins`.
    pub label: String,
    /// The names of further parameters that point to the same place.
    pub aliases: Vec<String>,
    /// The address of element 0, which is where its parameter points.
    pub origin: u64,
    /// If it is not known, an element is taken to be as large as the access to it.
    pub element: Option<Arc<Layout>>,
    /// The elements in a row, for a shared array of two dimensions.
    pub row_width: Option<u64>,
    pub is_shared: bool,
    /// It came from `malloc` in a kernel.
    pub is_heap: bool,
    /// It can get its values with no copy: it is managed or pinned, or a module's variable.
    pub is_preset: bool,
    /// For global and constant memory, if [writes were tracked](crate::Observer::tracks_writes) when it was
    /// allocated. The driver marks what the host writes, and the observer what kernels do.
    pub written: Option<Arc<Written>>,
}

/// One number in a buffer.
pub struct Part {
    /// Of the element that it is, or is in.
    pub index: i64,
    pub address: u64,
    pub bytes: u32,
    /// Its Rust type, if that is known.
    pub number: Option<&'static str>,
}

impl Buffer {
    #[inline]
    pub fn offset_of(&self, address: u64) -> u64 {
        address.wrapping_sub(self.start)
    }

    #[inline]
    pub fn contains(&self, address: u64) -> bool {
        self.offset_of(address) < self.bytes
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.label == name || self.aliases.iter().any(|alias| alias == name)
    }

    /// The numbers that an access of so many bytes meets.
    #[inline]
    pub fn parts(&self, address: u64, bytes: u32) -> impl Iterator<Item = Part> {
        let end = address + u64::from(bytes);
        std::iter::successors(Some(self.part_at(address, bytes)), move |part| {
            let next = part.address + u64::from(part.bytes);
            (next < end).then(|| self.part_at(next, bytes))
        })
    }

    #[inline]
    fn part_at(&self, address: u64, accessed: u32) -> Part {
        let offset = address.wrapping_sub(self.origin) as i64;
        let element = self.element.as_deref().filter(|it| it.size > 0);
        let size = element.map_or(accessed.min(8).into(), |it| it.size as i64);
        let within = offset.rem_euclid(size) as u64;
        let leaf = element.and_then(|it| it.leaf_at(within, &mut |_| {}));
        let number = leaf.and_then(|(_, layout)| layout.number());
        let (start, bytes) = match (leaf, number) {
            (Some((start, _)), Some(number)) => (start, number.size as u32),
            _ => (within, accessed.min(8)),
        };
        Part {
            index: offset.div_euclid(size),
            address: address - (within - start),
            bytes,
            number: number.map(|it| it.name),
        }
    }

    /// Such as `bins[81]` or `bodies[3].mass`.
    pub fn name_of(&self, part: &Part) -> String {
        let mut name = format!("{}[{}]", self.label, part.index);
        if let Some(element) = self.element.as_deref().filter(|it| it.size > 0) {
            let offset = part.address.wrapping_sub(self.origin) as i64;
            let within = offset.rem_euclid(element.size as i64) as u64;
            element.leaf_at(within, &mut |step| name += &step.to_string());
        }
        name
    }

    /// The same for a number, or for a whole element.
    pub fn name_of_range(&self, addresses: Range<u64>) -> String {
        let bytes = addresses.end - addresses.start;
        let part = self.part_at(addresses.start, bytes as u32);
        match u64::from(part.bytes) < bytes {
            true => format!("{}[{}]", self.label, part.index),
            false => self.name_of(&part),
        }
    }

    /// Where an element is, or its `field` unless that is empty. Fails in words.
    pub fn addresses_of(&self, index: u64, field: &str) -> Result<Range<u64>, String> {
        let label = &self.label;
        let Some(element) = self.element.as_deref().filter(|it| it.size > 0) else {
            return Err(format!("the PTX does not record what type `{label}` holds"));
        };
        let length = (self.start + self.bytes - self.origin) / element.size;
        if index >= length {
            return Err(format!(
                "`{label}` has {length} elements, so there is no `{label}[{index}]`"
            ));
        }
        let start = self.origin + index * element.size;
        if field.is_empty() {
            return Ok(start..start + element.size);
        }
        let leaves = element.leaves().unwrap_or_default();
        let leaf = leaves.iter().find(|leaf| leaf.path == field);
        let leaf = leaf.ok_or_else(|| {
            format!("an element of `{label}` is {element}, which has no number `{field}`")
        })?;
        Ok(start + leaf.offset..start + leaf.offset + leaf.layout.size)
    }
}

impl Part {
    /// Its value, from the `bits` of an access at `address`. If its type is not known, it is a `guess`.
    pub fn show(&self, address: u64, bytes: u32, bits: u128, guess: &str) -> String {
        match self.address.checked_sub(address) {
            Some(skipped) if skipped + u64::from(self.bytes) <= bytes.into() => show_number(
                bits >> (8 * skipped),
                self.bytes,
                self.number.unwrap_or(guess),
            ),
            _ => "(a part of it)".to_owned(),
        }
    }
}

/// The low `bytes` of `bits`, as the Rust type `number`.
pub fn show_number(bits: u128, bytes: u32, number: &str) -> String {
    let unused = 128 - 8 * bytes;
    match number {
        "f32" => format!("{:?}", f32::from_bits(bits as u32)),
        "f64" => format!("{:?}", f64::from_bits(bits as u64)),
        _ if let Some(half) = Half::named(number) => format!("{:?}", half.shortest(bits as u16)),
        "bool" => (bits & 1 != 0).to_string(),
        _ if number.starts_with('i') => ((bits << unused) as i128 >> unused).to_string(),
        _ => (bits << unused >> unused).to_string(),
    }
}
