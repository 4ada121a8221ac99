//! A differential fuzzer: random PTX on the simulator, against a GPU or NVIDIA's assembler.

mod agreement;
mod assembler;
mod compare;
mod device;
mod digest;
mod generate;
mod mutants;
mod recording;
mod verdict;
mod workers;

use std::fs;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use cust::module::OptLevel;
use driver::{Choice, SelectError};

use crate::generate::Function;
use crate::recording::Recording;

/// Sets random PTX on the simulator against a GPU. SEEDS is a number, or a range such as 0..1000.
#[derive(Parser)]
enum Task {
    /// Run functions on a GPU and on the simulator, and compare every result
    Compare {
        #[arg(value_parser = seeds)]
        seeds: Range<u64>,
        /// Keep the GPU's answers, for `replay`
        #[arg(long, value_name = "FILE")]
        record: Option<PathBuf>,
        /// Record only a digest of each exact result, for a much smaller file
        #[arg(long, requires = "record")]
        digests: bool,
    },
    /// Compare the simulator with a GPU's recorded answers
    Replay {
        file: PathBuf,
        /// Only these of the recorded seeds
        #[arg(value_parser = seeds)]
        seeds: Option<Range<u64>>,
    },
    /// See that ptxas accepts the functions, and the simulator no mutant of theirs that it refuses
    Assemble {
        #[arg(value_parser = seeds)]
        seeds: Range<u64>,
        /// NVIDIA's assembler
        #[arg(long, env = "PTXAS", default_value = "ptxas")]
        ptxas: PathBuf,
        /// Also list the mutants that only the simulator refuses
        #[arg(long)]
        stricter: bool,
    },
    /// Print a function
    Show { seed: u64 },
    /// Write one device's answers to standard output
    #[command(hide = true)]
    Worker {
        device: Choice,
        #[arg(long)]
        unoptimised: bool,
        seeds: Vec<u64>,
    },
}

fn seeds(text: &str) -> Result<Range<u64>> {
    let range = match text.split_once("..") {
        Some((start, end)) => start.parse()?..end.parse()?,
        None => text.parse().map(|seed: u64| seed..seed.saturating_add(1))?,
    };
    ensure!(!range.is_empty(), "the range is empty");
    Ok(range)
}

fn main() -> ExitCode {
    let error = match run(Task::parse()) {
        Ok(findings) => return ExitCode::from(u8::from(findings > 0)),
        Err(error) => error,
    };
    eprintln!("error: {error:#}");
    let lacks_tool = error.is::<SelectError>()
        || error.is::<workers::NoDevice>()
        || error.is::<assembler::NoAssembler>();
    ExitCode::from(if lacks_tool { 3 } else { 2 })
}

/// Gives the number of findings.
fn run(task: Task) -> Result<usize> {
    match task {
        Task::Compare {
            seeds,
            record,
            digests,
        } => {
            if let Some(file) = &record {
                let old = fs::read(file).unwrap_or_default();
                let is_ours = old.is_empty() || old.starts_with(recording::KIND);
                ensure!(is_ours, "{} is not a recording", file.display());
            }
            let mut gpu = workers::answers(&["gpu"], &seeds.collect::<Vec<_>>())?;
            let disputes = verdict::disputes(&gpu)?;
            let again: Vec<_> = disputes
                .iter()
                .map(|dispute| dispute.simulator.seed)
                .collect();
            gpu.unoptimised = workers::answers(&["gpu", "--unoptimised"], &again)?.answers;
            let findings = verdict::report(&gpu, &disputes, "compare");
            if let Some(file) = record {
                if digests {
                    gpu.shrink();
                }
                util_files::replace_file(&file, &gpu.to_file()?)?;
            }
            Ok(findings)
        }
        Task::Replay { file, seeds } => {
            let read = || Recording::from_file(&fs::read(&file)?);
            let mut gpu = read().with_context(|| format!("cannot read {}", file.display()))?;
            if let Some(seeds) = seeds {
                gpu.answers.retain(|answer| seeds.contains(&answer.seed));
            }
            ensure!(!gpu.answers.is_empty(), "no such seed is recorded");
            let command = format!("replay {}", file.display());
            Ok(verdict::report(&gpu, &verdict::disputes(&gpu)?, &command))
        }
        Task::Assemble {
            seeds,
            ptxas,
            stricter,
        } => against_assembler(&ptxas, seeds, stricter),
        Task::Show { seed } => {
            io::stdout().write_all(Function::new(seed).ptx.as_bytes())?;
            Ok(0)
        }
        Task::Worker {
            device,
            unoptimised,
            seeds,
        } => {
            let level = if unoptimised {
                OptLevel::O0
            } else {
                OptLevel::O4
            };
            workers::work(device, level, &seeds)?;
            Ok(0)
        }
    }
}

fn against_assembler(ptxas: &Path, seeds: Range<u64>, lists_stricter: bool) -> Result<usize> {
    let _simulator = device::open(Choice::Sim)?;
    let (mut findings, mut tried) = (0, 0);
    for seed in seeds {
        if let Some(complaint) = assembler::complaint(ptxas, &Function::new(seed).ptx)? {
            findings += 1;
            println!("seed {seed}: ptxas refuses the function: {complaint}");
        }
        let verdicts = mutants::judge(ptxas, seed)?;
        tried += verdicts.tried;
        findings += verdicts.let_through.len();
        for mutant in verdicts.let_through {
            println!("seed {seed}: only ptxas refuses {mutant}");
        }
        for mutant in verdicts.stricter.iter().filter(|_| lists_stricter) {
            println!("seed {seed}: only the simulator refuses {mutant}");
        }
    }
    println!("{findings} findings in {tried} instructions");
    Ok(findings)
}
