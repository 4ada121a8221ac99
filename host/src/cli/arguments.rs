//! Describes the command line to clap.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, Command, value_parser};
use driver::Choice;

use crate::bench::CONTESTS;
use crate::lesson::VariantInfo;
use crate::{Chapter, Entry};

pub fn command(course: &[Chapter]) -> Command {
    let device = Arg::new("device")
        .long("device")
        .value_name("DEVICE")
        .env(driver::DEVICE_VARIABLE)
        .value_parser(value_parser!(Choice))
        .help("auto, sim, gpu or gpu:N; auto takes a usable GPU, else the simulator");
    let json = Arg::new("json")
        .long("json")
        .action(ArgAction::SetTrue)
        .help("Print only JSON on standard output");
    let check = Arg::new("check")
        .long("check")
        .action(ArgAction::SetTrue)
        .help("Find races, bad accesses and misused barriers, on the simulator");
    let profile = Arg::new("profile")
        .long("profile")
        .action(ArgAction::SetTrue)
        .help("Count what each line of each kernel costs, on the simulator");
    let report = Arg::new("report")
        .long("report")
        .value_name("FILE.html")
        .value_parser(value_parser!(PathBuf))
        .help("Check and profile, and draw the results on a web page");
    Command::new("warplab")
        .about("Study the CUDA programming model in Rust, with a GPU or without one")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args(
            [device, json, check, profile, report]
                .map(|argument| argument.global(true).help_heading("Global options")),
        )
        .subcommand(Command::new("list").about("List the lessons"))
        .subcommand(super::run::command())
        .subcommand(bench())
        .subcommands(
            course
                .iter()
                .flat_map(|chapter| chapter.lessons)
                .map(lesson),
        )
}

fn bench() -> Command {
    let mut lessons: Vec<_> = CONTESTS.iter().map(|contest| contest.lesson).collect();
    lessons.dedup();
    let lesson = Arg::new("lesson")
        .value_name("LESSON")
        .action(ArgAction::Append)
        .value_parser(lessons)
        .help("Run only these lessons' contests");
    let list = Arg::new("list")
        .long("list")
        .action(ArgAction::SetTrue)
        .help("List the contests, with their peers and targets, and run none");
    Command::new("bench")
        .about("Time and verify our side of the contests with CUDA C")
        .args([lesson, list])
}

pub fn lesson(lesson: &Entry) -> Command {
    let variant = Arg::new("variant")
        .long("variant")
        .value_name("NAME")
        .value_parser(PossibleValuesParser::new(
            (lesson.variants)().into_iter().map(variant),
        ))
        .help("Run only this variant");

    // Every lesson accepts these two, so that one script can loop over all lessons.
    let (meaning, size_help) = (lesson.size, lesson.size.help());
    let size = Arg::new("size")
        .long("size")
        .value_name("N")
        .allow_negative_numbers(true)
        .value_parser(move |text: &str| meaning.parse(text))
        .hide(size_help.is_none())
        .help(size_help.unwrap_or_default());
    let output = Arg::new("output")
        .long("output")
        .value_name("FILE")
        .value_parser(value_parser!(PathBuf))
        .hide(lesson.output.is_none())
        .help(format!(
            "The file to write [default: {}]",
            lesson.output.unwrap_or_default()
        ));

    let command = Command::new(lesson.name).args([variant, size, output]);
    (lesson.add_options)(command)
        .about(lesson.question)
        .long_about(None)
}

fn variant(variant: VariantInfo) -> PossibleValue {
    let warning = if variant.is_faulty {
        " (faulty on purpose, so run only by name)"
    } else {
        ""
    };
    PossibleValue::new(variant.name).help(variant.idea + warning)
}
