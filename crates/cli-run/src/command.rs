//! `warplab run`: its options, and the order of its steps.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use cli_options::inspection::Inspection;
use cli_options::{arguments, inspection, suggestion, trace};
use driver::{Reports, Sampling};
use lab::report::Report;
use lab::{Bar, Card, Result};
use lab_verify::redirect;
use util_files::{Plan, signals};
use util_text::parse;
use view_text::source::Embedded;
use view_text::stderr::warn;
use view_text::{json, page, stderr, stdout};

use crate::data::{Data, texts};
use crate::execute::{Launch, execute};
use crate::expect::{self, Tolerance};
use crate::kernel::Kernel;
use crate::outcome::Outcome;
use crate::program::Program;
use crate::save::Saves;
use crate::shape::Extent;
use crate::show;
use crate::sources::Sources;
use crate::unwritten::find_unwritten;
use crate::usage::{HELP, refusal};
use crate::watch;
use crate::why;

pub fn command() -> Command {
    let option = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name)
            .long(name)
            .value_name(value)
            .allow_hyphen_values(!["output", "expect"].contains(&name))
            .help(help)
    };
    let file = Arg::new("file")
        .value_name("FILE")
        .required(true)
        .value_parser(value_parser!(PathBuf))
        .help("Rust (.rs), which is compiled first; or PTX, as from `nvcc -ptx`");
    let all = Arg::new("all")
        .long("all")
        .action(ArgAction::SetTrue)
        .help("Print long outputs in full");
    Command::new("run")
        .about("Launch any kernel in a Rust or PTX file, and print or save its outputs")
        .after_help(HELP)
        .args([
            file,
            option("kernel", "NAME", "The kernel, if the file has several"),
            option("grid", "G", "Blocks in the grid: 4, 4x4 or 4x4x2").value_parser(Extent::parse),
            option("block", "B", "Threads in a block: 256, 16x16 or 8x8x4")
                .value_parser(Extent::parse),
            option("shared", "BYTES", "Dynamic shared memory for each block")
                .value_parser(parse::count(0..=i32::MAX as usize)),
            option(
                "stack",
                "BYTES",
                "Each thread's stack, if the kernel recurses",
            )
            .value_parser(parse::count(0..=512 << 10)),
            option("arg", "ARG", "An argument; give one for each parameter")
                .action(ArgAction::Append),
            option("const", "NAME=WHAT", "Fill a variable in constant memory")
                .action(ArgAction::Append),
            option(
                "expect",
                "[NAME=]FILE",
                "Compare an output with a reference: text, .npy or .bin",
            )
            .action(ArgAction::Append),
            option(
                "tolerance",
                "T",
                "How far --expect lets a number be off: 1e-3, or rel=R,abs=A",
            )
            .requires("expect")
            .value_parser(Tolerance::from_str),
            option(
                "output",
                "[NAME=]FILE",
                "Save a buffer as text (.txt, .csv, .tsv), binary (.bin, .raw), .npy or .png",
            )
            .action(ArgAction::Append),
            all,
            watch::option(),
        ])
}

