//! The rules of docs/architecture.md: imports point one way, between crates and within them.

mod circles;
mod imports;
mod layers;
