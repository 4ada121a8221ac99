//! Commands to try next, made from the one that was typed.

use std::env;

use driver::{Check, Observation};
use util_text::typed::quoted;
use view_text::stderr;

/// What to run on a GPU, in place of an `observation` that only the simulator can make.
pub(crate) fn nvidia_tools(observation: &Observation) -> String {
    let mut tools = Vec::new();
    if observation.check == Check::Full || !observation.profile {
        tools.extend([
            "compute-sanitizer --tool memcheck",
            "compute-sanitizer --tool racecheck",
            "compute-sanitizer --tool initcheck",
            "compute-sanitizer --tool synccheck",
        ]);
    }
    if observation.profile {
        // Lessons repeat their launches, and this picks the first of each kernel.
        tools.push("ncu --set full --kernel-id :::1");
    }
    let command = command_without(&[]);
    let lines = tools.iter().map(|tool| format!("\n  {tool} {command}"));
    format!(
        "--check, --schedules, --why, --trace, --profile and --report watch the simulator: use them with --device sim.\n\
         On a GPU, NVIDIA's tools from the CUDA toolkit do this job:{}",
        lines.collect::<String>()
    )
}

/// Says how to get the story of a wrong `element`, which this run did not tell. `options` are added to
/// the command unless it has them.
pub fn offer_story(element: &str, options: &[(&str, String)]) {
    let mut command = command_without(&["--device"]);
    for (option, value) in options {
        if !command.contains(option) {
            command += &format!(" {option} {value}");
        }
    }
    let element = quoted(element.to_owned());
    stderr::note(format!(
        "\nThe simulator can tell where that value came from, the sooner the smaller the launch is:\n  {command} --device sim --why {element}"
    ));
}

/// This process's command line, as a shell would take it, less the simulator's options and `others`.
fn command_without(others: &[&str]) -> String {
    let mut arguments = env::args_os().map(|word| word.to_string_lossy().into_owned());
    let mut words = Vec::new();
    while let Some(word) = arguments.next() {
        match word.as_str() {
            "--check" | "--profile" => {}
            "--report" | "--why" | "--trace" | "--estimate" | "--schedules" | "--schedule-seed" => {
                drop(arguments.next())
            }
            _ if others.contains(&word.as_str()) => drop(arguments.next()),
            _ if others
                .iter()
                .any(|other| word.starts_with(&format!("{other}="))) => {}
            _ if word.starts_with("--report=")
                || word.starts_with("--why=")
                || word.starts_with("--trace=")
                || word.starts_with("--estimate=")
                || word.starts_with("--schedule") => {}
            _ => words.push(quoted(word)),
        }
    }
    words.join(" ")
}
