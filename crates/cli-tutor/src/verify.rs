//! `--verify`: the course's own test. Solutions must pass, and the rest fail as they are meant to.

use std::fs;
use std::path::Path;

use anyhow::Result;
use console::style;

use crate::{Course, Exercise, Reason, judge, show};

/// Tells whether all is as it should be. On a GPU it tries only the solutions, since nothing there
/// would catch a race. With `keep`, what was compiled stays in that folder.
pub fn run(
    course: &Course,
    exercises: &[&Exercise],
    device: &str,
    keep: Option<&Path>,
) -> Result<bool> {
    let temporary = tempfile::tempdir()?;
    let (mut passed, mut failed) = (0, 0);
    for exercise in exercises {
        let mut answers = vec![("solution", None)];
        if device == "sim" {
            answers.push(("starter", Some(exercise.starter_fails)));
            answers.extend(
                exercise
                    .tempting_fails
                    .map(|reason| ("tempting", Some(reason))),
            );
        }
        let mut is_sound = has_its_files(course, exercise)?;
        for (kind, expected) in answers {
            let answer = course.file(exercise, &format!("{kind}.rs"));
            let scratch = keep
                .unwrap_or(temporary.path())
                .join(exercise.name())
                .join(kind);
            fs::create_dir_all(&scratch)?;
            let verdict = judge::judge(course, exercise, &answer, device, &scratch)?;
            let (name, outcome) = (exercise.name(), describe(verdict.reason()));
            if verdict.reason() == expected && (expected.is_some() || !verdict.passed.is_empty()) {
                println!("{}  {name}: {kind}.rs {outcome}", style("ok  ").green());
            } else {
                is_sound = false;
                let (mark, meant) = (style("FAIL").red().bold(), describe(expected));
                println!(
                    "{mark}  {name}: {kind}.rs {outcome}, and is declared as one that {meant}"
                );
                show::verdict(&verdict, &answer, &|file| fs::read_to_string(file).ok());
            }
        }
        *if is_sound { &mut passed } else { &mut failed } += 1;
    }
    println!("{passed} passed, {failed} failed");
    Ok(failed == 0)
}

fn has_its_files(course: &Course, exercise: &Exercise) -> Result<bool> {
    let is_tempting = course.file(exercise, "tempting.rs").exists();
    let complaint = if course.hints(exercise)?.len() < 2 {
        "it needs at least two hints"
    } else if is_tempting != exercise.tempting_fails.is_some() {
        "tempting.rs and `tempting_fails` go together"
    } else {
        return Ok(true);
    };
    println!(
        "{}  {}: {complaint}",
        style("FAIL").red().bold(),
        exercise.name()
    );
    Ok(false)
}

fn describe(reason: Option<Reason>) -> String {
    match reason {
        None => "passes".to_owned(),
        Some(Reason::DoesNotCompile) => "does not compile".to_owned(),
        Some(Reason::DoesNotRun) => "does not run".to_owned(),
        Some(Reason::Finding(kind)) => format!("has a finding ({kind:?})"),
        Some(Reason::Wrong) => "gives wrong numbers".to_owned(),
        Some(Reason::OverBudget) => "is over budget".to_owned(),
    }
}
