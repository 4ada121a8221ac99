//! Runs [`lessons::sort`](crate::lessons::sort).

use clap::Args;
use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream, StreamFlags};
use kernels::sort::one_sweep::MOST_KEYS;

use crate::lessons::sort::{Sorter, Variant, sort};
use crate::{Error, Lab, Lesson, Result, Size, format, parse, variants, verify};

const PTX: &str = include_str!("../../../kernels/ptx/sort.ptx");

#[derive(Args)]
pub struct Sort {
    /// How many bits a key has. With few, many keys are equal
    #[arg(long, default_value = "32", value_parser = parse::count(0..=32))]
    bits: usize,
}

variants!(Variant {
    Bitonic as "bitonic": "A fixed network of comparisons, with a launch for each step",
    Merge as "merge": "Sorted runs are merged in pairs, and a search gives each thread an equal share",
    Radix as "radix": "For each byte: count the digits, scan the counts, and scatter the keys",
    OneSweep as "one-sweep": "For each byte, one launch, whose tiles look back for the counts",
});

impl Lesson for Sort {
    const NAME: &str = "sort";
    const QUESTION: &str = "How do thousands of threads sort one array?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 24,
        sim: 20_000,
    };
    const EXAMPLE: Option<&str> = Some("--bits 4");
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        if n > MOST_KEYS {
            let most = format::count(MOST_KEYS);
            return Err(Error::Input(format!(
                "at most {most} keys can be sorted: try a smaller --size"
            )));
        }
        let bytes = n * size_of::<u32>();
        // The keys, the spare, a copy to time them afresh, and the table.
        lab.require_memory(3 * bytes + bytes / 32)?;
        let keys = course_cpu::sort::keys(n, self.bits);
        let unsorted = keys.clone();
        let expected = lab.reference(|| course_cpu::sort::sort(unsorted));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        for variant in lab.variants() {
            let (sorted, launches) = sort(&module, &stream, variant, &keys)?;
            let time = lab.time_again_in_place(
                &stream,
                || {
                    Ok((
                        Sorter::new(&module, &stream, variant, &keys)?,
                        DeviceBuffer::from_slice(&keys)?,
                    ))
                },
                |(sorter, unsorted)| Ok(sorter.keys().copy_from(unsorted)?),
                |(sorter, _)| sorter.launch().map(drop),
            )?;
            let rate = format::measurement(n as f64 / time.seconds() / 1e9);
            lab.record(variant, time, verify::exact(&sorted, &expected))
                .gpu_column("Gkeys/s", rate)
                .column("launches", launches)
                .answer(sorted[n / 2]);
        }

        lab.remark(
            "The answer is the median; every key is checked. A network's launches grow as the square \
             of the size's logarithm, and a merge sort's as the logarithm. A radix sort always makes \
             four passes.",
        );
        lab.remark_on_times(
            "Nearly every launch moves the whole array. A merge's costs the most, since its threads \
             search, and its loads do not coalesce. Each timed sort starts from the unsorted keys.",
            "docs/course/7-irregular-work/sort.md",
        );
        Ok(())
    }
}
