//! Runs a kernel on the simulator, and reports what was observed.

use std::sync::Arc;
use std::time::Instant;

use cuda_api::{DevicePtr, Handle, status};
use ptx_parser::demangled;
use sim_report::{Finding, LaunchReport, Workload};
use simulator::memory::{Kind, Pool};
use simulator::{Footprint, Launch, Limits, Observed, Report};

use crate::clashes::{Use, User};
use crate::error::{Error, Result};
use crate::reports::Reports;
use crate::state::{Context, Driver, Health, PRINTF_LIMIT, Queued, STACK_LIMIT};
use crate::work::KernelCall;

/// The memory that a grid's barrier counts in. The counter is its second word.
const WORKSPACE_BYTES: u64 = 16;

impl Context {
    pub fn launch_of<'a>(&'a self, call: &'a KernelCall) -> Launch<'a> {
        Launch {
            module: &call.module,
            kernel: call.kernel(),
            shape: call.shape,
            arguments: &call.arguments,
            textures: &call.textures,
            heap: &self.heap,
            grid_workspace: None,
            foreign: &[],
            limits: Limits {
                printed_bytes: self.limits[PRINTF_LIMIT].saturating_sub(self.printed.len()),
                print_buffer_bytes: self.limits[PRINTF_LIMIT],
                stack_bytes: self.limits[STACK_LIMIT].try_into().unwrap_or(u32::MAX),
                dynamic_shared_bytes: call.opted_dynamic_shared,
            },
        }
    }
}

impl Driver {
    /// The buffers of other devices that `context` has no peer access to.
    fn foreign_to(&self, context: Handle) -> Vec<DevicePtr> {
        if self.devices.len() == 1 {
            return Vec::new();
        }
        let own = &self.contexts[&context];
        let is_foreign = |&(start, owner): &(&DevicePtr, &Handle)| {
            self.contexts[owner].device != own.device
                && !own.peers.contains(owner)
                && !self.host_visible.contains(start)
        };
        self.allocations
            .iter()
            .filter(is_foreign)
            .map(|(start, _)| *start)
            .collect()
    }

    /// Kernels run one at a time, so one workspace serves them all.
    fn cleared_workspace(&mut self) -> Result<DevicePtr> {
        let workspace = self.grid_workspace.take().or_else(|| {
            let kind = Kind::Variable("the grid's barrier".to_owned());
            self.simulator
                .memory()
                .allocate(WORKSPACE_BYTES, kind, &Pool::new(u64::MAX))
        });
        let workspace = workspace.ok_or_else(|| {
            Error::new(
                status::OUT_OF_MEMORY,
                "this computer has no memory for the grid's barrier",
            )
        })?;
        // SAFETY: these are its own bytes, and no kernel runs while the driver is held.
        unsafe { workspace.host().write_bytes(0, WORKSPACE_BYTES as usize) };
        workspace.mark_written(0, WORKSPACE_BYTES);
        self.grid_workspace = Some(Arc::clone(&workspace));
        Ok(workspace.start)
    }

    pub fn run_kernel(&mut self, call: &KernelCall, queued: &Queued) -> Result {
        let launch = Launch {
            grid_workspace: call
                .is_cooperative
                .then(|| self.cleared_workspace())
                .transpose()?,
            foreign: &self.foreign_to(queued.route.context),
            ..self.contexts[&queued.route.context].launch_of(call)
        };
        let is_paused = (self.courier.asked.as_ref()).is_some_and(Reports::are_estimates_paused);
        let sampling = self.settings.observation.estimate.filter(|_| !is_paused);
        let mut started = Instant::now();
        let estimator = self.settings.estimator.as_ref().zip(sampling);
        let draft = estimator.and_then(|(estimator, sampling)| {
            estimator.draft(&self.simulator, &launch, call.assembly.resources, sampling)
        });
        let mut report = Report::default();
        if draft.as_ref().is_none_or(|it| it.must_run) {
            started = Instant::now();
            report = self.simulator.launch(&launch)?;
        }
        if let Some(reports) = &self.courier.asked {
            reports.add_time(started.elapsed());
        }
        let estimated = draft.map(|it| it.finish(&self.simulator, &report));
        let estimated = estimated.unwrap_or_default();
        let context = self.context_of(queued.route.context)?;
        if !report.printed.is_empty() || report.fault.is_some() {
            context.unheard = Some(demangled(&call.kernel().name));
        }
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
        self.report(call, queued, estimated, report.observed, report.fault)
    }

    fn report(
        &mut self,
        call: &KernelCall,
        queued: &Queued,
        estimated: LaunchReport,
        observed: Observed,
        fault: Option<Finding>,
    ) -> Result {
        let Observed {
            lines,
            workload,
            findings,
            footprints,
            sample,
        } = observed;
        let kernel = demangled(&call.kernel().name);
        let counters = lines.iter().map(|line| line.counters).sum();
        let mut report = LaunchReport {
            kernel: kernel.clone(),
            counters,
            lines,
            findings,
            sample,
            workload: Workload {
                warps: (call.shape.blocks())
                    .saturating_mul(call.shape.threads().div_ceil(32).into()),
                dynamic_shared_bytes: call.shape.dynamic_shared_bytes,
                ..workload
            },
            spills: call.assembly.spills.clone(),
            absent_axis: call.kernel().absent_axis(call.shape),
            ..estimated
        };
        let used = |footprint: Footprint| Use {
            region: footprint.region,
            intent: footprint.intent,
            by: User::Kernel(kernel.clone(), footprint.site),
        };
        let is_shared = |footprint: &Footprint| {
            !(self.grid_workspace.as_ref())
                .is_some_and(|own| own.contains(footprint.region.span().start))
        };
        let uses = footprints.into_iter().filter(is_shared).map(used).collect();
        for clash in self.clashes_of(&queued.position, uses) {
            report.absorb(clash);
        }
        self.deliver(report, fault, queued)
    }
}
