//! What a page is made from.

use sim_report::LaunchReport;

/// One variant of a lesson, and the kernels that it launched.
#[derive(Debug, Clone)]
pub struct Run {
    pub label: String,
    pub kernels: Vec<LaunchReport>,
}

/// Gives the text of a file that a report names, if it can be found.
pub type Source<'a> = &'a dyn Fn(&str) -> Option<String>;
