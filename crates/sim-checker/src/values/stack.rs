//! Which bytes of a warp's local memory hold a defined value.

use std::collections::BTreeMap;

use sim_events::{Mask, PerLane};

use super::doubt::Doubt;

#[derive(Default)]
pub struct Stack {
    /// For each byte, the lanes in which it is defined. Beyond the end, it is in none.
    defined: Vec<Mask>,
    /// By offset and lane, the undefined values that were stored. Other bytes were never written.
    doubts: BTreeMap<(usize, usize), Doubt>,
}

/// The low half of a generic address is its place in local memory.
#[inline]
fn offset(address: u64) -> usize {
    address as u32 as usize
}

/// Divides `lanes` by address. They nearly always have the same.
#[inline]
pub fn by_address(mut lanes: Mask, addresses: &PerLane<u64>) -> impl Iterator<Item = (u64, Mask)> {
    std::iter::from_fn(move || {
        let address = addresses[lanes.lanes().next()?];
        let same = match addresses.iter().fold(0, |bits, it| bits | it ^ address) {
            0 => lanes,
            _ => lanes.filter(|lane| addresses[lane] == address),
        };
        lanes -= same;
        Some((address, same))
    })
}

impl Stack {
    /// The lanes in which any of these bytes is defined.
    #[inline]
    pub fn defined(&self, address: u64, bytes: u64) -> Mask {
        let masks = self
            .defined
            .iter()
            .skip(offset(address))
            .take(bytes as usize);
        masks.fold(Mask::NONE, |all, &lanes| all | lanes)
    }

    #[inline]
    pub fn doubt(&self, address: u64, lane: usize) -> Option<Doubt> {
        self.doubts.get(&(offset(address), lane)).copied()
    }

    #[inline]
    fn bytes(&mut self, address: u64, bytes: u64) -> &mut [Mask] {
        let (start, end) = (offset(address), offset(address) + bytes as usize);
        if self.defined.len() < end {
            self.defined.resize(end, Mask::NONE);
        }
        &mut self.defined[start..end]
    }

    #[inline]
    pub fn define(&mut self, address: u64, bytes: u64, lanes: Mask) {
        self.bytes(address, bytes)
            .iter_mut()
            .for_each(|it| *it |= lanes);
    }

    /// For up to a word.
    #[inline]
    pub fn store(&mut self, address: u64, bytes: u64, lane: usize, doubt: Doubt) {
        self.bytes(address, bytes)
            .iter_mut()
            .for_each(|it| *it -= Mask::lane(lane));
        self.doubts.insert((offset(address), lane), doubt);
    }

    /// Makes these bytes count as never written.
    #[inline]
    pub fn reset(&mut self, address: u64, bytes: u64, lanes: Mask) {
        let (start, end) = (offset(address), offset(address) + bytes as usize);
        let masks = self.defined.iter_mut().take(end).skip(start);
        masks.for_each(|it| *it -= lanes);
        let inside = self
            .doubts
            .extract_if((start, 0)..(end, 0), |&(_, lane), _| lanes.contains(lane));
        inside.for_each(drop);
    }

    #[inline]
    pub fn copy(&mut self, from: u64, to: u64, bytes: u64, lanes: Mask) {
        self.reset(to, bytes, lanes);
        for byte in 0..bytes {
            self.define(to + byte, 1, self.defined(from + byte, 1) & lanes);
        }
        let inside = self
            .doubts
            .range((offset(from), 0)..(offset(from + bytes), 0));
        let moved: Vec<_> = inside
            .filter(|&(&(_, lane), _)| lanes.contains(lane))
            .map(|(&(at, lane), &doubt)| ((at - offset(from) + offset(to), lane), doubt))
            .collect();
        self.doubts.extend(moved);
    }
}
