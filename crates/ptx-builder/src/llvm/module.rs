//! Whole modules: reading, linking, optimising and emitting.

use std::ffi::CStr;
use std::ptr::null_mut;

use super::api::Ref;
use super::context::{Context, Result};
use super::raw::{c_string, copy_bytes, non_null, take_message};

const TRIPLE: &CStr = c"nvptx64-nvidia-cuda";

/// A code generator for one architecture.
pub struct Machine<'c> {
    context: &'c Context,
    raw: Ref,
}

impl<'c> Machine<'c> {
    /// For example `cpu` is `sm_70`, and `features` is `+ptx71`.
    pub fn new(context: &'c Context, cpu: &str, features: &str) -> Result<Self> {
        const AGGRESSIVE: i32 = 3;
        let api = context.api;
        let (cpu, features) = (c_string(cpu), c_string(features));
        let (mut target, mut message) = (null_mut(), null_mut());
        // SAFETY: the strings outlive the calls, and the target is used only if it was found.
        unsafe {
            if (api.GetTargetFromTriple)(TRIPLE.as_ptr(), &mut target, &mut message) != 0 {
                return Err(take_message(api, message));
            }
            let (triple, cpu, features) = (TRIPLE.as_ptr(), cpu.as_ptr(), features.as_ptr());
            let raw = (api.CreateTargetMachine)(target, triple, cpu, features, AGGRESSIVE, 0, 0);
            Ok(Self { context, raw })
        }
    }

    /// Has it remark on the code, and say there where variables are.
    pub fn make_verbose(&self) {
        // SAFETY: the machine is live.
        unsafe { (self.context.api.SetTargetMachineAsmVerbosity)(self.raw, 1) }
    }
}

impl Drop for Machine<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner.
        unsafe { (self.context.api.DisposeTargetMachine)(self.raw) }
    }
}

/// Functions and globals. Its context frees it.
pub struct Module<'c> {
    pub(super) context: &'c Context,
    pub(super) raw: Ref,
}

impl<'c> Module<'c> {
    /// Reads bitcode.
    pub fn parse(context: &'c Context, bitcode: &[u8]) -> Result<Self> {
        let api = context.api;
        let mut raw = null_mut();
        // SAFETY: the parser is done with the buffer when it returns.
        let status = unsafe {
            let buffer = buffer(context, bitcode);
            let status = (api.ParseBitcodeInContext2)(context.raw, buffer, &mut raw);
            (api.DisposeMemoryBuffer)(buffer);
            status
        };
        context.check(status).map(|()| Self { context, raw })
    }

    /// Reads LLVM assembly.
    pub fn parse_text(context: &'c Context, text: &str) -> Result<Self> {
        let (mut raw, mut message) = (null_mut(), null_mut());
        // SAFETY: the parser takes over the buffer, and leaves a message if it fails.
        unsafe {
            let buffer = buffer(context, text.as_bytes());
            if (context.api.ParseIRInContext)(context.raw, buffer, &mut raw, &mut message) != 0 {
                return Err(take_message(context.api, message));
            }
        }
        Ok(Self { context, raw })
    }

