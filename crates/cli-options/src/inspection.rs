//! `--check`, `--profile` and their kin: what the simulator watches for, and what it saw.

use std::env;
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use console::style;
use driver::{Check, Choice, Estimator, Kind, Observation, Record, Reports, Sampling, Tracing};
use lab::report::Report;
use lab::{Error, Output, Result};
use lab_verify::why::Question;
use sim_report::estimate::Specification;
use sim_report::{Kind as FindingKind, Sample};
use util_files::Plan;
use util_text::{format, parse};
use view_text::{estimate, profile, side_by_side, source::Embedded, stderr, stdout};

use crate::{suggestion, trace};

pub struct Inspection {
    /// What the environment asks for, with the options on top.
    pub observation: Observation,
    pub page: Option<PathBuf>,
    pub question: Option<Question>,
    /// That of `--estimate`, or else of the environment.
    card: Option<Specification>,
    /// How to estimate if no card is named.
    unasked: Option<Estimator>,
    /// Whether an option needs every block to run.
    needs_results: bool,
    /// Whether an option asks for what only the simulator can do.
    is_wanted: bool,
}

/// The options, which every subcommand accepts.
pub fn options() -> [Arg; 10] {
    let flag = |name: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue);
    let option = |name: &'static str, value: &'static str| {
        let option = Arg::new(name).long(name).value_name(value);
        option.allow_hyphen_values(name != "report")
    };
    [
        flag("check").help("Use the simulator, and check every block of even the largest launch"),
        flag("no-check")
            .conflicts_with("check")
            .help("Do not look for races and the like, as the simulator otherwise does"),
        option("allow", "KIND")
            .action(ArgAction::Append)
            .value_delimiter(',')
            .value_parser(driver::allowable)
            .help("Make a kind of finding, such as same-value-race, a warning"),
        option("schedules", "N")
            .value_parser(parse::count(1..=Observation::MOST_SCHEDULES as usize))
            .help("Try each launch in N other orders of blocks, warps and lanes, on the simulator"),
        option("schedule-seed", "SEED")
            .value_parser(parse::count(0..=u32::MAX as usize))
            .help("Run in the order that has this seed, on the simulator"),
        option("why", "ELEMENT")
            .value_parser(Question::from_str)
            .help("Tell where an element such as 'out[37]' came from, on the simulator"),
        option("trace", "BLOCK")
            .value_parser(trace::parse_block)
            .help(
                "Step through a block, such as 3 or 1,2, in the report (trace.html, unless named)",
            ),
        option("estimate", "CARD")
            .value_parser(driver::card)
            .help("Estimate times on an h100, h200, t4, a100, rtx3060, rtx4090, or a card's file"),
        flag("profile").help("Count what each line of each kernel costs, on the simulator"),
        option("report", "FILE.html")
            .value_parser(value_parser!(PathBuf))
            .help("Check and profile, and draw the results on a web page"),
    ]
}

impl Inspection {
    pub fn asked_by(options: &ArgMatches) -> Self {
        let block = options.get_one::<[u32; 3]>("trace").copied();
        let page = options.get_one::<PathBuf>("report").cloned();
        let page = page.or(block.map(|_| trace::DEFAULT_PAGE.into()));
        let [check, profile] =
            ["check", "profile"].map(|it| options.get_flag(it) || page.is_some());
        let [schedules, seed] =
            ["schedules", "schedule-seed"].map(|it| options.get_one::<usize>(it));
        let mut observation = driver::observation();
        if options.get_flag("no-check") {
            observation.check = Check::Off;
        } else if check {
            observation.check = Check::Full;
        }
        observation.profile = profile;
        observation.tracing = block.map(Tracing::Block);
        observation.schedules = schedules.map_or(observation.schedules, |&count| count as u32);
        observation.seed = seed.map(|&seed| seed as u64).or(observation.seed);
        (observation.allowed).extend(options.get_many::<FindingKind>("allow").unwrap_or_default());
        let question = options.get_one::<Question>("why").cloned();
        let card = options.get_one::<Specification>("estimate").cloned();
        let needs_results =
            check || profile || schedules.is_some() || seed.is_some() || question.is_some();
        Self {
            observation,
            page,
            question,
            unasked: None,
            needs_results,
            is_wanted: needs_results || card.is_some(),
            card: card.or_else(|| driver::estimator().map(|it| it.card)),
        }
    }

    /// Lets estimates stand in for their launches, if an estimate is all that was asked for.
    pub fn sample(&mut self, sampling: Sampling) -> bool {
        let may_sample = self.is_wanted && !self.needs_results;
        if may_sample {
            self.observation.estimate = Some(sampling);
        }
        if may_sample && sampling == Sampling::Always {
            self.observation.check = Check::Off;
        }
        may_sample
    }

    /// Drops the check that the simulator makes unasked.
    pub fn check_only_if_asked(&mut self) {
        if self.observation.check != Check::Full {
            self.observation.check = Check::Off;
        }
    }

    /// Unless a card is named, has the default card's estimates made, with no download. See
    /// [`Estimator`] for the arguments.
    pub fn estimate_unasked(&mut self, is_presented: bool, growth: Option<u32>) {
        // The variable either names a card or switches estimates off.
        let is_free = env::var_os(driver::ESTIMATE_VARIABLE).is_none_or(|it| it.is_empty());
        let card = driver::card(driver::DEFAULT_CARD).ok().filter(|_| is_free);
        self.unasked = card.map(|card| Estimator {
            card,
            record: Record::default(),
            is_asked_for: false,
            guesses_registers: false,
            is_presented,
            growth,
        });
    }

