//! Graphs: captured from streams, instantiated and launched.

use std::ffi::c_char;

use cuda_api::{Handle, status};

use crate::capture::RELAXED;
use crate::error::{Error, Result, require, require_among};
use crate::objects::new_handle;
use crate::pointer::Pointer;
use crate::resources::{ExecutableGraph, Graph};
use crate::state::{Driver, Queued};
use crate::stream_order::Clock;
use crate::work::Work;

impl Driver {
    pub fn cuStreamBeginCapture_v2(&mut self, stream: Handle, mode: u32) -> Result {
        require_among("CUstreamCaptureMode", mode, 0..=RELAXED)?;
        let route = self.find_route(stream)?;
        if route.is_default() {
            return Err(Error::new(
                status::STREAM_CAPTURE_UNSUPPORTED,
                "the default stream cannot be captured; create a stream for the capture",
            ));
        }
        if self.captures.of_stream(route.stream).is_some() {
            return Err(Error::new(
                status::ILLEGAL_STATE,
                "the stream is being captured already",
            ));
        }
        self.captures.begin(new_handle(), route, mode);
        Ok(())
    }

    pub fn cuStreamIsCapturing(&mut self, stream: Handle, state: Pointer<u32>) -> Result {
        let route = self.find_route(stream)?;
        // `CUstreamCaptureStatus`: none, active or invalidated.
        state.write(match self.captures.of_stream(route.stream) {
            None => 0,
            Some(capture) => 1 + u32::from(capture.spoilt_by.is_some()),
        })
    }

    pub fn cuStreamEndCapture(&mut self, stream: Handle, graph: Pointer<Handle>) -> Result {
        let route = self.find_route(stream)?;
        graph.offer(Handle::NULL)?;
        let id = match self.captures.of_stream(route.stream) {
            Some(capture) if capture.origin.stream != route.stream => {
                return Err(capture.spoil(
                    status::STREAM_CAPTURE_UNMATCHED,
                    "a capture must end in the stream that it began in, and this one only joined it",
                ));
            }
            capture => capture.map(|capture| capture.id),
        };
        let capture = id.and_then(|id| self.captures.take(id)).ok_or_else(|| {
            Error::new(
                status::ILLEGAL_STATE,
                "the stream is not being captured; call `cuStreamBeginCapture` first",
            )
        })?;
        let nodes = capture.finish()?;
        let handles = nodes.iter().map(|_| new_handle()).collect();
        graph.offer(self.graphs.add(route.context, Graph { nodes, handles }))
    }

    pub fn cuGraphGetNodes(
        &mut self,
        graph: Handle,
        nodes: Pointer<Handle>,
        count: Pointer<usize>,
    ) -> Result {
        let handles = &self.graphs.get(graph).map_err(Error::about_value)?.handles;
        if nodes.is_null() {
            return count.write(handles.len());
        }
        let room = count.read()?;
        for index in 0..room {
            nodes
                .at(index)
                .write(handles.get(index).copied().unwrap_or_default())?;
        }
        count.write(room.min(handles.len()))
    }

    pub fn cuGraphNodeGetType(&mut self, node: Handle, node_type: Pointer<u32>) -> Result {
        let mut nodes =
            (self.graphs.iter()).flat_map(|(_, graph)| graph.handles.iter().zip(&graph.nodes));
        let (_, node) = (nodes.find(|(handle, _)| **handle == node))
            .ok_or_else(|| Error::invalid("the handle is not that of a node of a live graph"))?;
        // `CUgraphNodeType`
        node_type.write(match *node.work {
            Work::Kernel(_) => 0,
            Work::Copy(_) => 1,
            Work::Fill(_) => 2,
            Work::Host(_) => 3,
            Work::Record(_) => 7,
            Work::Free(_) => 11,
        })
    }

    pub fn cuGraphDestroy(&mut self, graph: Handle) -> Result {
        self.graphs
            .remove(graph)
            .map(drop)
            .map_err(Error::about_value)
    }

    pub fn cuGraphInstantiateWithFlags(
        &mut self,
        executable: Pointer<Handle>,
        graph: Handle,
        flags: u64,
    ) -> Result {
        require(
            flags < 16,
            format_args!("{flags:#x} is not a set of `CUgraphInstantiate_flags`"),
        )?;
        let nodes = self
            .graphs
            .get(graph)
            .map_err(Error::about_value)?
            .nodes
            .clone();
        let (context, finished) = (self.graphs.owner(graph)?, Clock::default());
        executable.write(
            self.executables
                .add(context, ExecutableGraph { nodes, finished }),
        )
    }

    pub fn cuGraphInstantiate_v2(
        &mut self,
        executable: Pointer<Handle>,
        graph: Handle,
        _failed_node: Pointer<Handle>,
        _log: Pointer<c_char>,
        _log_bytes: usize,
    ) -> Result {
        self.cuGraphInstantiateWithFlags(executable, graph, 0)
    }

    pub fn cuGraphUpload(&mut self, executable: Handle, stream: Handle) -> Result {
        self.executables
            .get(executable)
            .map_err(Error::about_value)?;
        self.route(stream).map(drop)
    }

    pub fn cuGraphLaunch(&mut self, executable: Handle, stream: Handle) -> Result {
        let route = self.route(stream)?;
        (self.captures).forbid_in_stream(
            route,
            "a graph cannot be launched into a stream that is being captured",
        )?;
        let graph = self
            .executables
            .get(executable)
            .map_err(Error::about_value)?;
        let mut start = self.order.frontier(route);
        start.join(&graph.finished);

        let mut end = start.clone();
        let mut work: Vec<Queued> = Vec::new();
        for node in &graph.nodes {
            let mut clock = start.clone();
            for &earlier in &node.after {
                clock.join(&work[earlier].position.clock);
            }
            let position = clock.then((route.stream, node.branch));
            end.join(&position.clock);
            work.push(Queued::new(route, position, node.work.clone()));
        }
        graph.finished = end.clone();
        self.order.stream_waits(route, &end);
        self.enqueue(work, &end)
    }

    pub fn cuGraphExecDestroy(&mut self, executable: Handle) -> Result {
        self.executables
            .remove(executable)
            .map(drop)
            .map_err(Error::about_value)
    }
}
