//! Streams and events. Work has run by the time it is queued, so an event holds the host's time.

use std::ffi::c_void;
use std::time::Instant;

use cuda_api::{Handle, HostFn, StreamCallback, status};

use crate::error::{Result, require};
use crate::pointer::Pointer;
use crate::state::{Driver, Health};

/// The least and the greatest priority.
const PRIORITIES: (i32, i32) = (0, -5);
const DISABLE_TIMING: u32 = 2;

#[derive(Clone, Copy, Default)]
pub struct Stream {
    flags: u32,
    priority: i32,
}

pub struct Event {
    flags: u32,
    recorded: Option<Instant>,
}

/// The null stream, `CU_STREAM_LEGACY` or `CU_STREAM_PER_THREAD`.
fn is_default(stream: Handle) -> bool {
    stream.0 <= 2
}

/// One name for the default stream.
pub fn canonical(stream: Handle) -> Handle {
    if is_default(stream) {
        Handle::NULL
    } else {
        stream
    }
}

impl Driver {
    /// Whether it waits for the default stream, and that for it.
    pub fn is_blocking(&mut self, stream: Handle) -> Result<bool> {
        Ok(self.stream(stream)?.flags == 0)
    }

    pub fn context_of_stream(&mut self, stream: Handle) -> Result<Handle> {
        let context = if is_default(stream) {
            self.current()?
        } else {
            self.streams.owner(stream)?
        };
        match &self.context_of(context)?.health {
            Health::Failed(error) => Err(error.clone()),
            _ => Ok(context),
        }
    }

    fn stream(&mut self, stream: Handle) -> Result<Stream> {
        if is_default(stream) {
            Ok(Stream::default())
        } else {
            self.streams.get(stream).copied()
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
        require(flags <= 1)?;
        stream.write(self.streams.add(
            context,
            Stream {
                flags,
                priority: priority.clamp(PRIORITIES.1, PRIORITIES.0),
            },
        ))
    }

    pub fn cuStreamDestroy_v2(&mut self, stream: Handle) -> Result {
        self.streams.remove(stream).map(drop)
    }

    pub fn cuStreamGetFlags(&mut self, stream: Handle, flags: Pointer<u32>) -> Result {
        flags.write(self.stream(stream)?.flags)
    }

    pub fn cuStreamGetPriority(&mut self, stream: Handle, priority: Pointer<i32>) -> Result {
        priority.write(self.stream(stream)?.priority)
    }

    pub fn cuStreamQuery(&mut self, stream: Handle) -> Result {
        self.cuStreamSynchronize(stream)
    }

    pub fn cuStreamSynchronize(&mut self, stream: Handle) -> Result {
        let context = self.context_of_stream(stream)?;
        self.queue(stream, Vec::new())?;
        self.context_of(context)?
            .order
            .host_waits(Some(canonical(stream)));
        self.synchronise(context)?;
        self.verdicts.pass(Some(stream))
    }

    pub fn cuStreamWaitEvent(&mut self, stream: Handle, event: Handle, flags: u32) -> Result {
        let context = self.context_of_stream(stream)?;
        self.events.get(event)?;
        self.context_of(context)?
            .order
            .stream_waits(canonical(stream), event);
        require(flags <= 1)
    }

    pub fn cuStreamAddCallback(
        &mut self,
        stream: Handle,
        callback: StreamCallback,
        data: Pointer<c_void>,
        flags: u32,
    ) -> Result {
        let context = self.context_of_stream(stream)?;
        let callback = callback
            .filter(|_| flags == 0)
            .ok_or(status::INVALID_VALUE)?;
        let status = self
            .synchronise(context)
            .map_or_else(|error| error.status, |()| status::SUCCESS);
        let data = data.address() as usize;
        // SAFETY: the caller gave this function for this data.
        self.callback = Some(Box::new(move || unsafe {
            callback(stream, status, data as *mut c_void)
        }));
        Ok(())
    }

    /// After a kernel has failed, the function is never called.
    pub fn cuLaunchHostFunc(
        &mut self,
        stream: Handle,
        callback: HostFn,
        data: Pointer<c_void>,
    ) -> Result {
        let context = self.context_of_stream(stream)?;
        let callback = callback.ok_or(status::INVALID_VALUE)?;
        let context = self.context_of(context)?;
        context.flush_printing();
        if matches!(context.health, Health::Sound) {
            let data = data.address() as usize;
            // SAFETY: the caller gave this function for this data.
            self.callback = Some(Box::new(move || unsafe { callback(data as *mut c_void) }));
        }
        Ok(())
    }

    pub fn cuEventCreate(&mut self, event: Pointer<Handle>, flags: u32) -> Result {
        let context = self.current()?;
        require(flags < 8)?;
        event.write(self.events.add(
            context,
            Event {
                flags,
                recorded: None,
            },
        ))
    }

    pub fn cuEventDestroy_v2(&mut self, event: Handle) -> Result {
        self.context_of(self.events.owner(event)?)?
            .order
            .forget(event);
        self.events.remove(event).map(drop)
    }

    pub fn cuEventRecord(&mut self, event: Handle, stream: Handle) -> Result {
        if self.context_of_stream(stream)? != self.events.owner(event)? {
            return Err(status::INVALID_HANDLE.into());
        }
        self.queue(stream, Vec::new())?;
        self.context_of(self.events.owner(event)?)?
            .order
            .record(event, canonical(stream));
        self.events.get(event)?.recorded = Some(Instant::now());
        Ok(())
    }

    pub fn cuEventQuery(&mut self, event: Handle) -> Result {
        self.cuEventSynchronize(event)
    }

    pub fn cuEventSynchronize(&mut self, event: Handle) -> Result {
        let context = self.events.owner(event)?;
        self.context_of(context)?.order.host_waits(Some(event));
        self.synchronise(context)
    }

    pub fn cuEventElapsedTime(
        &mut self,
        milliseconds: Pointer<f32>,
        start: Handle,
        end: Handle,
    ) -> Result {
        let mut time = |event: Handle| -> Result<Instant> {
            let event = self.events.get(event)?;
            Ok(event
                .recorded
                .filter(|_| event.flags & DISABLE_TIMING == 0)
                .ok_or(status::INVALID_HANDLE)?)
        };
        let (start, end) = (time(start)?, time(end)?);
        // One of the two differences saturates to zero.
        milliseconds.write(1e3 * ((end - start).as_secs_f32() - (start - end).as_secs_f32()))
    }

    pub fn cuEventElapsedTime_v2(
        &mut self,
        milliseconds: Pointer<f32>,
        start: Handle,
        end: Handle,
    ) -> Result {
        self.cuEventElapsedTime(milliseconds, start, end)
    }
}
