//! Runs [`lessons::spmv`](crate::lessons::spmv).

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use course_cpu::spmv::{self as cpu, Pattern};
use course_sparse::{Csr, matrix_market};
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use util_text::read;

use crate::lessons::spmv::{Matrix, Product, Variant, multiply};
use crate::poison::poisoned;
use crate::{Counter, Error, Lab, Lesson, Result, Size, format, input, variants, verify};

const PTX: &str = include_str!("../../../kernels/ptx/spmv.ptx");

/// With 32 entries each, these rows still leave the path's steps below 2³¹.
const MOST_ROWS: usize = 1 << 25;

#[derive(Args)]
pub struct Spmv {
    /// The kind of seeded matrix
    #[arg(long, default_value = "power-law", conflicts_with = "input")]
    matrix: Kind,
    /// Multiply the matrix in this Matrix Market file, which may be gzipped
    #[arg(long, value_name = "FILE", conflicts_with = "size")]
    input: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// Most rows are short, a few are very long, and the columns are anywhere
    PowerLaw,
    /// Each row has the 32 entries nearest to the diagonal
    Band,
}

variants!(Variant {
    Thread as "thread": "A thread for each row",
    Warp as "warp": "A warp for each row, so that its loads coalesce",
    Merge as "merge": "Each thread takes an equal stretch of entries and rows together",
    Tuned as "tuned": "A warp loads its stretches together, and sums them in shared memory",
});

impl Lesson for Spmv {
    const NAME: &str = "spmv";
    const QUESTION: &str = "How do threads share a matrix whose rows are of any length?";
    const SIZE: Size = Size::Count {
        of: "rows",
        gpu: 1 << 20,
        sim: 1 << 12,
    };
    const EXAMPLE: Option<&str> = Some("--matrix band");
    const COUNTERS: &[Counter] = &[Counter::ActiveLanes];
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let csr = match &self.input {
            Some(path) => from_file(lab, path)?,
            None => seeded(lab, self.matrix)?,
        };
        let (rows, entries) = (csr.rows(), csr.values.len());
        let x = input::floats(csr.width, 4);
        let magnitudes = cpu::magnitudes(&csr, &x);
        if let Some(row) = magnitudes.iter().position(|sum| sum.is_infinite()) {
            let row = format::count(row + 1);
            return Err(Error::Input(format!(
                "the sum of row {row} could overflow an f32: scale the matrix down"
            )));
        }
        let expected = lab.reference(|| cpu::multiply(&csr, &x));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        // SAFETY: a `Csr`, whether read or seeded, has such starts and columns.
        let matrix = unsafe { Matrix::upload(csr.width, &csr.starts, &csr.columns, &csr.values)? };
        for variant in lab.variants() {
            let y = multiply(&module, &stream, variant, &matrix, &x)?;
            let prepare = || Product::new(&module, &stream, variant, &matrix);
            let time = lab.time_again(
                &stream,
                || Ok((prepare()?, DeviceBuffer::from_slice(&x)?, poisoned(rows)?)),
                |(product, x, y)| product.launch(x, y),
            )?;
            let tolerance = |row| cpu::tolerance(&csr, row, magnitudes[row]);
            lab.record(
                variant,
                time,
                verify::close_by_row(&y, &expected, 1, &tolerance),
            )
            .bytes(bytes(rows, csr.width, entries))
            .answer(entries);
        }

        let [rows, width, longest] = [rows, csr.width, cpu::longest_row(&csr)].map(format::count);
        lab.remark(format!(
            "The matrix is {rows} × {width}, and its longest row is {longest} long. The answer is \
             the number of entries; every sum is checked. The vector is seeded."
        ));
        lab.remark_on_times(
            "The rate counts each entry and each element of the vectors once. A launch lasts as long \
             as its busiest thread, so long rows hold up the first two. Equal stretches cure that, \
             and then scattered columns are the limit. Compare --matrix band with power-law.",
            "docs/course/7-irregular-work/spmv.md",
        );
        Ok(())
    }
}

/// A value and a column for each entry, a start and a sum for each row, and the vector.
fn bytes(rows: usize, width: usize, entries: usize) -> usize {
    (2 * entries + 2 * rows + width) * size_of::<u32>()
}

fn seeded(lab: &mut Lab<Variant>, kind: Kind) -> Result<Csr> {
    let n = lab.size();
    if n > MOST_ROWS {
        let most = format::count(MOST_ROWS);
        return Err(Error::Input(format!(
            "a seeded matrix has at most {most} rows: try a smaller --size"
        )));
    }
    let pattern = match kind {
        Kind::PowerLaw => Pattern::PowerLaw,
        Kind::Band => Pattern::Band,
    };
    let lengths = cpu::lengths(pattern, n);
    lab.require_memory(bytes(n, n, cpu::entries(&lengths)))?;
    Ok(cpu::matrix(pattern, &lengths))
}

fn from_file(lab: &Lab<Variant>, path: &Path) -> Result<Csr> {
    let csr = matrix_market::read(path).map_err(Error::Input)?;
    if csr.values.is_empty() {
        return Err(Error::Input(read::refusal(
            path,
            "the matrix has no entries",
        )));
    }
    lab.require_memory_or(
        bytes(csr.rows(), csr.width, csr.values.len()),
        "a smaller matrix",
    )?;
    Ok(csr)
}
