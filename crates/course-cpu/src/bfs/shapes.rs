//! Undirected graphs of two opposite kinds, with any number of vertices.

use course_sparse::{Direction, Graph};
use lab_verify::{cores, input};

/// The neighbours that a vertex of a small world has on average, before repeats are dropped.
pub const MEAN_DEGREE: usize = 16;
/// A hub's degree is at most about this many times the mean.
const SKEW: f64 = 128.0;
/// It is a prime above any count of vertices, so multiplying by it only reorders them.
const SCATTER: u64 = 2_654_435_761;

/// Like a social network: a few hubs, the greatest of which is vertex 0, and short paths. One vertex
/// in 16 has no edge.
pub fn small_world(vertices: usize) -> Graph {
    let connected = (vertices - vertices / 16) as f64;
    // Squaring crowds the ends of edges into the low ranks, and so the degrees follow a power law.
    let vertex = |word: u32| {
        let chance = f64::from(word) / 2_f64.powi(32);
        let rank = connected * chance * (1.0 + SKEW * chance) / (1.0 + SKEW);
        (rank as u64 * SCATTER % vertices as u64) as u32
    };
    let words = input::words(vertices * MEAN_DEGREE, 1);
    let edge = |i: usize| [vertex(words[2 * i]), vertex(words[2 * i + 1])];
    let edges = cores::tabulate(words.len() / 2, edge);
    drop(words);
    Graph::new(vertices, edges, Direction::Undirected)
}

/// Like a street map: each vertex has up to four neighbours, and vertex 0 is a corner.
pub fn grid(vertices: usize) -> Graph {
    let (count, width) = (vertices as u32, vertices.isqrt() as u32);
    let mut edges = Vec::with_capacity(2 * vertices);
    for v in 0..count {
        if v % width > 0 {
            edges.push([v - 1, v]);
        }
        if v >= width {
            edges.push([v - width, v]);
        }
    }
    Graph::new(vertices, edges, Direction::Undirected)
}
