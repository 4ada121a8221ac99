//! Radio buttons that each reveal one panel, by CSS alone.

use maud::{Markup, PreEscaped, html};

pub struct Choice {
    /// Unique in the page. It goes into a style sheet unescaped, so it never holds a user's text.
    name: String,
    options: usize,
    opening: Option<usize>,
}

impl Choice {
    pub fn new(name: String, options: usize, opening: Option<usize>) -> Self {
        Self {
            name,
            options,
            opening,
        }
    }

    /// A page that refreshes itself finds the reader's choice again by its `value`.
    pub fn button(&self, option: usize, value: &str) -> Markup {
        html! {
            input type="radio" name=(self.name) id=(self.id(option)) value=(value)
                autocomplete="off" checked[self.opening == Some(option)];
        }
    }

    pub fn panel(&self, option: usize, content: Markup) -> Markup {
        html! { section.panel id={ (self.id(option)) "-panel" } { (content) } }
    }

    pub fn style(&self) -> Markup {
        let rule = |id| format!("body:has(#{id}:checked) #{id}-panel {{ display: block }}\n");
        html! {
            style { @for option in 0..self.options { (PreEscaped(rule(self.id(option)))) } }
        }
    }

    fn id(&self, option: usize) -> String {
        format!("{}-{option}", self.name)
    }
}

/// The position of the greatest value, and of the first such in a tie.
pub fn first_greatest<T: Ord>(values: impl Iterator<Item = T>) -> Option<usize> {
    let first = values.enumerate().min_by(|(_, a), (_, b)| b.cmp(a));
    first.map(|(position, _)| position)
}
