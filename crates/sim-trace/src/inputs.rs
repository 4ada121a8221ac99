//! The small buffers that the host gave the kernels, as they were before the first launch.

use sim_events::{Buffer, HostWork, LaunchView, show_number};
use sim_report::side_by_side::{Input, SideBySide};

use crate::log::{Launch, Moment, Recording};
use crate::target::Target;

/// Later launches mostly work on what these have left.
const MOST_LAUNCHES: usize = 8;
/// An element with more numbers than this fits in no column.
const MOST_FIELDS: usize = 8;

impl Recording {
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// What the kernel calls the buffer that holds `target`.
    pub fn buffer_name(&self, target: &Target) -> Option<String> {
        Some(self.find(target).ok()?.buffer.label.clone())
    }

    /// Call it just before `launch` begins.
    pub(crate) fn note_inputs(&mut self, launch: &dyn LaunchView) {
        if self.launches.len() >= MOST_LAUNCHES {
            return;
        }
        for buffer in launch.argument_buffers() {
            let is_new = |it: &Launch| it.buffer_at(buffer.start).is_none();
            let is_namesake = |it: &Input| it.name == buffer.label;
            if self.launches.iter().all(is_new)
                && !self.inputs.iter().any(is_namesake)
                && self.was_filled(&buffer)
            {
                self.inputs.extend(input(&buffer, launch));
            }
        }
    }

    fn was_filled(&self, buffer: &Buffer) -> bool {
        let latest = self.timeline.iter().rev().find_map(|moment| match *moment {
            Moment::Host(HostWork::Write { to, .. } | HostWork::Copy { to, .. }) => {
                buffer.contains(to).then_some(true)
            }
            Moment::Host(HostWork::Forget { at, .. }) => buffer.contains(at).then_some(false),
            _ => None,
        });
        latest.unwrap_or(false)
    }
}

fn input(buffer: &Buffer, launch: &dyn LaunchView) -> Option<Input> {
    let element = buffer.element.as_deref().filter(|it| it.size > 0)?;
    let length = (buffer.start + buffer.bytes - buffer.origin) / element.size;
    let leaves = element.leaves().filter(|it| it.len() <= MOST_FIELDS)?;
    if length > SideBySide::MOST_ELEMENTS as u64 {
        return None;
    }
    let value = |bytes: &[u8]| {
        let numbers = leaves.iter().map(|leaf| {
            let number = leaf.layout.number()?;
            let bytes = &bytes[leaf.offset as usize..][..leaf.layout.size as usize];
            let bits = (bytes.iter().rev()).fold(0, |bits, &byte| bits << 8 | u128::from(byte));
            Some(show_number(bits, bytes.len() as u32, number.name))
        });
        Some(match &numbers.collect::<Option<Vec<_>>>()?[..] {
            [only] => only.clone(),
            several => format!("({})", several.join(", ")),
        })
    };
    let contents = launch.contents(buffer)?;
    let elements = contents[buffer.offset_of(buffer.origin) as usize..]
        .chunks_exact(element.size as usize)
        .map(value);
    Some(Input {
        name: buffer.label.clone(),
        values: elements.collect::<Option<_>>()?,
    })
}
