//! Runs functions on this process's device, through the driver API alone.

use anyhow::{Result, anyhow};
use cust::error::CudaResult;
use cust::launch;
use cust::module::{ModuleJitOption, OptLevel};
use cust::prelude::{Context, CudaFlags, Device, DeviceBuffer, Module, Stream, StreamFlags};
use driver::Choice;

use crate::generate::{Function, SCRATCH_BYTES, THREADS};
use crate::recording::Row;

pub fn open(choice: Choice) -> Result<(Device, Context)> {
    driver::select(choice)?;
    cust::init(CudaFlags::empty())?;
    let device = Device::get_device(0)?;
    Ok((device, Context::new(device)?))
}

pub fn load(ptx: &str, level: OptLevel) -> Result<Module> {
    Module::from_ptx(ptx, &[ModuleJitOption::OptLevel(level)])
        .map_err(|error| explained("refuses the module", error))
}

fn explained(what: &str, error: cust::error::CudaError) -> anyhow::Error {
    match driver::take_failure() {
        Some(failure) => anyhow!("{what}: {failure}"),
        None => anyhow!("{what}: {error}"),
    }
}

/// Runs twice, over opposite fillings, so that an output which nothing wrote cannot pass.
pub fn rows(function: &Function, level: OptLevel) -> Result<Vec<Row>> {
    let module = load(&function.ptx, level)?;
    let run = |filling| run(&module, function, filling).map_err(|error| explained("fails", error));
    let (first, second) = (run(0)?, run(u64::MAX)?);
    let runs = first.chunks(THREADS).zip(second.chunks(THREADS));
    let mut rows = Vec::new();
    for (output, (first, second)) in function.outputs.iter().zip(runs) {
        let mask = u64::MAX >> (64 - 8 * output.ty.bytes());
        let values = |row: &[u64]| row.iter().map(|word| word & mask).collect::<Vec<_>>();
        anyhow::ensure!(
            values(first) == values(second),
            "leaves {} unwritten, or does not repeat it:\n{}",
            output.register,
            output.instruction
        );
        rows.push(Row::Values(values(first)));
    }
    Ok(rows)
}

fn run(module: &Module, function: &Function, filling: u64) -> CudaResult<Vec<u64>> {
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    let inputs = DeviceBuffer::from_slice(&function.input_words())?;
    let outputs = DeviceBuffer::from_slice(&vec![filling; function.outputs.len() * THREADS])?;
    let scratch = DeviceBuffer::from_slice(&[filling; SCRATCH_BYTES / 8])?;
    // SAFETY: the kernel takes these three pointers, and was generated for buffers of these sizes.
    unsafe {
        launch!(module.fuzz<<<1, THREADS as u32, 0, stream>>>(
            inputs.as_device_ptr(),
            outputs.as_device_ptr(),
            scratch.as_device_ptr()
        ))?;
    }
    stream.synchronize()?;
    outputs.as_host_vec()
}
