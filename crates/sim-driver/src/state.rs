//! Everything that the driver remembers, and how handles lead to it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::io::{self, Write};
use std::sync::Arc;

use cuda_api::{DevicePtr, Handle, status};
use sim_report::{Finding, LaunchReport};
use simulator::Simulator;
use simulator::memory::{Allocation, Pool};

use crate::capture::Captures;
use crate::clashes::Clashes;
use crate::error::{Error, Result};
use crate::function::Function;
use crate::link::Link;
use crate::objects::Objects;
use crate::reports::Courier;
use crate::resources::{Array, Event, ExecutableGraph, Graph, ImageObject, Stream};
use crate::settings::{Settings, SettingsError};
use crate::stream_order::{Position, Route, StreamOrder};
use crate::verdict::{Launcher, Verdicts};
use crate::work::Work;

pub struct Driver {
    pub settings: Settings,
    /// Why the defaults stand in for the settings, which `cuInit` then refuses.
    pub wrong_settings: Option<SettingsError>,
    pub simulator: Simulator,
    pub courier: Courier,
    pub verdicts: Verdicts,
    /// Empty until `cuInit`.
    pub devices: Vec<Device>,
    pub contexts: HashMap<Handle, Context>,
    /// The context that each allocation belongs to.
    pub allocations: HashMap<DevicePtr, Handle>,
    /// The allocations that the host can use directly: managed, pinned and registered.
    pub host_visible: HashSet<DevicePtr>,
    pub grid_workspace: Option<Arc<Allocation>>,
    pub modules: Objects<Arc<simulator::Module>>,
    pub functions: Objects<Function>,
    pub links: Objects<Link>,
    pub streams: Objects<Stream>,
    pub events: Objects<Event>,
    pub arrays: Objects<Array>,
    pub images: Objects<ImageObject>,
    pub graphs: Objects<Graph>,
    pub executables: Objects<ExecutableGraph>,
    pub captures: Captures,
    pub order: StreamOrder,
    pub clashes: Clashes,
    /// Work that has not run yet, oldest first.
    pub backlog: VecDeque<Queued>,
    /// As [`Context::unheard_kernel`], for a context that is gone.
    pub unheard_when_destroyed: Option<(String, &'static str)>,
    /// Host code to run when the present call has let go of the driver.
    pub callback: Option<Box<dyn FnOnce() + Send>>,
}

pub struct Queued {
    pub route: Route,
    pub position: Position,
    pub work: Arc<Work>,
    pub launcher: Launcher,
}

impl Queued {
    pub fn new(route: Route, position: Position, work: Arc<Work>) -> Self {
        Self {
            route,
            position,
            work,
            launcher: Launcher::this_thread(),
        }
    }
}

pub struct Device {
    pub pool: Arc<Pool>,
    pub primary: Handle,
    pub primary_users: u32,
    pub primary_flags: u32,
}

/// `CUlimit`, as indices of [`Context::limits`].
pub const STACK_LIMIT: usize = 0;
pub const PRINTF_LIMIT: usize = 1;
pub const HEAP_LIMIT: usize = 2;

pub struct Context {
    pub device: usize,
    pub flags: u32,
    pub limits: [usize; 7],
    pub cache_config: u32,
    pub heap: Arc<Pool>,
    /// What kernels have printed and asserted since the last synchronisation.
    pub printed: Vec<u8>,
    pub assertions: String,
    /// The latest kernel to have printed or failed since then.
    pub unheard: Option<String>,
    pub health: Health,
    /// The contexts on other devices whose memory its kernels may use.
    pub peers: HashSet<Handle>,
}

pub enum Health {
    Sound,
    /// A kernel has failed, and the program has not synchronised since.
    Failing(Error),
    /// From here on, every call in the context fails.
    Failed(Error),
}

impl Context {
    pub fn new(device: usize, flags: u32) -> Self {
        // Stack, printf buffer, heap, two limits of dynamic parallelism and two of the L2 cache.
        let limits = [1024, 8_650_752, 8 << 20, 2, 2048, 64, 0];
        let heap = Pool::new(limits[HEAP_LIMIT] as u64);
        Self {
            device,
            flags,
            limits,
            cache_config: 0,
            heap,
            printed: Vec::new(),
            assertions: String::new(),
            health: Health::Sound,
            unheard: None,
            peers: HashSet::new(),
        }
    }

    /// The kernel that nobody has waited for, and what came of that: `loss`, if it only printed.
    pub fn unheard_kernel(&self, loss: &'static str) -> Option<(&String, &'static str)> {
        let loss = match self.health {
            Health::Failing(_) => "and so never learnt that it failed",
            _ => loss,
        };
        Some((self.unheard.as_ref()?, loss))
    }

