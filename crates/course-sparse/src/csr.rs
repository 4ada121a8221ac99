//! A sparse matrix in compressed sparse row form.

/// Row `r` has the entries `starts[r]..starts[r + 1]` of `columns` and `values`.
#[derive(Clone, Debug, PartialEq)]
pub struct Csr {
    /// How many columns the matrix has.
    pub width: usize,
    pub starts: Vec<u32>,
    /// Within a row they ascend, and none is repeated.
    pub columns: Vec<u32>,
    pub values: Vec<f32>,
}

impl Csr {
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }
}
