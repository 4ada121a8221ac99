//! Graphs: work that is recorded once, and then launched as often as needed with one call.

use std::panic::{self, AssertUnwindSafe};
use std::ptr::null_mut;

use cust::stream::Stream;
use cust::sys::{self, CUgraph, CUgraphExec, CUstreamCaptureMode};
use launch::{Error, Result};

/// A stream's recorded work, ready to launch: CUDA C's `cudaGraphExec_t`.
#[derive(Debug)]
pub struct Graph(CUgraphExec);

impl Graph {
    /// Records the launches and asynchronous copies that `queue` puts on `stream`. None of them runs.
    ///
    /// `queue` must not wait for the device, so allocate beforehand. However it ends, the stream
    /// is an ordinary one again afterwards.
    pub fn capture(stream: &Stream, queue: impl FnOnce() -> Result<()>) -> Result<Self> {
        let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
        // SAFETY: the stream is alive.
        Error::check(unsafe { sys::cuStreamBeginCapture_v2(stream.as_inner(), mode) })?;
        let queued = panic::catch_unwind(AssertUnwindSafe(queue));
        let recording = Recording::end(stream);
        // A failure in `queue` comes first, since it is the cause of any other.
        queued.unwrap_or_else(|payload| panic::resume_unwind(payload))?;
        let (recording, mut graph) = (recording?, null_mut());
        // SAFETY: the recording is alive, and `graph` can take a handle.
        Error::check(unsafe { sys::cuGraphInstantiateWithFlags(&mut graph, recording.0, 0) })?;
        Ok(Self(graph))
    }

    /// Queues the recorded work on `stream`, with the arguments that it was recorded with.
    ///
    /// # Safety
    ///
    /// The obligations of every recorded launch and copy must be met again. Their modules and
    /// memory must still exist, and stay until the work has finished.
    pub unsafe fn launch(&self, stream: &Stream) -> Result<()> {
        // SAFETY: both handles are alive, and the caller answers for the work.
        Error::check(unsafe { sys::cuGraphLaunch(self.0, stream.as_inner()) })
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: the handle is this value's own. The driver lets a launch in flight finish.
        unsafe { sys::cuGraphExecDestroy(self.0) };
    }
}

/// A description of work, which cannot be launched itself: `cudaGraph_t`.
struct Recording(CUgraph);

impl Recording {
    fn end(stream: &Stream) -> Result<Self> {
        let mut graph = null_mut();
        // SAFETY: the stream is alive, and `graph` can take a handle.
        Error::check(unsafe { sys::cuStreamEndCapture(stream.as_inner(), &mut graph) })?;
        Ok(Self(graph))
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        // SAFETY: the handle is this value's own, and a `Graph` made from it does not need it.
        unsafe { sys::cuGraphDestroy(self.0) };
    }
}
