use course_sparse::Direction::{Directed, Undirected};
use course_sparse::Graph;

use crate::{assert_refused, edges};

#[test]
fn each_collection_gives_the_same_edges() {
    #[rustfmt::skip]
    let cases = [
        ("30 7\n7 500", None),
        ("# Directed graph (each unordered pair of nodes is saved once): a.txt\r\n# From\tTo\r\n30\t7\r\n7\t500\r\n", Some(Directed)),
        ("# Undirected graph: a.txt\n30\t7\n\n7\t500\n", Some(Undirected)),
        ("\u{feff}id_1,id_2\n30,7\n7,500\n,\n", None),
        ("\"from\";\"to\";\"weight\"\n\"30\";\"7\";0,5\n7;500;1\n", None),
        ("% asym positive\n% 2 3 3\n30 7 1\t1234567\n7 500 .5\t1234568\n", Some(Directed)),
        ("% sym unweighted\n30 7 \n7 500 \n", Some(Undirected)),
        ("30,7,-1,1.3e9\n7, 500, 4, 1.4e9\n", None),
    ];
    for (text, direction) in cases {
        let list = edges(text).unwrap();
        assert_eq!(list.ids, [7, 30, 500], "{text}");
        assert_eq!(list.edges, [[1, 0], [0, 2]], "{text}");
        assert_eq!(list.direction, direction, "{text}");
    }
}

#[test]
fn ids_may_take_64_bits() {
    let list = edges(format!("{} 0", u64::MAX)).unwrap();
    assert_eq!((list.vertex(u64::MAX), list.vertex(1)), (Some(1), None));
}

#[test]
fn a_matrix_is_a_graph_with_ids_from_one() {
    for (symmetry, direction) in [("general", Directed), ("symmetric", Undirected)] {
        let text = format!("%MatrixMarket matrix coordinate pattern {symmetry}\n3 3 1\n3 1\n");
        let list = edges(text).unwrap();
        assert_eq!((list.ids, list.edges[0]), (vec![1, 2, 3], [2, 0]));
        assert_eq!(list.direction, Some(direction));
    }
}

#[test]
fn a_graph_takes_a_matrix_whatever_its_values() {
    let read = |rest: &str| edges(format!("%%MatrixMarket matrix {}", rest.replace('|', "\n")));
    for (rest, symmetry) in [
        ("coordinate real general|2 2 1|2 1 1e300", "general"),
        ("coordinate real general|2 2 1|2 1 NaN", "general"),
        ("coordinate complex general|2 2 1|2 1 1.5 -2D300", "general"),
        ("coordinate complex hermitian|2 2 1|2 1 0 1", "symmetric"),
        ("array real general|2 2|0|1e-300|0|0", "general"),
        ("array complex hermitian|2 2|0 0|0 1|0 0", "symmetric"),
    ] {
        let pattern = read(&format!("coordinate pattern {symmetry}|2 2 1|2 1")).unwrap();
        assert_eq!(read(rest), Ok(pattern), "{rest}");
    }
    assert_refused(read("coordinate complex general|2 2 1|2 1 5"), "two parts");
    assert_refused(read("coordinate real general|2 2 1|2 1 x"), "not a number");
}

#[test]
fn loops_and_repeats_are_dropped() {
    let edges = [[0, 2], [1, 1], [0, 1], [0, 2], [2, 0]];
    let directed = Graph::new(4, &edges, Directed);
    assert_eq!(directed.outgoing.starts, [0, 2, 2, 3, 3]);
    assert_eq!(directed.outgoing.neighbours, [1, 2, 0]);
    assert_eq!(directed.incoming().neighbours, [2, 0, 0]);
    let undirected = Graph::new(4, &edges, Undirected);
    assert_eq!(undirected.incoming().neighbours, [1, 2, 0, 0]);
    assert_eq!((directed.edges(), undirected.edges()), (3, 2));
}

#[test]
fn a_bad_list_is_refused_with_its_line() {
    #[rustfmt::skip]
    let cases = [
        ("1 2\n3\n", "line 2: an edge begins with two ids"),
        ("1 2\n\n-3 4\n", "line 3"),
        ("1.5 2.5\n1 2\n", "line 1"),
        ("30,\"1,412\"\n", "line 1"),
        ("1,,2\n", "line 1"),
        (",from,to\n0,1,2\n", "line 1"),
        ("ann bob\nbob eve\n", "line 2"),
        ("18446744073709551616 1\n", "line 1"),
        ("% bip unweighted\n1 1\n", "line 1: the graph is bipartite"),
        ("# nothing\n", "no edges"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 3 0\n", "2 by 3"),
    ];
    for (text, cause) in cases {
        assert_refused(edges(text), cause);
    }
}
