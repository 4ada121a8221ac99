//! A Matrix Market file's banner and its line of sizes.

use util_text::format;

use crate::graph::MOST_VERTICES;
use crate::line::{Line, quoted};

/// Any square matrix can be a graph too.
const LONGEST_SIDE: usize = MOST_VERTICES;
const MOST_ENTRIES: usize = 1 << 28;
const BANNER: &str = "such as `%%MatrixMarket matrix coordinate real general`";

/// What a file is read for.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    /// Each must be real, and fit in an `f32`.
    Values,
    /// Only where the entries are, so any number will do. Each value is read as 0 or 1.
    Places,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// A line has a row, a column and a value.
    Coordinate,
    /// A line has a row and a column.
    Pattern,
    /// A line has a value, and they go down each column in turn.
    Array,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Symmetry {
    General,
    Symmetric,
    Skew,
}

#[derive(Clone, Copy)]
pub struct Banner {
    pub layout: Layout,
    pub symmetry: Symmetry,
    /// Whether a value is two numbers.
    pub is_complex: bool,
}

pub struct Header {
    pub banner: Banner,
    pub rows: usize,
    pub columns: usize,
    /// How many lines of entries follow.
    pub entries: usize,
}

/// Network Repository begins some banners with a single `%`.
pub fn is_banner(line: Line) -> bool {
    let word = line.text.trim_start_matches('%').trim_ascii_start();
    word.get(..12)
        .is_some_and(|word| word.eq_ignore_ascii_case("MatrixMarket"))
}

pub fn banner(line: Line, wanted: Wanted) -> Result<Banner, String> {
    if !is_banner(line) {
        return Err(format!(
            "a Matrix Market file begins with a banner, {BANNER}"
        ));
    }
    let text = line.text.trim_start_matches('%').to_ascii_lowercase();
    let mut words = text.split_ascii_whitespace().skip(1);
    let mut one_of = |choices: &[&'static str]| {
        let word = (words.next()).ok_or_else(|| format!("a banner has five words, {BANNER}"))?;
        let choice = choices.iter().copied().find(|&choice| choice == word);
        choice.ok_or_else(|| {
            let (word, choices) = (quoted(word), choices.join(", "));
            format!("{word} is not supported; the banner may have here: {choices}")
        })
    };
    one_of(&["matrix"])?;
    let format = one_of(&["coordinate", "array"])?;
    let mut fields = vec!["real", "double", "integer", "pattern"];
    let mut symmetries = vec!["general", "symmetric", "skew-symmetric"];
    if wanted == Wanted::Places {
        fields.push("complex");
        symmetries.push("hermitian");
    }
    let field = one_of(&fields)?;
    let symmetry = match one_of(&symmetries)? {
        "general" => Symmetry::General,
        "symmetric" | "hermitian" => Symmetry::Symmetric,
        _ => Symmetry::Skew,
    };
    let layout = match (format, field) {
        ("array", "pattern") => return Err("an array cannot be a pattern".to_owned()),
        (_, "pattern") if symmetry == Symmetry::Skew => {
            return Err("a pattern cannot be skew-symmetric".to_owned());
        }
        ("array", _) => Layout::Array,
        (_, "pattern") => Layout::Pattern,
        _ => Layout::Coordinate,
    };
    Ok(Banner {
        layout,
        symmetry,
        is_complex: field == "complex",
    })
}

pub fn sizes(text: &str, banner: Banner) -> Result<Header, String> {
    let (layout, symmetry) = (banner.layout, banner.symmetry);
    let mut fields = text.split_ascii_whitespace();
    let misshapen = || {
        let expected = match layout {
            Layout::Array => "rows and columns",
            _ => "rows, columns and entries",
        };
        format!("expected the counts of {expected}")
    };
    let mut count = |what: &str, least: usize, most: usize| {
        let count = fields.next().and_then(|field| field.parse().ok());
        within(count.ok_or_else(misshapen)?, what, least, most)
    };
    let rows = count("rows", 1, LONGEST_SIDE)?;
    let columns = count("columns", 1, LONGEST_SIDE)?;
    if symmetry != Symmetry::General && rows != columns {
        return Err(format!(
            "a matrix of {rows} by {columns} is not square, so it has no symmetry"
        ));
    }
    let entries = if layout == Layout::Array {
        let stored = match symmetry {
            Symmetry::General => rows * columns,
            Symmetry::Symmetric => rows * (rows + 1) / 2,
            Symmetry::Skew => rows * (rows - 1) / 2,
        };
        within(stored, "entries", 0, MOST_ENTRIES)?
    } else {
        count("entries", 0, MOST_ENTRIES)?
    };
    if fields.next().is_some() {
        return Err(misshapen());
    }
    Ok(Header {
        banner,
        rows,
        columns,
        entries,
    })
}

fn within(count: usize, what: &str, least: usize, most: usize) -> Result<usize, String> {
    if (least..=most).contains(&count) {
        return Ok(count);
    }
    let (count, most) = (format::count(count), format::count(most));
    Err(format!(
        "it declares {count} {what}, and the limits are {least} and {most}"
    ))
}
