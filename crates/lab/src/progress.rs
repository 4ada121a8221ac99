//! Follows a lesson through its variants, and shows that as a bar if there is a terminal.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const TICKS_PER_VARIANT: usize = 1000;

/// Clones share one bar, which is erased when the last is dropped.
#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    current: Rc<RefCell<Current>>,
}

#[derive(Default)]
struct Current {
    index: usize,
    name: String,
    labels_given: usize,
}

impl Progress {
    pub fn new(variants: usize, visible: bool) -> Self {
        let ticks = (variants * TICKS_PER_VARIANT) as u64;
        let bar = if visible {
            ProgressBar::new(ticks)
        } else {
            ProgressBar::hidden()
        };
        let style = ProgressStyle::with_template("{spinner} {bar:30} {elapsed} {msg}");
        let bar = bar
            .with_style(style.expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(100));
        Self {
            bar,
            current: Rc::default(),
        }
    }

    pub fn begin_chore(&self, name: &'static str) {
        self.bar.set_message(name);
    }

    pub fn begin_variant(&self, index: usize, name: String) {
        self.bar.set_message(name.clone());
        self.current.replace(Current {
            index,
            name,
            labels_given: 0,
        });
        self.begin_step(0, 1);
    }

    pub fn begin_step(&self, step: usize, steps: usize) {
        let ticks =
            self.current.borrow().index * TICKS_PER_VARIANT + step * TICKS_PER_VARIANT / steps;
        self.bar.set_position(ticks as u64);
    }

    /// Keeps the bar out of the way of whatever `work` prints.
    pub fn hide_during<T>(&self, work: impl FnOnce() -> T) -> T {
        self.bar.suspend(work)
    }

    /// The name of the current variant.
    pub fn variant(&self) -> String {
        self.current.borrow().name.clone()
    }

    /// A name not given before: the current variant's, then `name/2`, `name/3` and so on.
    pub fn next_label(&self) -> String {
        let mut current = self.current.borrow_mut();
        current.labels_given += 1;
        match current.labels_given {
            1 => current.name.clone(),
            number => format!("{}/{number}", current.name),
        }
    }
}
