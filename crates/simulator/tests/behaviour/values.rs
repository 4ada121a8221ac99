//! Reads that are no plain loads, and what else only PTX can spell, each beside its corrected twin.

use std::collections::HashMap;
use std::sync::Arc;

use ptx_parser::Type;
use sim_report::{Finding, Kind};
use simulator::memory::{self, Pool};
use simulator::observers::checker;
use simulator::texture::{AddressMode, Layout, Sampler, Texture};
use simulator::{Launch, Limits, Refusal, Report, Shape};

use crate::{fault, kernel, line, simulator};

const DECLARATIONS: &str = ".shared .align 16 .u32 s[64]; .global .align 16 .u32 g[64];
    .extern .shared .align 16 .b8 first[]; .extern .shared .align 16 .b8 second[];
    .global .b8 format[3] = {37, 100, 0};
    .extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);";
/// The thread's own word of `s` is at `%r1` and of `g` at `%d1`; its neighbour's, at `%r2` and `%d2`.
const PLACES: &str = "xor.b32 %r3, %t, 1; mov.u32 %r0, s; mov.u64 %d0, g;
    mad.lo.u32 %r1, %t, 4, %r0; mad.lo.u32 %r2, %r3, 4, %r0;
    mad.wide.u32 %d1, %t, 4, %d0; mad.wide.u32 %d2, %r3, 4, %d0;";

/// Launches a block of 32. The texture 1 lies over `g`, and the texture 2 over the unwritten output.
/// There is room to print 20 bytes.
fn launch(text: &str, kernel: usize) -> Result<Report, Refusal> {
    let (mut simulator, pool) = (simulator(vec![checker()]), Pool::new(1 << 20));
    let module = sim_loader::load(&simulator, &[text], &pool).unwrap();
    let out = simulator
        .memory()
        .allocate(128, memory::Kind::Device, &pool)
        .unwrap();
    let layout = Layout {
        channel: Type::U32,
        channels: 1,
        extent: [32, 1, 1],
        pitch: 128,
    };
    let sampler = Sampler {
        address_modes: [AddressMode::Clamp; 3],
        interpolates: false,
        normalized: false,
        reads_integers: true,
        border: [0; 4],
    };
    let over = |memory| Arc::new(Texture::new(Arc::clone(memory), 0, layout, sampler).unwrap());
    simulator.launch(&Launch {
        module: &module,
        kernel: &module.kernels()[kernel],
        shape: Shape {
            dynamic_shared_bytes: 256,
            ..line(1, 32)
        },
        arguments: &out.start.to_le_bytes(),
        textures: &HashMap::from([(1, over(module.variable("g").unwrap())), (2, over(&out))]),
        heap: &pool,
        grid_workspace: None,
        foreign: &[],
        limits: Limits {
            printed_bytes: 20,
            print_buffer_bytes: 20,
            ..Limits::default()
        },
    })
}

#[track_caller]
fn findings(body: &str) -> Vec<Finding> {
    let report = launch(&kernel(DECLARATIONS, &format!("{PLACES}\n{body}")), 0).unwrap();
    assert_eq!(report.fault, None);
    report.observed.findings
}

/// `body` has the `mistake` or the `cure` in place of its `?`.
#[track_caller]
fn twins(body: &str, [mistake, cure]: [&str; 2], kind: Kind, words: &str) {
    let found = findings(&body.replace('?', mistake));
    let is_it = |it: &Finding| it.kind == kind && it.to_string().contains(words);
    assert!(found.iter().any(is_it), "{mistake}: {found:?}");
    assert!(found.iter().all(|it| it.kind == kind), "{found:?}");
    assert_eq!(findings(&body.replace('?', cure)), [], "{cure}");
}

#[test]
fn each_use_of_a_value_from_an_idle_lane_is_reported_unless_a_guard_discards_it() {
    let shuffle = "setp.ge.u32 %p0, %t, 20; @%p0 ret; shfl.sync.down.b32 %r4, %t, 1, 31, -1;
        setp.lt.u32 %p1, %t, 19; ? setp.eq.u32 %p2, %r4, 7;";
    for (usage, words) in [
        ("mov.u32 %v, %r4;", "stores"),
        ("@%p2 bra past; mov.u32 %v, 1; past:", "branches on"),
        ("@%p2 mov.u32 %v, 1;", "stores"),
        (
            "mad.wide.u32 %d3, %r4, 4, %d0; ld.global.u32 %r5, [%d3];",
            "address",
        ),
        ("red.global.add.u32 [g], %r4;", "atomic"),
        ("vote.sync.ballot.b32 %v, %p2, -1;", "stores"),
        (
            ".local .u32 l; st.local.u32 [l], %r4; ld.local.u32 %v, [l];",
            "stores",
        ),
    ] {
        for cure in [
            "selp.b32 %r4, %r4, 0, %p1;",
            "@!%p1 mov.u32 %r4, 0;",
            "@!%p1 ret;",
        ] {
            twins(
                &format!("{shuffle} {usage}"),
                ["", cure],
                Kind::UndefinedValue,
                words,
            );
        }
    }
}

