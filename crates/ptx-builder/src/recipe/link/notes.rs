//! The notes that `cuda-ext`'s macros leave in a module, as statics named `cuda_ext.*`.

use super::names;
use crate::llvm::{Global, Linkage, Machine, Module, Result};
use crate::recipe::{Arch, Unit};

/// What the author declared.
pub struct Notes {
    kernels: Vec<Kernel>,
    /// The newest architecture that the module or one of its helpers asks for.
    pub arch: Arch,
    /// Whether the module itself says that it is written for Pascal.
    pub runs_in_lock_step: bool,
}

struct Kernel {
    name: String,
    /// Each as `name: type`.
    parameters: Vec<String>,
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
            let parameters = parameters
                .chunks_exact(2)
                .map(|pair| format!("{}: {}", pair[0], without_paths(&pair[1])));
            let bounds = notes("cuda_ext.bounds.").find(|(kernel, _)| *kernel == name);
            let bounds = bounds.map(|(_, note)| numbers(note));
            kernels.push(Kernel {
                name,
                parameters: parameters.collect(),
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
            let slices = kernel
                .parameters
                .iter()
                .filter(|parameter| is_slice(parameter));
            if function.parameter_count() != kernel.parameters.len() + slices.count() {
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

    /// The `name: type` of the parameter that a kernel's compiled parameter `index` is part of.
    pub fn parameter(&self, kernel: &str, index: usize) -> Option<&str> {
        let kernel = self.kernels.iter().find(|each| each.name == kernel)?;
        let mut halves = (kernel.parameters.iter())
            .flat_map(|each| std::iter::repeat_n(each.as_str(), 1 + usize::from(is_slice(each))));
        halves.nth(index)
    }

    pub fn signatures(&self) -> Vec<String> {
        let signature =
            |kernel: &Kernel| format!("{}({})", kernel.name, kernel.parameters.join(", "));
        self.kernels.iter().map(signature).collect()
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

/// Whether `name: type` has the type `&[T]`, as opposed to `&[T; N]` or any other.
fn is_slice(parameter: &str) -> bool {
    let Some((_, inside)) = parameter.split_once(": &[") else {
        return false;
    };
    // An array's length follows the last `;`, with no closing bracket but its own after it.
    inside
        .rsplit_once("; ")
        .is_none_or(|(_, rest)| rest.matches(']').count() > 1)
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
