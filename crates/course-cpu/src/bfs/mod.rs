//! Breadth-first search with one queue, and what can be counted from its result.

pub mod shapes;

use course_sparse::Graph;
use kernels::bfs::UNREACHED;

/// Each vertex's distance from `source`.
pub fn levels(graph: &Graph, source: usize) -> Vec<u32> {
    let mut levels = vec![UNREACHED; graph.vertices()];
    levels[source] = 0;
    let (mut queue, mut next) = (vec![source as u32], 0);
    while let Some(&v) = queue.get(next) {
        next += 1;
        for &w in graph.outgoing.of(v as usize) {
            if levels[w as usize] == UNREACHED {
                levels[w as usize] = levels[v as usize] + 1;
                queue.push(w);
            }
        }
    }
    levels
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Frontier {
    pub vertices: usize,
    /// The edges that leave them, all of which a push examines.
    pub edges: usize,
}

/// What each level holds.
pub fn frontiers(graph: &Graph, levels: &[u32]) -> Vec<Frontier> {
    let mut frontiers = Vec::new();
    for (v, &level) in levels.iter().enumerate() {
        if level != UNREACHED {
            let level = level as usize;
            frontiers.resize(frontiers.len().max(level + 1), Frontier::default());
            frontiers[level].vertices += 1;
            frontiers[level].edges += graph.outgoing.of(v).len();
        }
    }
    frontiers
}

/// How many edges a pull from `level` examines. Each later vertex stops at its first from there.
pub fn edges_pulled(graph: &Graph, levels: &[u32], level: u32) -> usize {
    let mut edges = 0;
    for w in (0..levels.len()).filter(|&w| levels[w] > level) {
        let incoming = graph.incoming().of(w);
        let found = incoming.iter().position(|&v| levels[v as usize] == level);
        edges += found.map_or(incoming.len(), |place| place + 1);
    }
    edges
}

/// The first of the vertices of `level`.
pub fn first_of(levels: &[u32], level: u32) -> Option<usize> {
    levels.iter().position(|&it| it == level)
}

pub fn first_difference(levels: &[u32], expected: &[u32]) -> Option<usize> {
    levels.iter().zip(expected).position(|(a, b)| a != b)
}

#[cfg(test)]
mod tests {
    use course_sparse::{Direction, Graph};

    use super::{UNREACHED, edges_pulled, frontiers, levels, shapes};

    #[test]
    fn a_small_search_agrees_with_one_by_hand() {
        let edges = [[0, 1], [0, 2], [1, 3], [2, 3], [4, 0], [4, 3]];
        let graph = Graph::new(5, &edges, Direction::Directed);
        let levels = levels(&graph, 0);
        assert_eq!(levels, [0, 1, 1, 2, UNREACHED]);
        let pushed = frontiers(&graph, &levels).into_iter().map(|it| it.edges);
        assert!(pushed.eq([2, 2, 0]));
        let pulled = [0, 1, 2].map(|level| edges_pulled(&graph, &levels, level));
        assert_eq!(pulled, [5, 1, 0]);
    }

    #[test]
    fn a_small_world_is_shallow_and_has_hubs_and_strays() {
        let graph = shapes::small_world(4096);
        let levels = levels(&graph, 0);
        assert!(frontiers(&graph, &levels).len() < 7 && levels.contains(&UNREACHED));
        assert!(graph.outgoing.of(0).len() > 20 * shapes::MEAN_DEGREE);
        assert_eq!(graph, shapes::small_world(4096));
    }

    #[test]
    fn a_small_world_lists_each_edge_at_both_ends() {
        for vertices in [1, 2, 3, 33, 259, 1000] {
            let edges = shapes::small_world(vertices).outgoing;
            let count =
                |v: usize, w: usize| edges.of(v).iter().filter(|&&it| it == w as u32).count();
            for v in 0..vertices {
                assert!(
                    (edges.of(v).iter()).all(|&w| count(v, w as usize) == count(w as usize, v))
                );
            }
        }
    }

    #[test]
    fn a_grid_may_end_within_a_row() {
        assert_eq!(levels(&shapes::grid(8), 0), [0, 1, 1, 2, 2, 3, 3, 4]);
    }
}
