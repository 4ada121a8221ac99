//! The detector's verdicts, beside those of a model that works the manual's definitions out by
//! brute force.

mod axioms;
mod litmus;
mod random;
mod trace;
