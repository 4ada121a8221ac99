//! Runs [`lessons::compact`](crate::lessons::compact).

use clap::Args;
use course_cpu::sort::sort;
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use kernels::compact::{BLOCK, FLAG_SPACING};

use crate::lessons::compact::{Compaction, Variant, compact};
use crate::{Lab, Lesson, Result, Size, input, parse, variants, verify};

const PTX: &str = include_str!("../../../kernels/ptx/compact.ptx");

#[derive(Args)]
pub struct Compact {
    /// About how many of every 100 values to keep
    #[arg(long, value_name = "PERCENT", default_value = "50", value_parser = parse::count(0..=100))]
    keep: usize,
}

variants!(Variant {
    Atomics as "atomics": "Each kept value takes the next slot from a counter",
    Warp as "warp": "A ballot counts a warp's kept values, and one lane takes all their slots",
    Scan as "scan": "A value's slot is the number kept before it, which keeps the order",
    Tuned as "tuned": "Large tiles, whose kept values are gathered in shared memory",
});

impl Lesson for Compact {
    const NAME: &str = "compact";
    const QUESTION: &str =
        "Where does a thread write, when that depends on what all the others keep?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 26,
        sim: 1 << 18,
    };
    const EXAMPLE: Option<&str> = Some("--keep 5");
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        let flags = n.div_ceil(BLOCK) * FLAG_SPACING * size_of::<u64>();
        lab.require_memory(2 * n * size_of::<u32>() + flags)?;
        let (values, limit) = (input::words(n, 1), course_cpu::compact::limit(self.keep));
        let expected = lab.reference(|| course_cpu::compact::compact(&values, limit));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        let mut ascending = None;
        for variant in lab.variants() {
            let kept = compact(&module, &stream, variant, &values, limit)?;
            let time = lab.time_again(
                &stream,
                || {
                    Ok((
                        DeviceBuffer::from_slice(&values)?,
                        Compaction::new(variant, n)?,
                    ))
                },
                |(values, compaction)| compaction.launch(&module, &stream, values, limit),
            )?;
            let count = kept.len();
            let (order, verdict) = match variant {
                Variant::Atomics | Variant::Warp => {
                    let ascending = ascending.get_or_insert_with(|| sort(expected.clone()));
                    ("any", verify::exact(&sort(kept), ascending))
                }
                Variant::Scan | Variant::Tuned => ("kept", verify::exact(&kept, &expected)),
            };
            lab.record(variant, time, verdict)
                .bytes((n + expected.len()) * size_of::<u32>())
                .column("order", order)
                .answer(count);
        }

        lab.remark(
            "The answer is how many values were kept. A counter hands out slots in any order, so \
             those outputs are sorted before they are compared. A scan gives the same order every time.",
        );
        lab.remark_on_times(
            "The first two queue at one counter. NVIDIA's compiler already merges a warp's atomics \
             when all add the same to one address, so the ballot gains little here. The scan has no \
             such queue to wait in, but small tiles wait for each other. Large ones wait seldom.",
            "docs/course/7-irregular-work/compact.md",
        );
        Ok(())
    }
}
