//! The notes that `cuda-ext`'s macros leave in a module, as statics named `cuda_ext.*`.

use ptx_parser::signature::Parameter;

use super::names;
use crate::llvm::{Global, Linkage, Machine, Module, Result};
use crate::recipe::{Arch, Unit};

/// What the author declared.
pub struct Notes {
    pub kernels: Vec<Kernel>,
    /// The newest architecture that the module or one of its helpers asks for.
    pub arch: Arch,
    /// Whether the module itself says that it is written for Pascal.
    pub runs_in_lock_step: bool,
}

pub struct Kernel {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// Threads in a block at most, and blocks on a multiprocessor at least (0 if not stated).
    bounds: Option<[u32; 2]>,
}

impl Notes {
    pub fn read(module: &Module, unit: &Unit) -> Result<Self> {
        let notes = |prefix: &'static str| {
            let globals = module.globals().into_iter();
            globals
                .filter_map(move |note| Some((note.name().strip_prefix(prefix)?.to_owned(), note)))
        };
        let mut kernels = Vec::new();
        for (name, note) in notes("cuda_ext.kernel.") {
            let strings = strings(note);
            // A module used as a helper may have kernels, which belong in its own PTX.
            let Some((_, parameters)) = strings.split_first().filter(|(path, _)| unit.owns(path))
            else {
                continue;
            };
            if !name.is_ascii() {
                return Err(format!("the kernel `{name}` needs a name in ASCII"));
            }
            let pairs = parameters.chunks_exact(2);
            let written: Vec<_> = pairs
                .map(|pair| (&pair[0], without_paths(&pair[1])))
                .collect();
            let written = written
                .iter()
                .map(|(name, ty)| (name.as_str(), ty.as_str()));
            let bounds = notes("cuda_ext.bounds.").find(|(kernel, _)| *kernel == name);
            let bounds = bounds.map(|(_, note)| numbers(note));
            kernels.push(Kernel {
                name,
                parameters: Parameter::list(written),
                bounds,
            });
        }
        if kernels.is_empty() {
            return Err("it has no `#[kernel]` function".into());
        }
        let (mut arch, mut runs_in_lock_step) = (Arch::default(), false);
        for (path, note) in notes("cuda_ext.capability.") {
            let [major, minor] = numbers(note);
            let declared = Arch::from_capability(major, minor)?;
            arch = arch.max(declared);
            runs_in_lock_step |= declared < Arch::Sm70 && path == unit.module_path;
        }
        Ok(Self {
            kernels,
            arch,
            runs_in_lock_step,
        })
    }

    /// Makes the kernels entry points, and removes all that they do not use, the notes included.
    pub fn apply(&self, module: &mut Module, machine: &Machine) -> Result<()> {
        module.delete_globals(|global| global.name().starts_with("llvm."));
        for global in module
            .globals()
            .into_iter()
            .filter(|global| global.is_defined())
        {
            // The host finds a static by name, so only one that is `#[no_mangle]` can be for it.
            let name = global.name();
            if name.starts_with("cuda_ext.") || names::demangle(&name) != name {
                global.set_linkage(Linkage::Internal);
            }
        }
        for function in module
            .functions()
            .into_iter()
            .filter(|function| function.is_defined())
        {
            let name = function.name();
            let Some(kernel) = self.kernels.iter().find(|kernel| kernel.name == name) else {
                function.set_linkage(Linkage::Internal);
                continue;
            };
            if function.is_used() {
                return Err(format!(
                    "the kernel `{name}` is called like a function; move its body into a plain \
                     function, and call that from both"
                ));
            }
            let slots = kernel.parameters.last().map_or(0, |last| last.slots.end);
            if function.parameter_count() != slots {
                return Err(format!(
                    "the kernel `{name}` has a parameter that cannot be passed: write a slice as \
                     `&[T]`, not through an alias, and leave out types of size 0"
                ));
            }
            function.make_kernel();
            if let Some([threads, blocks]) = kernel.bounds {
                function.set_property("nvvm.maxntid", &threads.to_string());
                if blocks != 0 {
                    function.set_property("nvvm.minctasm", &blocks.to_string());
                }
            }
        }
        module.run_passes("globaldce", machine)
    }

    /// The parameter that fills one of a kernel's slots.
    pub fn parameter(&self, kernel: &str, slot: usize) -> Option<&Parameter> {
        let kernel = self.kernels.iter().find(|each| each.name == kernel)?;
        (kernel.parameters.iter()).find(|each| each.slots.contains(&slot))
    }
}

/// The value of a `&[&str]` static.
fn strings(note: Global) -> Vec<String> {
    let texts = note.pointees().into_iter().flat_map(Global::pointees);
    texts
        .map(|text| String::from_utf8_lossy(&text.bytes().unwrap_or_default()).into())
        .collect()
}

/// The value of a `[u32; 2]` static.
fn numbers(note: Global) -> [u32; 2] {
    let bytes = note
        .bytes()
        .and_then(|bytes| bytes.try_into().ok())
        .unwrap_or_default();
    let both = u64::from_le_bytes(bytes);
    [both as u32, (both >> 32) as u32]
}

/// Shortens `&[cuda_ext::vector::Float4]` to `&[Float4]`, as rustc does in its messages.
fn without_paths(type_name: &str) -> String {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut pieces: Vec<_> = type_name.split("::").collect();
    let last = pieces.pop();
    pieces
        .into_iter()
        .map(|piece| piece.trim_end_matches(is_in_name))
        .chain(last)
        .collect()
}
