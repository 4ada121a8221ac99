//! Tells the story of one element of a lesson's run: the one asked for, or the first that is wrong.

use driver::{Reports, Target};
use lab_verify::why::{LONGEST_UNASKED, Question, investigate};

use crate::error::{Error, Result};
use crate::report::Report;

/// Runs one variant again, and has the report keep the recording of that variant's row of this number.
pub type Again<'a> = &'a mut dyn FnMut(&str, usize, &Reports) -> Result<Report>;

/// Adds a story to the first wrong row or, if there is a `question` and none is wrong, to the first row.
pub fn explain(report: &mut Report, question: Option<&Question>, again: Again<'_>) -> Result<()> {
    let wrong = report
        .runs
        .iter()
        .position(|run| run.verdict.first_wrong().is_some());
    let Some(number) = wrong
        .or(question.map(|_| 0))
        .filter(|&it| it < report.runs.len())
    else {
        return Ok(());
    };
    let run = &report.runs[number];
    // A fault has left the device unusable.
    let is_stopped = report.runs.iter().any(|run| run.time.is_none());
    if is_stopped || question.is_none() && run.time.is_some_and(|time| time.0 > LONGEST_UNASKED) {
        return Ok(());
    }
    let row = report.runs[..number]
        .iter()
        .filter(|it| it.variant == run.variant)
        .count();
    let target = || match question {
        None => Ok(run.verdict.first_wrong().expect("the row is wrong")),
        Some(question) => {
            let index = question.flat_index(run.verdict.row_length())?;
            match question.buffer.as_str() {
                "" => run
                    .verdict
                    .element(index)
                    .ok_or_else(|| format!("the output has no element {index}")),
                buffer => Ok(Target::Named {
                    buffer: buffer.to_owned(),
                    index,
                    field: question.field.clone(),
                }),
            }
        }
    };
    let mut side_by_side = None;
    let story = investigate(|reports| {
        let target = target()?;
        let second = again(&run.variant, row, reports).map_err(|error| error.to_string())?;
        side_by_side = run.verdict.side_by_side(second.recording.as_ref());
        Ok((
            second.recording.ok_or("the lesson did not run again")?,
            target,
        ))
    });
    report.is_traced = true;
    report.runs[number].side_by_side = side_by_side;
    match (story, question) {
        (Ok(story), _) => report.runs[number].story = Some(story),
        (Err(cause), Some(question)) => {
            return Err(Error::Input(format!("--why {question}: {cause}")));
        }
        (Err(_), None) => {}
    }
    Ok(())
}
