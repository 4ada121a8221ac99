//! The CPU's loop as a path that can be cut anywhere, after Merrill and Garland.
//!
//! Each *step* of that loop either adds an entry or ends a row. So the loop merges two sorted lists,
//! the entries' indices and the rows' ends, and a [search](crate::sort::merge) finds where it stands
//! after any number of steps. Equal numbers of steps are equal work, however long the rows are.

/// The step that ends `row`. It comes after all entries up to there, and the earlier rows' ends.
#[inline(always)]
pub fn ending_step(starts: &[u32], row: u32) -> u32 {
    starts[row as usize + 1] + row
}

/// How many rows have ended after `steps` steps. The other steps have added entries.
#[inline(always)]
pub fn rows_ended(starts: &[u32], steps: u32) -> u32 {
    let (mut low, mut high) = (0, starts.len() as u32 - 1);
    while low < high {
        let row = (low + high) / 2;
        if ending_step(starts, row) < steps {
            low = row + 1;
        } else {
            high = row;
        }
    }
    low
}
