//! What a page is made from.

use sim_report::LaunchReport;
use sim_report::side_by_side::SideBySide;
use sim_report::story::Story;

/// What the page leads with. Its sentences are the terminal's.
#[derive(Debug, Clone, Default)]
pub struct Verdict {
    pub standing: Standing,
    pub headline: String,
    /// Each case or budget, and whether it passed.
    pub checks: Vec<(bool, String)>,
    pub paragraphs: Vec<String>,
    /// What a compiler or a driver said.
    pub verbatim: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Standing {
    Passed,
    Failed,
    /// Nothing went wrong, and nothing says what the numbers should be.
    #[default]
    Unjudged,
}

/// One variant of a lesson, and the kernels that it launched.
#[derive(Debug, Clone, Default)]
pub struct Run {
    pub label: String,
    /// One word, such as "verified".
    pub result: String,
    pub has_failed: bool,
    /// The headings and cells of its row in the terminal. With none, its totals stand in for them.
    pub columns: Vec<(&'static str, String)>,
    pub kernels: Vec<LaunchReport>,
    pub side_by_side: Option<SideBySide>,
    pub story: Option<Story>,
}

impl Run {
    pub(crate) fn has_findings(&self) -> bool {
        self.kernels.iter().any(|it| !it.findings.is_empty())
    }

    /// A kernel with a mistake is not yet worth tuning.
    pub(crate) fn shows_costs(&self) -> bool {
        !self.has_findings() && self.kernels.iter().any(|it| !it.lines.is_empty())
    }
}

/// Gives the text of a file that a report names, if it can be found.
pub type Source<'a> = &'a dyn Fn(&str) -> Option<String>;
