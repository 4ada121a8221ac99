//! What it takes to trust a kernel's result: inputs that tell its elements apart, outputs that show
//! what it left unwritten, and a comparison that NaN cannot pass.

mod comparison;
pub mod cores;
pub mod input;
pub mod poison;
pub mod redirect;
pub mod verify;
pub mod why;
