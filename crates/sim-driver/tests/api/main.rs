//! The driver API's rules and error codes. Each test has a thread, and so a driver, of its own.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_void};
use std::ptr::null_mut;

use cuda_api::{Handle, Status, status};
use sim_driver::{Settings, SimDriver};

thread_local! {
    static DRIVER: SimDriver = SimDriver::new(Ok(Settings {
        devices: 3,
        memory_bytes: 1 << 20,
        ..Settings::default()
    }));
    static EXPLANATION: Cell<Option<String>> = const { Cell::new(None) };
}

macro_rules! define {
    ($(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {$(
        #[allow(dead_code, non_snake_case, clippy::too_many_arguments)]
        unsafe fn $name($($parameter: $type),*) -> Status {
            // SAFETY: the caller's promise.
            match DRIVER.with(|driver| unsafe { driver.$name($($parameter),*) }) {
                Ok(()) => status::SUCCESS,
                Err(error) => {
                    EXPLANATION.set(Some(error.explanation));
                    error.status
                }
            }
        }
    )*};
}
cuda_api::for_each_function!(define);

/// Calls a driver function. Every argument in these tests is a live local of the type that it asks for.
macro_rules! status {
    ($call:expr) => {{
        #[allow(unused_unsafe, reason = "some calls are the tests' own, safe helpers")]
        // SAFETY: see above.
        let status = unsafe { $call };
        status
    }};
}

/// Calls a driver function that must succeed, and gives what it wrote to its first argument.
macro_rules! get {
    ($function:ident($($argument:expr),*)) => {{
        let mut result = Default::default();
        assert_eq!(status!($function(&raw mut result, $($argument),*)), 0, "{:?}", crate::EXPLANATION.take());
        result
    }};
}

/// Calls driver functions that must succeed.
macro_rules! ok {
    ($($call:expr);+ $(;)?) => {{
        $(assert_eq!(status!($call), 0, "{:?}", crate::EXPLANATION.take());)+
    }};
}

/// Calls a driver function that must fail with this status, and these words in its explanation.
macro_rules! fails {
    ($call:expr, $status:ident, $words:expr) => {{
        let (status, explanation) = (
            status!($call),
            crate::EXPLANATION.take().unwrap_or_default(),
        );
        assert_eq!(status, cuda_api::status::$status, "{explanation}");
        assert!(explanation.contains($words), "{explanation}");
    }};
}

mod cooperation;
mod estimates;
mod graphs;
mod memory;
mod rig;
mod stories;
mod waiting;

fn context(device: i32) -> Handle {
    assert_eq!(status!(cuInit(0)), 0);
    get!(cuCtxCreate_v2(0, device))
}

fn ptx(rest: &str) -> CString {
    CString::new(format!(".version 7.0 .target sm_70 {rest}")).unwrap()
}

const INCREMENT: &str =
    ".entry increment(.param .u64 at) { .reg .u64 p; ld.param.u64 p, [at]; red.add.u32 [p], 1; }";

fn kernel(image: *const c_void, name: &CStr) -> Handle {
    let module: Handle = get!(cuModuleLoadData(image));
    get!(cuModuleGetFunction(module, name.as_ptr()))
}

fn launch(function: Handle, threads: u32, shared: u32, mut address: u64) -> Status {
    let mut arguments = [(&raw mut address).cast()];
    status!(cuLaunchKernel(
        function,
        1,
        1,
        1,
        threads,
        1,
        1,
        shared,
        Handle::NULL,
        arguments.as_mut_ptr(),
        null_mut()
    ))
}

fn word_at(address: u64) -> u32 {
    let mut word = 0_u32;
    assert_eq!(
        status!(cuMemcpyDtoH_v2((&raw mut word).cast(), address, 4)),
        0
    );
    word
}

#[test]
fn a_fault_surfaces_at_the_next_synchronisation_and_then_sticks_to_its_context() {
    let failing = context(0);
    let on_host = 0_u32;
    let increment = kernel(ptx(INCREMENT).as_ptr().cast(), c"increment");
    assert_eq!(launch(increment, 1, 0, &raw const on_host as u64), 0);
    assert_eq!(status!(cuCtxSynchronize()), status::ILLEGAL_ADDRESS);
    assert!(EXPLANATION.take().unwrap().contains("not device memory"));
    assert_eq!(status!(cuMemAlloc_v2(&mut 0, 4)), status::ILLEGAL_ADDRESS);

    assert_eq!(status!(cuCtxDestroy_v2(failing)), 0);
    assert_eq!(status!(cuCtxSynchronize()), status::INVALID_CONTEXT);
    context(0);
    assert_eq!(status!(cuCtxSynchronize()), 0);
}

#[test]
fn each_device_has_its_own_memory_which_a_destroyed_context_gives_back() {
    let first = context(1);
    assert_eq!(get!(cuDeviceGetCount()), 3);
    get!(cuMemAlloc_v2(1 << 20));
    assert_eq!(status!(cuMemAlloc_v2(&mut 0, 1)), status::OUT_OF_MEMORY);
    context(2);
    get!(cuMemAlloc_v2(1 << 20));
    assert_eq!(status!(cuCtxDestroy_v2(first)), 0);
    context(1);
    assert_eq!(get!(cuMemGetInfo_v2(null_mut())), 1 << 20);
}

#[test]
fn kernels_reach_managed_pinned_and_registered_memory() {
    context(0);
    let increment = kernel(ptx(INCREMENT).as_ptr().cast(), c"increment");
    let (managed, pinned): (u64, *mut c_void) =
        (get!(cuMemAllocManaged(4, 1)), get!(cuMemAllocHost_v2(4)));
    let mut own = 0_u32;
    assert_eq!(
        status!(cuMemHostRegister_v2((&raw mut own).cast(), 4, 0)),
        0
    );
    for address in [managed, pinned as u64, &raw mut own as u64] {
        assert_eq!(status!(cuMemsetD32_v2(address, 0, 1)), 0);
        assert_eq!(launch(increment, 40, 0, address), 0);
        assert_eq!(word_at(address), 40);
    }
    assert_eq!(status!(cuMemHostUnregister((&raw mut own).cast())), 0);
}

#[test]
fn copies_and_frees_are_checked() {
    context(0);
    let (buffer, mut bytes): (u64, _) = (get!(cuMemAlloc_v2(16)), [0_u8; 32]);
    let host = bytes.as_mut_ptr().cast::<c_void>();
    for refused in [
        status!(cuMemcpyHtoD_v2(buffer + 8, host, 9)),
        status!(cuMemcpyDtoH_v2(host, host as u64, 4)),
        status!(cuMemsetD32_v2(buffer + 1, 0, 1)),
        status!(cuMemFree_v2(buffer + 4)),
    ] {
        assert_eq!(refused, status::INVALID_VALUE);
    }
    assert_eq!(
        [(); 2].map(|()| status!(cuMemFree_v2(buffer))),
        [0, status::INVALID_VALUE]
    );
}

#[test]
fn large_shared_memory_needs_opting_in_and_lowers_occupancy() {
    context(0);
    let nothing = kernel(ptx(".entry nothing() { ret; }").as_ptr().cast(), c"nothing");
    assert_eq!(launch(nothing, 32, 100_000, 0), status::INVALID_VALUE);
    assert_eq!(status!(cuFuncSetAttribute(nothing, 8, 100_000)), 0);
    assert_eq!(launch(nothing, 32, 100_000, 0), 0);
    let blocks = [(32, 0), (96, 0), (32, 100_000)].map(|(threads, shared)| -> i32 {
        get!(cuOccupancyMaxActiveBlocksPerMultiprocessor(
            nothing, threads, shared
        ))
    });
    assert_eq!(blocks, [32, 21, 2]);
}

#[test]
fn linking_joins_a_call_in_one_text_to_a_function_in_another() {
    context(0);
    let mut link = Handle::NULL;
    assert_eq!(
        status!(cuLinkCreate_v2(0, null_mut(), null_mut(), &mut link)),
        0
    );
    for text in [
        ptx(
            ".extern .func mark(.reg .u64 p); .entry k(.param .u64 at) { .reg .u64 p; ld.param.u64 p, [at]; call mark, (p); }",
        ),
        ptx(".visible .func mark(.reg .u64 p) { st.u32 [p], 77; }"),
    ] {
        let data = text.as_ptr().cast_mut().cast();
        assert_eq!(
            status!(cuLinkAddData_v2(
                link,
                1,
                data,
                text.count_bytes(),
                null_mut(),
                0,
                null_mut(),
                null_mut()
            )),
            0
        );
    }
    let mut image = null_mut();
    assert_eq!(status!(cuLinkComplete(link, &mut image, null_mut())), 0);
    let buffer: u64 = get!(cuMemAlloc_v2(4));
    assert_eq!(launch(kernel(image, c"k"), 1, 0, buffer), 0);
    assert_eq!(word_at(buffer), 77);
}

#[test]
fn what_cannot_be_loaded_gets_its_own_error() {
    context(0);
    for (image, expected) in [
        (c"\x7fELF", status::NO_BINARY_FOR_GPU),
        (c"hello", status::INVALID_IMAGE),
        (
            c".version 99.0 .target sm_70",
            status::UNSUPPORTED_PTX_VERSION,
        ),
        (
            c".version 7.0 .target sm_70 .entry k() {",
            status::INVALID_PTX,
        ),
    ] {
        assert_eq!(
            status!(cuModuleLoadData(
                &mut Handle::default(),
                image.as_ptr().cast()
            )),
            expected
        );
    }
    assert_eq!(
        status!(cuImportExternalMemory(&mut Handle::default(), null_mut())),
        status::NOT_SUPPORTED
    );
}
