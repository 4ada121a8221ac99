//! Decides which differences are findings, and prints them.
//!
//! NVIDIA's optimiser has faults of its own. Where the GPU gives the simulator's answer once that
//! is turned off, the difference is printed but is no finding.

use anyhow::{Result, ensure};

use crate::compare::difference;
use crate::generate::Function;
use crate::recording::{Answer, Recording};
use crate::workers;

/// A function to which the simulator gives another answer than the GPU's first.
pub struct Dispute {
    pub simulator: Answer,
    difference: String,
}

pub fn disputes(gpu: &Recording) -> Result<Vec<Dispute>> {
    let seeds: Vec<_> = gpu.answers.iter().map(|answer| answer.seed).collect();
    let mut disputes = Vec::new();
    for (expected, simulator) in gpu
        .answers
        .iter()
        .zip(workers::answers(&["sim"], &seeds)?.answers)
    {
        let seed = expected.seed;
        ensure!(
            expected.fingerprint == simulator.fingerprint,
            "seed {seed} made another function when it was recorded: record again on a GPU"
        );
        if let Some(difference) = difference(&Function::new(seed), expected, &simulator) {
            disputes.push(Dispute {
                simulator,
                difference,
            });
        }
    }
    Ok(disputes)
}

/// Gives the number of findings. `command`, followed by a seed, repeats one comparison.
pub fn report(gpu: &Recording, disputes: &[Dispute], command: &str) -> usize {
    let mut findings = 0;
    for Dispute {
        simulator,
        difference: first,
    } in disputes
    {
        let seed = simulator.seed;
        let second = gpu.unoptimised.iter().find(|answer| answer.seed == seed);
        let remaining = match second {
            Some(second) => difference(&Function::new(seed), second, simulator),
            None => Some(first.clone()),
        };
        findings += usize::from(remaining.is_some());
        match remaining {
            Some(difference) => println!("seed {seed}: {difference}"),
            None => println!("seed {seed}, only with NVIDIA's optimiser on: {first}"),
        }
        println!("to repeat: fuzz-ptx {command} {seed}\n");
    }
    println!(
        "{findings} of {} functions differ from {}, and {} more only with its optimiser on",
        gpu.answers.len(),
        gpu.device,
        disputes.len() - findings
    );
    findings
}
