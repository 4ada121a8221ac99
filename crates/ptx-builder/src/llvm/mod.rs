//! LLVM behind owning types. No raw pointer leaves this module.
//!
//! A [`Context`] owns everything made in it, and the other types borrow it. The one way to destroy
//! a value before that is to delete it or to run passes, which need the [`Module`] exclusively.

mod access;
mod api;
mod copies;
mod flow;
mod instruction;
mod module;
mod offsets;
mod opcode;
mod origin;
mod value;

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::path::Path;
use std::sync::OnceLock;
use std::{process, ptr, slice};

pub use access::{Atomic, Operation, Ordering};
use api::{Api, Ref};
pub use instruction::{Call, Callee, Instruction, Line};
pub use module::{Machine, Module};
pub use origin::Origin;
pub use value::{Function, Global, Linkage, Value};

/// LLVM's numbers for the GPU's address spaces.
pub mod space {
    pub const GLOBAL: u32 = 1;
    pub const SHARED: u32 = 3;
    pub const CONSTANT: u32 = 4;
}

const MAJOR_VERSION: u32 = 22;

/// A failure, in LLVM's words.
pub type Result<T> = std::result::Result<T, String>;

static LLVM: OnceLock<Result<Llvm>> = OnceLock::new();

/// The loaded library.
pub struct Llvm(Api);

impl Llvm {
    /// Loads LLVM and sets its options. Both last as long as the process, so only one call counts.
    pub fn load(path: &Path, options: &[&str]) -> Result<&'static Self> {
        let loaded = LLVM.get_or_init(|| {
            Self::open(path, options)
                .map_err(|cause| format!("cannot load {}: {cause}", path.display()))
        });
        loaded.as_ref().map_err(String::clone)
    }

    fn open(path: &Path, options: &[&str]) -> Result<Self> {
        let options: Vec<_> = ["ptx-builder"]
            .iter()
            .chain(options)
            .map(|text| c_string(text))
            .collect();
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        // SAFETY: the file is rustc's own LLVM, whose version is checked before any other call.
        unsafe {
            let library = libloading::Library::new(path).map_err(|error| error.to_string())?;
            let api = Api::new(Box::leak(Box::new(library))).map_err(|error| error.to_string())?;
            let (mut major, mut minor, mut patch) = (0, 0, 0);
            (api.GetVersion)(&mut major, &mut minor, &mut patch);
            if major != MAJOR_VERSION {
                return Err(format!(
                    "it is LLVM {major}.{minor}.{patch}, not {MAJOR_VERSION}"
                ));
            }
            (api.InitializeNVPTXTargetInfo)();
            (api.InitializeNVPTXTarget)();
            (api.InitializeNVPTXTargetMC)();
            (api.InitializeNVPTXAsmPrinter)();
            (api.InstallFatalErrorHandler)(on_fatal_error);
            (api.ParseCommandLineOptions)(options.len() as i32, options.as_ptr(), c"".as_ptr());
            Ok(Self(api))
        }
    }

    /// A new context, for use on this thread.
    pub fn context(&'static self) -> Context {
        let api = &self.0;
        let errors = Box::new(RefCell::new(String::new()));
        // SAFETY: `errors` is boxed, so it stays where it is until the context is disposed of.
        unsafe {
            let raw = (api.ContextCreate)();
            (api.ContextSetDiagnosticHandler)(raw, on_diagnostic, ptr::from_ref(&*errors) as Ref);
            Context { api, raw, errors }
        }
    }
}

/// The owner of modules and all that is in them.
pub struct Context {
    api: &'static Api,
    raw: Ref,
    errors: Box<RefCell<String>>,
}

impl Context {
    /// Fails if a call returned a failing `status`, or LLVM has reported an error meanwhile.
    fn check(&self, status: i32) -> Result<()> {
        let errors = self.errors.take();
        if status == 0 && errors.is_empty() {
            Ok(())
        } else {
            Err(errors.trim().to_owned())
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: everything that points into the context borrows it, and so is gone.
        unsafe { (self.api.ContextDispose)(self.raw) }
    }
}

extern "C" fn on_diagnostic(diagnostic: Ref, errors: Ref) {
    const ERROR: i32 = 0;
    let Some(Ok(Llvm(api))) = LLVM.get() else {
        return;
    };
    // SAFETY: LLVM passes a live diagnostic, and the pointer that `Llvm::context` registered.
    unsafe {
        if (api.GetDiagInfoSeverity)(diagnostic) == ERROR {
            let message = take_message(api, (api.GetDiagInfoDescription)(diagnostic));
            *(*errors.cast::<RefCell<String>>()).borrow_mut() += &format!("{message}\n");
        }
    }
}

/// LLVM cannot go on after this, and would abort if it returned.
extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    eprintln!("error: LLVM cannot compile this for the GPU: {reason}");
    eprintln!(
        "If it is a newer GPU's instruction, declare that with `cuda_ext::compute_capability!`"
    );
    process::exit(2);
}

/// Copies a message and frees it.
///
/// # Safety
///
/// `message` must be null, or a string that LLVM has handed over.
unsafe fn take_message(api: &Api, message: *mut c_char) -> String {
    if message.is_null() {
        return String::new();
    }
    // SAFETY: as the caller promised.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        (api.DisposeMessage)(message);
        text
    }
}

/// Copies `len` bytes.
///
/// # Safety
///
/// Unless `len` is 0, they must be readable.
unsafe fn copy_bytes(start: *const u8, len: usize) -> Vec<u8> {
    if len == 0 {
        return Vec::new();
    }
    // SAFETY: as the caller promised.
    unsafe { slice::from_raw_parts(start, len) }.to_vec()
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

fn non_null(raw: Ref) -> Option<Ref> {
    (!raw.is_null()).then_some(raw)
}

/// Collects one of LLVM's linked lists.
///
/// # Safety
///
/// `first` must be null or a live element of the kind that `next` takes.
unsafe fn list(first: Ref, next: unsafe extern "C" fn(Ref) -> Ref) -> Vec<Ref> {
    // SAFETY: each element comes from the one before.
    std::iter::successors(non_null(first), |&raw| non_null(unsafe { next(raw) })).collect()
}
