//! The options that every subcommand has, and those that every lesson has.

use std::env;
use std::fmt::Display;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};
use driver::Choice;
use lab::{Entry, Size, VariantInfo};
use util_text::typed::suggestion;

use crate::inspection;

pub fn global() -> impl Iterator<Item = Arg> {
    let device = Arg::new("device")
        .long("device")
        .value_name("DEVICE")
        .env(driver::DEVICE_VARIABLE)
        .value_parser(parse_device)
        .help("auto, sim, gpu or gpu:N; auto takes a usable GPU, else the simulator");
    let json = Arg::new("json")
        .long("json")
        .action(ArgAction::SetTrue)
        .help("Print only JSON on standard output");
    let options = [device, json].into_iter().chain(inspection::options());
    options.map(|option| option.global(true).help_heading("Global options"))
}

/// The device that `--device` or the environment asks for.
pub fn device(options: &ArgMatches) -> Choice {
    options.get_one("device").copied().unwrap_or_default()
}

fn parse_device(text: &str) -> Result<Choice, String> {
    text.parse().map_err(|error| {
        // `cpu` looks most like `gpu`, and means the opposite.
        let meant = text
            .to_lowercase()
            .replace("cpu", "sim")
            .replace("cuda", "gpu");
        let advice = suggestion(&meant, ["auto", "sim", "gpu"].into_iter());
        let variable = driver::DEVICE_VARIABLE;
        if env::var(variable).is_ok_and(|value| value == text) {
            format!("in {variable}, {error}{advice}")
        } else {
            format!("{error}{advice}")
        }
    })
}

/// The end of a help page. Each of `lines` is what follows `warplab`.
pub fn examples(lines: impl IntoIterator<Item = impl Display>) -> String {
    let lines = lines.into_iter().map(|line| format!("\n  warplab {line}"));
    format!("Examples:{}", lines.collect::<String>())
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
        .after_help(lesson_examples(lesson))
        .mut_args(accept_minus_sign)
}

/// Lets `-1e7` or `-inf` reach an option's own parser, which can say what is wrong with it.
fn accept_minus_sign(option: Arg) -> Arg {
    let is_number_or_name =
        option.get_action().takes_values() && option.get_value_hint() != ValueHint::AnyPath;
    option.allow_hyphen_values(is_number_or_name)
}

fn lesson_examples(lesson: &Entry) -> String {
    let name = lesson.name;
    let size = match lesson.size {
        Size::None => "",
        Size::Elements { .. } | Size::Count { .. } => " --size 100",
        Size::Rectangle { .. } => " --size 64x48",
    };
    let last = (lesson.variants)()
        .into_iter()
        .rfind(|variant| !variant.is_faulty);
    let checked = last.map(|last| format!("{name} --variant {}{size} --check", last.name));
    let own = lesson.example.map(|options| format!("{name} {options}"));
    examples([Some(name.to_owned()), own, checked].into_iter().flatten())
}

fn variant(variant: VariantInfo) -> PossibleValue {
    let warning = if variant.is_faulty {
        " (faulty on purpose, so run only by name)"
    } else {
        ""
    };
    PossibleValue::new(variant.name).help(variant.idea + warning)
}
