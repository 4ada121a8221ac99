//! Runs [`lessons::graphs`](crate::lessons::graphs).

use clap::Args;
use cust::prelude::{Module, Stream, StreamFlags};
use cust_ext::can_launch_cooperatively;

use crate::lessons::graphs::{Iteration, Variant, iterate};
use crate::{Error, Lab, Lesson, Result, Size, Time, format, input, parse, variants, verify};

const PTX: &str = include_str!("../../../kernels/ptx/graphs.ptx");

#[derive(Args)]
pub struct Graphs {
    /// How many steps to take [default: 1,000 on a GPU, 100 on the simulator; fewer at large sizes]
    #[arg(long, value_parser = parse::count(1..=10_000))]
    steps: Option<usize>,
}

variants!(Variant {
    Launches as "launches": "The host launches a kernel for each step",
    Graph as "graph": "The same launches, recorded once and then queued with one call",
    Cooperative as "cooperative": "One kernel takes every step, with a barrier for the whole grid",
});

impl Lesson for Graphs {
    const NAME: &str = "graphs";
    const QUESTION: &str =
        "What does a launch cost, when each of a thousand small steps needs all of the one before?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 15,
        sim: 1 << 11,
    };
    const EXAMPLE: Option<&str> = Some("--size 256 --steps 500");
    // The variants differ in what happens between kernels, which an estimate does not model.
    const IS_ESTIMATED: bool = false;
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        lab.require_memory(2 * n * size_of::<u32>())?;
        let steps = self.steps(lab, n)?;
        let values = input::words(n, 1);
        let expected = lab.reference(|| course_cpu::graphs::iterate(&values, steps));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        for variant in lab.variants() {
            if variant == Variant::Cooperative && !can_launch_cooperatively()? {
                lab.skip(
                    variant,
                    "this card or its driver has no cooperative launches",
                );
                continue;
            }
            let result = iterate(&module, &stream, variant, &values, steps)?;
            let prepare = || Iteration::new(&module, &stream, variant, &values, steps);
            // Each sample starts on an idle device, so that the host cannot queue it in advance
            // and hide what its calls cost. A step takes as long whatever the values are.
            let wait = |_: &mut Iteration| Ok(stream.synchronize()?);
            let time = lab.time_again_in_place(&stream, prepare, wait, Iteration::launch)?;
            let capture = match variant {
                Variant::Graph => lab.on_a_gpu(|lab| time_capture(lab, &prepare()?))?,
                _ => None,
            };

            let (calls, kernels) = match variant {
                Variant::Launches => (steps, steps),
                Variant::Graph => (1, steps),
                Variant::Cooperative => (1, 1),
            };
            let each = time.seconds() * 1e6 / f64::from(steps);
            let run = lab.record(variant, time, verify::exact(&result, &expected));
            run.gpu_column("µs a step", format::measurement(each))
                .column("calls", format::count(calls as usize))
                .column("kernels", format::count(kernels as usize))
                .answer(result[0]);
            if let Some(capture) = capture {
                run.gpu_column("capture", capture);
            }
        }

        lab.remark(format!(
            "The answer is the first value after step {}; every value is checked. A graph saves \
             the host's calls, and a cooperative kernel the launches themselves.",
            format::count(steps as usize)
        ));
        lab.remark_on_times(
            "A time runs from the host's first call to the end of the last step, so it includes \
             `launch!` checking its arguments, which is quicker with --release. It leaves out the \
             capture, which is paid once however often the graph is launched.",
            "docs/course/7-irregular-work/graphs.md",
        );
        Ok(())
    }
}

impl Graphs {
    /// The CPU repeats every update, which limits how many there can be.
    fn steps(&self, lab: &Lab<Variant>, n: usize) -> Result<u32> {
        let most_updates: usize = lab.default_for_device(1 << 32, 1 << 26);
        let most = (most_updates / n).max(1);
        let usual = lab.default_for_device(1000, 100).min(most);
        match self.steps.unwrap_or(usual) {
            steps if steps <= most => Ok(steps as u32),
            _ => Err(Error::Input(format!(
                "at this size, --steps is at most {} on this device: try fewer, or a smaller --size",
                format::count(most)
            ))),
        }
    }
}

/// Recording and instantiating, by the host's clock. The graphs are destroyed after the timing.
fn time_capture(lab: &Lab<Variant>, iteration: &Iteration) -> Result<Time> {
    let mut graphs = Vec::new();
    lab.time_on_host(|| iteration.capture().map(|graph| graphs.push(graph)))
}
