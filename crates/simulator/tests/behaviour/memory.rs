//! State spaces, asynchronous copies, the heap and printing.

use crate::{check, kernel, launch, line};

#[test]
fn one_generic_load_reaches_a_different_space_in_each_lane() {
    let declarations = ".global .u32 g = 1; .const .u32 c = 2; .shared .u32 s;";
    let body = ".local .u32 l; st.shared.u32 [s], 3; st.local.u32 [l], %t; and.b32 %r0, %t, 3;
        cvta.global.u64 %d0, g;
        setp.eq.u32 %p0, %r0, 1; @%p0 cvta.const.u64 %d0, c;
        setp.eq.u32 %p0, %r0, 2; @%p0 cvta.shared.u64 %d0, s;
        setp.eq.u32 %p0, %r0, 3; @%p0 cvta.local.u64 %d0, l;
        ld.u32 %v, [%d0];";
    check(&kernel(declarations, body), 1, 32, |t| {
        [1, 2, 3, t][t as usize % 4]
    });
}

#[test]
fn an_asynchronous_copy_lands_only_when_its_group_is_awaited() {
    let copies = "st.shared.v2.u32 [s], {0, 0};
        cp.async.ca.shared.global [s], [g], 4; cp.async.commit_group;
        cp.async.ca.shared.global [s+4], [g+4], 4; cp.async.commit_group;";
    for (wait, sum) in [
        ("", 0),
        ("cp.async.wait_group 1;", 5),
        ("cp.async.wait_all;", 65),
    ] {
        let body =
            format!("{copies} {wait} ld.shared.v2.u32 {{%r0, %r1}}, [s]; add.u32 %v, %r0, %r1;");
        check(
            &kernel(
                ".global .u32 g[2] = {5, 60}; .shared .align 8 .u32 s[2];",
                &body,
            ),
            1,
            1,
            |_| sum,
        );
    }
}

#[test]
fn each_thread_gets_its_own_block_of_the_heap() {
    let body = "call (%d0), malloc, (4); st.u32 [%d0], %i; bar.sync 0; ld.u32 %v, [%d0]; call free, (%d0);";
    check(&kernel("", body), 2, 40, |i| i);
}

#[test]
fn printing_follows_c_and_comes_in_block_order() {
    let format: Vec<_> = b"%+04d|%-6.2f|%#x|%.3s|100%%\n\0"
        .iter()
        .map(u8::to_string)
        .collect();
    let declarations = format!(".global .u8 format[] = {{{}}};", format.join(","));
    let body = ".local .align 8 .b8 list[32]; mov.u64 %d0, format; cvta.local.u64 %d1, list;
        st.local.u32 [list], %i; st.local.f64 [list+8], 2.5; st.local.u32 [list+16], 255; st.local.u64 [list+24], %d0;
        call (%v), vprintf, (%d0, %d1);";
    let (_, outcome) = launch(&kernel(&declarations, body), line(70, 1), 70).unwrap();
    let expected: String = (0..70)
        .map(|i| format!("+{i:03}|2.50  |0xff|%+0|100%\n"))
        .collect();
    assert_eq!(String::from_utf8(outcome.printed).unwrap(), expected);
}

#[test]
fn ordered_accesses_and_narrow_atomics_run_in_every_scope() {
    for scope in ["cta", "gpu", "sys"] {
        let body = format!(
            ".reg .b16 %h; st.release.{scope}.u32 [%mine], 0x50001; fence.sc.{scope};
            atom.acq_rel.{scope}.cas.b16 %h, [%mine+2], 5, 7; fence.acq_rel.{scope};
            ld.acquire.{scope}.u32 %r0, [%mine]; st.relaxed.{scope}.u32 [%mine], %t;
            ld.relaxed.{scope}.u32 %r1, [%mine]; add.u32 %v, %r0, %r1;
            isspacep.local %p0, %mine; @%p0 trap;"
        );
        check(&kernel("", &body), 1, 32, |t| 0x70001 + t);
    }
}

#[test]
fn the_heap_aligns_to_no_more_than_it_promises() {
    let malloc = ".extern .func (.param .b64 block) malloc(.param .b64 bytes);";
    let body = "call (%d0), malloc, (64); cvt.u32.u64 %v, %d0; and.b32 %v, %v, 31;";
    check(&kernel(malloc, body), 1, 4, |_| 16);
}

#[test]
fn blocks_on_several_cores_keep_each_others_parts_of_a_word() {
    // Four blocks share each word: two store a byte, one a half, and one adds to the other four bytes.
    let body = "shr.u32 %r0, %i, 2; mad.wide.u32 %d0, %r0, 8, %out; and.b32 %r0, %i, 3;
        setp.eq.u32 %p0, %r0, 0; setp.eq.u32 %p1, %r0, 1; setp.eq.u32 %p2, %r0, 2; setp.eq.u32 %p3, %r0, 3;
        again: add.u32 %v, %v, 1; ld.global.u64 %d1, [%d0];
        @%p0 st.global.u8 [%d0], %v; @%p1 st.global.u8 [%d0+1], 0x22; @%p2 st.global.u16 [%d0+2], %v;
        @%p3 red.global.add.u32 [%d0+4], 1;
        { .reg .pred more; setp.lt.u32 more, %v, 0x311; @more bra again; } bar.sync 0; ret;";
    let (words, report) = launch(&kernel("", body), line(256, 1), 128).unwrap();
    assert_eq!(report.fault, None);
    assert_eq!(words, [0x0311_2211, crate::UNWRITTEN + 0x311].repeat(64));
}

#[test]
fn lanes_reach_both_ends_of_a_buffer_of_more_than_four_gibibytes() {
    use simulator::memory::{Kind, Pool};
    use simulator::{Launch, Limits};

    let (mut simulator, pool) = (crate::simulator(Vec::new()), Pool::new(1 << 33));
    let far = (1 << 32) + 64;
    let body = format!(
        "add.u64 %d0, %mine, {far}; st.global.u32 [%d0], %t;
        setp.eq.u32 %p0, %t, 0; selp.b64 %d0, %mine, %d0, %p0; ld.global.u32 %v, [%d0];"
    );
    let module = sim_loader::load(&simulator, &[&kernel("", &body)], &pool).unwrap();
    let out = simulator
        .memory()
        .allocate(far + 128, Kind::Device, &pool)
        .unwrap();
    let launch = Launch {
        module: &module,
        kernel: &module.kernels()[0],
        shape: line(1, 32),
        arguments: &out.start.to_le_bytes(),
        textures: &Default::default(),
        heap: &pool,
        grid_workspace: None,
        foreign: &[],
        limits: Limits::default(),
    };
    assert_eq!(simulator.launch(&launch).unwrap().fault, None);
    // SAFETY: the buffer begins with 32 aligned words, and no kernel is running.
    let words = unsafe { out.host().cast::<[u32; 32]>().read() };
    assert!(words.into_iter().eq(0..32));
}
