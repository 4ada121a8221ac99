//! A graph as each vertex's list of neighbours.

/// With a warp for each vertex, a thread's number still fits in a `u32`.
pub const MOST_VERTICES: usize = 1 << 26;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    /// An edge leads from its first vertex to its second.
    Directed,
    /// An edge leads both ways.
    Undirected,
}

/// A CSR matrix with no values: vertex `v` has `neighbours[starts[v]..starts[v + 1]]`.
#[derive(Debug, PartialEq)]
pub struct Adjacency {
    pub starts: Vec<u32>,
    pub neighbours: Vec<u32>,
}

#[derive(Debug, PartialEq)]
pub struct Graph {
    pub outgoing: Adjacency,
    /// An undirected graph's are its outgoing ones.
    incoming: Option<Adjacency>,
}

impl Graph {
    /// Loops and repeated edges are dropped, since no path is the shorter for them.
    pub fn new(vertices: usize, edges: &[[u32; 2]], direction: Direction) -> Self {
        assert!(vertices <= MOST_VERTICES && edges.len() < 1 << 31);
        let from_ends = |ends| Adjacency::new(vertices, edges, ends);
        match direction {
            Direction::Undirected => Self::undirected(from_ends(&[0, 1])),
            Direction::Directed => Self {
                outgoing: from_ends(&[0]),
                incoming: Some(from_ends(&[1])),
            },
        }
    }

    /// Each edge must be listed at both of its ends.
    pub fn undirected(edges: Adjacency) -> Self {
        Self {
            outgoing: edges,
            incoming: None,
        }
    }

    pub fn vertices(&self) -> usize {
        self.outgoing.starts.len() - 1
    }

    /// An undirected edge counts once.
    pub fn edges(&self) -> usize {
        self.outgoing.neighbours.len() / self.listings_of_an_edge()
    }

    /// How many times an edge appears among the outgoing ones.
    pub fn listings_of_an_edge(&self) -> usize {
        if self.is_directed() { 1 } else { 2 }
    }

    pub fn is_directed(&self) -> bool {
        self.incoming.is_some()
    }

    pub fn incoming(&self) -> &Adjacency {
        self.incoming.as_ref().unwrap_or(&self.outgoing)
    }

    /// The first of the vertices with the most outgoing edges.
    pub fn busiest_vertex(&self) -> usize {
        let degree = |&vertex: &usize| self.outgoing.of(vertex).len();
        (0..self.vertices()).rev().max_by_key(degree).unwrap_or(0)
    }
}

impl Adjacency {
    #[inline]
    pub fn of(&self, vertex: usize) -> &[u32] {
        &self.neighbours[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }

    /// Lists each edge at each of these `ends` of it.
    fn new(vertices: usize, edges: &[[u32; 2]], ends: &[usize]) -> Self {
        // A key holds a vertex above its neighbour.
        let mut keys = Vec::with_capacity(edges.len() * ends.len());
        for edge in edges.iter().filter(|edge| edge[0] != edge[1]) {
            for &end in ends {
                keys.push(u64::from(edge[end]) << 32 | u64::from(edge[1 - end]));
            }
        }
        keys.sort_unstable();
        keys.dedup();
        Self {
            starts: starts(&keys, vertices),
            neighbours: keys.iter().map(|&key| key as u32).collect(),
        }
    }
}

fn starts(keys: &[u64], vertices: usize) -> Vec<u32> {
    let mut starts = vec![0; vertices + 1];
    for key in keys {
        starts[(key >> 32) as usize + 1] += 1;
    }
    for vertex in 0..vertices {
        starts[vertex + 1] += starts[vertex];
    }
    starts
}
