//! The facts and options of `bfs` and `graphs`.

use std::fmt::Write;

use serde_json::Value;

use crate::support::{Invocation, warplab};

/// Vertex 900 leads to 5, and on to 70. Vertex 41 only leads to 900.
const EDGES: &str = "900\t5\n5\t70\n41\t900\n5\t70\n70\t70\n";

fn search(edges: &str, options: &str) -> Invocation {
    warplab(&format!("bfs --input edges.txt {options}")).with_file("edges.txt", edges.as_bytes())
}

fn count(run: &Value, column: &str) -> usize {
    let text = run["details"][column].as_str().unwrap();
    text.replace(',', "").parse().unwrap()
}

#[test]
fn a_search_is_free_of_races_at_any_size() {
    for options in ["1", "2", "33", "259 --source 258", "35 --grid"] {
        let outcome = warplab(&format!("bfs --size {options} --device sim --check --json"));
        assert_eq!(outcome.exits(0).verified_runs().len(), 3);
    }
}

#[test]
fn only_the_order_of_the_queue_depends_on_the_schedule() {
    let run = |options| {
        warplab(&format!(
            "bfs --size 100 --device sim --schedules 3 {options} --json"
        ))
    };
    run("--variant vertex").exits(0).verified_runs();
    let runs = run("--allow order-dependent").exits(0).verified_runs();
    for warning in runs[1..]
        .iter()
        .flat_map(|run| run["warnings"].as_array().unwrap())
    {
        assert!(
            warning["message"].as_str().unwrap().contains("`queue`"),
            "{warning}"
        );
    }
}

#[test]
fn a_queue_saves_vertices_and_pulling_saves_edges() {
    let grid = warplab("bfs --grid --size 400 --json").exits(0);
    let grid = grid.verified_runs();
    assert_eq!(count(&grid[0], "levels"), 39);
    assert_eq!(count(&grid[0], "vertices examined"), 38 * 400);
    assert_eq!(count(&grid[1], "vertices examined"), 399);
    assert_eq!(count(&grid[2], "pulls"), 0);
    let hubs = warplab("bfs --size 1000 --json").exits(0).verified_runs();
    assert!(2 * count(&hubs[2], "edges examined") < count(&hubs[1], "edges examined"));
}

#[test]
fn direction_comes_from_the_option_or_else_the_file() {
    let stated = format!("# Directed graph\n{EDGES}");
    for (edges, option, direction, reached) in [
        (EDGES, "", "undirected", 4),
        (EDGES, "--edges directed", "directed", 3),
        (&stated, "", "directed", 3),
        (&stated, "--edges undirected", "undirected", 4),
    ] {
        let outcome = search(edges, &format!("--source 900 --json {option}")).exits(0);
        for run in outcome.verified_runs() {
            assert_eq!(run["answer"], reached);
            assert_eq!(run["details"]["edges"], direction);
        }
    }
}

#[test]
fn vertices_go_by_the_ids_in_the_file() {
    let said = search(EDGES, "--source 41").exits(0).stdout;
    let said = said.replace('\n', " ");
    assert!(said.contains("than vertex 70, at level 3"), "{said}");
    assert!(said.contains("the file does not say"), "{said}");
    let missing = search(EDGES, "--source 2").exits(2);
    missing.complains(&["no vertex has the id 2"]);
    search("1 2\n3\n", "").exits(2).complains(&["line 2"]);
}

#[test]
fn a_search_that_would_take_too_long_is_refused_or_skipped() {
    let mut path = String::new();
    (0..10_000).for_each(|v| writeln!(path, "{v} {}", v + 1).unwrap());
    let refused = search(&path, "--source 0 --device sim").exits(2);
    refused.complains(&["10,001 levels"]);
    let skipped = search(&path, "--source 5000 --device sim --variant vertex --json").exits(0);
    let reason = &skipped.json()["skipped"][0]["reason"];
    assert!(reason.as_str().unwrap().contains("5,001 levels"));
    let too_large = warplab("bfs --size 2^27").exits(2);
    too_large.complains(&["67,108,864"]);
}

#[test]
fn steps_may_be_odd_or_even_and_outgrow_a_cooperative_grid() {
    for (size, steps) in [(1, 1), (259, 4), (20_000, 3)] {
        let options = format!("--size {size} --steps {steps} --device sim --check --json");
        let outcome = warplab(&format!("graphs {options}")).exits(0);
        assert_eq!(outcome.verified_runs().len(), 3);
    }
}

#[test]
fn more_steps_than_the_cpu_can_check_are_refused() {
    warplab("graphs --size 2^20 --steps 10000")
        .exits(2)
        .complains(&["--steps is at most"]);
}

#[test]
fn an_estimate_that_misses_the_lesson_says_what_it_leaves_out() {
    let omission = "They leave out the host's calls";
    let command = "graphs --size 64 --steps 2 --device sim";
    let says = |command: &str| {
        let said = warplab(command).exits(0).stdout;
        said.replace('\n', " ").contains(omission)
    };
    assert!(says(&format!("{command} --estimate h200")));
    assert!(!says(command) && !says("vector-add --device sim --estimate h200"));
    let json = warplab(&format!("{command} --estimate h200 --json")).exits(0);
    assert_eq!(json.complains(&[omission]).verified_runs().len(), 3);
}
