//! What a lesson declares about itself, and the entry that lists it in the course.

use clap::{ArgMatches, Args, Command, ValueEnum};
use driver::Kind;
use lab_verify::poison::{self, with_other_poison};

use crate::counter::Counter;
use crate::error::{Error, Result};
use crate::lab::{Lab, Setup, variant_name};
use crate::report::Report;
use crate::size::Size;
use crate::why;

/// One question, answered by variants that differ by one idea each.
///
/// The implementing struct's fields are the lesson's own command-line options.
pub trait Lesson: Args {
    /// The subcommand.
    const NAME: &str;
    const QUESTION: &str;
    const SIZE: Size = Size::None;
    /// The file that [`Lab::save`] writes unless `--output` names another.
    const OUTPUT: Option<&str> = None;
    /// A use of the lesson's own options, for `--help`.
    const EXAMPLE: Option<&str> = None;
    /// How many devices the simulator presents, unless the user says.
    const SIMULATED_DEVICES: u32 = 1;
    /// The columns that the simulator adds to the table, where its times would teach nothing.
    const COUNTERS: &[Counter] = &[];
    /// Whether a large `--estimate` may run only a sample of each launch's blocks. No launch's
    /// output may then steer a later launch, or the host's code.
    const MAY_BE_SAMPLED: bool = false;
    /// Whether a larger size only means more of the same blocks. The simulator's small launches then
    /// give estimates at a GPU's size too.
    const GRID_GROWS: bool = false;
    /// Whether the simulator shows estimates unasked. They cover kernels, but not the host's work,
    /// copies or printing. If this is false, those that are asked for come with a caution.
    const IS_ESTIMATED: bool = true;

    /// The variants, in teaching order. The doc comment of each is its idea, in one line.
    type Variant: ValueEnum + Copy + PartialEq + 'static;
    /// Variants that are wrong on purpose. They run only when asked for by name.
    const FAULTY: &[Self::Variant] = &[];

    /// The one variant to run with these options, unless another is named.
    fn sole_variant(&self) -> Option<Self::Variant> {
        None
    }

    /// Whether these options and this size mean so many launches that the simulator checks them
    /// only if asked.
    fn is_too_long_to_check(&self, _size: usize) -> bool {
        false
    }

    /// Runs each variant, verifies it and times it. A context is already current.
    fn run(&self, lab: &mut Lab<Self::Variant>) -> Result<()>;
}

/// Makes a plain enum fit to be a lesson's [`Variant`](Lesson::Variant), by giving each variant its
/// name on the command line and its idea.
#[macro_export]
macro_rules! variants {
    ($type:ty { $($variant:ident as $name:literal: $idea:literal,)* }) => {
        impl ::clap::ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),*]
            }

            fn to_possible_value(&self) -> Option<::clap::builder::PossibleValue> {
                let (name, idea) = match self {
                    $(Self::$variant => ($name, $idea),)*
                };
                Some(::clap::builder::PossibleValue::new(name).help(idea))
            }
        }
    };
}

/// A group of lessons.
pub struct Chapter {
    pub title: &'static str,
    pub lessons: &'static [Entry],
}

/// A lesson as the command line sees it.
pub struct Entry {
    pub name: &'static str,
    pub question: &'static str,
    pub size: Size,
    pub output: Option<&'static str>,
    pub example: Option<&'static str>,
    pub simulated_devices: u32,
    pub counters: &'static [Counter],
    pub may_be_sampled: bool,
    pub grid_grows: bool,
    pub is_estimated: bool,
    pub variants: fn() -> Vec<VariantInfo>,
    pub add_options: fn(Command) -> Command,
    pub is_too_long_to_check: fn(&ArgMatches, usize) -> bool,
    pub run: fn(&ArgMatches, Setup) -> Result<Report>,
}

impl Entry {
    pub const fn of<L: Lesson>() -> Self {
        Self {
            name: L::NAME,
            question: L::QUESTION,
            size: L::SIZE,
            output: L::OUTPUT,
            example: L::EXAMPLE,
            simulated_devices: L::SIMULATED_DEVICES,
            counters: L::COUNTERS,
            may_be_sampled: L::MAY_BE_SAMPLED,
            grid_grows: L::GRID_GROWS,
            is_estimated: L::IS_ESTIMATED,
            variants: variants::<L>,
            add_options: L::augment_args,
            is_too_long_to_check: |options, size| {
                L::from_arg_matches(options).is_ok_and(|lesson| lesson.is_too_long_to_check(size))
            },
            run: run::<L>,
        }
    }
}

pub struct VariantInfo {
    pub name: String,
    pub idea: String,
    pub is_faulty: bool,
}

fn variants<L: Lesson>() -> Vec<VariantInfo> {
    let describe = |variant: &L::Variant| {
        let value = variant.to_possible_value()?;
        Some(VariantInfo {
            name: value.get_name().to_owned(),
            idea: value
                .get_help()
                .map(ToString::to_string)
                .unwrap_or_default(),
            is_faulty: L::FAULTY.contains(variant),
        })
    };
    L::Variant::value_variants()
        .iter()
        .filter_map(describe)
        .collect()
}

fn run<L: Lesson>(options: &ArgMatches, setup: Setup) -> Result<Report> {
    let lesson = L::from_arg_matches(options).map_err(|error| Error::Input(error.to_string()))?;
    let is_wanted = |variant: &L::Variant| match (&setup.variant, lesson.sole_variant()) {
        (Some(name), _) => *name == variant_name(variant),
        (None, Some(sole)) => sole == *variant,
        (None, None) => !L::FAULTY.contains(variant),
    };
    let all = L::Variant::value_variants().iter().copied();
    let variants = all.clone().filter(is_wanted).collect();
    let run_in_lab = |setup: Setup, variants| {
        let mut lab = Lab::new(setup, variants, L::COUNTERS);
        let ended = poison::on_allocation(|| lesson.run(&mut lab));
        lab.into_report(ended)
    };
    let (rerun, question) = (setup.for_second_opinion(), setup.question.clone());
    let mut report = run_in_lab(setup, variants)?;

    let in_doubt: Vec<_> = (all.clone())
        .filter(|variant| report.is_in_doubt(&variant_name(variant)))
        .collect();
    if !in_doubt.is_empty() {
        match with_other_poison(|| run_in_lab(rerun.for_second_opinion(), in_doubt)) {
            Ok(second) => report.take_second_opinion(&second),
            // A fault that ended the first run has also left the device unusable.
            Err(error) => report.interruption = report.interruption.or(Some(error)),
        }
    }
    if let Some(run) = (report.runs.iter_mut()).find(|run| run.verdict.first_wrong().is_some()) {
        run.side_by_side = run.verdict.side_by_side(None);
    }
    if rerun.card.kind == Kind::Sim {
        why::explain(&mut report, question.as_ref(), &mut |name, row, reports| {
            let setup = Setup {
                reports: reports.clone(),
                recorded_row: Some(row),
                ..rerun.for_second_opinion()
            };
            run_in_lab(
                setup,
                all.clone().filter(|it| variant_name(it) == name).collect(),
            )
        })?;
    }
    Ok(report)
}
