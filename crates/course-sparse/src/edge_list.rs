//! Reads a graph as SNAP, KONECT and Network Repository publish it: a line for each edge, which
//! begins with the ids of two vertices. A square Matrix Market file is a graph too.

use std::path::Path;

use util_text::{format, read};

use crate::file;
use crate::graph::{Direction, Graph, MOST_VERTICES};
use crate::line::{Line, lines, quoted};
use crate::matrix_market::entries;
use crate::matrix_market::header::{Symmetry, Wanted, is_banner};

#[derive(Debug, PartialEq)]
pub struct EdgeList {
    /// The file's id for each vertex, ascending.
    pub ids: Vec<u64>,
    /// The vertices at each edge's ends, as places in `ids`.
    pub edges: Vec<[u32; 2]>,
    /// What the file's banner or opening comments say, if anything.
    pub direction: Option<Direction>,
}

impl EdgeList {
    pub fn vertex(&self, id: u64) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    /// The graph, and its vertices' ids.
    pub fn into_graph(self, direction: Direction) -> (Graph, Vec<u64>) {
        (Graph::new(self.ids.len(), &self.edges, direction), self.ids)
    }
}

pub fn read(path: &Path) -> Result<EdgeList, String> {
    let text = file::text(path)?;
    // Without its banner, a matrix's line of sizes would pass for an edge.
    let is_matrix = read::extension(path) == "mtx"
        || (lines(&text).take_while(|line| line.is_comment())).any(is_banner);
    let list = match is_matrix {
        true => from_matrix(&text),
        false => from_lines(&text),
    };
    list.map_err(|cause| read::refusal(path, cause))
}

/// An entry is an edge from its row to its column.
fn from_matrix(text: &str) -> Result<EdgeList, String> {
    let (header, entries) = entries::parse(text, Wanted::Places)?;
    let (rows, columns) = (header.rows, header.columns);
    if rows != columns {
        return Err(format!(
            "only a square matrix is a graph, and this is {rows} by {columns}"
        ));
    }
    Ok(EdgeList {
        ids: (1..rows as u64 + 1).collect(),
        edges: entries.iter().map(|it| [it.row, it.column]).collect(),
        direction: Some(match header.banner.symmetry {
            Symmetry::General => Direction::Directed,
            _ => Direction::Undirected,
        }),
    })
}

fn from_lines(text: &str) -> Result<EdgeList, String> {
    let (mut ends, mut direction, mut is_first) = (Vec::new(), None, true);
    for line in lines(text) {
        if line.is_comment() {
            if is_first && direction.is_none() {
                direction = stated_direction(line)?;
            }
            continue;
        }
        let fields = first_two_fields(line.text);
        // A spreadsheet saves a blank row as its separators alone.
        if line.text.bytes().all(|it| matches!(it, b',' | b';')) {
            continue;
        }
        if !(is_first && fields.into_iter().all(is_heading)) {
            for field in fields {
                ends.push(field.parse().map_err(|_| not_an_edge(line))?);
            }
        }
        is_first = false;
    }
    if ends.is_empty() {
        return Err("it has no edges".to_owned());
    }

    let mut ids: Vec<u64> = ends.clone();
    ids.sort_unstable();
    ids.dedup();
    if ids.len() > MOST_VERTICES {
        let (count, most) = (format::count(ids.len()), format::count(MOST_VERTICES));
        return Err(format!("it has {count} vertices, and the limit is {most}"));
    }
    let vertex = |id: u64| ids.partition_point(|&other| other < id) as u32;
    let edges = (ends.as_chunks().0.iter()).map(|&[from, to]| [vertex(from), vertex(to)]);
    Ok(EdgeList {
        edges: edges.collect(),
        ids,
        direction,
    })
}

/// SNAP begins with `# Directed graph` or `# Undirected graph`, and KONECT with `% asym` or `% sym`.
fn stated_direction(comment: Line) -> Result<Option<Direction>, String> {
    let text = comment.text.to_ascii_lowercase();
    let first_word = text[1..].split_ascii_whitespace().next();
    match (&text[..1], first_word) {
        (_, Some("directed")) | ("%", Some("asym")) => Ok(Some(Direction::Directed)),
        (_, Some("undirected")) | ("%", Some("sym")) => Ok(Some(Direction::Undirected)),
        ("%", Some("bip")) => Err(comment.refusal(
            "the graph is bipartite, so one id means a different vertex in each column: \
             give the columns separate ids, and delete this line",
        )),
        _ => Ok(None),
    }
}

/// Any further fields are weights or times. A missing one is empty.
fn first_two_fields(text: &str) -> [&str; 2] {
    let has = |separator| text.as_bytes().contains(&separator);
    let fields = if let Some(separator) = [b';', b','].into_iter().find(|&it| has(it)) {
        let mut fields = text.split(char::from(separator));
        [fields.next(), fields.next()]
    } else {
        let mut fields = text.split_ascii_whitespace();
        [fields.next(), fields.next()]
    };
    fields.map(|field| unquoted(field.unwrap_or("").trim_ascii()))
}

/// A lone quote stays, so that half of `"1,412"` cannot pass for an id.
fn unquoted(field: &str) -> &str {
    let inside = field.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    inside.unwrap_or(field)
}

fn is_heading(field: &str) -> bool {
    field.chars().next().is_some_and(char::is_alphabetic)
}

fn not_an_edge(line: Line) -> String {
    line.refusal(&format!(
        "an edge begins with two ids, whole numbers from 0 to 2^64 - 1, but this is {}",
        quoted(line.text)
    ))
}
