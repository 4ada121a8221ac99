//! The graph to search and where to start, as the options ask.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use course_cpu::bfs::shapes;
use course_sparse::{Direction, Graph, MOST_VERTICES, edge_list};

use crate::lessons::bfs::Variant;
use crate::{Error, Lab, Result, format};

#[derive(Args)]
pub struct Options {
    /// Search a square grid, which has many small levels, instead of a graph with hubs
    #[arg(long, conflicts_with = "input")]
    grid: bool,
    /// Search this edge list or Matrix Market file, which may be gzipped
    #[arg(long, value_name = "FILE", conflicts_with = "size")]
    input: Option<PathBuf>,
    /// Which way the file's edges lead [default: as the file says, or else undirected]
    #[arg(long, requires = "input", conflicts_with_all = ["size", "grid"])]
    edges: Option<Edges>,
    /// The id of the vertex to start from [default: 0; in a file, the one with the most edges]
    #[arg(long, value_name = "ID")]
    source: Option<u64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Edges {
    /// From the first id to the second
    Directed,
    /// Both ways
    Undirected,
}

pub struct Problem {
    pub graph: Graph,
    pub source: usize,
    pub file: Option<File>,
}

/// What is known of a graph that came from a file.
pub struct File {
    ids: Vec<u64>,
    pub direction: &'static str,
    /// A sentence on how the direction was settled.
    pub decision: String,
}

impl Problem {
    pub fn new(options: &Options, lab: &mut Lab<Variant>) -> Result<Self> {
        match &options.input {
            Some(path) => Self::read(path, options, lab),
            None => Self::generate(options, lab),
        }
    }

    /// The name by which the user knows a vertex.
    pub fn id(&self, vertex: usize) -> u64 {
        (self.file.as_ref()).map_or(vertex as u64, |file| file.ids[vertex])
    }

    fn generate(options: &Options, lab: &mut Lab<Variant>) -> Result<Self> {
        let vertices = lab.size();
        if vertices > MOST_VERTICES {
            let most = format::count(MOST_VERTICES);
            let cause = format!("a graph has at most {most} vertices: try a smaller --size");
            return Err(Error::Input(cause));
        }
        let source = options.source.unwrap_or(0);
        if source >= vertices as u64 {
            return Err(no_such_source(source, 0, vertices as u64 - 1));
        }
        let (shape, degree): (fn(usize) -> Graph, _) = match options.grid {
            true => (shapes::grid, 4),
            false => (shapes::small_world, shapes::MEAN_DEGREE),
        };
        lab.require_memory(device_bytes(vertices, vertices * degree / 2))?;
        Ok(Self {
            graph: shape(vertices),
            source: source as usize,
            file: None,
        })
    }

    fn read(path: &Path, options: &Options, lab: &Lab<Variant>) -> Result<Self> {
        let list = edge_list::read(path).map_err(Error::Input)?;
        let vertices = list.ids.len();
        lab.require_memory_or(device_bytes(vertices, list.edges.len()), "a smaller file")?;
        let missing = |id| no_such_source(id, list.ids[0], list.ids[vertices - 1]);
        let source = (options
            .source
            .map(|id| list.vertex(id).ok_or_else(|| missing(id))))
        .transpose()?;

        let (direction, reason) = match (options.edges, list.direction) {
            (Some(Edges::Directed), _) => (Direction::Directed, "as --edges asks"),
            (Some(Edges::Undirected), _) => (Direction::Undirected, "as --edges asks"),
            (None, Some(stated)) => (stated, "as the file says"),
            (None, None) => (Direction::Undirected, "since the file does not say"),
        };
        let (name, other) = match direction {
            Direction::Directed => ("directed", "undirected"),
            Direction::Undirected => ("undirected", "directed"),
        };
        let (graph, ids) = list.into_graph(direction);
        Ok(Self {
            source: source.unwrap_or_else(|| graph.busiest_vertex()),
            graph,
            file: Some(File {
                ids,
                direction: name,
                decision: format!(
                    "The edges are taken as {name}, {reason}; the other choice is --edges {other}. \
                     Loops and repeated edges are dropped."
                ),
            }),
        })
    }
}

/// An edge is listed at both ends. A vertex has a level, a place in the queue and up to two starts.
fn device_bytes(vertices: usize, edges: usize) -> usize {
    (4 * vertices + 2 * edges) * size_of::<u32>()
}

fn no_such_source(id: u64, least: u64, greatest: u64) -> Error {
    Error::Input(format!(
        "--source: no vertex has the id {id}; the least is {least}, and the greatest {greatest}"
    ))
}
