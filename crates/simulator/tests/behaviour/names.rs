//! What findings call buffers and shared arrays.

use std::collections::HashMap;

use simulator::memory::{Kind, Pool};
use simulator::{Launch, Limits};

use crate::line;

const SIGNATURE: &str = "// signature: test(input: &[[f32; 2]], out: *mut f32)";

/// What the thread is said to do when `body` faults. `out` is in `%out`, and is the same buffer as
/// `input` if they are `aliased`.
fn action(comment: &str, body: &str, aliased: bool) -> String {
    let text = format!(
        "{comment}
        .version 8.0 .target sm_80 .shared .u32 file_test_SHARED[4], file_test_SHARED_2[4], own[4];
        .entry test(.param .u64 p0, .param .u64 p1, .param .u64 p2) {{
            .reg .b64 %out; ld.param.u64 %out, [p2]; {body}
        }}"
    );
    let (mut simulator, pool) = (crate::simulator(Vec::new()), Pool::new(1 << 20));
    let module = sim_loader::load(&simulator, &[&text], &pool).unwrap();
    let [input, out] = [(); 2].map(|()| {
        simulator
            .memory()
            .allocate(8, Kind::Device, &pool)
            .unwrap()
            .start
    });
    let arguments = [input, 1, if aliased { input } else { out }].map(u64::to_le_bytes);
    let launch = Launch {
        module: &module,
        kernel: &module.kernels()[0],
        shape: line(1, 1),
        arguments: arguments.as_flattened(),
        textures: &HashMap::new(),
        heap: &pool,
        grid_workspace: None,
        foreign: &[],
        limits: Limits::default(),
    };
    simulator
        .launch(&launch)
        .unwrap()
        .fault
        .expect("a fault")
        .site
        .action
}

#[test]
fn a_buffer_has_its_rust_name_where_a_fitting_signature_is_recorded() {
    const UNNAMED: &str = "`arg3[2]`, of 2 elements (in units of 4 bytes)";
    for (comment, aliased, name) in [
        (SIGNATURE, false, "`out[2]`, of 2 elements"),
        (
            SIGNATURE,
            true,
            "`input[1][0]`, of 1 element (`out` is the same buffer)",
        ),
        ("", false, UNNAMED),
        ("// signature: test(out: *mut f32)", false, UNNAMED),
        ("// signature: test(input: &[", false, UNNAMED),
        ("// signature: other(a: &[u8], b: &u8)", false, UNNAMED),
    ] {
        assert_eq!(
            action(comment, "st.global.u32 [%out+8], 0;", aliased),
            format!("writes {name}")
        );
    }
}

#[test]
fn a_shared_array_is_named_by_its_symbol_only_if_somebody_chose_that() {
    let one = "st.shared.u32 [file_test_SHARED+16], 0;";
    let two = "st.shared.u32 [file_test_SHARED], 0; st.shared.u32 [file_test_SHARED_2+16], 0;";
    for (comment, body, name) in [
        (SIGNATURE, one, "shared"),
        (SIGNATURE, two, "shared2"),
        (SIGNATURE, "st.shared.u32 [own+16], 0;", "own"),
        ("", one, "shared"),
    ] {
        assert_eq!(
            action(comment, body, false),
            format!("writes `{name}[4]`, of 4 elements (in units of 4 bytes)")
        );
    }
}
