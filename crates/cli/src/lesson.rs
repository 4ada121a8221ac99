//! `warplab LESSON`: the order of its steps.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use cli_options::inspection::Inspection;
use cli_options::{arguments, inspection, suggestion, trace};
use driver::{Kind, Sampling, Target};
use lab::report::Report;
use lab::{Card, Entry, Output, Result, Setup, Shape, Size};
use lab_verify::redirect;
use util_files::{Plan, signals};
use util_text::format::wrap;
use view_text::source::Embedded;
use view_text::{json, page, stderr, stdout, text};

/// An estimate samples its blocks above this many times a lesson's usual size.
const SAMPLED_ABOVE: usize = 4;

pub fn run(lesson: &Entry, options: &ArgMatches, sources: Embedded) -> Result<()> {
    let mut inspection = Inspection::asked_by(options);
    let choice = inspection.device(arguments::device(options))?;
    let mut plan = Plan::reading(inputs(options));
    let page_file = inspection.page_file(&mut plan)?;
    let output = output(lesson, options, &mut plan)?;
    if page_file.is_some() || output.is_some() {
        signals::outlive_reader();
    }
    let size = options.get_one::<Shape>("size").copied();
    if size.is_some() && matches!(lesson.size, Size::None) {
        stderr::warn(format!("{} has no size, so --size is ignored", lesson.name));
    }
    driver::simulate_devices(lesson.simulated_devices);
    let card = Card::open(choice)?;
    let usual = lesson.size.default_on(card.kind);
    let shape = size.unwrap_or(usual);
    let is_large = shape.area() > SAMPLED_ABOVE * usual.area();
    let is_sampled = lesson.may_be_sampled && is_large && inspection.sample(Sampling::Always);
    if lesson.is_estimated {
        // A photo brings its own size.
        let is_usual = size.is_none() && inputs(options).next().is_none();
        let growth = lesson.size.default_on(Kind::Gpu).area() / usual.area();
        let growth = (lesson.grid_grows && is_usual).then_some(growth as u32);
        inspection.estimate_unasked(true, growth);
    }
    if (lesson.is_too_long_to_check)(options, shape.area()) {
        inspection.check_only_if_asked();
    }
    let has_counters = !lesson.counters.is_empty() && !is_sampled;
    let reports = inspection.begin(card.kind, has_counters, sources);
    let setup = Setup {
        card: &card,
        variant: options.get_one("variant").cloned(),
        shape,
        output,
        times_host: !is_sampled,
        is_benchmark: false,
        is_sampled,
        reports,
        question: inspection.question.clone(),
        recorded_row: None,
        measure: None,
    };

    let second = setup.for_second_opinion();
    let work = || -> Result<Report> {
        let report = (lesson.run)(options, setup)?;
        // A fault may have come before the launch that has the block.
        if report.went_right() {
            trace::require_block(&inspection.observation, trace::grids(&report))?;
        }
        Ok(report)
    };
    let mut report;
    if options.get_flag("json") {
        stderr::note(format!("warplab: {}", card.choice));
        report = redirect::to_stderr(work)?;
        stdout::print(json::lesson(
            lesson,
            &card,
            &report,
            &inspection.observation,
        ))?;
        if let Some(caution) = text::caution(lesson, &report) {
            stderr::warn(caution);
        }
    } else {
        stdout::print(text::heading(lesson, &card))?;
        report = work()?;
        let brief = (!inspection.names_card()).then_some(shape);
        stdout::print(text::lesson(lesson, &card, &report, brief))?;
        inspection.print(&report, sources)?;
        if let Some(caution) = text::caution(lesson, &report) {
            stdout::print(format!("\n{}", wrap(caution)))?;
        }
    }
    offer_story(&report);
    if page_file.is_some() {
        trace::add_races(&mut report, &inspection.observation, |run, row, reports| {
            let setup = Setup {
                variant: Some(run.variant.clone()),
                reports,
                ..second.for_second_opinion()
            };
            let runs = (lesson.run)(options, setup).ok()?.runs;
            Some(runs.into_iter().nth(row)?.kernels)
        });
    }
    inspection::conclude(&report, sources, page_file, || {
        page::lesson(lesson, &report, sources)
    })
}

/// For a wrong element that got none, as on a GPU.
fn offer_story(report: &Report) {
    let wrong = report
        .runs
        .iter()
        .find_map(|run| Some((run, run.verdict.first_wrong()?)));
    if let Some((run, Target::Downloaded { index, .. })) = wrong
        && run.story.is_none()
        && !report.is_traced
    {
        let size = (report.size.iter()).map(|size| ("--size", size.replace(',', "")));
        let options = Vec::from_iter(size.chain([("--variant", run.variant.clone())]));
        suggestion::offer_story(&format!("[{index}]"), &options);
    }
}

/// Every path among a lesson's own options.
fn inputs(options: &ArgMatches) -> impl Iterator<Item = &PathBuf> {
    let names = options.ids().map(|id| id.as_str());
    names
        .filter(|name| !["output", "report"].contains(name))
        .filter_map(|name| options.try_get_many(name).ok()?)
        .flatten()
}

fn output(lesson: &Entry, options: &ArgMatches, plan: &mut Plan) -> Result<Option<Output>> {
    let given = options.get_one::<PathBuf>("output");
    if given.is_some() && lesson.output.is_none() {
        stderr::warn(format!(
            "{} writes no file, so --output is ignored",
            lesson.name
        ));
    }
    let open = |default| {
        let path = given.map_or(Path::new(default), PathBuf::as_path);
        Output::like(default, plan, path, "this lesson")
    };
    lesson.output.map(open).transpose()
}
