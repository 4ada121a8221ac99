//! What one device answered, and the file that keeps it.
//!
//! A file is the line in [`MAGIC`], and then a [`Recording`] in postcard's encoding, gzipped.

use std::io::{Read, Write};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use crate::agreement::Agreement;
use crate::digest::digest;
use crate::generate::{Function, Output};

/// How every version of the format begins.
pub const KIND: &[u8] = b"fuzz-ptx recording ";
const MAGIC: &[u8] = b"fuzz-ptx recording 1\n";

#[derive(Default, Serialize, Deserialize)]
pub struct Recording {
    pub device: String,
    pub answers: Vec<Answer>,
    /// Second answers, with NVIDIA's optimiser off, where the simulator disputed the first.
    pub unoptimised: Vec<Answer>,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub seed: u64,
    pub fingerprint: u32,
    /// A row for each of the function's outputs, or why there are none.
    pub rows: Result<Vec<Row>, String>,
}

#[derive(Serialize, Deserialize)]
pub enum Row {
    /// One for each thread.
    Values(Vec<u64>),
    /// Enough to tell that a row differs, though not how.
    Digest(u32),
}

pub fn digest_of(output: &Output, values: &[u64]) -> u32 {
    let canonical = |&value| output.agreement.canonical(output.ty, value);
    digest(&values.iter().map(canonical).collect::<Vec<_>>())
}

impl Recording {
    /// Replaces each row by its digest, unless it is approximate.
    pub fn shrink(&mut self) {
        for answer in self.answers.iter_mut().chain(&mut self.unoptimised) {
            let outputs = Function::new(answer.seed).outputs;
            for (row, output) in answer.rows.iter_mut().flatten().zip(&outputs) {
                if let Row::Values(values) = row
                    && !matches!(output.agreement, Agreement::Within { .. })
                {
                    *row = Row::Digest(digest_of(output, values));
                }
            }
        }
    }

    pub fn to_file(&self) -> Result<Vec<u8>> {
        let mut encoder = GzEncoder::new(MAGIC.to_vec(), Compression::default());
        encoder.write_all(&postcard::to_stdvec(self)?)?;
        Ok(encoder.finish()?)
    }

    pub fn from_file(bytes: &[u8]) -> Result<Self> {
        let packed = bytes
            .strip_prefix(MAGIC)
            .context("it is not a recording of version 1")?;
        let mut encoded = Vec::new();
        GzDecoder::new(packed).read_to_end(&mut encoded)?;
        Ok(postcard::from_bytes(&encoded)?)
    }
}
