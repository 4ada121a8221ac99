//! The bodies of `cuda_ext::atomic`'s operations, in LLVM assembly.
//!
//! Rust has no words for a float atomic or for device scope. Inline PTX has, but would hide from
//! LLVM whether an address is in global or in shared memory.

/// Defines `__cuda_ext_atomic_<operation>_<type>` for each operation, by LLVM's names.
pub fn definitions() -> String {
    const RELAXED: &str = r#"syncscope("device") monotonic"#;
    const ON_INTEGERS: &str = "xchg add min max umin umax and or xor uinc_wrap udec_wrap";
    const ON_FLOATS: &str = "fadd fmin fmax";
    let mut text = String::new();
    for (ty, operations) in [
        ("i32", ON_INTEGERS),
        ("i64", ON_INTEGERS),
        ("float", ON_FLOATS),
        ("double", ON_FLOATS),
    ] {
        for operation in operations.split(' ') {
            text += &format!(
                "define {ty} @__cuda_ext_atomic_{operation}_{ty}(ptr %at, {ty} %value) {{
                    %old = atomicrmw {operation} ptr %at, {ty} %value {RELAXED}
                    ret {ty} %old
                }}\n"
            );
        }
    }
    for ty in ["i32", "i64"] {
        text += &format!(
            "define {ty} @__cuda_ext_atomic_cmpxchg_{ty}(ptr %at, {ty} %current, {ty} %new) {{
                %outcome = cmpxchg ptr %at, {ty} %current, {ty} %new {RELAXED} monotonic
                %old = extractvalue {{ {ty}, i1 }} %outcome, 0
                ret {ty} %old
            }}\n"
        );
    }
    text
}
