//! Events. One holds the host's time at which the work before it had run.

use std::sync::Arc;

use cuda_api::{Handle, status};

use crate::capture::{Capture, Nodes};
use crate::error::{Error, Result, require_flags};
use crate::pointer::Pointer;
use crate::resources::{Event, Mark};
use crate::state::Driver;
use crate::stream_order::{Clock, Route};
use crate::work::Work;

const DISABLE_TIMING: u32 = 2;
const NOT_YET_RUN: &str = "the event was recorded in a capture, where it only orders the graph's nodes; to wait for a graph or to time it, record an event after its launch";

impl Driver {
    pub fn cuEventCreate(&mut self, event: Pointer<Handle>, flags: u32) -> Result {
        let context = self.current()?;
        require_flags(flags, 7)?;
        event.write(self.events.add(
            context,
            Event {
                flags,
                mark: Mark::Nowhere,
            },
        ))
    }

    pub fn cuEventDestroy_v2(&mut self, event: Handle) -> Result {
        self.events.remove(event)?;
        self.order.forget(event);
        Ok(())
    }

    pub fn cuEventRecord(&mut self, event: Handle, stream: Handle) -> Result {
        let route = self.route(stream)?;
        if route.context != self.events.owner(event)? {
            return Err(Error::new(
                status::INVALID_HANDLE,
                "the event and the stream belong to different contexts; create the event while the stream's context is current",
            ));
        }
        self.events.get(event)?.mark = if let Some(capture) = self.captures.of_stream(route.stream)
        {
            capture.require_sound()?;
            Mark::InCapture(capture.id, capture.tips(route.stream))
        } else {
            let time = Arc::default();
            self.submit(route, Work::Record(Arc::clone(&time)))?;
            Mark::InStream(self.order.frontier(route), time)
        };
        Ok(())
    }

    /// The capture that an event was recorded in.
    fn capture_of_event(&mut self, id: Handle) -> Result<&mut Capture> {
        self.captures
            .get(id)
            .ok_or_else(|| Error::invalid(NOT_YET_RUN))
    }

    pub fn cuStreamWaitEvent(&mut self, stream: Handle, event: Handle, flags: u32) -> Result {
        let route = self.route(stream)?;
        require_flags(flags, 1)?;
        match self.events.get(event)?.mark.clone() {
            Mark::Nowhere => Ok(()),
            Mark::InCapture(id, nodes) => self.wait_in_capture(route, id, &nodes),
            Mark::InStream(clock, _) => match self.captures.of_stream(route.stream) {
                Some(capture) if flags != 0 => Err(capture.spoil(
                    status::NOT_SUPPORTED,
                    "the simulator does not support a graph's waits for external events",
                )),
                Some(capture) => Err(capture.spoil(
                    status::STREAM_CAPTURE_ISOLATION,
                    "a captured stream cannot wait for an event that was recorded outside the capture; have it wait before the capture begins",
                )),
                None => {
                    self.order.stream_waits(route, &clock);
                    Ok(())
                }
            },
        }
    }

    /// Forks or joins a capture.
    fn wait_in_capture(&mut self, route: Route, id: Handle, nodes: &Nodes) -> Result {
        const MERGE: &str = "the stream and the event are in two separate captures; begin only one, and bring other streams into it with events";
        self.capture_of_event(id)?.require_sound()?;
        if let Some(other) = (self.captures.of_stream(route.stream)).filter(|other| other.id != id)
        {
            other.spoil(status::STREAM_CAPTURE_MERGE, MERGE);
            return Err(self
                .capture_of_event(id)?
                .spoil(status::STREAM_CAPTURE_MERGE, MERGE));
        }
        let capture = self.capture_of_event(id)?;
        if route.is_default() {
            return Err(capture.spoil(
                status::STREAM_CAPTURE_IMPLICIT,
                "the default stream cannot join a capture; create a stream for the branch",
            ));
        }
        capture.join(route, nodes);
        Ok(())
    }

    /// The work that the host waits for when it waits for an event.
    fn work_before(&mut self, event: Handle) -> Result<Clock> {
        let clock = match self.events.get(event)?.mark.clone() {
            Mark::Nowhere => Clock::default(),
            Mark::InStream(clock, _) => clock,
            Mark::InCapture(id, _) => {
                return Err(self
                    .capture_of_event(id)?
                    .spoil(status::CAPTURED_EVENT, NOT_YET_RUN));
            }
        };
        self.captures.forbid_unless_relaxed()?;
        Ok(clock)
    }

    pub fn cuEventQuery(&mut self, event: Handle) -> Result {
        let work = self.work_before(event)?;
        self.poll(event, &work)?;
        self.cuEventSynchronize(event)
    }

    pub fn cuEventSynchronize(&mut self, event: Handle) -> Result {
        let work = self.work_before(event)?;
        self.host_waits(&work)?;
        self.synchronise(self.events.owner(event)?)
    }

    pub fn cuEventElapsedTime(
        &mut self,
        milliseconds: Pointer<f32>,
        start: Handle,
        end: Handle,
    ) -> Result {
        let invalid = |cause: &str| Error::new(status::INVALID_HANDLE, cause);
        if self.events.owner(start)? != self.events.owner(end)? {
            return Err(invalid(
                "the two events belong to different contexts, whose clocks cannot be compared",
            ));
        }
        let mut work = Clock::default();
        let mut time_of = |event: Handle| {
            let event = self.events.get(event)?;
            match &event.mark {
                Mark::InCapture(..) => Err(Error::new(status::CAPTURED_EVENT, NOT_YET_RUN)),
                Mark::Nowhere => Err(invalid(
                    "an event has no time until it has been recorded in a stream",
                )),
                Mark::InStream(..) if event.flags & DISABLE_TIMING != 0 => Err(invalid(
                    "the event was created with timing disabled; create it without that flag",
                )),
                Mark::InStream(clock, time) => {
                    work.join(clock);
                    Ok(Arc::clone(time))
                }
            }
        };
        let times = [time_of(start)?, time_of(end)?];
        if self.order.poll(end, &work) {
            self.host_waits(&work)?;
            if let [Some(&start), Some(&end)] = times.each_ref().map(|time| time.get()) {
                // One of the two differences saturates to zero.
                return milliseconds
                    .write(1e3 * ((end - start).as_secs_f32() - (start - end).as_secs_f32()));
            }
        }
        Err(Error::new(
            status::NOT_READY,
            "an event has no time until its stream has reached it; synchronise the later event first",
        ))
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
