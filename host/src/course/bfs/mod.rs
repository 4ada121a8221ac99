//! Runs [`lessons::bfs`](crate::lessons::bfs).

mod problem;

use clap::Args;
use course_cpu::bfs::{self as cpu, Frontier};
use course_sparse::{Adjacency, Graph};
use cust::prelude::{Module, Stream, StreamFlags};

use self::problem::{Options, Problem};
use crate::lessons::bfs::{Edges, Search, Variant, Way, launch_levels, search};
use crate::verify::Verdict;
use crate::{Error, Lab, Lesson, Result, Size, format, variants, verify};

const PTX: &str = include_str!("../../../../kernels/ptx/bfs.ptx");

#[derive(Args)]
pub struct Bfs {
    #[command(flatten)]
    options: Options,
}

variants!(Variant {
    Vertex as "vertex": "At every level, a thread for each vertex asks whether it is in the frontier",
    Frontier as "frontier": "A queue holds the frontier, and only its vertices get a warp",
    BothWays as "both-ways": "While the frontier is large, unreached vertices look for it instead",
});

impl Lesson for Bfs {
    const NAME: &str = "bfs";
    const QUESTION: &str =
        "How can threads search a graph, when nobody knows the work until it is found?";
    const SIZE: Size = Size::Count {
        of: "vertices",
        gpu: 1 << 22,
        sim: 1 << 13,
    };
    const EXAMPLE: Option<&str> = Some("--grid");
    // Much of the time is the host's wait at each level, which an estimate of kernels leaves out.
    const IS_ESTIMATED: bool = false;
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let problem = Problem::new(&self.options, lab)?;
        let (graph, source) = (&problem.graph, problem.source as u32);
        let expected = lab.reference(|| cpu::levels(graph, problem.source));
        let frontiers = cpu::frontiers(graph, &expected);
        refuse_if_too_deep(lab, frontiers.len())?;
        let reached: usize = frontiers.iter().map(|it| it.vertices).sum();
        // As in Graph500, these count whether or not a search examines them.
        let traversed =
            frontiers.iter().map(|it| it.edges).sum::<usize>() / graph.listings_of_an_edge();

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        let upload = |edges: &Adjacency| Edges::upload(&edges.starts, &edges.neighbours);
        let outgoing = upload(&graph.outgoing)?;
        let incoming = (graph.is_directed().then(|| upload(graph.incoming()))).transpose()?;
        let edges = [&outgoing, incoming.as_ref().unwrap_or(&outgoing)];

        for variant in lab.variants() {
            if variant == Variant::Vertex
                && let Some(reason) = too_many_threads(lab, graph, frontiers.len())
            {
                lab.skip(variant, reason);
                continue;
            }
            let (levels, ways) = search(&module, &stream, variant, edges, source)?;
            // The host's wait and read at each level fall between the two events, so they count.
            let time = lab.time_again(
                &stream,
                || Search::new(graph.vertices()),
                |search| launch_levels(&module, &stream, variant, edges, source, search).map(drop),
            )?;
            let (vertices, edges) = examined(graph, &expected, &frontiers, &ways);
            let pulls = ways.iter().filter(|&&way| way == Way::Pull).count();
            let rate = traversed as f64 / time.seconds() / 1e9;
            let run = lab.record(variant, time, check(&problem, &levels, &expected));
            run.gpu_column("GTEPS", format::measurement(rate))
                .column("levels", format::count(frontiers.len()))
                .column("pulls", pulls)
                .column("vertices examined", format::count(vertices))
                .column("edges examined", format::count(edges))
                .answer(reached);
            if let Some(file) = &problem.file {
                run.column("edges", file.direction);
            }
        }

        if let Some(file) = &problem.file {
            lab.remark(&file.decision);
        }
        lab.remark(summary(&problem, &expected, &frontiers));
        lab.remark_on_times(
            "GTEPS is billions of traversed edges a second: all the edges of the part that was \
             reached, over the time. That includes the host's wait at every level. A queue helps \
             when levels are many and small, as with --grid, and pulling when they are few and large.",
            "docs/course/7-irregular-work/bfs.md",
        );
        Ok(())
    }
}

/// Each level costs a launch and a wait, however few vertices it has.
fn refuse_if_too_deep(lab: &Lab<Variant>, levels: usize) -> Result<()> {
    let most = lab.default_for_device(100_000, 10_000);
    if levels <= most {
        return Ok(());
    }
    let (levels, most) = (format::count(levels), format::count(most));
    Err(Error::Input(format!(
        "this search has {levels} levels, each of which needs a launch, and the limit on this \
         device is {most}: try a graph with shorter paths, or a --source nearer its middle"
    )))
}

fn too_many_threads(lab: &Lab<Variant>, graph: &Graph, levels: usize) -> Option<String> {
    let most = lab.default_for_device(1 << 38, 1 << 25);
    (graph.vertices() * levels > most).then(|| {
        let [vertices, levels, most] = [graph.vertices(), levels, most].map(format::count);
        format!(
            "{vertices} vertices at each of {levels} levels would take too long; the limit on this \
             device is {most} threads in all"
        )
    })
}

/// Every level must be the CPU's. The first that is not is named by its vertex's id.
fn check(problem: &Problem, levels: &[u32], expected: &[u32]) -> Verdict {
    let exact = verify::exact(levels, expected);
    match cpu::first_difference(levels, expected) {
        Some(v) if problem.file.is_some() => {
            let (id, level, expected) = (problem.id(v), levels[v], expected[v]);
            let message = format!("vertex {id} has level {level}, and should have {expected}");
            verify::that(false, message).and(exact)
        }
        _ => exact,
    }
}

/// The vertices and the edges that launches of these `ways` look at. No order of threads changes
/// them, so they are counted here, and the kernels pay nothing for it.
fn examined(graph: &Graph, levels: &[u32], frontiers: &[Frontier], ways: &[Way]) -> (usize, usize) {
    let (mut vertices, mut edges) = (0, 0);
    for (level, (way, frontier)) in (0..).zip(ways.iter().zip(frontiers)) {
        vertices += match way {
            Way::Push => frontier.vertices,
            Way::EveryVertex | Way::Pull => graph.vertices(),
        };
        edges += match way {
            Way::EveryVertex | Way::Push => frontier.edges,
            Way::Pull => cpu::edges_pulled(graph, levels, level),
        };
    }
    (vertices, edges)
}

fn summary(problem: &Problem, levels: &[u32], frontiers: &[Frontier]) -> String {
    const SHOWN: usize = 10;
    let sizes = frontiers.iter().map(|it| format::count(it.vertices));
    let sizes = sizes.take(SHOWN).collect::<Vec<_>>().join("; ");
    let more = if frontiers.len() > SHOWN {
        "; and so on"
    } else {
        ""
    };
    let last = frontiers.len() - 1;
    let farthest = cpu::first_of(levels, last as u32).unwrap_or(problem.source);
    format!(
        "Vertices: {}. Edges: {}. The answer is how many can be reached from vertex {}, and none \
         is farther than vertex {}, at level {}. The levels' sizes: {sizes}{more}.",
        format::count(problem.graph.vertices()),
        format::count(problem.graph.edges()),
        problem.id(problem.source),
        problem.id(farthest),
        format::count(last),
    )
}