/// A page that `is_live` follows its file.
pub fn run(
    program: &Program,
    options: &ArgMatches,
    embedded: Embedded,
    is_live: bool,
) -> Result<()> {
    let mut inspection = Inspection::asked_by(options);
    let choice = inspection.device(arguments::device(options))?;
    let path = &program.path;
    let kernel = program.kernel(options.get_one::<String>("kernel").map(String::as_str))?;
    let data = Data::read(options, &kernel)?;
    let launch = launch(options, &kernel, &data)?;
    let arguments = &data.arguments;

    trace::require_block(&inspection.observation, [launch.grid.0])?;
    let question = inspection.question.as_ref();
    let target = question.map(|it| why::target(it, arguments)).transpose()?;

    let sources = Sources::of(program);
    let mut plan = Plan::reading(data.files().chain([path]).chain(sources.files()));
    let page_file = inspection.page_file(&mut plan)?;
    let saves = Saves::plan(&texts(options, "output"), &arguments.buffers, &mut plan)?;
    if page_file.is_some() || !saves.is_empty() {
        signals::outlive_reader();
    }
    if let Some(source) = sources.newer_than_ptx() {
        warn(format!(
            "{} has changed since {} was built",
            source.display(),
            path.display()
        ));
    }
    data.notes().into_iter().for_each(warn);

    if data.references.is_empty() && saves.is_empty() {
        inspection.sample(Sampling::IfLong);
    }
    if inspection.observation.profile {
        inspection.estimate_unasked(false, None);
    }
    let card = Card::open(choice)?;
    // Even with nothing switched on, this brings a fault back as a finding.
    let reports = inspection.begin(card.kind, false, embedded);
    let as_json = options.get_flag("json");
    // A kernel prints when it ends, which on a terminal would be into the bar's line.
    let prints_there = program.text.contains("vprintf") && io::stdout().is_terminal();
    let bar = || Bar::for_launch(!prints_there, kernel.name);
    let work = || {
        let _bar = bar();
        execute(&launch, &card)
    };
    let ended = if as_json {
        stderr::note(format!("warplab: {}", card.choice));
        redirect::to_stderr(work)
    } else {
        stdout::print(show::heading(&launch, &card))?;
        work()
    };
    let (mut outcome, mut report) = gather(ended, &reports, &launch, &sources)?;
    if let Some(finished) = &mut outcome {
        let _bar = bar();
        if let Err(error) = find_unwritten(finished, &launch, &card) {
            (outcome, report.interruption) = (None, Some(error));
        } else {
            let complete = finished
                .require_defined()
                .and(saves.require_written(finished));
            report.interruption = complete.err();
        }
    }

    let differences = (outcome.as_ref())
        .map(|outcome| expect::judge(&data.references, outcome, &arguments.buffers, &mut report))
        .unwrap_or_default();
    let wrong = expect::first_wrong(&differences);
    let mut story = match (&outcome, &target, &wrong) {
        (Some(_), Some(asked), _) => Some(why::tell(asked, &launch, &card)?),
        (Some(outcome), None, Some((_, first))) => {
            why::tell_unasked(first, outcome.time, &launch, &card)
        }
        _ => None,
    };
    story
        .iter_mut()
        .for_each(|story| sources.translate_story(story));
    report.runs[0].story = story;

    if page_file.is_some() && outcome.is_some() {
        trace::add_races(&mut report, &inspection.observation, |_, _, reports| {
            let (_, mut second) =
                gather(execute(&launch, &card), &reports, &launch, &sources).ok()?;
            Some(second.runs.pop()?.kernels)
        });
    }

    let mut saved = Vec::new();
    match &outcome {
        Some(_) if report.interruption.is_some() => {}
        Some(outcome) if report.findings().is_empty() => saved = saves.write(outcome)?,
        _ if !saves.is_empty() => warn("the kernel is faulty, so --output wrote nothing"),
        _ => {}
    }
    if as_json {
        let mut object = show::json(&launch, &card, outcome.as_ref(), &saved);
        if !data.references.is_empty() {
            object["verified"] = report.conclude().is_ok().into();
            object["expect"] = differences.iter().map(expect::json).collect();
        }
        json::add_observations(&mut object, &report.runs[0], &inspection.observation);
        stdout::print(object)?;
    } else if let Some(outcome) = &outcome {
        stdout::print(show::text(
            &launch,
            &card,
            outcome,
            &saved,
            options.get_flag("all"),
        ))?;
        for difference in &differences {
            let is_listed = report.runs[0].side_by_side.as_ref();
            let is_listed =
                is_listed.is_some_and(|case| case.output == difference.output.buffer.name);
            stdout::print(format!("\n{}", expect::text(difference, !is_listed)))?;
        }
        inspection.print(&report, embedded)?;
    } else if report.runs[0].is_sampled {
        inspection.print(&report, embedded)?;
    }
    if let (Some((element, _)), None) = (&wrong, &report.runs[0].story) {
        suggestion::offer_story(element, &[]);
    }
    inspection::conclude(&report, embedded, page_file, || {
        let page = page::titled(&kernel.to_string(), &report, embedded);
        if is_live {
            view_html::live(&page)
        } else {
            page
        }
    })
}

fn launch<'a>(options: &ArgMatches, kernel: &'a Kernel, data: &'a Data) -> Result<Launch<'a>> {
    let extent = |name, meaning| {
        let missing = || {
            refusal(
                kernel,
                &format!("--{name} is missing: it says how many {meaning}"),
            )
        };
        options.get_one::<Extent>(name).copied().ok_or_else(missing)
    };
    let shared_bytes = options.get_one::<usize>("shared").copied();
    if shared_bytes.is_none() && kernel.has_dynamic_shared_memory() {
        return Err(refusal(
            kernel,
            "this kernel uses dynamic shared memory: give its size in bytes with --shared",
        ));
    }
    Ok(Launch {
        kernel,
        grid: extent("grid", "blocks to launch")?,
        block: extent("block", "threads each block has")?,
        shared_bytes: shared_bytes.unwrap_or(0) as u32,
        stack_bytes: options.get_one("stack").copied(),
        arguments: &data.arguments,
        constants: &data.constants,
    })
}

/// Collects what the simulator saw. A kernel that failed or was sampled has a report, and no outcome.
fn gather<'a>(
    ended: Result<Outcome<'a>>,
    reports: &Reports,
    launch: &Launch,
    sources: &Sources,
) -> Result<(Option<Outcome<'a>>, Report)> {
    let mut seen = reports.take();
    for kernel in &mut seen {
        sources.translate(kernel, launch.arguments);
        kernel.kernel = launch.kernel.name.to_owned();
    }
    let label = format!("grid {}, block {}", launch.grid, launch.block);
    match ended {
        Ok(outcome) => {
            let report = Report::of_launch(label, Ok(outcome.time), seen);
            Ok((Some(outcome).filter(|_| !report.runs[0].is_sampled), report))
        }
        Err(error) if error.is_fault() => Ok((None, Report::of_launch(label, Err(error), seen))),
        Err(error) => Err(error),
    }
}
