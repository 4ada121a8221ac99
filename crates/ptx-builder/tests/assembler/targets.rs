//! Inline PTX raises the target and the version.

use ptx_builder::Arch;

use crate::{assemble, build, build_for, directive, kernel};

const CASES: [(&str, &str, &str); 9] = [
    (
        r#"asm!("dp4a.u32.u32 {0}, {0}, {0}, {0};", inout(reg32) *p)"#,
        "sm_61",
        "7.1",
    ),
    (
        r#"asm!("szext.wrap.u32 {0}, {0}, 3;", inout(reg32) *p)"#,
        "sm_70",
        "7.6",
    ),
    (
        r#"asm!("tanh.approx.f32 {0}, {0};", inout(reg32) *p)"#,
        "sm_75",
        "7.1",
    ),
    (
        r#"asm!("{{ .reg .pred q; elect.sync _|q, -1; }}")"#,
        "sm_90",
        "8.0",
    ),
    (
        r#"asm!("mov.u32 {}, %clusterid.x;", out(reg32) *p)"#,
        "sm_90",
        "7.8",
    ),
    (r#"asm!("wgmma.fence.sync.aligned;")"#, "sm_90a", "8.0"),
    (
        r#"asm!("tcgen05.fence::before_thread_sync;")"#,
        "sm_100a",
        "8.6",
    ),
    ("cuda_ext::compute_capability!(9, 0, a)", "sm_90a", "8.0"),
    (
        r#"#[allow(named_asm_labels)] for _ in 0..2 { asm!("{{ bra done; done: }}") }"#,
        "sm_60",
        "7.1",
    ),
];

#[test]
fn the_header_is_the_oldest_that_serves() {
    for (body, target, version) in CASES {
        let ptx = build(&kernel(body)).unwrap();
        let header = (directive(&ptx, ".target"), directive(&ptx, ".version"));
        assert_eq!(header, (target, version), "{body}");
    }
}

#[test]
fn a_target_before_pascal_is_raised_too() {
    let bodies = [
        r#"asm!("red.add.f64 [{}], 1.0;", in(reg64) p)"#,
        "use core::sync::atomic::*; AtomicU32::from_ptr(p).fetch_add(1, Ordering::Relaxed)",
    ];
    for body in bodies {
        let ptx = build_for(Arch::Sm35, &kernel(body)).unwrap();
        assert_eq!(directive(&ptx, ".target"), "sm_60", "{body}");
    }
}

#[test]
#[ignore = "needs NVIDIA's assembler"]
fn raised_modules_assemble() {
    for (body, ..) in CASES {
        assert_eq!(assemble(&build(&kernel(body)).unwrap()), Ok(()), "{body}");
    }
}
