//! What is refused when a module loads.

use crate::{kernel, load};

fn refusal(text: &str) -> String {
    load(text).err().expect("a refusal").to_string()
}

#[test]
fn missing_instructions_are_refused_by_name() {
    for instruction in [
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%r0}, {%r1}, {%r2}, {%r3}",
        "wgmma.fence.sync.aligned",
        "barrier.cluster.arrive",
        "cp.async.bulk.commit_group",
        "ld.shared::cluster.u32 %v, [%r0]",
        "fence.proxy.async",
    ] {
        let (text, opcode) = (
            refusal(&kernel("", &format!("{instruction};"))),
            instruction.split(' ').next().unwrap(),
        );
        assert!(
            text.contains(&format!(
                "line 7 of the PTX uses the instruction `{opcode}`"
            )),
            "{text}"
        );
    }
}

#[test]
fn meaningless_code_is_refused_with_its_line_and_cause() {
    for (body, cause) in [
        ("add.u32 %v, %r8, 1;", "`%r8` is not defined"),
        ("add.u64 %v, %d0, 1;", "`%v` is a .b32 register"),
        ("add.u32 %v, 1;", "takes 3 operands, not 2"),
        ("bra nowhere;", "no label `nowhere`"),
        ("call missing;", "`missing` is called but not defined"),
        (
            "ld.param.u64 %d0, [out+8];",
            "past the kernel's last parameter",
        ),
        (".local .b8 huge[1000000];", "the limit is 524288"),
    ] {
        let text = refusal(&kernel("", body));
        assert!(text.contains("line 7") && text.contains(cause), "{text}");
    }
}

#[test]
fn limits_of_the_card_hold_at_load_time() {
    assert!(
        refusal(&kernel(".shared .b8 s[49153];", "st.shared.u8 [s], 0;"))
            .contains("the limit is 49152")
    );
    assert!(refusal(&kernel(".const .b8 c[65537];", "")).contains("the limit is 65536"));
    assert!(
        refusal(".version 99.0 .target sm_70")
            .contains("version 99.0, and the simulator reads up to 9.0")
    );
    assert!(refusal(".version 9.0 .target sm_120").contains("sm_120"));
}
