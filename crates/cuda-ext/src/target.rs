//! Telling the PTX builder which GPUs a module is for.

/// Declares that this module's kernels need a GPU of at least the given compute capability.
///
/// Write it once, at the top of the module. The module's PTX then targets that architecture, and
/// older cards refuse to load it.
///
/// ```
/// cuda_ext::compute_capability!(8, 0); // for `cp.async`
/// ```
#[macro_export]
macro_rules! compute_capability {
    ($major:literal, $minor:literal) => {
        #[cfg(target_os = "cuda")]
        const _: () = {
            #[unsafe(export_name = concat!("cuda_ext.capability.", module_path!()))]
            static CAPABILITY: [u32; 2] = [$major, $minor];
        };
    };
}
