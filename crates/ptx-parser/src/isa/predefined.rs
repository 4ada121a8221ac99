//! The names that have a meaning before a module declares any.

/// What the assembler does not take as the name of a kernel or variable. Opcodes it does take.
pub const RESERVED_NAMES: [&str; 5] = ["_", "A7", "WARP_SZ", "function_name", "inlined_at"];

const SPECIAL_REGISTERS: &str = "\
    aggr_smem_size clock clock64 clock_hi cluster_ctaid cluster_ctarank cluster_nctaid \
    cluster_nctarank clusterid ctaid current_graph_exec dynamic_smem_size globaltimer \
    globaltimer_hi globaltimer_lo gridid is_explicit_cluster laneid lanemask_eq lanemask_ge \
    lanemask_gt lanemask_le lanemask_lt nclusterid nctaid nsmid ntid nwarpid smid tid \
    total_smem_size warpid";

/// How the names of the numbered special registers begin.
const FAMILIES: [&str; 3] = ["envreg", "pm", "reserved_smem_offset_"];

/// Whether `name` is a special register, or the sink `_`.
pub fn is_predefined(name: &str) -> bool {
    let is_special = |name: &str| {
        SPECIAL_REGISTERS.split(' ').any(|known| known == name)
            || FAMILIES.iter().any(|family| name.starts_with(family))
    };
    name == "_" || name.strip_prefix('%').is_some_and(is_special)
}
