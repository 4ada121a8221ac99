//! `progress.json`. Students keep this file, so every later version must go on reading it.
//!
//! Exercises are known by name, so a course that gains, loses or reorders some keeps the rest.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Progress {
    version: u32,
    /// The exercise that was opened last.
    pub current: Option<String>,
    exercises: BTreeMap<String, Record>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub passed: bool,
    /// How many hints have been shown.
    pub hints: usize,
    /// The hash of the starter that the student's file began as.
    pub starter: Option<String>,
}

impl Progress {
    pub fn new() -> Self {
        Self {
            version: VERSION,
            current: None,
            exercises: BTreeMap::new(),
        }
    }

    pub fn parse(json: &str) -> Result<Self> {
        let progress: Self = serde_json::from_str(json.trim_start_matches('\u{feff}'))?;
        ensure!(
            progress.version <= VERSION,
            "it was written by a newer Warplab"
        );
        Ok(progress)
    }

    pub fn of(&self, name: &str) -> Record {
        self.exercises.get(name).cloned().unwrap_or_default()
    }

    pub fn of_mut(&mut self, name: &str) -> &mut Record {
        self.exercises.entry(name.to_owned()).or_default()
    }
}
