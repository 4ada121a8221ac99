//! A graph as each vertex's list of neighbours, made from a list of edges on every core.

use std::mem;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use lab_verify::cores;

/// With a warp for each vertex, a thread's number still fits in a `u32`.
pub const MOST_VERTICES: usize = 1 << 26;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    /// An edge leads from its first vertex to its second.
    Directed,
    /// An edge leads both ways.
    Undirected,
}

/// A CSR matrix with no values: vertex `v` has `neighbours[starts[v]..starts[v + 1]]`, ascending.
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
    pub fn new(vertices: usize, mut edges: Vec<[u32; 2]>, direction: Direction) -> Self {
        assert!(vertices <= MOST_VERTICES && edges.len() < 1 << 31);
        let mut from_ends = |ends| Adjacency::new(vertices, &mut edges, ends);
        let (outgoing, incoming) = match direction {
            Direction::Directed => (from_ends(&[0]), Some(from_ends(&[1]))),
            Direction::Undirected => (from_ends(&[0, 1]), None),
        };
        Self { outgoing, incoming }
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

    /// Lists each edge at each of these `ends` of it. This is a counting sort.
    fn new(vertices: usize, edges: &mut [[u32; 2]], ends: &[usize]) -> Self {
        let mut places = counters(vertices);
        for_each_end(edges, ends, &|vertex, _| {
            places[vertex].fetch_add(1, Relaxed);
        });
        let mut total = 0;
        for place in &mut places {
            total += mem::replace(place.get_mut(), total);
        }
        let slots = counters(total as usize);
        for_each_end(edges, ends, &|vertex, neighbour| {
            slots[places[vertex].fetch_add(1, Relaxed) as usize].store(neighbour, Relaxed);
        });
        let slots = slots.into_iter().map(AtomicU32::into_inner).collect();
        Self::sorted(slots, &places)
    }

    /// Sorting undoes the chance order in which the cores filled the `slots`, and finds repeats.
    fn sorted(mut slots: Vec<u32>, list_ends: &[AtomicU32]) -> Self {
        let mut lists = Vec::with_capacity(list_ends.len());
        let (mut rest, mut start) = (&mut slots[..], 0);
        for end in list_ends {
            let end = end.load(Relaxed);
            let (list, after) = rest.split_at_mut((end - start) as usize);
            lists.push(list);
            (rest, start) = (after, end);
        }
        cores::fill(&mut lists, 1, |_, lists| {
            lists.iter_mut().for_each(|list| list.sort_unstable());
        });

        let (mut starts, mut neighbours) = (vec![0], Vec::with_capacity(start as usize));
        for list in lists {
            for (i, &neighbour) in list.iter().enumerate() {
                if i == 0 || neighbour != list[i - 1] {
                    neighbours.push(neighbour);
                }
            }
            starts.push(neighbours.len() as u32);
        }
        Self { starts, neighbours }
    }
}

fn counters(count: usize) -> Vec<AtomicU32> {
    (0..count).map(|_| AtomicU32::new(0)).collect()
}

/// Calls `visit(vertex, neighbour)` for those `ends` of each edge that is no loop, on every core.
fn for_each_end(edges: &mut [[u32; 2]], ends: &[usize], visit: &(dyn Fn(usize, u32) + Sync)) {
    cores::fill(edges, 1, |_, edges| {
        for edge in edges.iter().filter(|edge| edge[0] != edge[1]) {
            for &end in ends {
                visit(edge[end] as usize, edge[1 - end]);
            }
        }
    });
}