    pub fn context(&self) -> &'c Context {
        self.context
    }

    /// A copy that can be changed without changing this one.
    pub fn duplicate(&self) -> Self {
        // SAFETY: the module is live, and the context frees the copy too.
        let raw = unsafe { (self.context.api.CloneModule)(self.raw) };
        Self { raw, ..*self }
    }

    /// Links in all of another module of the same context.
    pub fn absorb(&mut self, other: Self) -> Result<()> {
        // SAFETY: linking consumes `other`, as this function does.
        let status = unsafe { (self.context.api.LinkModules2)(self.raw, other.raw) };
        self.context.check(status)
    }

    /// Links in `bitcode`. A function of [`Linkage::OnDemand`] is read only if used.
    pub fn link(&mut self, bitcode: &[u8]) -> Result<()> {
        self.absorb(Self::open(self.context, bitcode)?)
    }

    /// Reads bitcode but for the bodies of its functions, which linking reads as it needs them.
    pub fn open(context: &'c Context, bitcode: &[u8]) -> Result<Self> {
        let mut raw = null_mut();
        let buffer = buffer(context, bitcode);
        // SAFETY: the new module takes over the buffer.
        let status =
            unsafe { (context.api.GetBitcodeModuleInContext2)(context.raw, buffer, &mut raw) };
        context.check(status).map(|()| Self { context, raw })
    }

    /// Adopts the machine's target and pointer sizes.
    pub fn set_machine(&self, machine: &Machine) {
        let api = self.context.api;
        // SAFETY: the module copies the layout.
        unsafe {
            let layout = (api.CreateTargetDataLayout)(machine.raw);
            (api.SetModuleDataLayout)(self.raw, layout);
            (api.DisposeTargetData)(layout);
            (api.SetTarget)(self.raw, TRIPLE.as_ptr());
        }
    }

    /// Fails if the module is not well formed.
    pub fn verify(&self) -> Result<()> {
        const RETURN_STATUS: i32 = 2;
        let api = self.context.api;
        let mut message = null_mut();
        // SAFETY: the module is live, and the message is ours.
        unsafe {
            let status = (api.VerifyModule)(self.raw, RETURN_STATUS, &mut message);
            let message = take_message(api, message);
            if status == 0 { Ok(()) } else { Err(message) }
        }
    }

    /// Runs a pipeline written as for `opt -passes`.
    pub fn run_passes(&mut self, passes: &str, machine: &Machine) -> Result<()> {
        self.run_pipeline(passes, machine.raw)
    }

    /// The same, but the passes are not told that the target is a GPU.
    pub fn run_portable_passes(&mut self, passes: &str) -> Result<()> {
        self.run_pipeline(passes, null_mut())
    }

    fn run_pipeline(&mut self, passes: &str, machine: Ref) -> Result<()> {
        let api = self.context.api;
        // SAFETY: no value is borrowed, and each object is freed once.
        unsafe {
            let options = (api.CreatePassBuilderOptions)();
            // A GPU's vector lanes are its threads.
            (api.PassBuilderOptionsSetLoopVectorization)(options, 0);
            (api.PassBuilderOptionsSetLoopInterleaving)(options, 0);
            let error = (api.RunPasses)(self.raw, c_string(passes).as_ptr(), machine, options);
            (api.DisposePassBuilderOptions)(options);
            if let Some(error) = non_null(error) {
                let message = (api.GetErrorMessage)(error);
                let text = CStr::from_ptr(message).to_string_lossy().into_owned();
                (api.DisposeErrorMessage)(message);
                return Err(text);
            }
        }
        self.context.check(0)
    }

    /// Generates PTX.
    pub fn emit(self, machine: &Machine) -> Result<String> {
        const ASSEMBLY: i32 = 0;
        let api = self.context.api;
        let (mut message, mut buffer) = (null_mut(), null_mut());
        // SAFETY: the buffer is read only after success.
        let ptx = unsafe {
            let emit = api.TargetMachineEmitToMemoryBuffer;
            if emit(machine.raw, self.raw, ASSEMBLY, &mut message, &mut buffer) != 0 {
                return Err(take_message(api, message));
            }
            take_buffer(self.context, buffer)
        };
        self.context
            .check(0)
            .map(|()| String::from_utf8_lossy(&ptx).into_owned())
    }

    pub fn to_bitcode(&self) -> Vec<u8> {
        // SAFETY: the buffer is ours.
        unsafe {
            take_buffer(
                self.context,
                (self.context.api.WriteBitcodeToMemoryBuffer)(self.raw),
            )
        }
    }

    /// The module as LLVM assembly.
    pub fn to_text(&self) -> String {
        let api = self.context.api;
        // SAFETY: the string is ours.
        unsafe { take_message(api, (api.PrintModuleToString)(self.raw)) }
    }
}

/// A copy of `bytes` that the caller must free or hand over.
fn buffer(context: &Context, bytes: &[u8]) -> Ref {
    let create = context.api.CreateMemoryBufferWithMemoryRangeCopy;
    // SAFETY: LLVM copies the bytes at once.
    unsafe { create(bytes.as_ptr(), bytes.len(), c"".as_ptr()) }
}

/// Copies a buffer's contents and frees it.
///
/// # Safety
///
/// The caller must own `buffer`.
unsafe fn take_buffer(context: &Context, buffer: Ref) -> Vec<u8> {
    let api = context.api;
    // SAFETY: as the caller promised.
    unsafe {
        let bytes = copy_bytes((api.GetBufferStart)(buffer), (api.GetBufferSize)(buffer));
        (api.DisposeMemoryBuffer)(buffer);
        bytes
    }
}