    /// Whether estimates were asked for, and so are shown in full.
    pub fn names_card(&self) -> bool {
        self.card.is_some()
    }

    pub fn is_wanted(&self) -> bool {
        self.is_wanted
    }

    /// The file for `--report`, checked before any work is done.
    pub fn page_file(&self, plan: &mut Plan) -> Result<Option<Output>> {
        let open = |path| Output::like("report.html", plan, path, "--report");
        self.page.as_deref().map(open).transpose()
    }

    /// The device to use, when the user chose `choice`.
    pub fn device(&self, choice: Choice) -> Result<Choice> {
        match choice {
            _ if !self.is_wanted() => Ok(choice),
            Choice::Auto | Choice::Sim => Ok(Choice::Sim),
            Choice::Gpu(_) if self.needs_results => {
                Err(Error::Input(suggestion::nvidia_tools(&self.observation)))
            }
            Choice::Gpu(_) => Err(Error::Input(
                "--estimate works on the simulator: use it with --device sim. On a GPU, times are \
                 measured"
                    .to_owned(),
            )),
        }
    }

    /// Sets the simulator watching, and counting too if the command has a use for `counters`. On a
    /// GPU, nothing is watched.
    pub fn begin(&mut self, device: Kind, counters: bool, sources: Embedded) -> Reports {
        if device == Kind::Gpu {
            self.observation = Observation::default();
            return Reports::default();
        }
        let record = Record(sources.registers);
        let named = self.card.clone().map(|card| Estimator {
            card,
            record,
            is_asked_for: true,
            guesses_registers: false,
            is_presented: true,
            growth: None,
        });
        if let Some(estimator) = named.or(self.unasked.take()) {
            driver::estimate_with(Estimator {
                record,
                ..estimator
            });
            self.observation.estimate.get_or_insert_default();
        }
        driver::observe(Observation {
            profile: self.observation.profile || counters,
            ..self.observation.clone()
        })
    }

    /// What follows the results in text: what went wrong, the profile, and word of how far the check went.
    pub fn print(&self, report: &Report, sources: Embedded) -> Result<()> {
        if report.runs.is_empty() {
            return Ok(());
        }
        for run in &report.runs {
            let source = |name: &str| sources.lookup(name);
            let story = (run.story.iter()).map(|story| sim_report::story::render(story, &source));
            let case = run.side_by_side.iter().map(side_by_side::table);
            let text = Vec::from_iter(case.chain(story)).join("\n\n");
            if !text.is_empty() {
                let title =
                    (report.runs.len() > 1).then(|| format!("{}\n", style(run.label()).bold()));
                stdout::print(format!("\n{}{text}", title.unwrap_or_default()))?;
            }
        }
        if self.observation.profile {
            stdout::print(format!("\n{}", profile::tables(report, sources)))?;
        }
        if self.names_card()
            && let Some(text) = estimate::section(report, sources)
        {
            stdout::print(format!("\n{text}"))?;
        }
        let is_clean = report.findings().is_empty() && report.warnings().is_empty();
        let mut sentences = Vec::new();
        if report.runs.iter().any(|run| run.is_sampled) {
            let text = if report.runs.iter().all(|run| run.is_sampled) {
                "At this size only a sample of the blocks was run, so nothing is verified or \
                 checked. --check runs them all."
            } else {
                "At this size nothing is checked, and a run that is not verified had only a sample \
                 of its blocks run. The others ran whole, since their blocks are few or may wait \
                 for each other. --check runs them all."
            };
            sentences.push(format::wrap(text));
        } else if is_clean && self.observation.checks() {
            sentences.push("The check found nothing.".to_owned());
        }
        if let Some(Sample { checked, blocks }) = report.sample() {
            let [checked, blocks] = [checked, blocks].map(|it| format::count(it as usize));
            sentences.push(format!(
                "Large launches had a sample checked: {checked} of their {blocks} blocks. --check \
                 checks them all."
            ));
        }
        if let (true, orders @ 1..) = (is_clean, self.observation.schedules) {
            sentences.push(format!(
                "Other orders tried: {orders}. None changed a result."
            ));
        }
        match sentences.is_empty() {
            true => Ok(()),
            false => stdout::print(format!("\n{}", sentences.join("\n"))),
        }
    }
}

/// Shows the findings, writes the `page` if it has a file, and gives the command's outcome.
pub fn conclude(
    report: &Report,
    sources: Embedded,
    file: Option<Output>,
    page: impl FnOnce() -> String,
) -> Result<()> {
    let colour = console::colors_enabled_stderr();
    for warning in report.warnings() {
        let text = sim_report::render_warning(&warning, &|name| sources.lookup(name), colour);
        stderr::note(format!("\n{text}\n"));
    }
    for finding in report.findings() {
        let text = sim_report::render(&finding, &|name| sources.lookup(name), colour);
        stderr::note(format!("\n{text}\n"));
    }
    if let Some(file) = file {
        file.write(page().as_bytes())?;
        stderr::note(format!("Wrote {}", style(file).for_stderr().bold()));
    }
    report.conclude()
}
