//! Remembers the PTX behind each function handle, so that launches can be checked against it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cuda_api::Handle;
use ptx_parser::Outline;

/// A kernel in a loaded module.
#[derive(Debug)]
pub struct Kernel {
    pub name: String,
    /// The whole module's text.
    pub ptx: Arc<str>,
}

struct Loaded {
    modules: BTreeMap<Handle, Arc<str>>,
    /// Each function's module and kernel.
    functions: BTreeMap<Handle, (Handle, Arc<Kernel>)>,
}

fn loaded() -> MutexGuard<'static, Loaded> {
    static LOADED: Mutex<Loaded> = Mutex::new(Loaded {
        modules: BTreeMap::new(),
        functions: BTreeMap::new(),
    });
    LOADED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The kernel behind a function handle, if its module was loaded from PTX.
///
/// It is the same `Arc` each time, for as long as the module stays loaded.
pub fn kernel(function: Handle) -> Option<Arc<Kernel>> {
    loaded()
        .functions
        .get(&function)
        .map(|(_, kernel)| Arc::clone(kernel))
}

pub(crate) fn add_module(module: Handle, ptx: &str) {
    // Destroying a context frees its modules' handles for reuse without unloading them.
    remove_module(module);
    loaded().modules.insert(module, ptx.into());
}

pub(crate) fn remove_module(module: Handle) {
    let mut loaded = loaded();
    loaded.modules.remove(&module);
    loaded.functions.retain(|_, (owner, _)| *owner != module);
}

pub(crate) fn add_function(function: Handle, module: Handle, name: &str) {
    let Loaded { modules, functions } = &mut *loaded();
    if functions
        .get(&function)
        .is_some_and(|(owner, _)| *owner == module)
    {
        return;
    }
    match modules.get(&module) {
        Some(ptx) => {
            let kernel = Kernel {
                name: name.to_owned(),
                ptx: Arc::clone(ptx),
            };
            functions.insert(function, (module, Arc::new(kernel)))
        }
        None => functions.remove(&function),
    };
}

/// Says that `module` has no kernel called `name`, and lists those it has.
pub(crate) fn explain_missing(module: Handle, name: &str) -> Option<String> {
    let ptx = Arc::clone(loaded().modules.get(&module)?);
    let kernels = Outline::of(&ptx).kernels.into_iter();
    let kernels: Vec<_> = kernels.map(|kernel| kernel.name).collect();
    let kernels = if kernels.is_empty() {
        "none".to_owned()
    } else {
        kernels.join(", ")
    };
    Some(format!(
        "The module has no kernel `{name}`. It has: {kernels}."
    ))
}
