//! The bench that a lesson works at: its request, its stopwatch and its notebook.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use clap::ValueEnum;
use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::module::Module;
use cust::stream::Stream;
use driver::Kind;
use lab_verify::cores;
use lab_verify::verify::Verdict;
use lab_verify::why::Question;
use util_text::format;

use crate::card::Card;
use crate::counter::Counter;
use crate::error::Result;
use crate::memory;
use crate::output::Output;
use crate::progress::Progress;
use crate::report::{Report, Run, Skipped};
use crate::size::Shape;
use crate::timing::{self, Time, TimedKernel};

/// What a lesson was asked to do.
pub struct Setup<'a> {
    pub card: &'a Card,
    pub variant: Option<String>,
    pub shape: Shape,
    pub output: Option<Output>,
    /// Whether times by the host's clock are wanted. They cost: the reference keeps to one core,
    /// and copies are repeated.
    pub times_host: bool,
    /// Whether even the simulator runs a launch once more, to time it alone.
    pub is_benchmark: bool,
    /// Whether estimates may stand in for the launches, which leaves nothing to verify.
    pub is_sampled: bool,
    /// What the simulator sees, if it has been set watching.
    pub reports: driver::Reports,
    /// The element whose story is asked for.
    pub question: Option<Question>,
    /// The row of the table whose recording the report keeps.
    pub recorded_row: Option<usize>,
    /// A benchmark that wants to time each kernel too.
    pub measure: Option<&'a mut dyn FnMut(TimedKernel)>,
}

impl<'a> Setup<'a> {
    /// The same request, for verdicts alone: it writes no file, and feeds no benchmark.
    pub fn for_second_opinion(&self) -> Self {
        Self {
            variant: self.variant.clone(),
            output: None,
            times_host: false,
            is_benchmark: false,
            reports: self.reports.clone(),
            measure: None,
            question: None,
            ..*self
        }
    }
}

/// Everything a lesson needs that is not CUDA. `V` is the lesson's variant type.
pub struct Lab<'a, V> {
    setup: Setup<'a>,
    variants: Vec<V>,
    counters: &'static [Counter],
    progress: Progress,
    report: Report,
    lacks_reference: bool,
}

/// The request.
impl<'a, V: ValueEnum + Copy> Lab<'a, V> {
    pub fn new(setup: Setup<'a>, variants: Vec<V>, counters: &'static [Counter]) -> Self {
        let progress = Progress::new(variants.len(), setup.measure.is_none());
        Self {
            setup,
            variants,
            counters,
            progress,
            report: Report::default(),
            lacks_reference: false,
        }
    }

    /// The element count: `--size`, or the default for this device.
    pub fn size(&mut self) -> usize {
        let size = self.setup.shape.area();
        self.report.size = Some(format::count(size));
        size
    }

    /// The width and height: `--size`, or the default for this device.
    pub fn shape(&mut self) -> Shape {
        self.report.size = Some(self.setup.shape.to_string());
        self.setup.shape
    }

    /// The default for this device of one of the lesson's own options, such as a frame count.
    pub fn default_for_device<T>(&self, gpu: T, sim: T) -> T {
        if self.is_gpu() { gpu } else { sim }
    }

    /// Refuses a request that cannot fit. Call it before allocating, with the bytes of device
    /// memory needed. The host is taken to need twice that, for inputs, results and the reference.
    pub fn require_memory(&self, device_bytes: usize) -> Result<()> {
        self.require_memory_or(device_bytes, "a smaller --size")
    }

    /// The same, where `--size` is not the cause. A refusal suggests trying `remedy`.
    pub fn require_memory_or(&self, device_bytes: usize, remedy: &str) -> Result<()> {
        memory::require(self.setup.card.kind, device_bytes, remedy)
    }

    /// The variants to run. The progress bar follows the loop.
    pub fn variants(&self) -> impl Iterator<Item = V> + use<V> {
        let progress = self.progress.clone();
        self.variants
            .clone()
            .into_iter()
            .enumerate()
            .map(move |(index, variant)| {
                progress.begin_variant(index, variant_name(&variant));
                variant
            })
    }

    /// `0..count`, moving the progress bar through the current variant: for frames and sweeps.
    pub fn steps(&self, count: usize) -> impl Iterator<Item = usize> + use<V> {
        let progress = self.progress.clone();
        (0..count).inspect(move |&step| progress.begin_step(step, count))
    }

    /// Whether only a sample of each launch's blocks will run, for an estimate at a GPU's size.
    pub fn is_sampled(&self) -> bool {
        self.setup.is_sampled
    }

