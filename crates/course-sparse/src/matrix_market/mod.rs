//! Reads the Matrix Market format, in which NIST and SuiteSparse publish their matrices.
//!
//! It has a parser of its own because `matrix-market-rs` and `sprs` allocate whatever a header
//! declares and name no line, and `nalgebra-sparse` takes no Fortran exponent and brings `nalgebra`.

pub(crate) mod entries;
pub(crate) mod header;

use std::path::Path;

use util_text::read::refusal;

use self::entries::Entry;
use self::header::{Header, Wanted};
use crate::csr::Csr;
use crate::file;

/// The whole matrix: a symmetric one gets both triangles, and a pattern's entries are 1.
///
/// Repeated entries are summed. A zero is kept if the file gives its coordinates.
pub fn read(path: &Path) -> Result<Csr, String> {
    let parsed = entries::parse(&file::text(path)?, Wanted::Values);
    let matrix = parsed.and_then(|(header, entries)| compress(&header, &entries));
    matrix.map_err(|cause| refusal(path, cause))
}

fn compress(header: &Header, entries: &[Entry]) -> Result<Csr, String> {
    let (ends, mut keys) = keys_by_row(header.rows, entries);
    let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::<f32>::new());
    let mut start = 0;
    for end in ends {
        let row = &mut keys[start..end as usize];
        row.sort_unstable();
        for repeats in row.chunk_by(|a, b| a >> 32 == b >> 32) {
            columns.push((repeats[0] >> 32) as u32);
            values.push(sum(entries, repeats)?);
        }
        starts.push(columns.len() as u32);
        start = end as usize;
    }
    Ok(Csr {
        width: header.columns,
        starts,
        columns,
        values,
    })
}

/// Where each row's keys end, and the keys. One holds an entry's column above the entry's index.
fn keys_by_row(rows: usize, entries: &[Entry]) -> (Vec<u32>, Vec<u64>) {
    let mut places = vec![0_u32; rows];
    for entry in entries {
        places[entry.row as usize] += 1;
    }
    let mut total = 0;
    for place in &mut places {
        (*place, total) = (total, total + *place);
    }
    let mut keys = vec![0; entries.len()];
    for (index, entry) in entries.iter().enumerate() {
        let place = &mut places[entry.row as usize];
        keys[*place as usize] = u64::from(entry.column) << 32 | index as u64;
        *place += 1;
    }
    (places, keys)
}

/// The value at a place for which the file has the entries with these `keys`.
fn sum(entries: &[Entry], keys: &[u64]) -> Result<f32, String> {
    let entry = |key: u64| &entries[key as u32 as usize];
    let (first, last) = (entry(keys[0]), entry(keys[keys.len() - 1]));
    let mut sum = 0.0;
    for &key in keys {
        let entry = entry(key);
        // Summing would silently double a matrix that was written out in full.
        if entry.is_mirrored != first.is_mirrored {
            return Err(format!(
                "line {}: this is the mirror image of line {}; a file with both triangles must say `general`",
                entry.line, first.line
            ));
        }
        sum += f64::from(entry.value);
    }
    match sum as f32 {
        sum if sum.is_finite() => Ok(sum),
        _ => Err(format!(
            "line {}: this entry and its repeats add up to more than an f32 holds",
            last.line
        )),
    }
}
