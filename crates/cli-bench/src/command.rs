//! `warplab bench`: runs the chosen contests, and carries on past one that fails.

use clap::{Arg, ArgAction, ArgMatches, Command};
use cli_options::arguments;
use cli_options::inspection::Inspection;
use lab::{Card, Chapter, Error, Result};
use view_text::{stderr, stdout};

use crate::contests::CONTESTS;
use crate::show;

pub fn command() -> Command {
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
        .after_help(arguments::examples(["bench --list", "bench reduce scan"]))
        .args([lesson, list])
}

pub fn run(course: &[Chapter], options: &ArgMatches) -> Result<()> {
    if Inspection::asked_by(options).is_wanted() {
        return Err(Error::Input(
            "bench only measures time: give --check, --profile or --report to a lesson".to_owned(),
        ));
    }
    let named: Vec<&String> = options.get_many("lesson").unwrap_or_default().collect();
    let is_named = |name| named.is_empty() || named.iter().any(|named| *named == name);
    let lessons = || course.iter().flat_map(|chapter| chapter.lessons);
    let chosen = CONTESTS
        .iter()
        .filter(|contest| is_named(contest.lesson))
        .filter_map(|contest| {
            let lesson = lessons().find(|lesson| lesson.name == contest.lesson)?;
            Some((contest, lesson))
        });

    let card = Card::open(arguments::device(options))?;
    let as_json = options.get_flag("json");
    if as_json {
        stderr::note(format!("warplab: {}", card.choice));
    } else {
        stdout::print(show::heading(&card))?;
    }
    if options.get_flag("list") {
        let contests = chosen.map(|(contest, _)| contest);
        return if as_json {
            stdout::print(show::list_as_json(&card, contests))
        } else {
            stdout::print(show::list(&card, contests))
        };
    }

    let mut outcomes = Vec::new();
    for (contest, lesson) in chosen {
        let outcome = contest.run(lesson, &card);
        if !as_json {
            stdout::print(show::outcome(&card, &outcome))?;
        }
        outcomes.push(outcome);
    }
    if as_json {
        stdout::print(show::outcomes_as_json(&card, &outcomes))?;
    }

    let mut failures: Vec<Error> = outcomes
        .into_iter()
        .filter_map(|outcome| Some(outcome.error?.within(&outcome.contest.title())))
        .collect();
    // The caller prints the last, and takes its exit status.
    let last = failures.pop();
    failures.iter().for_each(stderr::complain);
    last.map_or(Ok(()), Err)
}
