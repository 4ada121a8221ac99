//! A story, as data.

use serde::{Deserialize, Serialize};

use crate::finding::{Location, Site, ThreadId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Story {
    /// Such as `out[37]`.
    pub element: String,
    /// Which buffer that is, if its name leaves a doubt.
    #[serde(default)]
    pub note: Option<String>,
    pub author: Author,
    /// The steps that wrote the element.
    pub causes: Vec<usize>,
    pub steps: Vec<Step>,
    /// The elements that it came from by data flow, and that no kernel had written.
    pub inputs: Vec<Inputs>,
    /// Where an infinity, and where a NaN, first arose on their way to it.
    pub births: Vec<Site>,
    /// The launches were too long to follow it to its beginning.
    pub is_cut: bool,
}

/// Who wrote an element last.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Author {
    Kernel {
        site: Site,
        value: String,
    },
    Host,
    Nobody,
    /// The story was cut before its first step.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    pub buffer: String,
    /// In increasing order.
    pub indices: Vec<i64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Read,
    Write,
    Atomic,
    Shuffle,
    /// Also a match or a warp's reduction.
    Vote,
}

/// All that one line did to one buffer, as far as the element depends on it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub role: Role,
    /// It decided only which element was read or written.
    pub is_index: bool,
    pub kernel: String,
    #[serde(flatten)]
    pub location: Location,
    /// Such as `a[64..96]`. A shuffle or a vote has none.
    pub elements: Option<String>,
    /// How many numbers it moved, in how many threads and launches.
    pub count: u64,
    pub threads: u64,
    pub launches: u64,
    /// The first of them.
    pub acts: Vec<Act>,
    /// The steps that supplied it.
    pub causes: Vec<usize>,
    /// Some of what it read came from the host; some had never been written.
    pub from_host: bool,
    pub unwritten: bool,
    /// Some was the target of an asynchronous copy that had not landed.
    #[serde(default)]
    pub unlanded: bool,
}

/// One thread moves one number.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Act {
    #[serde(flatten)]
    pub thread: ThreadId,
    pub element: Option<String>,
    pub value: String,
    /// What an atomic found there.
    pub before: Option<String>,
    /// The thread that supplied a shuffle's value.
    pub source: Option<ThreadId>,
}