    pub fn flush_printing(&mut self) {
        self.unheard = None;
        if self.printed.is_empty() && self.assertions.is_empty() {
            return;
        }
        // Like a GPU's printing, this goes to the process's streams and ignores a closed pipe.
        let _ = io::stdout()
            .write_all(&std::mem::take(&mut self.printed))
            .and_then(|()| io::stdout().flush());
        let _ = io::stderr().write_all(std::mem::take(&mut self.assertions).as_bytes());
    }
}

thread_local! {
    static CONTEXT_STACK: RefCell<Vec<Handle>> = const { RefCell::new(Vec::new()) };
}

/// Works on this thread's stack of contexts, whose top is the current one.
pub fn with_context_stack<T>(work: impl FnOnce(&mut Vec<Handle>) -> T) -> Result<T> {
    CONTEXT_STACK
        .try_with(|stack| work(&mut stack.borrow_mut()))
        .map_err(|_| {
            Error::new(
                status::DEINITIALIZED,
                "this thread is ending, and has no context any more",
            )
        })
}

impl Driver {
    pub fn new(settings: std::result::Result<Settings, SettingsError>) -> Self {
        let wrong_settings = settings.as_ref().err().cloned();
        let settings = settings.unwrap_or_default();
        let mut simulator = Simulator::new(settings.card.clone(), settings.simulator, Vec::new());
        settings.observation.apply(&mut simulator);
        Self {
            simulator,
            settings,
            wrong_settings,
            courier: Courier::default(),
            verdicts: Verdicts::default(),
            devices: Vec::new(),
            contexts: HashMap::new(),
            allocations: HashMap::new(),
            modules: Objects::new("module"),
            functions: Objects::new("kernel"),
            links: Objects::new("link"),
            streams: Objects::new("stream"),
            events: Objects::new("event"),
            arrays: Objects::new("array"),
            images: Objects::new("texture or surface"),
            host_visible: HashSet::new(),
            grid_workspace: None,
            graphs: Objects::new("graph"),
            executables: Objects::new("instantiated graph"),
            captures: Captures::default(),
            order: StreamOrder::default(),
            clashes: Clashes::default(),
            backlog: VecDeque::new(),
            unheard_when_destroyed: None,
            callback: None,
        }
    }

    pub fn device(&mut self, ordinal: cuda_api::Device) -> Result<&mut Device> {
        let count = self.devices.len();
        self.devices.get_mut(ordinal as usize).ok_or_else(|| Error::new(status::INVALID_DEVICE, format!("there is no device {ordinal}: the simulator presents {count}, numbered from 0. WARPLAB_SIM_DEVICES sets how many")))
    }

    /// The current context, unless a kernel is known to have failed in it.
    pub fn current(&mut self) -> Result<Handle> {
        let none = || {
            Error::new(
                status::INVALID_CONTEXT,
                "no context is current on this thread; create one, or make one current, first",
            )
        };
        let handle = with_context_stack(|stack| stack.last().copied())?.ok_or_else(none)?;
        if !self.contexts.contains_key(&handle) {
            return Err(Error::new(
                status::CONTEXT_IS_DESTROYED,
                status::KEEP_THE_CONTEXT,
            ));
        }
        self.require_usable(handle)?;
        Ok(handle)
    }

    /// Fails if a kernel is known to have failed in the context.
    pub fn require_usable(&mut self, context: Handle) -> Result {
        match &self.context_of(context)?.health {
            Health::Failed(error) => Err(error.clone()),
            _ => Ok(()),
        }
    }

    pub fn context(&mut self) -> Result<&mut Context> {
        let handle = self.current()?;
        self.context_of(handle)
    }

    pub fn context_of(&mut self, handle: Handle) -> Result<&mut Context> {
        self.contexts.get_mut(&handle).ok_or_else(|| Error::new(status::INVALID_CONTEXT, format!("{:#x} is no live context: it was never created, or has been destroyed or released", handle.0)))
    }

    /// The memory of the current context's device.
    pub fn pool(&mut self) -> Result<Arc<Pool>> {
        let device = self.context()?.device;
        Ok(Arc::clone(&self.devices[device].pool))
    }

    /// The host has waited for a context's work, and now learns how it went.
    pub fn synchronise(&mut self, context: Handle) -> Result {
        let context = self.context_of(context)?;
        context.flush_printing();
        match &context.health {
            Health::Sound => self.verdicts.pass(None),
            Health::Failing(error) | Health::Failed(error) => {
                let error = error.clone();
                context.health = Health::Failed(error.clone());
                Err(error)
            }
        }
    }

    /// Reports on work that has run. A `fault` fails the context instead, and cannot be allowed.
    pub fn deliver(
        &mut self,
        mut report: LaunchReport,
        fault: Option<Finding>,
        queued: &Queued,
    ) -> Result {
        let is_allowed = |finding: &mut Finding| self.settings.observation.allows(finding.kind);
        report
            .warnings
            .extend(report.findings.extract_if(.., is_allowed));
        if self.settings.findings_fail && self.courier.asked.is_none() && fault.is_none() {
            let stream = (!queued.route.is_default()).then_some(queued.route.stream);
            self.verdicts.add(&report, queued.launcher.clone(), stream);
        }
        report.findings.extend(fault);
        self.courier.deliver(report, &self.settings)
    }

    pub fn destroy_context(&mut self, handle: Handle) -> Result {
        self.settle(handle)?;
        let loss = "whose printing appeared only because its context was destroyed";
        if let Some((kernel, loss)) = self.context_of(handle)?.unheard_kernel(loss) {
            self.unheard_when_destroyed = Some((kernel.clone(), loss));
        }
        self.context_of(handle)?.flush_printing();
        self.contexts.remove(&handle);
        for (start, _) in self.allocations.extract_if(|_, owner| *owner == handle) {
            self.simulator.memory().free(start, |_| true);
            self.host_visible.remove(&start);
        }
        for context in self.contexts.values_mut() {
            context.peers.remove(&handle);
        }
        self.order.forget(handle);
        self.captures.abandon(handle);
        self.graphs.drop_context(handle);
        self.executables.drop_context(handle);
        self.modules.drop_context(handle);
        self.functions.drop_context(handle);
        self.links.drop_context(handle);
        self.streams.drop_context(handle);
        self.events.drop_context(handle);
        self.arrays.drop_context(handle);
        self.images.drop_context(handle);
        Ok(())
    }
}
