//! Refuses a request that would keep the simulator busy for hours.

use util_text::format;

use crate::error::{Error, Result};

/// Roughly twenty minutes of one core. It is a count, so every machine refuses the same requests.
const MOST_INSTRUCTIONS: f64 = 1e12;
/// How much longer an instruction takes while it is checked or profiled.
const COST_OF_INSPECTION: f64 = 10.0;

/// `instructions` are those of all threads together. A refusal suggests trying `remedy`.
pub fn require(instructions: f64, is_inspected: bool, remedy: &str) -> Result<()> {
    let (cost, work) = if is_inspected {
        (COST_OF_INSPECTION, "check or profile")
    } else {
        (1.0, "run")
    };
    let excess = instructions * cost / MOST_INSTRUCTIONS;
    if excess <= 1.0 {
        return Ok(());
    }
    let times = match excess {
        ..10.0 => format!("{:.1}", (excess * 10.0).ceil() / 10.0),
        _ => format::count(excess as usize),
    };
    Err(Error::Input(format!(
        "this is {times} times as much work as the simulator will {work}: try {remedy}"
    )))
}
