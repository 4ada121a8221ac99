//! Gathers findings: one for each cause, with a count.

use rustc_hash::FxHashMap;
use sim_events::{At, LaunchView, Origin, coordinates};
use sim_report::{Finding, Kind, Site, ThreadId};

/// One thread at one instruction.
#[derive(Clone, Copy)]
pub struct Culprit {
    pub block: u64,
    pub thread: u16,
    pub origin: Origin,
}

impl Culprit {
    #[inline]
    pub fn at(at: &At, lane: usize) -> Self {
        Self {
            block: at.block,
            thread: at.thread(lane),
            origin: at.origin,
        }
    }
}

/// The words of a finding, which are put together only the first time.
pub struct Wording {
    pub message: String,
    pub action: String,
    pub earlier_action: String,
    pub help: String,
}

impl Wording {
    #[inline]
    pub fn new(
        message: impl Into<String>,
        action: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            message: message.into(),
            action: action.into(),
            earlier_action: String::new(),
            help: help.into(),
        }
    }
}

pub struct Findings<'a> {
    launch: &'a dyn LaunchView,
    list: Vec<Finding>,
    /// Several instructions of one line lead to the same entry of the list.
    known: FxHashMap<(Kind, Origin, Option<Origin>), usize>,
}

impl<'a> Findings<'a> {
    #[inline]
    pub fn new(launch: &'a dyn LaunchView) -> Self {
        Self {
            launch,
            list: Vec::new(),
            known: FxHashMap::default(),
        }
    }

    pub fn site(&self, culprit: Culprit, action: String) -> Site {
        let shape = self.launch.shape();
        let thread = ThreadId {
            block: coordinates(culprit.block, shape.grid),
            thread: coordinates(culprit.thread.into(), shape.block),
        };
        Site {
            location: self.launch.locate(culprit.origin),
            thread,
            action,
        }
    }

    #[cold]
    pub fn add(
        &mut self,
        kind: Kind,
        culprit: Culprit,
        earlier: Option<Culprit>,
        wording: impl FnOnce() -> Wording,
    ) {
        let entry = self.entry(kind, culprit, earlier, wording);
        self.get_mut(entry).count += 1;
    }

    /// The number of the finding for this cause, which is made, with a count of 0, if it is new.
    #[cold]
    pub fn entry(
        &mut self,
        kind: Kind,
        culprit: Culprit,
        earlier: Option<Culprit>,
        wording: impl FnOnce() -> Wording,
    ) -> usize {
        let key = (kind, culprit.origin, earlier.map(|earlier| earlier.origin));
        if let Some(&entry) = self.known.get(&key) {
            return entry;
        }
        let entry = self.place(kind, culprit, earlier, wording());
        self.known.insert(key, entry);
        entry
    }

    /// Words a finding, and lists it unless one of the same cause is there.
    fn place(
        &mut self,
        kind: Kind,
        culprit: Culprit,
        earlier: Option<Culprit>,
        wording: Wording,
    ) -> usize {
        let finding = Finding {
            kind,
            message: wording.message,
            earlier: earlier.map(|earlier| self.site(earlier, wording.earlier_action)),
            site: self.site(culprit, wording.action),
            help: wording.help,
            count: 0,
        };
        let same = self.list.iter().position(|it| it.has_same_cause(&finding));
        same.unwrap_or_else(|| {
            self.list.push(finding);
            self.list.len() - 1
        })
    }

    #[inline]
    pub fn get_mut(&mut self, entry: usize) -> &mut Finding {
        &mut self.list[entry]
    }

    pub fn finish(mut self) -> Vec<Finding> {
        // A read that is stale because it races needs only the race's cure.
        let races = self.list.iter().filter(|it| it.kind == Kind::Race);
        let sites = races.flat_map(|it| [&it.site].into_iter().chain(&it.earlier));
        let racing: Vec<_> = sites.map(|site| site.location.clone()).collect();
        (self.list).retain(|it| it.kind != Kind::StaleRead || !racing.contains(&it.site.location));
        self.list
    }
}
