//! What the host has waited for, and what it has not.

use crate::rig::*;
use crate::*;

#[test]
fn a_result_is_not_there_until_its_own_stream_has_been_waited_for() {
    let rig = Rig::on(0);
    let (own, other, buffer) = (stream(0), stream(0), zeros());
    let (managed, pinned) = (Word::managed(5), Word::pinned(7));
    ok!(rig.add_one(own, managed.0, managed.0); cuMemcpyDtoHAsync_v2(pinned.host(), buffer, 4, own));
    assert_eq!([managed.get(), pinned.get()], [5, 7]);
    ok!(cuStreamSynchronize(other));
    assert_eq!([managed.get(), pinned.get()], [5, 7]);
    ok!(cuEventSynchronize(recorded(own)));
    assert_eq!([managed.get(), pinned.get()], [6, 0]);
    assert!(rig.kinds().is_empty());
}

#[test]
fn a_pinned_input_that_changes_too_early_is_used_as_changed() {
    let _rig = Rig::on(0);
    let (own, buffer) = (stream(0), zeros());
    for (waits, expected) in [(false, 2), (true, 1)] {
        let input = Word::pinned(1);
        ok!(cuMemcpyHtoDAsync_v2(buffer, input.host(), 4, own));
        if waits {
            ok!(cuStreamSynchronize(own));
        }
        input.set(2);
        assert_eq!(word_at(buffer), expected);
    }
    // Pageable memory is the program's again as soon as the call returns.
    let input = Cell::new(3_u32);
    ok!(cuMemcpyHtoDAsync_v2(buffer, input.as_ptr().cast(), 4, own));
    input.set(4);
    assert_eq!(word_at(buffer), 3);
}

#[test]
fn the_host_can_poll_a_flag_that_a_kernel_raises_for_it() {
    let (rig, flag) = (Rig::on(0), Word::pinned(0));
    ok!(rig.launch(c"raise_flag", 1, stream(0), flag.0, 0));
    assert_eq!(flag.get(), 1);
}

#[test]
fn a_non_blocking_stream_does_not_wait_for_a_pageable_upload() {
    let (rig, value) = (Rig::on(0), 1_u32);
    let (pageable, pinned) = (
        (&raw const value).cast(),
        Word::pinned(1).host().cast_const(),
    );
    for (source, flags, waits, is_clean) in [
        (pageable, NON_BLOCKING, false, false),
        (pageable, NON_BLOCKING, true, true),
        (pageable, 0, false, true),
        (pinned, NON_BLOCKING, false, true),
    ] {
        let buffer = zeros();
        ok!(cuMemcpyHtoD_v2(buffer, source, 4));
        if waits {
            ok!(cuCtxSynchronize());
        }
        ok!(rig.add_one(stream(flags), buffer, buffer));
        let findings = rig.findings();
        assert_eq!(findings.is_empty(), is_clean);
        assert!(
            findings
                .iter()
                .all(|finding| finding.help.contains("pageable"))
        );
    }
}

#[test]
fn a_query_orders_work_only_once_it_has_said_yes() {
    let rig = Rig::on(0);
    for (by_event, polls) in [(false, false), (false, true), (true, false), (true, true)] {
        let (first, second, buffer) = (stream(0), stream(0), zeros());
        ok!(cuStreamQuery(first); rig.add_one(first, buffer, buffer));
        let event = recorded(first);
        let ask = || {
            status!(if by_event {
                cuEventQuery(event)
            } else {
                cuStreamQuery(first)
            })
        };
        assert_eq!(ask(), status::NOT_READY);
        assert!(!polls || (0..10).any(|_| ask() == 0));
        ok!(rig.add_one(second, buffer, buffer));
        assert_eq!(rig.kinds(), ["unordered-streams"][usize::from(polls)..]);
    }
}

#[test]
fn an_event_has_no_time_until_it_has_been_waited_for() {
    let (_rig, own) = (Rig::on(0), stream(0));
    let (start, end, never) = (recorded(own), recorded(own), get!(cuEventCreate(0)));
    fails!(
        cuEventElapsedTime(&mut 0.0, start, end),
        NOT_READY,
        "synchronise"
    );
    fails!(
        cuEventElapsedTime(&mut 0.0, start, never),
        INVALID_HANDLE,
        "recorded"
    );
    ok!(cuEventSynchronize(end));
    let time: f32 = get!(cuEventElapsedTime(start, end));
    assert!(time >= 0.0);
}

#[test]
fn an_event_orders_streams_of_different_contexts() {
    for waits in [false, true] {
        let (producer, first, buffer) = (Rig::on(0), stream(0), zeros());
        ok!(producer.add_one(first, buffer, buffer));
        let done = recorded(first);
        let (consumer, second) = (Rig::on(0), stream(0));
        if waits {
            ok!(cuStreamWaitEvent(second, done, 0));
        }
        ok!(consumer.add_one(second, buffer, buffer));
        assert_eq!(
            consumer.kinds(),
            ["unordered-streams"][usize::from(waits)..]
        );
    }
}

#[test]
fn a_clash_is_found_whichever_stream_is_waited_for_first() {
    let (rig, first, second) = (Rig::on(0), stream(0), stream(0));
    let word = Word::managed(0);
    ok!(rig.add_one(first, word.0, word.0); rig.add_one(second, word.0, word.0); cuStreamSynchronize(second));
    assert_eq!(rig.kinds(), ["unordered-streams"]);
}

#[test]
fn streams_may_interleave_their_elements() {
    let rig = Rig::on(0);
    for (offset, is_clean) in [(4, true), (8, false)] {
        let buffer = zeros();
        ok!(rig.launch(c"every_other", 16, stream(0), buffer, 0); rig.launch(c"every_other", 16, stream(0), buffer + offset, 0));
        assert_eq!(rig.kinds().is_empty(), is_clean);
    }
}

#[test]
fn a_missing_wait_is_named() {
    let (rig, word) = (Rig::on(0), Word::managed(0));
    ok!(rig.add_one(Handle::NULL, word.0, word.0));
    assert!(
        DRIVER
            .with(SimDriver::missing_wait)
            .unwrap()
            .contains("without waiting for `add_one`")
    );
    ok!(cuCtxSynchronize());
    assert_eq!(DRIVER.with(SimDriver::missing_wait), None);

    ok!(rig.add_one(Handle::NULL, 0, 0); cuCtxDestroy_v2(rig.context));
    assert!(
        DRIVER
            .with(SimDriver::missing_wait)
            .unwrap()
            .contains("never learnt that it failed")
    );
}

#[test]
fn a_host_function_may_not_call_the_driver_but_an_occupancy_callback_may() {
    unsafe extern "C" fn allocate(status: *mut c_void) {
        // SAFETY: the test passes a pointer to a status.
        unsafe { status.cast::<Status>().write(cuMemAlloc_v2(&mut 0, 4)) }
    }
    extern "C" fn shared_bytes(threads: i32) -> usize {
        let devices: i32 = get!(cuDeviceGetCount());
        (threads * devices) as usize
    }
    context(0);
    let mut result = 0;
    ok!(cuLaunchHostFunc(stream(0), Some(allocate), (&raw mut result).cast()); cuCtxSynchronize());
    assert_eq!(result, status::NOT_PERMITTED);

    let (increment, mut block) = (kernel(ptx(INCREMENT).as_ptr().cast(), c"increment"), 0);
    let grid: i32 = get!(cuOccupancyMaxPotentialBlockSize(
        &mut block,
        increment,
        Some(shared_bytes),
        0,
        0
    ));
    assert_eq!((grid, block), (16, 1024));
}
