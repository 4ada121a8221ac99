//! Runs [`lessons::gpt2`](crate::lessons::gpt2).

mod author;

use clap::Args;
use course_cpu::gpt2::check::{Written, check};
use course_cpu::gpt2::weights::{FULL, SMALL, rounded, seeded, widened};
use cust::memory::DeviceCopy;
use cust::prelude::{Module, Stream, StreamFlags};
use kernels::gpt2::model::{Model, Sizes};
use kernels::gpt2::weight::Weight;

use self::author::Author;
use crate::lessons::gpt2::{Decoder, Variant, upload};
use crate::{Error, Lab, Lesson, Result, Size, Time, format, variants};

const PTX: &str = include_str!("../../../../kernels/ptx/gpt2.ptx");

/// What a model with seeded weights starts from.
const FIRST_TOKEN: u32 = 7;
/// Every step makes the same launches, so checking a longer text would take long and add little.
const MOST_CHECKED_TOKENS: usize = 16;

#[derive(Args)]
pub struct Gpt2 {
    /// Give the seeded weights the shapes of the real GPT-2
    #[arg(long, conflicts_with = "model")]
    full_size: bool,
    /// Use a trained GPT-2: a folder, or a name on the Hugging Face Hub such as openai-community/gpt2
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The text that the trained model goes on with
    #[arg(long, value_name = "TEXT", requires = "model")]
    prompt: Option<String>,
}

variants!(Variant {
    Separate as "separate": "A launch for each operation, and a cache of keys and values",
    Fused as "fused": "Each product takes in the operations around it",
    Graph as "graph": "A step's launches are recorded once, and queued with one call",
    Bf16 as "bf16": "Weights of 16 bits: half as many bytes to read",
    Prefetch as "prefetch": "Each launch asks for the next one's weights",
});

impl Lesson for Gpt2 {
    const NAME: &str = "gpt2";
    const QUESTION: &str = "What does a GPU do to write one word?";
    const SIZE: Size = Size::Count {
        of: "tokens to write",
        gpu: 256,
        sim: 6,
    };
    const EXAMPLE: Option<&str> = Some("--model openai-community/gpt2 --prompt Hello");
    const IS_ESTIMATED: bool = false;
    type Variant = Variant;

    /// The fastest that leaves the weights as they were trained.
    fn sole_variant(&self) -> Option<Variant> {
        self.model.is_some().then_some(Variant::Graph)
    }

    fn is_too_long_to_check(&self, size: usize) -> bool {
        self.model.is_some() || self.full_size || size > MOST_CHECKED_TOKENS
    }

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let (mut author, sizes, prompt) = match &self.model {
            Some(name) => {
                let mut author = Author::open(name, lab.take_terminal())?;
                let prompt = author.encode(self.prompt.as_deref().unwrap_or_default())?;
                let sizes = author.sizes;
                (Some(author), sizes, prompt)
            }
            None => (
                None,
                if self.full_size { FULL } else { SMALL },
                vec![FIRST_TOKEN],
            ),
        };
        let steps = count_steps(sizes, prompt.len(), lab.size())?;
        require_memory(lab, sizes, steps)?;
        let model = match &mut author {
            Some(author) => author.weights()?,
            None => seeded(sizes),
        };

        let mut job = Job {
            module: Module::from_ptx(PTX, &[])?,
            stream: Stream::new(StreamFlags::DEFAULT, None)?,
            prompt,
            steps,
            author,
        };
        for variant in lab.variants() {
            let (written, time, verdict, bytes_each);
            if variant >= Variant::Bf16 {
                let model = rounded(&model);
                (written, time) = job.write(lab, variant, &model)?;
                (verdict, bytes_each) = (check(&widened(&model), &job.prompt, &written), 2);
            } else {
                (written, time) = job.write(lab, variant, &model)?;
                (verdict, bytes_each) = (check(&model, &job.prompt, &written), 4);
            }
            // A step reads only one row of the places.
            let bytes = bytes_each * (count_weights(sizes) - model.places.len());
            let run = lab.record(variant, time, verdict).bytes(bytes);
            run.column("launches", variant.launches(sizes.layers));
            run.column("weights", format::bytes(bytes));
            if job.author.is_some() {
                run.detail("tokens", format!("{:?}", written.tokens));
            }
        }