    /// Whether the request is for quick estimates of every variant, at a size too large to run.
    pub fn is_hurried(&self) -> bool {
        self.setup.is_sampled && self.setup.variant.is_none()
    }

    fn is_gpu(&self) -> bool {
        self.setup.card.kind == Kind::Gpu
    }
}

/// The stopwatch. Whatever is timed has finished when these return.
impl<V: ValueEnum + Copy> Lab<'_, V> {
    /// Runs the CPU's version, and notes its time for the table.
    pub fn reference<T>(&mut self, compute: impl FnOnce() -> T) -> T {
        self.progress.begin_chore("CPU reference");
        if !self.setup.times_host {
            return compute();
        }
        let started = Instant::now();
        let result = cores::on_one(compute);
        self.report.reference =
            Some(self.report.reference.unwrap_or_default() + Time(started.elapsed()));
        result
    }

    /// Like [`reference`](Self::reference), for one that is too slow to compute in vain. A sampled
    /// run gets an empty result.
    pub fn costly_reference<T: Default>(&mut self, compute: impl FnOnce() -> T) -> T {
        if self.setup.is_sampled {
            self.lacks_reference = true;
            return T::default();
        }
        self.reference(compute)
    }

    /// The time of the kernels that the lesson's host code has just launched.
    ///
    /// One launch says little on a GPU. So there, `allocate` makes the buffers again, and `launch`
    /// is [timed](Self::time) alone. The simulator calls neither, and gives the time that it took.
    pub fn time_again<D>(
        &mut self,
        stream: &Stream,
        allocate: impl FnOnce() -> launch::Result<D>,
        launch: impl FnMut(&mut D) -> launch::Result<()>,
    ) -> Result<Time> {
        self.time_again_in_place(stream, allocate, |_| Ok(()), launch)
    }

    /// Like [`time_again`](Self::time_again), with the `reset` of [`time_in_place`](Self::time_in_place).
    pub fn time_again_in_place<D>(
        &mut self,
        stream: &Stream,
        allocate: impl FnOnce() -> launch::Result<D>,
        reset: impl FnMut(&mut D) -> launch::Result<()>,
        launch: impl FnMut(&mut D) -> launch::Result<()>,
    ) -> Result<Time> {
        if self.is_gpu() || self.setup.is_benchmark {
            self.time_in_place(stream, &mut allocate()?, reset, launch)
        } else {
            // An estimate is of what a GPU would time, and not of an animation that follows.
            if !self.setup.is_sampled {
                self.setup.reports.pause_estimates();
            }
            Ok(Time(self.setup.reports.take_time()))
        }
    }

    /// Measures what only a GPU can show, such as the time of a copy. The simulator skips it.
    pub fn on_a_gpu<T>(
        &mut self,
        measure: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        (self.is_gpu() && self.setup.times_host)
            .then(|| measure(self))
            .transpose()
    }

    /// Times the work that `launch` queues on `stream`, by events: the median of many launches on
    /// a GPU, and one launch on the simulator. Repeating it must give the same result.
    pub fn time(
        &mut self,
        stream: &Stream,
        mut launch: impl FnMut() -> launch::Result<()>,
    ) -> Result<Time> {
        self.time_in_place(stream, &mut (), |()| Ok(()), |()| launch())
    }

    /// Like [`time`](Self::time), for a kernel that changes its own input. Before each launch, and
    /// outside the timed region, `reset` restores `data`.
    pub fn time_in_place<D>(
        &mut self,
        stream: &Stream,
        data: &mut D,
        mut reset: impl FnMut(&mut D) -> launch::Result<()>,
        mut launch: impl FnMut(&mut D) -> launch::Result<()>,
    ) -> Result<Time> {
        self.sample(&mut |launches| {
            timing::by_events(stream, launches, &mut |timer| {
                reset(data)?;
                timer.around(|| launch(data))
            })
        })
    }

    /// Times a single launch by events: for a kernel that prints, or one frame of an animation.
    pub fn time_once(
        &self,
        stream: &Stream,
        mut launch: impl FnMut() -> launch::Result<()>,
    ) -> Result<Time> {
        let once = || timing::by_events(stream, 1, &mut |timer| timer.around(&mut launch));
        Ok(self.progress.hide_during(once)?[0])
    }

    /// Times `work` by the host's clock, until the device has finished it: for copies, and for
    /// anything that spans streams or devices. On a GPU it is repeated, for a median.
    pub fn time_on_host(&self, mut work: impl FnMut() -> launch::Result<()>) -> Result<Time> {
        timing::by_host_clock(self.is_gpu() && self.setup.times_host, &mut work)
    }

    fn sample(&mut self, launch_many: &mut dyn FnMut(usize) -> Result<Vec<Time>>) -> Result<Time> {
        if let Some(measure) = &mut self.setup.measure {
            let mut time = |launches| -> Result<Duration> {
                Ok(launch_many(launches as usize)?.into_iter().sum::<Time>().0)
            };
            let (device, label) = (self.setup.card.kind_name(), &self.progress.next_label());
            measure(TimedKernel {
                device,
                label,
                time: &mut time,
            });
        }
        timing::typical(self.is_gpu(), launch_many)
    }
}

