//! Shares seeds among copies of this program. A process has only one driver, and a function can
//! ruin, crash or hang that, which must cost no other function its answer.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use anyhow::Result;
use cust::module::OptLevel;
use driver::Choice;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::device;
use crate::generate::Function;
use crate::recording::{Answer, Recording, Row};

/// A worker could not open its device, and has said why.
#[derive(Debug, thiserror::Error)]
#[error("the device `{0}` cannot be used")]
pub struct NoDevice(String);

/// Keeps a worker's command line short.
const SEEDS_PER_WORKER: usize = 1000;
/// Starting a GPU's driver takes about as long as this many functions.
const SEEDS_WORTH_A_WORKER: usize = 16;

/// `arguments` are the worker's device and options.
pub fn answers(arguments: &[&str], seeds: &[u64]) -> Result<Recording> {
    let cores = thread::available_parallelism()?.get();
    let shares = seeds.chunks(seeds.len().div_ceil(cores).max(SEEDS_WORTH_A_WORKER));
    thread::scope(|scope| {
        let workers: Vec<_> = shares
            .map(|share| scope.spawn(move || supervise(arguments, share)))
            .collect();
        let mut all = Recording::default();
        for worker in workers {
            let part = worker.join().expect("a supervisor does not panic")?;
            all.device = part.device;
            all.answers.extend(part.answers);
        }
        Ok(all)
    })
}

/// Starts one worker after another, until every seed has an answer.
fn supervise(arguments: &[&str], seeds: &[u64]) -> Result<Recording> {
    let mut all = Recording::default();
    while all.answers.len() < seeds.len() {
        let rest = &seeds[all.answers.len()..];
        let batch = &rest[..rest.len().min(SEEDS_PER_WORKER)];
        let mut worker = Command::new(env::current_exe()?)
            .arg("worker")
            .args(arguments)
            .args(batch.iter().map(u64::to_string))
            // NVIDIA's driver would keep every module on disk.
            .env("CUDA_CACHE_DISABLE", "1")
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(worker.stdout.take().expect("the output is piped"));
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            output
                .split(0)
                .map_while(Result::ok)
                .try_for_each(|bytes| sender.send(bytes))
        });
        let outcome = collect(&messages, arguments[0], batch, &mut all);
        worker.kill()?;
        worker.wait()?;
        outcome?;
    }
    Ok(all)
}

/// Takes one worker's answers, up to its first failure.
fn collect(
    messages: &Receiver<Vec<u8>>,
    device: &str,
    seeds: &[u64],
    all: &mut Recording,
) -> Result<()> {
    all.device = receive(messages, Duration::MAX).map_err(|_| NoDevice(device.to_owned()))?;
    // The simulator ends a kernel that runs too long by itself.
    let patience = match device {
        "sim" => Duration::MAX,
        _ => Duration::from_secs(5),
    };
    for &seed in seeds {
        let rows: Result<Vec<Row>, String> = receive(messages, patience).flatten();
        let has_failed = rows.is_err();
        all.answers.push(Answer {
            seed,
            fingerprint: Function::new(seed).fingerprint(),
            rows,
        });
        if has_failed {
            break;
        }
    }
    Ok(())
}

/// The worker's side: sends the device's name, and then the rows of each function.
pub fn work(choice: Choice, level: OptLevel, seeds: &[u64]) -> Result<()> {
    let (card, _context) = device::open(choice)?;
    send(&card.name()?)?;
    seeds.iter().try_for_each(|&seed| {
        send(&device::rows(&Function::new(seed), level).map_err(|error| error.to_string()))
    })
}

/// COBS leaves no zero in a message but the one that ends it.
fn send(message: &impl Serialize) -> Result<()> {
    io::stdout().write_all(&postcard::to_stdvec_cobs(message)?)?;
    Ok(io::stdout().flush()?)
}

fn receive<T: DeserializeOwned>(
    messages: &Receiver<Vec<u8>>,
    patience: Duration,
) -> Result<T, String> {
    match messages.recv_timeout(patience) {
        Err(RecvTimeoutError::Timeout) => Err("does not finish".to_owned()),
        message => postcard::from_bytes_cobs(&mut message.unwrap_or_default())
            .map_err(|_| "crashes its process".to_owned()),
    }
}
