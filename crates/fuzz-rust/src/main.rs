//! The fuzzer's command line.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use fuzz_rust::worker::Task;
use fuzz_rust::{Finding, Fuzzer, Missing, Module, generate, run_on_cpu};

/// Enough to share the cost of starting two compilers, and of compiling `sort` and its like.
const FUNCTIONS_PER_MODULE: usize = 100;

/// Sets random Rust kernels against the same code on the CPU.
#[derive(Parser)]
struct Arguments {
    /// Where the kernels run: sim, gpu or gpu:N
    #[arg(long, global = true, env = driver::DEVICE_VARIABLE, default_value = "sim")]
    device: String,
    /// How many modules to work on at once
    #[arg(long, global = true, default_value = "1")]
    jobs: NonZero<usize>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Generates functions, and compares the device's results with the CPU's
    Run {
        /// The first function's seed. Each of the others has the next
        #[arg(long, default_value = "0")]
        seed: u64,
        /// How many functions to test
        #[arg(long, default_value = "1000")]
        count: NonZero<u64>,
        /// Keep the modules and the CPU's results in this new or empty folder
        #[arg(long, value_name = "FOLDER")]
        keep: Option<PathBuf>,
    },
    /// Runs the modules that `run --keep` kept. Needs no compiler
    Replay { folder: PathBuf },
    #[command(flatten)]
    Worker(Task),
}

/// How many functions were tested, and what was found in them.
type Tested = (usize, Vec<Finding>);

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(exit_status(&error))
        }
    }
}

fn exit_status(error: &anyhow::Error) -> u8 {
    match error.downcast_ref::<ptx_builder::Error>() {
        Some(error) => error.exit_status(),
        None if error.is::<Missing>() || error.is::<driver::SelectError>() => Missing::EXIT_STATUS,
        None => 2,
    }
}

/// Returns the number of findings.
fn run(
    Arguments {
        device,
        jobs,
        command,
    }: Arguments,
) -> Result<usize> {
    let choice = device.parse()?;
    let fuzzer = Fuzzer {
        program: env::current_exe()?,
        device,
    };
    match command {
        Command::Worker(task) => task.perform(choice).map(|()| 0),
        Command::Replay { folder } => {
            test_each(&fuzzer, jobs, Module::all_in(&folder)?.iter(), |module| {
                let functions = module.functions()?;
                Ok((functions.len(), fuzzer.replay(module, &functions)?))
            })
        }
        Command::Run { seed, count, keep } => {
            let end = seed
                .checked_add(count.get())
                .context("the last seed is too large")?;
            if let Some(folder) = &keep {
                fs::create_dir_all(folder)
                    .with_context(|| format!("cannot make {}", folder.display()))?;
                ensure!(
                    fs::read_dir(folder)?.next().is_none(),
                    "{} is not empty",
                    folder.display()
                );
            }
            test_each(
                &fuzzer,
                jobs,
                (seed..end).step_by(FUNCTIONS_PER_MODULE),
                |first| {
                    let mut functions: Vec<_> = (first..end)
                        .take(FUNCTIONS_PER_MODULE)
                        .map(generate)
                        .collect();
                    run_on_cpu(&mut functions)
                        .with_context(|| format!("in the module that starts at seed {first}"))?;
                    let scratch = tempfile::tempdir()?;
                    let folder = keep.as_deref().unwrap_or(scratch.path());
                    Ok((functions.len(), fuzzer.test(&functions, folder)?))
                },
            )
        }
    }
}

/// Prints the findings as they come, and returns their number.
fn test_each<M>(
    fuzzer: &Fuzzer,
    jobs: NonZero<usize>,
    modules: impl Iterator<Item = M> + Send,
    test: impl Fn(M) -> Result<Tested> + Sync,
) -> Result<usize> {
    let device = &fuzzer.device;
    let queue = Mutex::new(modules);
    let next = || queue.lock().ok()?.next();
    let work = || {
        let (mut tested, mut found) = (0, 0);
        while let Some(module) = next() {
            let (count, findings) = test(module)?;
            for finding in &findings {
                let repeat = format!(
                    "cargo run -p fuzz-rust -- run {} --device {device}",
                    finding.arguments()
                );
                println!("{finding}\nto repeat: {repeat}\n");
            }
            (tested, found) = (tested + count, found + findings.len());
        }
        anyhow::Ok((tested, found))
    };
    let (mut tested, mut found) = (0, 0);
    thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs.get()).map(|_| scope.spawn(work)).collect();
        for worker in workers {
            let (count, findings) = worker.join().expect("a worker does not panic")?;
            (tested, found) = (tested + count, found + findings);
        }
        anyhow::Ok(())
    })?;
    println!("functions tested on {device}: {tested}; findings: {found}");
    Ok(found)
}
