//! Launches a kernel on the simulator, and reports what was observed.

use std::ffi::c_void;
use std::sync::Arc;

use cuda_api::{Handle, status};
use sim_report::{Finding, LaunchReport};
use simulator::{Footprint, Kernel, Launch, Limits, Observed, Shape};

use crate::error::{Error, Result, require};
use crate::pointer::Pointer;
use crate::state::{Driver, Health, PRINTF_LIMIT};
use crate::stream_order::Use;

/// The arguments of a launch, from an array with a pointer to each, or from a buffer in `extra`.
fn arguments(
    kernel: &Kernel,
    each: Pointer<*mut c_void>,
    extra: Pointer<*mut c_void>,
) -> Result<Vec<u8>> {
    const BUFFER: usize = 1;
    const BUFFER_SIZE: usize = 2;
    if !extra.is_null() {
        require(each.is_null())?;
        let (mut buffer, mut bytes) = (None, 0);
        for index in (0..).step_by(2) {
            match extra.at(index).read()? as usize {
                0 => break,
                BUFFER => buffer = Some(extra.at(index + 1).follow::<u8>()?),
                BUFFER_SIZE => bytes = extra.at(index + 1).follow::<usize>()?.read()?,
                _ => return Err(status::INVALID_VALUE.into()),
            }
        }
        return buffer.map_or(Ok(Vec::new()), |buffer| {
            buffer.read_bytes(bytes.min(kernel.parameter_bytes()))
        });
    }
    let mut packed = Vec::new();
    for (index, parameter) in kernel.parameters.iter().enumerate() {
        packed.resize(parameter.offset, 0);
        packed.extend(each.at(index).follow()?.read_bytes(parameter.bytes)?);
    }
    Ok(packed)
}

impl Driver {
    pub fn cuLaunchKernel(
        &mut self,
        function: Handle,
        grid_x: u32,
        grid_y: u32,
        grid_z: u32,
        block_x: u32,
        block_y: u32,
        block_z: u32,
        dynamic_shared_bytes: u32,
        stream: Handle,
        each: Pointer<*mut c_void>,
        extra: Pointer<*mut c_void>,
    ) -> Result {
        let owner = self.context_of_stream(stream)?;
        if self.functions.owner(function)? != owner {
            return Err(Error::new(
                status::INVALID_HANDLE,
                "the kernel was loaded in one context and is launched in another",
            ));
        }
        let function = self.functions.get(function)?.clone();
        let textures = self
            .images
            .iter()
            .filter_map(|(handle, image)| Some((handle.0 as u64, image.texture.clone()?)))
            .collect();
        let context = self.context_of(owner)?;
        if !matches!(context.health, Health::Sound) {
            return Ok(());
        }
        let launch = Launch {
            module: &function.module,
            kernel: function.kernel(),
            shape: Shape {
                grid: [grid_x, grid_y, grid_z],
                block: [block_x, block_y, block_z],
                dynamic_shared_bytes,
            },
            arguments: &arguments(function.kernel(), each, extra)?,
            textures: &textures,
            heap: &Arc::clone(&context.heap),
            grid_workspace: None,
            foreign: &[],
            limits: Limits {
                printed_bytes: context.limits[PRINTF_LIMIT].saturating_sub(context.printed.len()),
                dynamic_shared_bytes: function.opted_dynamic_shared,
            },
        };
        let report = self.simulator.launch(&launch)?;
        let context = self.context_of(owner)?;
        context.printed.extend(report.printed);
        context.assertions += &report.assertions;
        if let Some(fault) = &report.fault {
            context.health = Health::Failing(fault.into());
        }
        // A program that collects reports gets one for a fault, even with nothing switched on.
        let is_wanted = self.courier.asked.is_some() && report.fault.is_some();
        if !self.settings.observation.makes_reports() && !is_wanted {
            return Ok(());
        }
        self.report(
            &function.kernel().name,
            stream,
            report.observed,
            report.fault,
        )
    }

    fn report(
        &mut self,
        kernel: &str,
        stream: Handle,
        observed: Observed,
        fault: Option<Finding>,
    ) -> Result {
        let Observed {
            lines,
            findings,
            footprints,
            sample,
        } = observed;
        let counters = lines.iter().map(|line| line.counters).sum();
        let mut report = LaunchReport {
            kernel: kernel.to_owned(),
            counters,
            lines,
            findings,
            warnings: Vec::new(),
            sample,
        };
        let used = |footprint: Footprint| Use {
            addresses: footprint.addresses,
            intent: footprint.intent,
            by: Some((kernel.to_owned(), footprint.site)),
        };
        for clash in self.queue(stream, footprints.into_iter().map(used).collect())? {
            report.absorb(clash);
        }
        self.deliver(report, fault, stream)
    }
}