        lab.remark(
            "Times, launches and weights are for one token. At every step, the logits were \
             compared with those that the CPU gets from the whole text, with no cache.",
        );
        if self.model.is_none() {
            lab.remark(
                "These weights are random. For words, add --model openai-community/gpt2 and a --prompt.",
            );
            lab.remark_on_times(
                "The products are so short that launches take most of the time, so fewer of them \
                 help, and one call for all of them helps again. Smaller weights, asked for sooner, \
                 matter only with --full-size.",
                "docs/course/6-language-models/gpt2.md",
            );
        }
        Ok(())
    }
}

/// A text to write.
struct Job {
    module: Module,
    stream: Stream,
    prompt: Vec<u32>,
    steps: usize,
    /// What turns tokens into words, if they stand for any.
    author: Option<Author>,
}

impl Job {
    /// Also gives the time of a step: on a GPU the last, whose cache is fullest.
    fn write<W: Weight + DeviceCopy>(
        &mut self,
        lab: &mut Lab<Variant>,
        variant: Variant,
        model: &Model<Vec<W>>,
    ) -> Result<(Written, Time)> {
        let Self {
            module,
            stream,
            prompt,
            steps,
            author,
        } = self;
        let (model, last) = (upload(model)?, *steps - 1);
        let start = || Decoder::new(module, stream, variant, &model, prompt, *steps);
        let all_but_last = || {
            let mut decoder = start()?;
            (0..last).try_for_each(|_| decoder.step()).map(|()| decoder)
        };

        let mut decoder = start()?;
        decoder.step()?;
        stream.synchronize()?;
        let time =
            lab.time_again_in_place(stream, all_but_last, |it| it.rewind(last), Decoder::step)?;

        let mut written = Written {
            tokens: vec![prompt[0]],
            logits: Vec::new(),
        };
        for step in lab.steps(*steps) {
            if step > 0 {
                decoder.step()?;
            }
            let (logits, token) = decoder.read()?;
            written.logits.extend_from_slice(&logits);
            written.tokens.push(token);
            if let Some(author) = author {
                author.show(&written.tokens)?;
                if written.tokens.len() > prompt.len() && author.ends_text(token) {
                    break;
                }
            }
        }
        author.iter_mut().for_each(Author::finish);
        Ok((written, time))
    }
}

/// The steps that read a prompt of `given` tokens and write `wanted` more.
fn count_steps(sizes: Sizes, given: usize, wanted: usize) -> Result<usize> {
    let steps = given + wanted - 1;
    if steps <= sizes.context {
        return Ok(steps);
    }
    let remedy = match (sizes.context + 1).saturating_sub(given) {
        0 => "shorten it".to_owned(),
        most => format!("try --size {most} or less"),
    };
    let [context, given] = [sizes.context, given].map(format::count);
    Err(Error::Input(format!(
        "this model can read {context} tokens, and the prompt has {given}: {remedy}"
    )))
}

fn count_weights(sizes: Sizes) -> usize {
    sizes.counts().parts().sum()
}

fn require_memory(lab: &Lab<Variant>, sizes: Sizes, steps: usize) -> Result<()> {
    // Timing takes a second cache. The logits of every step are kept, though on the host.
    let per_step = 2 * 2 * sizes.layers * sizes.width + sizes.vocabulary;
    let bytes = size_of::<f32>() * (count_weights(sizes) + steps * per_step);
    let remedy = lab.default_for_device(
        "a smaller model",
        "a smaller model, or more MiB in WARPLAB_SIM_MEMORY",
    );
    lab.require_memory_or(bytes, remedy)
}
