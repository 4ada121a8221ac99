//! Finds the element that a story is asked for.

use std::cmp::Reverse;
use std::ops::Range;

use fnv::FnvHashSet;
use sim_events::{Buffer, HostWork};

use crate::log::{Launch, Moment, Recording};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// As it ends up, whatever later launches call its buffer. Of several buffers that have had the
    /// name, it is in the one that the host copied back last, or else in the last to have it.
    /// `field` is like `.x`, or empty.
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
    /// Which buffer it is, if its name leaves a doubt.
    pub note: Option<String>,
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

    /// Each launch with each of its global buffers, the last launch first.
    fn uses(&self) -> impl Iterator<Item = (&Launch, &Buffer)> {
        let launches = self.launches.iter().rev();
        let all = launches.flat_map(|launch| launch.buffers.iter().map(move |it| (launch, it)));
        all.filter(|(_, buffer)| !buffer.is_shared)
    }

    /// The latest moment at which the host copied back from an address that passes the test.
    fn latest_download(&self, test: impl Fn(u64) -> bool) -> Option<usize> {
        self.timeline.iter().rposition(
            |it| matches!(*it, Moment::Host(HostWork::Download { from, .. }) if test(from)),
        )
    }

    fn find_named(&self, name: &str, index: u64, field: &str) -> Result<Found<'_>, String> {
        let mut starts = FnvHashSet::default();
        let namesakes =
            (self.uses()).filter(|(_, it)| it.is_called(name) && starts.insert(it.start));
        let namesakes = Vec::from_iter(namesakes);
        let download = |buffer: &Buffer| self.latest_download(|from| buffer.contains(from));
        let rank = |it: &Buffer| (it.addresses_of(index, field).is_ok(), download(it));
        let chosen = namesakes.iter().min_by_key(|(_, it)| Reverse(rank(it)));
        let &(launch, buffer) = chosen.ok_or_else(|| self.no_such_buffer(name))?;
        let addresses = buffer.addresses_of(index, field)?;
        let (last, renamed) =
            (self.uses().find(|(_, it)| it.start == buffer.start)).unwrap_or((launch, buffer));

        let (kernel, is_copied_back) = (&launch.kernel, download(buffer).is_some());
        let mut note = Vec::new();
        if let count @ 2.. = namesakes.len() {
            note.push(format!(
                "{count} buffers have been called `{name}`. This is the one that `{kernel}` last knew by that name."
            ));
        }
        if !renamed.is_called(name) {
            note.push(format!(
                "It ends up as `{}` of `{}`.",
                renamed.label, last.kernel
            ));
        }
        let has_other_output = !is_copied_back && self.latest_download(|_| true).is_some();
        if self.launches.len() > 1 && has_other_output {
            note.push(format!(
                "The host never copies this `{name}` back: for the output, ask --why '[{index}]'."
            ));
        } else if namesakes.len() > 1 && is_copied_back {
            note.push("The host copies it back.".to_owned());
        }
        Ok(Found {
            buffer,
            end: last.end.max(self.end_of_host_writes(&addresses)),
            addresses,
            note: (!note.is_empty()).then(|| note.join(" ")),
        })
    }

    /// The timeline's length once the host had last written to these addresses.
    fn end_of_host_writes(&self, addresses: &Range<u64>) -> usize {
        let last = self.timeline.iter().rposition(|moment| match *moment {
            Moment::Host(HostWork::Write { to, bytes } | HostWork::Copy { to, bytes, .. }) => {
                to < addresses.end && addresses.start < to + bytes
            }
            _ => false,
        });
        last.map_or(0, |it| it + 1)
    }

    fn no_such_buffer(&self, name: &str) -> String {
        let mut names = Vec::from_iter(self.uses().map(|(_, it)| format!("`{}`", it.label)));
        names.sort();
        names.dedup();
        match names.is_empty() {
            true => format!("no kernel has a buffer, so there is no `{name}`"),
            false => format!(
                "no kernel has a buffer `{name}`: there are {}",
                names.join(", ")
            ),
        }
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
            note: None,
        })
    }
}
