//! What memory holds at first, what copies carry, and who can reach it.

use cuda_api::{ArrayDescriptor, Memcpy2d};

use crate::rig::*;
use crate::*;

#[test]
fn new_memory_is_not_zero() {
    context(0);
    let pinned: *mut c_void = get!(cuMemAllocHost_v2(4));
    for address in [
        get!(cuMemAlloc_v2(4)),
        get!(cuMemAllocManaged(4, 1)),
        pinned as u64,
    ] {
        assert_eq!(word_at(address), 0xcdcd_cdcd);
    }
}

#[test]
fn unwritten_bytes_stay_unwritten_through_every_copy() {
    let rig = Rig::on(0);
    let descriptor = ArrayDescriptor {
        width: 16,
        height: 1,
        format: 1,
        channels: 1,
    };
    let array: Handle = get!(cuArrayCreate_v2(&descriptor));
    let rows = |to, from| Memcpy2d {
        src_memory_type: 2,
        src_device: from,
        src_pitch: 16,
        dst_memory_type: 2,
        dst_device: to,
        dst_pitch: 16,
        width_bytes: 16,
        height: 1,
        ..Memcpy2d::default()
    };
    let copies: [&dyn Fn(u64, u64); 4] = [
        &|to, from| ok!(cuMemcpyDtoD_v2(to, from, 16)),
        &|to, from| ok!(cuMemcpyPeer(to, rig.context, from, rig.context, 16)),
        &|to, from| ok!(cuMemcpy2D_v2(&rows(to, from))),
        &|to, from| {
            ok!(
                cuMemcpy2D_v2(&Memcpy2d { dst_memory_type: 3, dst_array: array, ..rows(0, from) });
                cuMemcpy2D_v2(&Memcpy2d { src_memory_type: 3, src_array: array, ..rows(to, 0) })
            )
        },
    ];
    for copy in copies {
        let (from, to, out): (u64, _, _) = (get!(cuMemAlloc_v2(32)), zeros(), zeros());
        ok!(cuMemsetD8_v2(from + 1, 9, 8));
        copy(to + 4, from + 1);
        for (offset, is_written) in [
            (0, true),
            (4, true),
            (8, true),
            (12, false),
            (16, false),
            (20, true),
        ] {
            ok!(rig.add_one(Handle::NULL, out, to + offset));
            assert_eq!(
                rig.kinds(),
                ["uninitialized"][usize::from(is_written)..],
                "{offset}"
            );
        }
    }
}

#[test]
fn a_pitched_copy_leaves_the_gaps_between_its_rows_unwritten() {
    let (rig, out, values) = (Rig::on(0), zeros(), [1_u32, 2]);
    let buffer = get!(cuMemAlloc_v2(16));
    ok!(cuMemcpy2D_v2(&Memcpy2d {
        src_memory_type: 1,
        src_host: values.as_ptr().cast(),
        src_pitch: 4,
        dst_memory_type: 2,
        dst_device: buffer,
        dst_pitch: 8,
        width_bytes: 4,
        height: 2,
        ..Memcpy2d::default()
    }));
    ok!(rig.add_one(Handle::NULL, out, buffer + 8));
    assert_eq!((rig.kinds().len(), word_at(out)), (0, 3));
    ok!(rig.add_one(Handle::NULL, out, buffer + 4));
    assert_eq!(rig.kinds(), ["uninitialized"]);
}

#[test]
fn a_buffer_of_another_device_needs_peer_access() {
    let (owner, buffer) = (context(0), zeros());
    let rig = Rig::on(1);
    ok!(rig.add_one(Handle::NULL, buffer, buffer));
    fails!(cuCtxSynchronize(), ILLEGAL_ADDRESS, "without peer access");

    let rig = Rig::on(1);
    ok!(cuCtxEnablePeerAccess(owner, 0); rig.add_one(Handle::NULL, buffer, buffer));
    assert_eq!((rig.kinds().len(), word_at(buffer)), (0, 1));
    fails!(
        cuCtxEnablePeerAccess(owner, 0),
        PEER_ACCESS_ALREADY_ENABLED,
        "already"
    );
}

#[test]
fn a_failed_call_says_why() {
    fails!(cuMemAlloc_v2(&mut 0, 4), NOT_INITIALIZED, "cuInit");
    ok!(cuInit(0));
    fails!(cuDeviceGet(&mut 0, 3), INVALID_DEVICE, "presents 3");
    let primary = get!(cuDevicePrimaryCtxRetain(0));
    ok!(cuCtxSetCurrent(primary));
    fails!(
        cuMemAlloc_v2(&mut 0, 0),
        INVALID_VALUE,
        "skip the allocation"
    );
    fails!(
        cuStreamCreate(&mut Handle::default(), 6),
        INVALID_VALUE,
        "0x6 means nothing"
    );
    let (gone, buffer) = (stream(0), zeros());
    ok!(cuStreamDestroy_v2(gone));
    fails!(cuStreamSynchronize(gone), INVALID_HANDLE, "no live stream");
    fails!(
        cuMemFree_v2(buffer + 4),
        INVALID_VALUE,
        "4 bytes into a buffer"
    );
    ok!(cuDevicePrimaryCtxRelease_v2(0));
    fails!(
        cuMemAlloc_v2(&mut 0, 4),
        CONTEXT_IS_DESTROYED,
        "let _context"
    );
}
