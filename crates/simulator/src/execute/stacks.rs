//! The local memory of a warp's lanes.

use sim_events::WARP_SIZE;

use super::grid::Bytes;

/// The local memory of a warp's lanes, one after the other.
#[derive(Default)]
pub struct Stacks {
    pub bytes: Bytes,
    stride: usize,
    pub most_used: u32,
}

impl Stacks {
    pub fn pointer(&mut self) -> *mut u8 {
        self.bytes.pointer()
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    /// The highest that the stack has reached since the warp began.
    pub fn most_used(&self) -> u32 {
        self.most_used
    }

    pub fn of(&mut self, lane: usize) -> &mut [u8] {
        &mut self.bytes.as_mut_slice()[lane * self.stride..][..self.stride]
    }

    pub fn reserve(&mut self, bytes: usize) {
        let most_used = self.most_used.max(bytes as u32);
        if bytes > self.stride {
            let stride = bytes.max(2 * self.stride).next_multiple_of(16);
            let mut grown = Self {
                bytes: Bytes::zeroed(stride * WARP_SIZE),
                stride,
                most_used: 0,
            };
            for lane in 0..WARP_SIZE {
                grown.of(lane)[..self.stride].copy_from_slice(self.of(lane));
            }
            *self = grown;
        }
        self.most_used = most_used;
    }
}
