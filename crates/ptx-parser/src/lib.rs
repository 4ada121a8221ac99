//! Turns PTX text into a syntax tree.
