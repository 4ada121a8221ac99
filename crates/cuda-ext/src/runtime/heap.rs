//! The device heap. The link step calls these in place of the methods of `cuda_std`'s allocator,
//! which ignore a type's alignment.

use core::alloc::Layout;

use cuda_std::mem::{CUDAAllocator, free, malloc};

/// What `malloc` aligns to.
const MALLOC_ALIGNMENT: usize = 16;

/// A more aligned block lies inside a larger one, just after a pointer to that one's start.
#[unsafe(export_name = "__cuda_ext_alloc")]
fn alloc(_: &CUDAAllocator, layout: Layout) -> *mut u8 {
    let is_over_aligned = layout.align() > MALLOC_ALIGNMENT;
    let spare = if is_over_aligned { layout.align() } else { 0 };
    // SAFETY: `malloc` takes any size.
    let start = unsafe { malloc(layout.size() + spare) }.cast::<u8>();
    if !is_over_aligned || start.is_null() {
        return start;
    }
    let block = start.map_addr(|address| (address + spare) & !(layout.align() - 1));
    // SAFETY: `block` is at least `MALLOC_ALIGNMENT` bytes past `start`, and at most `spare`.
    unsafe { block.cast::<*mut u8>().sub(1).write(start) };
    block
}

/// # Safety
///
/// `block` must be from [`alloc`] with this layout, and not yet freed.
#[unsafe(export_name = "__cuda_ext_dealloc")]
unsafe fn dealloc(_: &CUDAAllocator, block: *mut u8, layout: Layout) {
    let start = if layout.align() > MALLOC_ALIGNMENT {
        // SAFETY: `alloc` wrote it there.
        unsafe { block.cast::<*mut u8>().sub(1).read() }
    } else {
        block
    };
    // SAFETY: it is what `malloc` returned.
    unsafe { free(start.cast()) }
}
