//! The steps that get a process of their own: a fatal error in LLVM ends the process, and after a
//! kernel's fault a GPU's driver refuses all further work from it.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, process, thread};

use anyhow::{Result, anyhow};
use clap::Subcommand;
use cust::context::{CurrentContext, ResourceLimit};
use cust::error::CudaResult;
use cust::prelude::{DeviceBuffer, Stream, StreamFlags, launch};
use ptx_builder::PtxBuilder;

use crate::finding::{first_difference, unwritten};
use crate::function::TABLE_LEN;
use crate::{Function, Module};

/// `sort` alone keeps 4 KiB on the stack, and a thread gets 1 KiB by default.
const STACK_BYTES: usize = 16 << 10;
/// A GPU would run a kernel that loops for ever.
const LAUNCH_TIME_LIMIT: Duration = Duration::from_secs(60);

/// What the fuzzer asks of its own program.
#[derive(Subcommand)]
pub enum Task {
    /// Compiles a file of kernels to PTX beside it.
    #[command(hide = true)]
    Build { source: PathBuf },
    /// Prints a line once the module has loaded. Then, for each function from `start` on, prints a
    /// line of JSON: `null`, or what was wrong.
    #[command(hide = true)]
    Launch { ptx: PathBuf, start: usize },
}

impl Task {
    pub fn perform(self, device: driver::Choice) -> Result<()> {
        match self {
            Self::Build { source } => Ok(PtxBuilder::new(source).build().map(drop)?),
            Self::Launch { ptx, start } => {
                driver::select(device)?;
                let text = fs::read_to_string(&ptx)?;
                let functions = Module { ptx }.functions()?;
                launch_each(&text, &functions[start..])
            }
        }
    }
}

fn launch_each(ptx: &str, functions: &[Function]) -> Result<()> {
    let _context = explained(cust::quick_init())?;
    explained(CurrentContext::set_resource_limit(
        ResourceLimit::StackSize,
        STACK_BYTES,
    ))?;
    let stream = explained(Stream::new(StreamFlags::DEFAULT, None))?;
    let table = explained(DeviceBuffer::from_slice(&Vec::from_iter(0..TABLE_LEN)))?;
    let module = explained(cust::module::Module::from_ptx(ptx, &[]))?;
    println!("loaded");
    for function in functions {
        let outputs =
            within_time_limit(|| explained(launch_one(&module, &stream, &table, function)))?;
        println!(
            "{}",
            serde_json::to_string(&first_difference(function, &outputs))?
        );
    }
    Ok(())
}

fn launch_one(
    module: &cust::module::Module,
    stream: &Stream,
    table: &DeviceBuffer<u32>,
    function: &Function,
) -> CudaResult<Vec<u128>> {
    let kernel = module.get_function(format!("kernel{}", function.seed))?;
    let input = DeviceBuffer::from_slice(&function.inputs)?;
    let blank: Vec<_> = function.expected.iter().copied().map(unwritten).collect();
    let output = DeviceBuffer::from_slice(&blank)?;
    let threads = function.rows() as u32;
    // SAFETY: these are the kernel's parameters, and each thread has its own row of both buffers.
    unsafe {
        launch!(kernel<<<1, threads, 0, stream>>>(
            input.as_device_ptr(), table.as_device_ptr(), table.len(), output.as_device_ptr()
        ))?;
    }
    stream.synchronize()?;
    output.as_host_vec()
}

/// Ends the process if `work` takes too long.
fn within_time_limit<T>(work: impl FnOnce() -> T) -> T {
    let (_working, done) = mpsc::channel::<()>();
    thread::spawn(move || {
        if done.recv_timeout(LAUNCH_TIME_LIMIT) == Err(RecvTimeoutError::Timeout) {
            eprintln!("the kernel was still running after {LAUNCH_TIME_LIMIT:?}");
            process::exit(1);
        }
    });
    work()
}

fn explained<T>(result: CudaResult<T>) -> Result<T> {
    result.map_err(|error| match driver::take_failure() {
        Some(failure) => anyhow!("{failure}"),
        None => error.into(),
    })
}
