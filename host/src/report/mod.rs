//! What a lesson found, as data. The submodules turn it into text or JSON.

pub mod json;
mod table;
pub mod text;

use std::fmt::Display;

use serde_json::Number;

use crate::verify::Verdict;
use crate::{Error, Result, Time};

#[derive(Default)]
pub struct Report {
    pub size: Option<String>,
    pub reference: Option<Time>,
    pub runs: Vec<Run>,
    pub skipped: Vec<Skipped>,
    pub remarks: Vec<String>,
    pub saved: Option<String>,
}

pub struct Skipped {
    pub variant: String,
    pub reason: String,
}

/// One row of a lesson's table. Its methods add to it, and can be chained.
pub struct Run {
    variant: String,
    case: Option<String>,
    time: Time,
    verdict: Verdict,
    answer: Option<Number>,
    work: Option<Work>,
    facts: Vec<Fact>,
}

#[derive(Clone, Copy)]
enum Work {
    Bytes(usize),
    F32Operations(usize),
    F64Operations(usize),
}

struct Fact {
    name: &'static str,
    value: String,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Column,
    GpuColumn,
    List,
}

impl Report {
    /// Fails with every wrong result, if there is one.
    pub fn require_verified(&self) -> Result<()> {
        let wrong = self.runs.iter().filter(|run| !run.verdict.is_right());
        let problems: Vec<String> = wrong
            .map(|run| format!("{}: {}", run.label(), run.verdict))
            .collect();
        if problems.is_empty() {
            Ok(())
        } else {
            Err(Error::Wrong(problems.join("\n")))
        }
    }
}

impl Run {
    pub(crate) fn new(variant: String, time: Time, verdict: Verdict) -> Self {
        Self {
            variant,
            case: None,
            time,
            verdict,
            answer: None,
            work: None,
            facts: Vec::new(),
        }
    }

    /// Tells this row from others of its variant: `stride 8`, `device 1`.
    pub fn case(&mut self, case: impl Display) -> &mut Self {
        self.case = Some(case.to_string());
        self
    }

    /// The lesson's headline number, when that is whole.
    pub fn answer(&mut self, answer: impl Into<Number>) -> &mut Self {
        self.answer = Some(answer.into());
        self
    }

    /// The lesson's headline number, when that is not whole.
    pub fn real_answer(&mut self, answer: impl Into<f64>) -> &mut Self {
        self.answer = Number::from_f64(answer.into());
        self
    }

    /// The bytes that the work must read and write. On a GPU, the table then shows a bandwidth.
    pub fn bytes(&mut self, bytes: usize) -> &mut Self {
        self.work = Some(Work::Bytes(bytes));
        self
    }

    /// The `f32` operations that the work needs. On a GPU, the table then shows their rate.
    pub fn flops(&mut self, operations: usize) -> &mut Self {
        self.work = Some(Work::F32Operations(operations));
        self
    }

    /// Like [`flops`](Self::flops), against the device's peak for `f64`.
    pub fn f64_flops(&mut self, operations: usize) -> &mut Self {
        self.work = Some(Work::F64Operations(operations));
        self
    }

    /// Adds a column to the table.
    pub fn column(&mut self, heading: &'static str, value: impl Display) -> &mut Self {
        self.fact(heading, value, Place::Column)
    }

    /// Adds a column that only a GPU can fill honestly, such as a time or a speed-up.
    pub fn gpu_column(&mut self, heading: &'static str, value: impl Display) -> &mut Self {
        self.fact(heading, value, Place::GpuColumn)
    }

    /// Adds a line to a list under the table, for when columns would be too many.
    pub fn detail(&mut self, name: &'static str, value: impl Display) -> &mut Self {
        self.fact(name, value, Place::List)
    }

    fn fact(&mut self, name: &'static str, value: impl Display, place: Place) -> &mut Self {
        self.facts.push(Fact {
            name,
            value: value.to_string(),
            place,
        });
        self
    }

    /// The facts that may be shown on this kind of device.
    fn facts(&self, on_gpu: bool) -> impl Iterator<Item = &Fact> {
        self.facts
            .iter()
            .filter(move |fact| on_gpu || fact.place != Place::GpuColumn)
    }

    fn label(&self) -> String {
        match &self.case {
            Some(case) => format!("{}, {case}", self.variant),
            None => self.variant.clone(),
        }
    }
}
