//! Streams, waiting for them, and the host's functions in them.

use std::ffi::c_void;
use std::thread;

use cuda_api::{Handle, HostFn, StreamCallback, status};

use crate::error::{Error, Result, require_flags};
use crate::host_code::{self, HostCall};
use crate::pointer::Pointer;
use crate::resources::Stream;
use crate::state::{Driver, Health};
use crate::stream_order::{Clock, Route};
use crate::work::Work;

/// The least and the greatest priority.
const PRIORITIES: (i32, i32) = (0, -5);
/// `CU_STREAM_LEGACY`, which is the null stream, and `CU_STREAM_PER_THREAD`.
const LEGACY: Handle = Handle(1);
const PER_THREAD: Handle = Handle(2);

impl Driver {
    /// The stream behind a handle, unless a kernel is known to have failed in its context.
    pub(super) fn find_route(&mut self, handle: Handle) -> Result<Route> {
        let stream = match handle {
            Handle::NULL | LEGACY => return Ok(Route::default_of(self.current()?)),
            PER_THREAD => self.stream_of_thread()?,
            _ => handle,
        };
        let (context, is_blocking) = (self.streams.owner(stream)?, self.stream(stream)?.flags == 0);
        self.require_usable(context)?;
        Ok(Route {
            context,
            stream,
            is_blocking,
        })
    }

    /// The same, for a call that gives it work or waits for it.
    pub(super) fn route(&mut self, handle: Handle) -> Result<Route> {
        let route = self.find_route(handle)?;
        if route.is_default() {
            self.captures.forbid_default_stream(route.context)?;
        }
        Ok(route)
    }

    fn stream_of_thread(&mut self) -> Result<Handle> {
        let (context, thread) = (self.current()?, Some(thread::current().id()));
        let is_own = |&(handle, stream): &(Handle, &Stream)| {
            stream.thread == thread
                && self
                    .streams
                    .owner(handle)
                    .is_ok_and(|owner| owner == context)
        };
        let known = self.streams.iter().find(is_own).map(|(handle, _)| handle);
        Ok(known.unwrap_or_else(|| {
            self.streams.add(
                context,
                Stream {
                    thread,
                    ..Stream::default()
                },
            )
        }))
    }

    fn stream(&mut self, stream: Handle) -> Result<Stream> {
        match stream {
            Handle::NULL | LEGACY | PER_THREAD => Ok(Stream::default()),
            _ => self.streams.get(stream).copied(),
        }
    }

    pub fn cuCtxGetStreamPriorityRange(
        &mut self,
        least: Pointer<i32>,
        greatest: Pointer<i32>,
    ) -> Result {
        self.current()?;
        least.offer(PRIORITIES.0)?;
        greatest.offer(PRIORITIES.1)
    }

    pub fn cuStreamCreate(&mut self, stream: Pointer<Handle>, flags: u32) -> Result {
        self.cuStreamCreateWithPriority(stream, flags, 0)
    }

    pub fn cuStreamCreateWithPriority(
        &mut self,
        stream: Pointer<Handle>,
        flags: u32,
        priority: i32,
    ) -> Result {
        let context = self.current()?;
        require_flags(flags, 1)?;
        stream.write(self.streams.add(
            context,
            Stream {
                flags,
                priority: priority.clamp(PRIORITIES.1, PRIORITIES.0),
                thread: None,
            },
        ))
    }

    pub fn cuStreamDestroy_v2(&mut self, stream: Handle) -> Result {
        self.streams.remove(stream)?;
        self.order.forget(stream);
        self.captures.abandon(stream);
        Ok(())
    }

    pub fn cuStreamGetFlags(&mut self, stream: Handle, flags: Pointer<u32>) -> Result {
        flags.write(self.stream(stream)?.flags)
    }

    pub fn cuStreamGetPriority(&mut self, stream: Handle, priority: Pointer<i32>) -> Result {
        priority.write(self.stream(stream)?.priority)
    }

    /// For a call in which the program asks to wait.
    fn awaitable(&mut self, stream: Handle) -> Result<Route> {
        let route = self.route(stream)?;
        self.captures.forbid_in_stream(
            route,
            "a stream that is being captured runs nothing, and cannot be waited for; end the capture, launch the graph, and wait for that",
        )?;
        self.captures.forbid_unless_relaxed()?;
        Ok(route)
    }

    pub(super) fn poll(&mut self, handle: Handle, work: &Clock) -> Result {
        if self.order.poll(handle, work) {
            return Ok(());
        }
        Err(Error::new(
            status::NOT_READY,
            "the work has not finished; ask again, or wait for it",
        ))
    }

    pub(super) fn wait_for(&mut self, route: Route) -> Result {
        self.host_waits(&self.order.frontier(route))?;
        self.synchronise(route.context)?;
        self.verdicts.pass(Some(route.stream))
    }

    pub fn cuStreamQuery(&mut self, stream: Handle) -> Result {
        let route = self.awaitable(stream)?;
        self.poll(route.stream, &self.order.frontier(route))?;
        self.wait_for(route)
    }

    pub fn cuStreamSynchronize(&mut self, stream: Handle) -> Result {
        let route = self.awaitable(stream)?;
        self.wait_for(route)
    }

    pub fn cuStreamAddCallback(
        &mut self,
        stream: Handle,
        callback: StreamCallback,
        data: Pointer<c_void>,
        flags: u32,
    ) -> Result {
        let route = self.route(stream)?;
        require_flags(flags, 0)?;
        let callback = callback.ok_or_else(|| Error::invalid("the callback is null"))?;
        (self.captures).forbid_in_stream(
            route,
            "a callback cannot be captured; use `cuLaunchHostFunc`",
        )?;
        // The callback can tell the host that the stream has got here, so this counts as a wait.
        self.host_waits(&self.order.frontier(route))?;
        let context = self.context_of(route.context)?;
        context.flush_printing();
        let status = match &context.health {
            Health::Sound => status::SUCCESS,
            Health::Failing(error) | Health::Failed(error) => error.status,
        };
        // SAFETY: the caller gave this function for this data.
        let call = move || unsafe { callback(stream, status, data.raw()) };
        self.callback = Some(Box::new(move || host_code::run(call)));
        Ok(())
    }

    /// After a kernel has failed, the function is never called.
    pub fn cuLaunchHostFunc(
        &mut self,
        stream: Handle,
        function: HostFn,
        data: Pointer<c_void>,
    ) -> Result {
        let route = self.route(stream)?;
        let function = function.ok_or_else(|| Error::invalid("the host function is null"))?;
        let call = HostCall { function, data };
        if self.captures.of_stream(route.stream).is_some() {
            return self.submit(route, Work::Host(call));
        }
        // As for a callback, this counts as a wait.
        self.host_waits(&self.order.frontier(route))?;
        let context = self.context_of(route.context)?;
        context.flush_printing();
        if matches!(context.health, Health::Sound) {
            self.callback = Some(Box::new(move || call.run()));
        }
        Ok(())
    }
}
