//! A checked context, with a few small kernels to launch in it.

use std::ffi::CStr;
use std::ptr::null_mut;

use cuda_api::{Handle, Status};
use sim_driver::{Check, Observation, Reports};
use sim_report::Finding;

use crate::*;

/// Each takes two pointers.
const KERNELS: &str = "
    // signature: add_one(to: *mut u32, from: *const u32)
    .entry add_one(.param .u64 to, .param .u64 from) {
        .reg .u64 p, q; .reg .u32 v;
        ld.param.u64 p, [to]; ld.param.u64 q, [from];
        ld.u32 v, [q]; add.u32 v, v, 1; st.u32 [p], v;
    }
    .entry every_other(.param .u64 to, .param .u64 unused) {
        .reg .u64 p; .reg .u32 i;
        ld.param.u64 p, [to]; mov.u32 i, %tid.x; mad.wide.u32 p, i, 8, p; st.u32 [p], i;
    }
    .entry raise_flag(.param .u64 flag, .param .u64 unused) {
        .reg .u64 p; ld.param.u64 p, [flag]; st.release.sys.u32 [p], 1;
    }";

pub const NON_BLOCKING: u32 = 1;

pub struct Rig {
    pub context: Handle,
    module: Handle,
    pub reports: Reports,
}

impl Rig {
    pub fn on(device: i32) -> Self {
        let observation = Observation {
            check: Check::Full,
            ..Observation::default()
        };
        let reports = DRIVER.with(|driver| driver.observe(observation));
        let (context, text) = (context(device), ptx(KERNELS));
        Self {
            context,
            module: get!(cuModuleLoadData(text.as_ptr().cast())),
            reports,
        }
    }

    pub fn launch(
        &self,
        name: &CStr,
        threads: u32,
        stream: Handle,
        mut to: u64,
        mut from: u64,
    ) -> Status {
        let function = get!(cuModuleGetFunction(self.module, name.as_ptr()));
        let mut arguments = [(&raw mut to).cast(), (&raw mut from).cast()];
        status!(cuLaunchKernel(
            function,
            1,
            1,
            1,
            threads,
            1,
            1,
            0,
            stream,
            arguments.as_mut_ptr(),
            null_mut()
        ))
    }

    pub fn add_one(&self, stream: Handle, to: u64, from: u64) -> Status {
        self.launch(c"add_one", 1, stream, to, from)
    }

    /// Waits for the context, and gives what has been found since the last call.
    pub fn findings(&self) -> Vec<Finding> {
        ok!(cuCtxSynchronize());
        self.reports
            .take()
            .into_iter()
            .flat_map(|report| report.findings)
            .collect()
    }

    /// The same, as the findings' names.
    pub fn kinds(&self) -> Vec<String> {
        self.findings()
            .iter()
            .map(|finding| finding.kind.to_string())
            .collect()
    }
}

/// 256 bytes that hold zeros by now.
pub fn zeros() -> u64 {
    let buffer = get!(cuMemAlloc_v2(256));
    ok!(cuMemsetD8_v2(buffer, 0, 256); cuCtxSynchronize());
    buffer
}

pub fn stream(flags: u32) -> Handle {
    get!(cuStreamCreate(flags))
}

pub fn recorded(stream: Handle) -> Handle {
    let event = get!(cuEventCreate(0));
    ok!(cuEventRecord(event, stream));
    event
}

/// A word of managed or pinned memory, as the host uses it.
#[derive(Clone, Copy)]
pub struct Word(pub u64);

impl Word {
    pub fn managed(value: u32) -> Self {
        Self(get!(cuMemAllocManaged(4, 1))).set(value)
    }

    pub fn pinned(value: u32) -> Self {
        let host: *mut c_void = get!(cuMemAllocHost_v2(4));
        Self(host as u64).set(value)
    }

    pub fn host(self) -> *mut c_void {
        self.0 as *mut c_void
    }

    pub fn set(self, value: u32) -> Self {
        // SAFETY: the word is never freed.
        unsafe { self.host().cast::<u32>().write_volatile(value) };
        self
    }

    pub fn get(self) -> u32 {
        // SAFETY: the word is never freed.
        unsafe { self.host().cast::<u32>().read_volatile() }
    }
}
