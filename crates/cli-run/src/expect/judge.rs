//! Compares a launch's outputs, and puts what came of it in the report.

use driver::Target;
use lab::report::Report;
use lab_verify::verify;

use super::case::side_by_side;
use super::difference::Difference;
use super::reference::Reference;
use super::show::problem;
use crate::buffer::Buffer;
use crate::outcome::Outcome;

pub fn judge<'a>(
    references: &'a [Reference],
    outcome: &'a Outcome,
    buffers: &[Buffer],
    report: &mut Report,
) -> Vec<Difference<'a>> {
    let differences = Vec::from_iter(references.iter().map(|it| Difference::new(it, outcome)));
    report.is_compared = !differences.is_empty();
    if let Some(problem) = problem(&differences) {
        let run = &mut report.runs[0];
        run.verdict = verify::that(false, problem);
        run.side_by_side = (differences.iter()).find_map(|it| side_by_side(it, buffers));
    }
    differences
}

/// The first wrong number: as `--why` takes it, and as the simulator does.
pub fn first_wrong(differences: &[Difference]) -> Option<(String, Target)> {
    differences.iter().find_map(|difference| {
        let number = difference.wrong_numbers().next()?;
        let (index, field) = difference.place(number);
        let target = Target::Named {
            buffer: difference.output.buffer.name.clone(),
            index: index as u64,
            field,
        };
        Some((difference.name(number), target))
    })
}
