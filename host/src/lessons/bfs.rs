//! How can threads search a graph, when nobody knows the work until it is found?

use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::bfs::LANES;
use launch::{Result, launch};

const BLOCK: u32 = 256;
/// `BothWays` pulls once the frontier has more than one vertex in this many.
const LARGE_FRONTIER: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Vertex,
    Frontier,
    BothWays,
}

/// How one level is found from the last.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    EveryVertex,
    Push,
    Pull,
}

impl Variant {
    fn way(self, frontier: usize, vertices: usize) -> Way {
        match self {
            Self::Vertex => Way::EveryVertex,
            Self::BothWays if frontier > vertices / LARGE_FRONTIER => Way::Pull,
            Self::Frontier | Self::BothWays => Way::Push,
        }
    }
}

/// Vertex `v` has `neighbours[starts[v]..starts[v + 1]]`.
pub struct Edges {
    starts: DeviceBuffer<u32>,
    neighbours: DeviceBuffer<u32>,
}

impl Edges {
    pub fn upload(starts: &[u32], neighbours: &[u32]) -> Result<Self> {
        Ok(Self {
            starts: DeviceBuffer::from_slice(starts)?,
            neighbours: DeviceBuffer::from_slice(neighbours)?,
        })
    }
}

/// What a search writes.
pub struct Search {
    levels: DeviceBuffer<u32>,
    /// The vertices reached, level after level. None enters twice, so it never has to be emptied.
    queue: DeviceBuffer<u32>,
    reached: DeviceBuffer<u32>,
}

impl Search {
    pub fn new(vertices: usize) -> Result<Self> {
        // SAFETY: the kernels write an element before anything reads it.
        let buffer = |length| unsafe { DeviceBuffer::uninitialized(length) };
        Ok(Self {
            levels: buffer(vertices)?,
            queue: buffer(vertices)?,
            reached: buffer(1)?,
        })
    }
}

/// Each vertex's distance from `source`, and the way that each launch took. In an undirected graph,
/// the `outgoing` edges are also the `incoming` ones.
pub fn search(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    [outgoing, incoming]: [&Edges; 2],
    source: u32,
) -> Result<(Vec<u32>, Vec<Way>)> {
    let mut search = Search::new(outgoing.starts.len() - 1)?;
    let ways = launch_levels(
        module,
        stream,
        variant,
        [outgoing, incoming],
        source,
        &mut search,
    )?;
    stream.synchronize()?;
    Ok((search.levels.as_host_vec()?, ways))
}

/// Launches a kernel for each level, and waits for each to learn what the next should be.
pub fn launch_levels(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    [outgoing, incoming]: [&Edges; 2],
    source: u32,
    search: &mut Search,
) -> Result<Vec<Way>> {
    let (levels, queue, reached) = (&search.levels, &search.queue, &search.reached);
    let vertices = levels.len();
    assert!((source as usize) < vertices && vertices * LANES <= 1 << 31);
    let blocks = |threads: usize| (threads as u32).div_ceil(BLOCK);
    let all = blocks(vertices);
    // SAFETY: there is a thread for each vertex, and the buffers are separate.
    unsafe {
        launch!(module.bfs_start<<<all, BLOCK, 0, stream>>>(source, levels, queue, reached))?
    };

    let (mut ways, mut first, mut end) = (Vec::new(), 0, 1);
    while first < end && end < vertices {
        let (level, frontier) = (ways.len() as u32, end - first);
        let way = variant.way(frontier, vertices);
        // SAFETY: the earlier levels are complete, `reached` holds `end`, and each grid has a
        // thread for each vertex or a warp for each of the frontier's.
        unsafe {
            match way {
                Way::EveryVertex => launch!(module.bfs_vertex<<<all, BLOCK, 0, stream>>>(
                    &outgoing.starts, &outgoing.neighbours, level, levels, reached,
                )),
                Way::Push => {
                    launch!(module.bfs_push<<<blocks(frontier * LANES), BLOCK, 0, stream>>>(
                        &outgoing.starts, &outgoing.neighbours, level, levels, reached, queue, first, end,
                    ))
                }
                Way::Pull => launch!(module.bfs_pull<<<all, BLOCK, 0, stream>>>(
                    &incoming.starts, &incoming.neighbours, level, levels, reached, queue,
                )),
            }?;
        }
        ways.push(way);
        stream.synchronize()?;
        (first, end) = (end, reached.as_host_vec()?[0] as usize);
    }
    Ok(ways)
}
