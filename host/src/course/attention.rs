//! Runs [`lessons::attention`](crate::lessons::attention).

use clap::Args;
use course_cpu::attention::{self as cpu, Expected};
use cust::prelude::{Stream, StreamFlags};
use cust_ext::Bf16;
use kernels::attention::{Problem, WIDTH};

use crate::lessons::attention::{
    Buffers, MOST_HEADS, Variant, attend, launch_attend, stored_scores,
};
use crate::{Error, Lab, Lesson, Result, Size, format, parse, variants};

const PLAIN_PTX: &str = include_str!("../../../kernels/ptx/attention.ptx");
const MMA_PTX: &str = include_str!("../../../kernels/ptx/attention_mma.ptx");
const WGMMA_PTX: &str = include_str!("../../../kernels/ptx/attention_wgmma.ptx");

const LONGEST_SEQUENCE: usize = 1 << 17;
/// The kernels index a buffer with 32 bits.
const MOST_VALUES: usize = i32::MAX as usize;

#[derive(Args)]
pub struct Attention {
    /// Keep each token from looking at later ones. --size is the number of tokens
    #[arg(long)]
    causal: bool,
    /// How many heads, each 128 wide [default: 64 on a GPU, as 4 sequences of 16; 2 on the simulator]
    #[arg(long, value_name = "N", value_parser = parse::count(1..=MOST_HEADS))]
    heads: Option<usize>,
}

variants!(Variant {
    Separate as "three-kernels": "Scores, softmax and average, with a table of scores between them",
    Fused as "fused": "One kernel goes through tiles of keys twice, and stores no score",
    Online as "online": "One pass, which corrects its output when the maximum rises",
    Mma as "mma": "Both products on tensor cores: FlashAttention-2",
    Wgmma as "wgmma": "A producer loads tiles by TMA, and two warpgroups multiply them",
    Overlapped as "overlapped": "A tile's softmax runs during the last tile's product",
    PingPong as "ping-pong": "The warpgroups take turns at the tensor cores: FlashAttention-3",
    Persistent as "persistent": "A block stays on its multiprocessor, and loads ahead for its next job",
});

impl Lesson for Attention {
    const NAME: &str = "attention";
    const QUESTION: &str =
        "How can every token look at every other, without a table of all the pairs?";
    const SIZE: Size = Size::Count {
        of: "tokens",
        gpu: 2048,
        sim: 136,
    };
    const EXAMPLE: Option<&str> = Some("--size 300 --heads 1 --causal");
    const MAY_BE_SAMPLED: bool = true;
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let usual_heads = if suits_a_gpu(lab) { 64 } else { 2 };
        let heads = self.heads.unwrap_or(usual_heads);
        let problem = problem(heads, lab.size(), self.causal)?;
        // Q, K, V and the output.
        let bytes = 4 * problem.rows() * WIDTH as usize * size_of::<Bf16>();
        lab.require_memory_or(bytes, "a smaller --size or fewer --heads")?;

        let inputs = cpu::inputs(problem);
        // It waits for the first variant that is not skipped.
        let mut expected = None;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;

        for variant in lab.variants() {
            if let Some(reason) = too_much(lab, variant, problem, bytes)? {
                lab.skip(variant, reason);
                continue;
            }
            let Some(module) = lab.load_or_skip(variant, ptx(variant))? else {
                continue;
            };
            let expected = expected.get_or_insert_with(|| reference(lab, &inputs, problem));
            let out = attend(&module, &stream, variant, &inputs, problem)?;
            let time = lab.time_again(
                &stream,
                || Buffers::new(variant, &inputs, problem),
                |buffers| launch_attend(&module, &stream, variant, buffers),
            )?;
            let table = stored_scores(variant, problem) * size_of::<f32>();
            lab.record(variant, time, cpu::check(&out, expected))
                .tensor_flops(4 * WIDTH as usize * visible_pairs(problem))
                .column("scores in memory", format::bytes(table));
        }

        lab.remark(format!(
            "Heads: {}. Pairs of a query and a key that it sees: {}. Each pair takes 128 \
             multiply-adds for its score, and 128 for its value.",
            format::count(heads),
            format::count(visible_pairs(problem)),
        ));
        let stride = cpu::sampling_stride(problem);
        if stride > 1 && expected.is_some() {
            lab.remark(format!(
                "The CPU checked one row in {}, and the first and last of each head. The others had \
                 to be written, and within the range of the values.",
                format::count(stride)
            ));
        }
        lab.remark_on_times(
            "Fusing saves the table, but on ordinary cores the multiply-adds and their loads still \
             take the time. Tensor cores remove that limit. The softmax is then what is left, and \
             the last variants hide it behind the products.",
            "docs/course/6-language-models/attention.md",
        );
        Ok(())
    }
}

fn problem(heads: usize, sequence: usize, causal: bool) -> Result<Problem> {
    let longest = LONGEST_SEQUENCE.min(MOST_VALUES / WIDTH as usize / heads);
    if sequence > longest {
        return Err(Error::TooLarge(format!(
            "with --heads {heads}, a sequence has at most {} tokens: try a smaller --size",
            format::count(longest)
        )));
    }
    Ok(Problem {
        heads: heads as u32,
        sequence: sequence as u32,
        causal,
    })
}

/// Whether the run can take a GPU's amount of work: on one, or in an estimate that stands for one.
fn suits_a_gpu(lab: &Lab<Variant>) -> bool {
    lab.default_for_device(true, lab.is_sampled())
}

fn reference(lab: &mut Lab<Variant>, inputs: &[Vec<Bf16>; 3], problem: Problem) -> Vec<Expected> {
    let compute = || cpu::reference(inputs, problem);
    // The time of a sample of the rows is not the CPU's time for the problem, so it is not shown.
    if cpu::sampling_stride(problem) > 1 && !lab.is_sampled() {
        return compute();
    }
    lab.costly_reference(compute)
}

fn ptx(variant: Variant) -> &'static str {
    match variant {
        Variant::Separate | Variant::Fused | Variant::Online => PLAIN_PTX,
        Variant::Mma => MMA_PTX,
        Variant::Wgmma | Variant::Overlapped | Variant::PingPong | Variant::Persistent => WGMMA_PTX,
    }
}

/// The pairs of a query and a key that it may see. Work on any other is wasted, and not counted.
fn visible_pairs(problem: Problem) -> usize {
    let sequence = problem.sequence as usize;
    match problem.causal {
        true => problem.rows() * (sequence + 1) / 2,
        false => problem.rows() * sequence,
    }
}

/// Why a variant would take too much memory or time, when `bytes` are taken already.
fn too_much(
    lab: &Lab<Variant>,
    variant: Variant,
    problem: Problem,
    bytes: usize,
) -> Result<Option<String>> {
    let scores = stored_scores(variant, problem);
    let table = scores * size_of::<f32>();
    let (free, _) = cust::memory::mem_get_info()?;
    if scores > MOST_VALUES || bytes + table > free {
        return Ok(Some(format!(
            "its table of scores would take {}",
            format::bytes(table)
        )));
    }
    let most_pairs: u64 = if suits_a_gpu(lab) { 1 << 32 } else { 1 << 22 };
    let has_no_tensor_cores = matches!(
        variant,
        Variant::Separate | Variant::Fused | Variant::Online
    );
    Ok(
        (has_no_tensor_cores && visible_pairs(problem) as u64 > most_pairs).then(|| {
            format!(
                "without tensor cores, {} pairs of tokens would take too long on this device",
                format::count(visible_pairs(problem))
            )
        }),
    )
}
