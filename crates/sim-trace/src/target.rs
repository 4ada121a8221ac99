//! Finds the element that a story is asked for.

use std::ops::Range;

use sim_events::{Buffer, HostWork};

use crate::log::{Moment, Recording};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// As the last launch that has a buffer of this name left it. `field` is like `.x`, or empty.
    Named {
        buffer: String,
        index: u64,
        field: String,
    },
    /// An element of the latest copy to the host that had so many elements of this size.
    Downloaded {
        index: u64,
        length: u64,
        element_bytes: u64,
    },
}

pub(crate) struct Found<'a> {
    pub buffer: &'a Buffer,
    pub addresses: Range<u64>,
    /// How much of the timeline can have led to it.
    pub end: usize,
}

impl Recording {
    pub(crate) fn find(&self, target: &Target) -> Result<Found<'_>, String> {
        match target {
            Target::Named {
                buffer,
                index,
                field,
            } => self.find_named(buffer, *index, field),
            &Target::Downloaded {
                index,
                length,
                element_bytes,
            } => self
                .find_downloaded(
                    index * element_bytes..(index + 1) * element_bytes,
                    length * element_bytes,
                )
                .ok_or_else(|| "the host worked that element out itself".to_owned()),
        }
    }

    fn find_named(&self, name: &str, index: u64, field: &str) -> Result<Found<'_>, String> {
        let buffers = || {
            let launches = self.launches.iter().rev();
            launches
                .flat_map(|launch| launch.buffers.iter().map(|it| (it, launch.end)))
                .filter(|(it, _)| !it.is_shared)
        };
        let Some((buffer, end)) = buffers().find(|(buffer, _)| buffer.is_called(name)) else {
            let mut names = Vec::from_iter(buffers().map(|(it, _)| format!("`{}`", it.label)));
            names.sort();
            names.dedup();
            return Err(match names.is_empty() {
                true => format!("no kernel has a buffer, so there is no `{name}`"),
                false => format!(
                    "no kernel has a buffer `{name}`: there are {}",
                    names.join(", ")
                ),
            });
        };
        let addresses = buffer.addresses_of(index, field)?;
        Ok(Found {
            buffer,
            addresses,
            end,
        })
    }

    fn find_downloaded(&self, offsets: Range<u64>, total: u64) -> Option<Found<'_>> {
        let mut moments = self.timeline.iter().enumerate().rev();
        let (end, start) = moments.find_map(|(end, moment)| match *moment {
            Moment::Host(HostWork::Download {
                from,
                width,
                rows,
                pitch,
            }) if width * rows == total => Some((
                end,
                from + offsets.start / width * pitch + offsets.start % width,
            )),
            _ => None,
        })?;
        let addresses = start..start + offsets.end - offsets.start;
        let launches = self.launches.iter().rev().filter(|it| it.end <= end);
        let buffer =
            (launches.flat_map(|it| &it.buffers)).find(|it| it.contains(addresses.start))?;
        Some(Found {
            buffer,
            addresses,
            end,
        })
    }
}
