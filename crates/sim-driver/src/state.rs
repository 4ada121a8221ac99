//! Everything that the driver remembers, and how handles lead to it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cuda_api::{DevicePtr, Handle, status};
use sim_report::{Finding, LaunchReport};
use simulator::Simulator;
use simulator::memory::Pool;

use crate::calls::{Array, Event, Function, ImageObject, Link, Stream};
use crate::error::{Error, Result};
use crate::reports::Courier;
use crate::settings::{Settings, SettingsError};
use crate::stream_order::{StreamOrder, Use};
use crate::verdict::Verdicts;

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
    pub modules: Objects<Arc<simulator::Module>>,
    pub functions: Objects<Function>,
    pub links: Objects<Link>,
    pub streams: Objects<Stream>,
    pub events: Objects<Event>,
    pub arrays: Objects<Array>,
    pub images: Objects<ImageObject>,
    /// Host code to run when the present call has let go of the driver.
    pub callback: Option<Box<dyn FnOnce() + Send>>,
}

pub struct Device {
    pub pool: Arc<Pool>,
    pub primary: Handle,
    pub primary_users: u32,
    pub primary_flags: u32,
}

/// `CUlimit`, as indices of [`Context::limits`].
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
    pub health: Health,
    pub order: StreamOrder,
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
            order: StreamOrder::default(),
        }
    }

    pub fn flush_printing(&mut self) {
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

pub fn new_handle() -> Handle {
    // Small numbers are taken: they name the default streams.
    static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
    Handle(NEXT.fetch_add(16, Ordering::Relaxed))
}

/// The objects of one kind, each with the context that owns it. A handle is never used twice.
pub struct Objects<T>(HashMap<Handle, (Handle, T)>);

impl<T> Default for Objects<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> Objects<T> {
    pub fn add(&mut self, context: Handle, object: T) -> Handle {
        let handle = new_handle();
        self.0.insert(handle, (context, object));
        handle
    }

    pub fn get(&mut self, handle: Handle) -> Result<&mut T> {
        Ok(&mut self.0.get_mut(&handle).ok_or(status::INVALID_HANDLE)?.1)
    }

    pub fn owner(&self, handle: Handle) -> Result<Handle> {
        Ok(self.0.get(&handle).ok_or(status::INVALID_HANDLE)?.0)
    }

    pub fn remove(&mut self, handle: Handle) -> Result<T> {
        Ok(self.0.remove(&handle).ok_or(status::INVALID_HANDLE)?.1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.0.iter().map(|(&handle, (_, object))| (handle, object))
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.0.retain(|_, (_, object)| keep(object));
    }

    fn drop_context(&mut self, context: Handle) {
        self.0.retain(|_, (owner, _)| *owner != context);
    }
}

thread_local! {
    static CONTEXT_STACK: RefCell<Vec<Handle>> = const { RefCell::new(Vec::new()) };
}

/// Works on this thread's stack of contexts, whose top is the current one.
pub fn with_context_stack<T>(work: impl FnOnce(&mut Vec<Handle>) -> T) -> Result<T> {
    Ok(CONTEXT_STACK
        .try_with(|stack| work(&mut stack.borrow_mut()))
        .or(Err(status::DEINITIALIZED))?)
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
            modules: Objects::default(),
            functions: Objects::default(),
            links: Objects::default(),
            streams: Objects::default(),
            events: Objects::default(),
            arrays: Objects::default(),
            images: Objects::default(),
            callback: None,
        }
    }

    pub fn device(&mut self, ordinal: cuda_api::Device) -> Result<&mut Device> {
        Ok(self
            .devices
            .get_mut(ordinal as usize)
            .ok_or(status::INVALID_DEVICE)?)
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
        match &self
            .contexts
            .get(&handle)
            .ok_or(status::CONTEXT_IS_DESTROYED)?
            .health
        {
            Health::Failed(error) => Err(error.clone()),
            _ => Ok(handle),
        }
    }

    pub fn context(&mut self) -> Result<&mut Context> {
        let handle = self.current()?;
        self.context_of(handle)
    }

    pub fn context_of(&mut self, handle: Handle) -> Result<&mut Context> {
        Ok(self
            .contexts
            .get_mut(&handle)
            .ok_or(status::INVALID_CONTEXT)?)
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

    /// Reports on work in `stream`. A `fault` fails the context instead, and cannot be allowed.
    pub fn deliver(
        &mut self,
        mut report: LaunchReport,
        fault: Option<Finding>,
        stream: Handle,
    ) -> Result {
        let is_allowed = |finding: &mut Finding| self.settings.observation.allows(finding.kind);
        report
            .warnings
            .extend(report.findings.extract_if(.., is_allowed));
        if self.settings.findings_fail && self.courier.asked.is_none() && fault.is_none() {
            let is_own = self.streams.owner(stream).is_ok();
            self.verdicts.add(&report, is_own.then_some(stream));
        }
        report.findings.extend(fault);
        self.courier.deliver(report, &self.settings)
    }

    /// Puts work in its stream's order, and gives a report for each clash with another stream.
    pub fn queue(&mut self, stream: Handle, uses: Vec<Use>) -> Result<Vec<LaunchReport>> {
        if !self.settings.observation.checks() {
            return Ok(Vec::new());
        }
        let (context, is_blocking) = (self.context_of_stream(stream)?, self.is_blocking(stream)?);
        Ok(self.context_of(context)?.order.queue(
            crate::calls::canonical(stream),
            is_blocking,
            uses,
        ))
    }

    pub fn destroy_context(&mut self, handle: Handle) -> Result {
        self.contexts
            .remove(&handle)
            .ok_or(status::INVALID_CONTEXT)?
            .flush_printing();
        for (start, _) in self.allocations.extract_if(|_, owner| *owner == handle) {
            self.simulator.memory().free(start, |_| true);
        }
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
