//! A story as a tree of text, from the element back to the inputs.

use super::data::{Act, Author, Role, Step, Story};
use super::summary::summary;
use crate::finding::Location;

/// A step with more numbers than this has only its first ones shown.
const MOST_SHOWN: usize = 6;

/// `source` gives the text of a file, by the name that the PTX has for it.
pub fn render(story: &Story, source: &dyn Fn(&str) -> Option<String>) -> String {
    let element = &story.element;
    let mut page = Page {
        story,
        source,
        lines: Vec::new(),
        told: Vec::new(),
        quoted: Vec::new(),
    };
    page.lines.extend(story.note.clone());
    page.lines.push(match &story.author {
        Author::Kernel { value, .. } => format!("Why is {element} = {value}?"),
        Author::Host => format!("No thread wrote {element}. It holds what the host put there."),
        Author::Nobody => format!(
            "Nobody wrote {element}: no thread's index came to it. Look at the index of the store \
             and at its guard, beside the number of threads."
        ),
        Author::Unknown => format!("The write to {element} could not be traced."),
    });
    page.branches(&story.causes, None, "");

    if matches!(&story.author, Author::Kernel { value, .. } if is_non_finite(value)) {
        page.births();
    }
    let is_early = story.steps.iter().any(|it| it.unlanded);
    if !story.inputs.is_empty() {
        let inputs = story
            .inputs
            .iter()
            .map(|it| summary(&it.buffer, &it.indices));
        page.lines.push(format!(
            "In all, it comes from {}.",
            Vec::from_iter(inputs).join(", ")
        ));
    } else if !story.causes.is_empty() && !story.is_cut && !is_early {
        page.lines.push(
            "It comes from no buffer: only from arguments, indices and constants.".to_owned(),
        );
    }
    if is_early {
        page.lines.push(
            "A read that does not wait for its copy gets whatever was there before.".to_owned(),
        );
    }
    let choosers = (story.causes.iter())
        .flat_map(|&write| &story.steps[write].causes)
        .map(|&cause| &story.steps[cause])
        .filter(|step| step.is_index && step.from_host);
    let choosers = Vec::from_iter(choosers.filter_map(|step| step.elements.as_deref()));
    if !choosers.is_empty() {
        let choosers = choosers.join(", ");
        page.lines
            .push(format!("Its place was chosen by {choosers}."));
    }
    if story.is_cut {
        page.lines.push("The launches are too long to trace whole, so this story is cut short. A smaller size would show the rest.".to_owned());
    }
    page.lines.join("\n")
}

fn is_non_finite(value: &str) -> bool {
    value.contains("NaN") || value.contains("inf")
}

struct Page<'a> {
    story: &'a Story,
    source: &'a dyn Fn(&str) -> Option<String>,
    lines: Vec<String>,
    told: Vec<&'a Step>,
    quoted: Vec<&'a Location>,
}

impl<'a> Page<'a> {
    fn branches(&mut self, causes: &[usize], effect: Option<&Step>, margin: &str) {
        // A step of a loop feeds itself, which is no news.
        let is_other = |&number: &usize| effect != Some(&self.story.steps[number]);
        let causes = Vec::from_iter(causes.iter().copied().filter(is_other));
        for (place, &number) in causes.iter().enumerate() {
            let (fork, below) = match place + 1 == causes.len() {
                true => ("└─ ", format!("{margin}   ")),
                false => ("├─ ", format!("{margin}│  ")),
            };
            let step = &self.story.steps[number];
            if self.told.iter().any(|told| is_retold(step, told)) {
                self.lines.push(format!(
                    "{margin}{fork}{} at {}, as above",
                    noun(step),
                    step.location
                ));
                continue;
            }
            self.told.push(step);
            self.lines
                .push(format!("{margin}{fork}{}", headline(step, effect)));
            let inner = format!(
                "{below}{}",
                if step.causes.is_empty() { "  " } else { "│ " }
            );
            let details = self.quote(&step.location).into_iter().chain(details(step));
            self.lines
                .extend(details.map(|detail| format!("{inner}{detail}")));
            self.branches(&step.causes, Some(step), &below);
        }
    }

    /// Each line of source is shown once.
    fn quote(&mut self, location: &'a Location) -> Option<String> {
        if self.quoted.contains(&location) {
            return None;
        }
        self.quoted.push(location);
        let text = (self.source)(location.file.as_deref()?)?;
        let code = text.lines().nth(location.line.checked_sub(1)? as usize)?;
        Some(format!("{} | {}", location.line, code.trim()))
    }

    fn births(&mut self) {
        for site in &self.story.births {
            let what = if site.action.starts_with("gets NaN") {
                "The NaN"
            } else {
                "An infinity"
            };
            self.lines.push(format!(
                "{what} first arose at {}, where {} {}.",
                site.location, site.thread, site.action
            ));
            self.quoted.clear();
            let quote = self.quote(&site.location);
            self.lines.extend(quote.map(|code| format!("  {code}")));
        }
        let given = self
            .story
            .steps
            .iter()
            .filter(|it| it.from_host && !it.is_index);
        let mut acts = given.flat_map(|step| &step.acts);
        if self.story.births.is_empty()
            && let Some(Act {
                element: Some(element),
                value,
                ..
            }) = acts.find(|it| is_non_finite(&it.value))
        {
            self.lines.push(format!(
                "No arithmetic made it: {element} was {value} already."
            ));
        }
    }
}

