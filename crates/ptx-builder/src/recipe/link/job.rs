//! What goes into the link step, and what comes out.

/// What one PTX module is made of.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The path to call it by in messages.
    pub label: &'a str,
    /// The Rust module whose kernels are wanted, as `module_path!` gives it. Empty for all kernels.
    pub scope: &'a str,
    pub bitcode: &'a [u8],
    /// The same source, compiled with full debug information. No instruction comes from it.
    pub described: &'a [u8],
    /// The bitcode of the crates that it uses, each before those that it uses in turn.
    pub dependencies: &'a [Vec<u8>],
}

/// The outcome of linking.
pub struct Code {
    pub text: String,
    /// Whether it holds routines of NVIDIA's.
    pub has_libdevice: bool,
}
