//! Graphs by stream capture. The statuses are those that NVIDIA's driver gave on an H100.

use crate::rig::*;
use crate::*;

const GLOBAL: u32 = 0;
const RELAXED: u32 = 2;

fn instantiate(captured: Handle) -> Handle {
    let mut graph = Handle::NULL;
    ok!(cuStreamEndCapture(captured, &mut graph));
    let executable = get!(cuGraphInstantiateWithFlags(graph, 0));
    ok!(cuGraphDestroy(graph));
    executable
}

#[test]
fn a_graph_replays_kernels_copies_fills_and_host_functions() {
    unsafe extern "C" fn double(word: *mut c_void) {
        let word = Word(word as u64);
        word.set(2 * word.get());
    }
    let (rig, main, side) = (Rig::on(0), stream(0), stream(0));
    let (a, b, input, output) = (zeros(), zeros(), Word::pinned(0), Word::pinned(0));
    ok!(
        cuStreamBeginCapture_v2(main, GLOBAL);
        cuMemcpyHtoDAsync_v2(a, input.host(), 4, main);
        cuStreamWaitEvent(side, recorded(main), 0);
        rig.add_one(side, b, a);
        cuMemsetD32Async(a + 4, 9, 1, main);
        cuStreamWaitEvent(main, recorded(side), 0);
        rig.add_one(main, a, b);
        cuMemcpyDtoHAsync_v2(output.host(), a, 4, main);
        cuLaunchHostFunc(main, Some(double), output.host());
    );
    let graph = instantiate(main);
    assert_eq!(word_at(b), 0);
    for value in [10, 20] {
        input.set(value);
        ok!(cuGraphLaunch(graph, side); cuStreamSynchronize(side));
        assert_eq!((output.get(), word_at(a + 4)), (2 * (value + 2), 9));
    }
    assert!(rig.kinds().is_empty());
    ok!(cuMemFree_v2(a));
    fails!(cuGraphLaunch(graph, side), INVALID_VALUE, "has been freed");
    ok!(cuGraphExecDestroy(graph));
    fails!(
        cuGraphLaunch(graph, side),
        INVALID_VALUE,
        "no live instantiated graph"
    );
}

#[test]
fn branches_are_checked_like_streams() {
    let rig = Rig::on(0);
    for is_ordered in [false, true] {
        let (main, side, buffer) = (stream(0), stream(0), zeros());
        ok!(cuStreamBeginCapture_v2(main, GLOBAL));
        let before = recorded(main);
        ok!(
            rig.add_one(main, buffer, buffer);
            cuStreamWaitEvent(side, if is_ordered { recorded(main) } else { before }, 0);
            rig.add_one(side, buffer, buffer);
            cuStreamWaitEvent(main, recorded(side), 0);
        );
        let graph = instantiate(main);
        // One graph's launches take turns, whatever their streams.
        ok!(cuGraphLaunch(graph, main); cuGraphLaunch(graph, side));
        assert_eq!(
            rig.kinds(),
            ["unordered-streams"][usize::from(is_ordered)..]
        );
        assert_eq!(word_at(buffer), 4);
    }
}

#[test]
fn a_forbidden_call_spoils_the_capture() {
    let (rig, buffer, outside) = (Rig::on(0), zeros(), recorded(Handle::NULL));
    let unsupported = status::STREAM_CAPTURE_UNSUPPORTED;
    type Call<'a> = &'a dyn Fn(Handle) -> Status;
    let calls: [(Call<'_>, Status, bool); 10] = [
        (&|own| status!(cuStreamSynchronize(own)), unsupported, false),
        (&|own| status!(cuStreamQuery(own)), unsupported, false),
        (&|_| status!(cuCtxSynchronize()), unsupported, false),
        (&|_| status!(cuMemAlloc_v2(&mut 0, 4)), unsupported, true),
        (&|_| status!(cuEventSynchronize(outside)), unsupported, true),
        (
            &|_| status!(cuMemsetD8_v2(buffer, 0, 4)),
            status::STREAM_CAPTURE_IMPLICIT,
            false,
        ),
        (
            &|own| status!(cuStreamWaitEvent(own, outside, 0)),
            status::STREAM_CAPTURE_ISOLATION,
            false,
        ),
        (
            &|own| status!(cuEventQuery(recorded(own))),
            status::CAPTURED_EVENT,
            false,
        ),
        (
            &|own| rig.launch(c"add_one", 2048, own, 0, 0),
            status::INVALID_VALUE,
            false,
        ),
        (
            &|own| {
                let side = stream(0);
                ok!(cuStreamWaitEvent(side, recorded(own), 0));
                status!(cuStreamEndCapture(side, null_mut()))
            },
            status::STREAM_CAPTURE_UNMATCHED,
            false,
        ),
    ];
    for (call, expected, is_allowed_if_relaxed) in calls {
        for mode in [GLOBAL, RELAXED] {
            let own = stream(0);
            ok!(cuStreamBeginCapture_v2(own, mode));
            if mode == RELAXED && is_allowed_if_relaxed {
                ok!(call(own); cuStreamEndCapture(own, &mut Handle::default()));
                continue;
            }
            assert_eq!(call(own), expected);
            let cause = EXPLANATION.take().unwrap();
            fails!(
                rig.add_one(own, buffer, buffer),
                STREAM_CAPTURE_INVALIDATED,
                &cause
            );
            fails!(
                cuStreamEndCapture(own, &mut Handle::default()),
                STREAM_CAPTURE_INVALIDATED,
                &cause
            );
            ok!(cuStreamSynchronize(own));
        }
    }
}

#[test]
fn a_capture_begins_and_ends_in_one_created_stream() {
    let (rig, main, side, buffer) = (Rig::on(0), stream(0), stream(0), zeros());
    fails!(
        cuStreamBeginCapture_v2(Handle::NULL, GLOBAL),
        STREAM_CAPTURE_UNSUPPORTED,
        "default stream"
    );
    fails!(
        cuStreamEndCapture(main, null_mut()),
        ILLEGAL_STATE,
        "not being captured"
    );
    ok!(cuStreamBeginCapture_v2(main, GLOBAL); cuStreamWaitEvent(side, recorded(main), 0); rig.add_one(side, buffer, buffer));
    fails!(
        cuStreamBeginCapture_v2(side, GLOBAL),
        ILLEGAL_STATE,
        "already"
    );
    fails!(
        cuStreamEndCapture(main, null_mut()),
        STREAM_CAPTURE_UNJOINED,
        "not joined"
    );
}