/// What serves both as data and as an index is two steps, with the same words.
fn is_retold(step: &Step, told: &Step) -> bool {
    std::ptr::eq(step, told)
        || step.is_index != told.is_index
            && (step.role, step.count, &step.location) == (told.role, told.count, &told.location)
            && (&step.elements, &step.acts) == (&told.elements, &told.acts)
}

/// The different results of a vote, which mostly gives a whole warp the same.
fn outcomes(step: &Step) -> Vec<&Act> {
    let mut acts = Vec::from_iter(&step.acts);
    acts.dedup_by_key(|act| &act.value);
    acts
}

/// Whether `acts` has all of a vote's results, and they are the same.
fn is_unanimous(step: &Step) -> bool {
    step.count == step.acts.len() as u64 && outcomes(step).len() == 1
}

fn noun(step: &Step) -> String {
    let elements = step.elements.as_deref().unwrap_or_default();
    let buffer = elements.split('[').next().unwrap_or_default();
    match step.role {
        Role::Read => format!("the reads of {buffer}"),
        Role::Write => format!("the writes to {buffer}"),
        Role::Atomic => format!("the atomics on {buffer}"),
        Role::Shuffle => "the shuffles".to_owned(),
        Role::Vote => "the votes".to_owned(),
    }
}

/// The thread, if it is not the one of the step before.
fn who(step: &Step, effect: Option<&Step>) -> String {
    let only = |step: &Step| (step.threads == 1).then(|| step.acts[0].thread);
    match only(step) {
        Some(thread) if step.role == Role::Read && effect.and_then(only) == Some(thread) => {
            String::new()
        }
        Some(thread) => format!(" by {thread}"),
        None => format!(" by {} threads", step.threads),
    }
}

fn headline(step: &Step, effect: Option<&Step>) -> String {
    let what = match (&step.acts[..], &step.elements) {
        (
            [
                Act {
                    element: Some(element),
                    value,
                    ..
                },
            ],
            _,
        ) => format!("{element} = {value}, "),
        ([Act { value, .. }], None) if step.role == Role::Shuffle => format!("{value}, "),
        ([Act { value, .. }, ..], None) if step.role == Role::Vote && is_unanimous(step) => {
            format!("{value}, ")
        }
        (_, Some(elements)) => format!("{elements}, "),
        (_, None) => String::new(),
    };
    let verb = match step.role {
        Role::Read => "read",
        Role::Write => "written",
        Role::Atomic => "updated atomically",
        Role::Shuffle => "taken in a shuffle",
        Role::Vote => "a vote or reduction of a warp, used",
    };
    let times = if step.count > 1 && step.role != Role::Vote {
        format!(" ({} numbers)", step.count)
    } else {
        String::new()
    };
    let source = match &step.acts[..] {
        [
            Act {
                source: Some(source),
                ..
            },
        ] => format!(" from thread {}", triple(source.thread)),
        _ => String::new(),
    };
    let launches = match step.launches {
        2.. => format!(", in {} launches of `{}`", step.launches, step.kernel),
        _ if effect.is_none_or(|it| it.kernel != step.kernel) => format!(", in `{}`", step.kernel),
        _ => String::new(),
    };
    let index = if step.is_index && effect.is_some_and(|it| !it.is_index) {
        "its index: "
    } else {
        ""
    };
    let unwritten = if step.unlanded {
        ". The copy to there had not landed"
    } else if step.unwritten {
        ". Nothing had written there"
    } else {
        ""
    };
    format!(
        "{index}{what}{verb}{}{source} at {}{launches}{times}{unwritten}",
        who(step, effect),
        step.location
    )
}

fn triple([x, y, z]: [u32; 3]) -> String {
    format!("({x}, {y}, {z})")
}

/// The numbers of a step that has several.
fn details(step: &Step) -> Vec<String> {
    if step.role == Role::Vote && !is_unanimous(step) {
        let first = outcomes(step).into_iter().take(MOST_SHOWN);
        let mut lines = Vec::from_iter(first.map(|it| format!("{}, for {}", it.value, it.thread)));
        let has_more = step.count > step.acts.len() as u64 || outcomes(step).len() > MOST_SHOWN;
        lines.extend(has_more.then(|| format!("{} results in all", step.count)));
        return lines;
    }
    if step.count == 1 && step.role != Role::Atomic || step.role == Role::Vote {
        return Vec::new();
    }
    let shown = if step.count <= 2 * MOST_SHOWN as u64 {
        step.acts.len()
    } else {
        MOST_SHOWN
    };
    let acts = step.acts.iter().take(shown);
    let more = step.count - acts.len() as u64;
    let more = (more > 0).then(|| format!("and {more} more"));
    let change = |act: &Act| match (&act.element, &act.before, act.source) {
        (Some(element), Some(before), _) => format!("{element}: {before} → {}", act.value),
        (Some(element), None, _) => format!("{element} = {}", act.value),
        (None, _, source) => format!(
            "{} from thread {}",
            act.value,
            triple(source.unwrap_or(act.thread).thread)
        ),
    };
    if step.role == Role::Read || step.threads == 1 {
        let all = Vec::from_iter(acts.map(change).chain(more));
        return all.chunks(4).map(|line| line.join(", ")).collect();
    }
    acts.map(|act| format!("{}, by {}", change(act), act.thread))
        .chain(more)
        .collect()
}