#[test]
fn an_asynchronous_copy_owns_its_memory_until_the_wait() {
    let (copy, wait) = (
        "cp.async.ca.shared.global [%r1], [%d1], 4;",
        "cp.async.wait_all;",
    );
    for (next, words) in [
        ("ld.shared.u32 %v, [%r1];", "destination"),
        ("st.shared.u32 [%r1], 1;", "destination"),
        ("cp.async.ca.shared.global [%r1], [%d2], 4;", "destination"),
        ("bar.sync 0; ld.shared.u32 %v, [%r2];", "destination"),
        ("st.global.u32 [%d1], 1;", "source"),
        ("bar.sync 0; st.global.u32 [%d2], 1;", "source"),
    ] {
        let too_little = "cp.async.commit_group; cp.async.wait_group 1;";
        twins(
            &format!("{copy} ? {next}"),
            [too_little, wait],
            Kind::Race,
            words,
        );
    }
    let late_wait = format!("{copy} bar.sync 0; {wait} ? ld.shared.u32 %v, [%r2];");
    twins(&late_wait, ["", "bar.sync 0;"], Kind::Race, "data race");
    let from = "cp.async.ca.shared.global [%r1], ?; cp.async.wait_all;";
    for partly in ["", ", 2"] {
        let [unwritten, written] = ["[%mine], 4", "[%d1], 4"].map(|it| format!("{it}{partly}"));
        twins(from, [&unwritten, &written], Kind::Uninitialized, "global");
    }
}

#[test]
fn the_read_only_caches_miss_what_the_launch_writes() {
    let fetch = "mov.u64 %d3, 1; tex.1d.v4.u32.s32 {%v, %r5, %r6, %r7}, [%d3, {%r3}];";
    for (read, words) in [
        ("ld.global.nc.u32 %v, [%d2];", "read-only"),
        (fetch, "texture"),
    ] {
        let body = format!("st.global.u32 [%d1?], 1; bar.sync 0; {read}");
        twins(&body, ["", "+128"], Kind::StaleRead, words);
        twins(
            &body.replace("bar.sync 0;", ""),
            ["", "+128"],
            Kind::Race,
            "global",
        );
    }
    let body = "mov.u64 %d3, ?; tex.1d.v4.u32.s32 {%v, %r5, %r6, %r7}, [%d3, {%t}];";
    twins(body, ["2", "1"], Kind::Uninitialized, "texels");
}

#[test]
fn printing_reads_its_arguments_and_fills_its_buffer() {
    let print = ".local .align 8 .u32 l; ? cvta.local.u64 %d3, l; mov.u64 %d0, format;
        setp.lt.u32 %p0, %t, LANES; @%p0 call (%v), vprintf, (%d0, %d3);";
    let set = "st.local.u32 [l], 5;";
    twins(
        &print.replace("LANES", "2"),
        ["", set],
        Kind::Uninitialized,
        "local",
    );
    let lanes = print.replace('?', set).replace("LANES", "?");
    twins(&lanes, ["21", "20"], Kind::LostPrinting, "20 bytes");
}

#[test]
fn what_was_copied_as_padding_is_still_unwritten() {
    let body = "shl.b32 %r4, %t, 3; add.u32 %r4, %r4, %r0; st.shared.u32 [%r4], 1;
        ld.shared.u64 %d3, [%r4]; mad.wide.u32 %d1, %t, 8, %d0; st.global.u64 [%d1], %d3;
        ld.global.u32 %r5, [%d1?]; add.u32 %v, %r5, 1;";
    twins(body, ["+4", ""], Kind::Uninitialized, "global");
}

#[test]
fn two_names_for_dynamic_shared_memory_are_one_array() {
    let body = "mov.u32 %r4, first; mov.u32 %r5, second;
        mad.lo.u32 %r6, %t, 4, %r4; mad.lo.u32 %r7, %t, 4, %r5;
        st.shared.u32 [%r6], 1; ? ld.shared.u32 %v, [%r6];";
    let update = "ld.shared.u32 %v, [%r7]; st.shared.u32 [%r7], 2;";
    for cure in ["st.shared.u32 [%r7+128], 2;", update] {
        let choices = ["st.shared.u32 [%r7], 2;", cure];
        twins(body, choices, Kind::OverlappingArrays, "the same memory");
    }
}

#[test]
fn a_pointer_converted_to_the_wrong_space_is_refused_when_it_is_used() {
    for space in ["shared", "local", "const"] {
        let convert = format!("cvta.to.{space}.u64 %d3, %out;");
        assert_eq!(findings(&convert), []);
        let finding = fault(
            &kernel("", &format!("{convert} ld.{space}.u32 %v, [%d3];")),
            1,
            1,
        );
        assert!(finding.message.contains("converted"), "{finding}");
    }
}

#[test]
fn a_kernel_that_cannot_run_is_refused_at_its_launch_and_the_others_run() {
    let others: String = (0..196)
        .map(|it| format!(".entry k{it}() {{ ret; }}\n"))
        .collect();
    let text = kernel(DECLARATIONS, "")
        + ".func helper() { tcgen05.fence::before_thread_sync; }
        .entry _ZN4blas4gemmEv() { call helper; }
        .entry _Z4rankv() { .reg .b32 r; mov.u32 r, %gridid; }
        .entry paired() .reqnctapercluster 2, 1, 1 { ret; }"
        + &others;
    for (index, name, lack) in [
        (1, "`blas::gemm`", "`tcgen05.fence::before_thread_sync`"),
        (2, "`rank`", "`%gridid`"),
        (3, "`paired`", "`.reqnctapercluster`"),
    ] {
        let refusal = launch(&text, index).unwrap_err().to_string();
        assert!(
            refusal.contains(name) && refusal.contains(lack),
            "{refusal}"
        );
    }
    for index in [0, 199] {
        assert_eq!(launch(&text, index).unwrap().fault, None);
    }
}
