//! Files as the collections ship them and as people save them, and files that are wrong.

mod archives;
mod edge_lists;
mod matrices;
mod seeded;

use std::fs;
use std::path::Path;

use course_sparse::edge_list::{self, EdgeList};
use course_sparse::{Csr, matrix_market};

fn read_with<T>(read: fn(&Path) -> T, contents: &[u8]) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("input");
    fs::write(&path, contents).unwrap();
    read(&path)
}

fn matrix(contents: impl AsRef<[u8]>) -> Result<Csr, String> {
    read_with(matrix_market::read, contents.as_ref())
}

fn edges(contents: impl AsRef<[u8]>) -> Result<EdgeList, String> {
    read_with(edge_list::read, contents.as_ref())
}

/// Also checks that each row's columns ascend.
fn dense(matrix: &Csr) -> Vec<Vec<f32>> {
    let row = |range: &[u32]| {
        let (mut row, range) = (
            vec![0.0; matrix.width],
            range[0] as usize..range[1] as usize,
        );
        assert!(matrix.columns[range.clone()].is_sorted_by(|a, b| a < b));
        range.for_each(|i| row[matrix.columns[i] as usize] = matrix.values[i]);
        row
    };
    matrix.starts.windows(2).map(row).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, String>, cause: &str) {
    let message = result.expect_err(cause);
    assert!(message.contains(cause), "{message:?} lacks {cause:?}");
}
