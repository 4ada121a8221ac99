//! The options that `warplab`'s subcommands share.

pub mod arguments;
pub mod inspection;
pub mod suggestion;
pub mod trace;
