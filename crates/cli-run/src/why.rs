//! The story of one element of a launch's buffers.

use driver::{Kind, Target};
use lab::{Card, Error, Result, Time};
use lab_verify::why::{LONGEST_UNASKED, Question, investigate};
use sim_report::story::Story;
use util_text::typed::suggestion;

use crate::arguments::Arguments;
use crate::execute::{Launch, execute};

/// Refuses a question about an element that the launch does not have.
pub fn target(question: &Question, arguments: &Arguments) -> Result<Target> {
    let refuse = |cause: String| Error::Input(format!("--why {question}: {cause}"));
    let buffers = &arguments.buffers;
    let named = match question.buffer.as_str() {
        "" => buffers.iter().find(|buffer| buffer.is_output()),
        name => buffers.iter().find(|buffer| buffer.name == name),
    };
    let buffer = named.ok_or_else(|| {
        let names = || buffers.iter().map(|buffer| buffer.name.as_str());
        let (all, advice) = (
            Vec::from_iter(names()).join(", "),
            suggestion(&question.buffer, names()),
        );
        refuse(format!("the kernel's buffers are: {all}{advice}"))
    })?;
    let index = question.flat_index(buffer.width()).map_err(refuse)?;
    if index >= buffer.length as u64 {
        return Err(refuse(format!(
            "`{}` has {} elements",
            buffer.name, buffer.length
        )));
    }
    Ok(Target::Named {
        buffer: buffer.name.clone(),
        index,
        field: question.field.clone(),
    })
}

/// The story of a wrong element, if the launch was short and on the simulator. Failing to find
/// one is no error, as nobody asked.
pub fn tell_unasked(target: &Target, took: Time, launch: &Launch, card: &Card) -> Option<Story> {
    let is_cheap = card.kind == Kind::Sim && took.0 <= LONGEST_UNASKED;
    is_cheap.then(|| tell(target, launch, card).ok())?
}

/// Launches the kernel again, on the simulator.
pub fn tell(target: &Target, launch: &Launch, card: &Card) -> Result<Story> {
    let story = investigate(|reports| {
        execute(launch, card).map_err(|error| error.to_string())?;
        Ok((reports.take_recording(), target.clone()))
    });
    story.map_err(|cause| Error::Input(format!("--why: {cause}")))
}
