//! Which symbol a function's name stands for in each version of CUDA.

/// The functions that have changed since CUDA 11.3, which brought `cuGetProcAddress`. With each
/// version, oldest first, is the suffix that the symbol has had since.
const REVISED: &[(&str, &[(i32, &str)])] = &[
    (
        "cuCtxCreate",
        &[(0, "_v2"), (11_040, "_v3"), (12_050, "_v4")],
    ),
    ("cuCtxGetDevice", &[(13_000, "_v2")]),
    ("cuCtxSynchronize", &[(13_000, "_v2")]),
    ("cuDeviceGetUuid", &[(11_040, "_v2")]),
    ("cuEventElapsedTime", &[(12_080, "_v2")]),
    ("cuGetProcAddress", &[(12_000, "_v2")]),
    ("cuGraphAddKernelNode", &[(12_000, "_v2")]),
    ("cuGraphGetEdges", &[(12_030, "_v2")]),
    ("cuGraphKernelNodeGetParams", &[(12_000, "_v2")]),
    ("cuMemAdvise", &[(12_020, "_v2")]),
    ("cuMemPrefetchAsync", &[(12_020, "_v2")]),
];

/// The symbols that would do, best first.
pub fn symbols(name: &str, version: i32) -> Vec<String> {
    if name.contains('_') {
        return Vec::new();
    }
    match REVISED.iter().find(|(revised, _)| *revised == name) {
        Some((_, revisions)) => {
            let latest = revisions.iter().rfind(|(since, _)| *since <= version);
            vec![format!("{name}{}", latest.map_or("", |(_, suffix)| suffix))]
        }
        None => vec![format!("{name}_v2"), name.to_owned()],
    }
}