/// The notebook.
impl<V: ValueEnum + Copy> Lab<'_, V> {
    /// Adds a row to the table. A sweep adds several for one variant, each with a [`Run::case`].
    /// Whatever the simulator saw since the last row belongs to this one.
    pub fn record(&mut self, variant: V, time: Time, verdict: Verdict) -> &mut Run {
        let mut run = Run::new(variant_name(&variant), Some(time), verdict);
        run.observed(self.setup.reports.take(), self.counters);
        self.setup.reports.take_time();
        let recording = self.setup.reports.take_recording();
        if self.setup.recorded_row == Some(self.report.runs.len()) {
            self.report.recording = Some(recording);
        }
        self.report.runs.push_mut(run)
    }

    /// Prints a line now. If that fails, so will the table, which reports it; `println!` would panic.
    pub fn say(&self, line: &str) {
        let _ = writeln!(io::stdout(), "{line}");
    }

    /// Gives up the progress bar, for a lesson that prints as it goes. Its lines may then be
    /// written piece by piece, to what this returns.
    pub fn take_terminal(&self) -> impl Fn(&str) + use<V> {
        self.progress.dismiss_bar();
        |piece| {
            let _ = write!(io::stdout(), "{piece}").and_then(|()| io::stdout().flush());
        }
    }

    /// Notes that a variant cannot take this size or this device.
    pub fn skip(&mut self, variant: V, reason: impl Display) {
        self.report.skipped.push(Skipped {
            variant: variant_name(&variant),
            reason: reason.to_string(),
        });
    }

    /// Loads the module that `variant` needs, or skips the variant if this card cannot run it.
    pub fn load_or_skip(&mut self, variant: V, ptx: &str) -> Result<Option<Module>> {
        let device = CurrentContext::get_device()?;
        let capability = (
            device.get_attribute(DeviceAttribute::ComputeCapabilityMajor)?,
            device.get_attribute(DeviceAttribute::ComputeCapabilityMinor)?,
        );
        if let Some(reason) = crate::target::refusal(ptx, capability) {
            self.skip(variant, reason);
            return Ok(None);
        }
        Ok(Some(Module::from_ptx(ptx, &[])?))
    }

    /// Adds a closing paragraph that says what the results show. A sampled run has none to show.
    pub fn remark(&mut self, text: impl Display) {
        if !self.setup.is_sampled {
            self.remark_always(text);
        }
    }

    /// Like [`remark`](Self::remark), for what holds of times and estimates alike.
    pub fn remark_always(&mut self, text: impl Display) {
        self.report.remarks.push(text.to_string());
    }

    /// Like [`remark`](Self::remark), for what only a GPU's times show. On the simulator, the
    /// reader is sent to `page` of the book instead.
    pub fn remark_on_times(&mut self, text: impl Display, page: &str) {
        let elsewhere = format!("For a GPU's measured times, see {page}, in Warplab's repository.");
        self.remark(if self.is_gpu() {
            text.to_string()
        } else {
            elsewhere
        });
    }

    /// Writes the lesson's output file, whole or not at all. A result with gaps is not saved.
    pub fn save(&mut self, contents: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
        if let Some(output) = &self.setup.output
            && !self.report.may_have_gaps()
            && !self.setup.is_sampled
        {
            self.progress.begin_chore("drawing");
            output.write(&contents()?)?;
            self.report.saved = Some(output.to_string());
        }
        Ok(())
    }

    /// The report of a lesson that `ended` so.
    pub fn into_report(mut self, ended: Result<()>) -> Result<Report> {
        if self.setup.is_sampled {
            self.report.keep_only_estimates(self.lacks_reference);
        }
        let variant = self.progress.variant();
        self.report.close(ended, variant, self.setup.reports.take())
    }
}

pub fn variant_name(variant: &impl ValueEnum) -> String {
    variant
        .to_possible_value()
        .map(|value| value.get_name().to_owned())
        .unwrap_or_default()
}
