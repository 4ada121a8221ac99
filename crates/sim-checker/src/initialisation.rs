//! Keeps track of which bytes of global, shared and constant memory have been written.
//!
//! A word counts as written once any byte of it that the read covers is, so that padding inside a
//! word is no finding. Memory that the host can write directly always counts as written.

use sim_events::{Access, At, Intent, Mask, Space, Written};

use crate::buffers::Touched;
use crate::per_block::PerBlock;

/// For each four bytes of an access, the lanes that found nothing written there.
pub type Unwritten = [Mask; 4];

pub const ALL_WRITTEN: Unwritten = [Mask::NONE; 4];

#[derive(Default)]
pub struct Initialisation {
    /// By the buffer's number.
    shared: PerBlock<Vec<Option<SharedArray>>>,
    /// The same way, whether the host has left a constant alone. It may fill just a part of one, and
    /// count on the zeros in the rest.
    is_blank: Vec<Option<bool>>,
}

struct SharedArray {
    written: Written,
    /// Once this is 0, no access needs to be looked at.
    words_to_fill: u64,
}

impl Initialisation {
    #[inline]
    pub fn end_block(&mut self, block: u64) {
        self.shared.end(block);
    }

    #[inline(always)]
    fn shared_array(
        &mut self,
        block: u64,
        Touched { buffer, number }: &Touched,
    ) -> &mut SharedArray {
        let arrays = self.shared.of(block);
        if arrays.len() <= *number {
            arrays.resize_with(number + 1, || None);
        }
        arrays[*number].get_or_insert_with(|| SharedArray {
            written: Written::nothing(buffer.bytes),
            words_to_fill: buffer.bytes.div_ceil(4),
        })
    }

    /// Marks what the access writes, and gives what it read that was unwritten.
    #[inline(always)]
    pub fn access(&mut self, at: &At, access: &Access<'_>, touched: &Touched) -> Unwritten {
        if touched.buffer.is_shared && self.shared_array(at.block, touched).words_to_fill == 0 {
            return ALL_WRITTEN;
        }
        self.check_and_mark(at, access, touched)
    }

    #[inline]
    fn check_and_mark(&mut self, at: &At, access: &Access<'_>, touched: &Touched) -> Unwritten {
        let buffer = &touched.buffer;
        let (written, mut words_to_fill) = if buffer.is_shared {
            let array = self.shared_array(at.block, touched);
            (&array.written, Some(&mut array.words_to_fill))
        } else if let Some(written) = &buffer.written {
            if access.space == Space::Constant {
                let known = &mut self.is_blank;
                known.resize(known.len().max(touched.number + 1), None);
                if !*known[touched.number].get_or_insert_with(|| written.is_blank()) {
                    return ALL_WRITTEN;
                }
            }
            (&**written, None)
        } else {
            return ALL_WRITTEN;
        };
        let (bytes, unit) = (u64::from(access.bytes), u64::from(access.bytes.min(4)));
        let mut unwritten = ALL_WRITTEN;
        for lane in at.lanes.lanes() {
            let start = buffer.offset_of(access.addresses[lane]);
            if access.intent != Intent::Write {
                for word in 0..bytes.div_ceil(4) {
                    if !written.any(start + 4 * word, unit) {
                        unwritten[word as usize] |= Mask::lane(lane);
                    }
                }
            }
            if access.intent != Intent::Read {
                if let Some(words_to_fill) = &mut words_to_fill {
                    let words = (0..bytes / 4).map(|word| start + 4 * word);
                    **words_to_fill -= words.filter(|&word| !written.any(word, 4)).count() as u64;
                }
                written.mark(start, bytes);
            }
        }
        unwritten
    }

    /// Whether anything in the word that holds `address` is written. Outside the buffer, nothing is.
    #[inline]
    pub fn has_written(&mut self, block: u64, touched: &Touched, address: u64) -> bool {
        let word = touched.buffer.offset_of(address) & !3;
        match &touched.buffer.written {
            _ if !touched.buffer.contains(address) => false,
            Some(written) => written.any(word, 4),
            None => {
                !touched.buffer.is_shared || self.shared_array(block, touched).written.any(word, 4)
            }
        }
    }

    /// Takes back the marks of a store that has only copied what was unwritten.
    #[inline]
    pub fn forget(&mut self, block: u64, touched: &Touched, address: u64, bytes: u64) {
        let offset = touched.buffer.offset_of(address);
        if touched.buffer.is_shared {
            let array = self.shared_array(block, touched);
            array.written.forget(offset, bytes);
            array.words_to_fill += 1;
        } else if let Some(written) = &touched.buffer.written {
            written.forget(offset, bytes);
        }
    }
}
