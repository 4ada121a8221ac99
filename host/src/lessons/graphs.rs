//! What does a launch cost, when each of a thousand small steps needs all of the one before?

use std::mem::swap;

use cust::prelude::{DeviceBuffer, Module, Stream};
use cust_ext::{Graph, launch_cooperative, most_cooperative_blocks};
use launch::{Result, launch};

const BLOCK: u32 = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Launches,
    Graph,
    Cooperative,
}

/// What `values` become after so many `steps`.
pub fn iterate(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    values: &[u32],
    steps: u32,
) -> Result<Vec<u32>> {
    let mut iteration = Iteration::new(module, stream, variant, values, steps)?;
    iteration.launch()?;
    stream.synchronize()?;
    let last = match steps % 2 {
        0 => &iteration.even,
        _ => &iteration.odd,
    };
    Ok(last.as_host_vec()?)
}

/// All the steps, ready to be launched as often as needed.
pub struct Iteration<'a> {
    module: &'a Module,
    stream: &'a Stream,
    variant: Variant,
    steps: u32,
    graph: Option<Graph>,
    /// The values after an even number of steps, and after an odd number.
    even: DeviceBuffer<u32>,
    odd: DeviceBuffer<u32>,
}

impl<'a> Iteration<'a> {
    pub fn new(
        module: &'a Module,
        stream: &'a Stream,
        variant: Variant,
        values: &[u32],
        steps: u32,
    ) -> Result<Self> {
        assert!(values.len() < 1 << 31);
        let mut iteration = Self {
            module,
            stream,
            variant,
            steps,
            graph: None,
            even: DeviceBuffer::from_slice(values)?,
            // SAFETY: the first step writes every element before the second reads any.
            odd: unsafe { DeviceBuffer::uninitialized(values.len())? },
        };
        if variant == Variant::Graph {
            iteration.graph = Some(iteration.capture()?);
        }
        Ok(iteration)
    }

    /// Records a launch for each step, and runs none of them.
    pub fn capture(&self) -> Result<Graph> {
        Graph::capture(self.stream, || self.launch_each_step())
    }

    /// Queues all the steps.
    pub fn launch(&mut self) -> Result<()> {
        match (&self.graph, self.variant) {
            // SAFETY: the module and the buffers that it was recorded with are still those of `self`.
            (Some(graph), _) => unsafe { graph.launch(self.stream) },
            (None, Variant::Cooperative) => self.launch_one_kernel(),
            (None, _) => self.launch_each_step(),
        }
    }

    fn launch_each_step(&self) -> Result<()> {
        let (stream, grid) = (self.stream, self.blocks());
        let step = self.module.get_function("graphs_step")?;
        let (mut now, mut next) = (&self.even, &self.odd);
        for _ in 0..self.steps {
            // SAFETY: the buffers are separate and of one length, which the grid just covers.
            unsafe { launch!(step<<<grid, BLOCK, 0, stream>>>(now, next))? };
            swap(&mut now, &mut next);
        }
        Ok(())
    }

    fn launch_one_kernel(&self) -> Result<()> {
        let (stream, even, odd) = (self.stream, &self.even, &self.odd);
        let all_steps = self.module.get_function("graphs_all_steps")?;
        let most = most_cooperative_blocks(&all_steps, BLOCK, 0)?;
        let grid = self.blocks().min(most);
        // SAFETY: the launch is cooperative, and the buffers are separate and of one length.
        unsafe { launch_cooperative!(all_steps<<<grid, BLOCK, 0, stream>>>(even, odd, self.steps)) }
    }

    /// Enough for a thread for each element.
    fn blocks(&self) -> u32 {
        (self.even.len() as u32).div_ceil(BLOCK)
    }
}
