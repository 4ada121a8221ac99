//! Undirected graphs of two opposite kinds, with any number of vertices.

use course_sparse::{Adjacency, Direction, Graph};
use lab_verify::{cores, input};

/// About how many neighbours a vertex of a small world has, on average.
pub const MEAN_DEGREE: usize = 16;
/// No vertex has more than this many times the least degree.
const SKEW: f64 = 256.0;

/// Like a social network: a few hubs, the greatest of which is vertex 0, and short paths. One vertex
/// in 16 has no edge.
///
/// Each vertex gets some loose ends, which are then joined in random pairs. So the odd edge is a
/// loop or a repeat.
pub fn small_world(vertices: usize) -> Graph {
    let (mut starts, mut owners) = (vec![0], Vec::with_capacity(vertices * MEAN_DEGREE));
    for (v, word) in (0..).zip(input::words(vertices, 1)) {
        let degree = degree(if v == 0 { 1 } else { word }).min(vertices - 1);
        owners.resize(owners.len() + degree, v);
        starts.push(owners.len() as u32);
    }
    let pairing = Pairing::new(owners.len() as u32);
    // Two passes, since loads that follow each other closely can wait for memory together.
    let mut neighbours = vec![0; owners.len()];
    cores::fill(&mut neighbours, 1, |first, part| {
        for (end, slot) in (first as u32..).zip(&mut *part) {
            *slot = pairing.partner(end);
        }
        for slot in part {
            *slot = owners[*slot as usize];
        }
    });
    Graph::undirected(Adjacency { starts, neighbours })
}

/// A power law: twice the degree is a quarter as likely to be reached. A small word makes a hub.
fn degree(word: u32) -> usize {
    const LEAST: f64 = 0.54 * MEAN_DEGREE as f64;
    if word.is_multiple_of(16) {
        return 0;
    }
    let chance = f64::from(word) / 2_f64.powi(32);
    (LEAST / (chance + 1.0 / (SKEW * SKEW)).sqrt()) as usize
}

/// Pairs the numbers below `count` by shuffling them and taking them two by two. The shuffle can be
/// undone, so any core can find any number's partner, with no table.
struct Pairing {
    count: u32,
    bits: u32,
}

impl Pairing {
    const FACTOR: u32 = 0x9e37_79b1;
    /// Their product wraps to 1.
    const INVERSE: u32 = 0x0e8b_2f51;

    fn new(count: u32) -> Self {
        let bits = count.next_power_of_two().ilog2().max(1);
        Self { count, bits }
    }

    /// If the count is odd, one number is its own partner.
    fn partner(&self, number: u32) -> u32 {
        match self.shuffle(number, Self::FACTOR) ^ 1 {
            place if place < self.count => self.shuffle(place, Self::INVERSE),
            _ => number,
        }
    }

    /// A fold undoes itself, and the steps read the same backwards, so the inverse factor undoes
    /// them all. They are repeated until the number is in range again.
    fn shuffle(&self, mut number: u32, factor: u32) -> u32 {
        let mask = u32::MAX >> (32 - self.bits);
        let fold = |number: u32| number ^ (number >> self.bits.div_ceil(2));
        loop {
            number = fold(number);
            for _ in 0..3 {
                number = fold(number.wrapping_mul(factor) & mask);
            }
            if number < self.count {
                return number;
            }
        }
    }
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
    Graph::new(vertices, &edges, Direction::Undirected)
}
