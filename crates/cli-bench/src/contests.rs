//! Every contest between a lesson and its peers. `benchmarks/compare.py` gets this list from
//! `warplab bench --list --json`.

use lab::Shape;

/// A lesson at one size, on one kind of input.
pub struct Contest {
    pub lesson: &'static str,
    /// Tells this from the lesson's main contest.
    pub case: Option<&'static str>,
    /// The lesson's `--size` on each kind of device.
    pub gpu: Shape,
    pub sim: Shape,
    /// Options that choose the input, which the peers are given too.
    pub input: &'static [&'static str],
    /// Options for the lesson alone, which leave out work that the contest does not need.
    pub shortcuts: &'static [&'static str],
    /// Options for the lesson alone that, like its size, are too much for the simulator.
    pub on_gpu: &'static [&'static str],
    /// A lesson counts its bytes or its operations, and a roofline needs both. This is the other,
    /// for each element or pixel.
    pub also: Option<PerElement>,
    pub pairs: &'static [Pair],
}

#[derive(Clone, Copy)]
pub enum PerElement {
    Bytes(usize),
    Flops(usize),
}

/// One of our variants, and the peer that it meets.
pub struct Pair {
    pub ours: &'static str,
    /// The peer's source is `benchmarks/peers/<program>.cu`, or `.py`.
    pub program: &'static str,
    pub theirs: &'static str,
    /// What we aim for, as our speed over theirs.
    pub target: Option<f64>,
}

/// The target for a kernel against the same lines in CUDA C.
const TWIN: Option<f64> = Some(0.97);

pub const CONTESTS: &[Contest] = &[
    Contest {
        also: Some(PerElement::Flops(1)),
        pairs: &[pair("float4", "vector_add", "float4", Some(0.98))],
        ..array("vector-add", 1 << 28, 1 << 16)
    },
    Contest {
        also: Some(PerElement::Flops(1)),
        pairs: &[pair("tuned", "reduce", "cub", Some(0.98))],
        ..array("reduce", 1 << 28, 1 << 18)
    },
    Contest {
        also: Some(PerElement::Flops(2)),
        pairs: &[pair("tuned", "dot", "cublas", Some(1.0))],
        ..array("dot", 1 << 28, 1 << 18)
    },
    Contest {
        pairs: &[pair("tuned", "transpose", "cublas", Some(1.0))],
        ..square("transpose", 16384, 512)
    },
    Contest {
        pairs: &[pair("tuned", "scan", "cub", Some(1.0))],
        ..array("scan", 1 << 28, 1 << 18)
    },
    Contest {
        pairs: &[pair("tuned", "histogram", "cub", Some(1.25))],
        ..array("histogram", 1 << 30, 1 << 20)
    },
    Contest {
        case: Some("equal bytes"),
        input: &["--fill", "7"],
        shortcuts: &["--variant", "tuned"],
        pairs: &[pair("tuned", "histogram", "cub", None)],
        ..array("histogram", 1 << 30, 1 << 20)
    },
    Contest {
        also: Some(PerElement::Bytes(12)),
        pairs: &[
            pair("tma", "matmul", "cublas", Some(1.02)),
            pair("tuned", "matmul", "cublas", Some(0.95)),
            pair("tiles", "matmul_tiles", "twin", TWIN),
        ],
        ..square("matmul", 4096, 128)
    },
    Contest {
        pairs: &[pair("tma", "matmul", "cublas", Some(1.0))],
        ..other_matmul("small", 1000, 100)
    },
    other_matmul("large", 8192, 256),
    Contest {
        also: Some(PerElement::Bytes(4)),
        pairs: &[
            pair("tuned", "julia", "plain", Some(2.0)),
            pair("tiles", "julia", "twin", None),
        ],
        ..square("julia", 8192, 256)
    },
    Contest {
        also: Some(PerElement::Bytes(12)),
        pairs: &[
            pair("global", "raytrace", "twin", TWIN),
            pair("constant", "raytrace", "twin-constant", TWIN),
            pair("reflections", "raytrace", "twin-reflections", TWIN),
        ],
        ..square("raytrace", 2048, 128)
    },
    Contest {
        shortcuts: &["--variant", "global", "--frames", "1", "--steps", "1"],
        also: Some(PerElement::Flops(5)),
        pairs: &[pair("global", "heat", "twin", TWIN)],
        ..square("heat", 8192, 128)
    },
    Contest {
        shortcuts: &["--frames", "1"],
        also: Some(PerElement::Bytes(32)),
        pairs: &[
            pair("naive", "crowd", "twin", TWIN),
            pair("tiled", "crowd", "twin-tiled", TWIN),
        ],
        ..array("crowd", 1 << 15, 256)
    },
    Contest {
        input: &["--width", "4096"],
        also: Some(PerElement::Flops(5 * 4096)),
        pairs: &[
            pair("registers", "copy", "copy", Some(0.95)),
            pair("registers", "softmax", "pytorch", None),
        ],
        ..array("softmax", 1 << 16, 16)
    },
    Contest {
        input: &["--width", "4096"],
        also: Some(PerElement::Flops(7 * 4096)),
        pairs: &[
            pair("wide", "copy", "copy", Some(0.95)),
            pair("wide", "layer_norm", "pytorch", None),
        ],
        ..array("layer-norm", 1 << 16, 16)
    },
    Contest {
        also: Some(PerElement::Bytes(6)),
        pairs: &[pair("tuned", "tensor_cores", "cublas", Some(1.0))],
        ..square("tensor-cores", 4096, 128)
    },
    Contest {
        shortcuts: &["--variant", "persistent"],
        also: Some(PerElement::Bytes(64 * 4 * 128 * 2)),
        pairs: &[
            pair("persistent", "attention", "flash-2", Some(1.5)),
            pair("persistent", "attention", "cudnn", None),
        ],
        ..array("attention", 4096, 128)
    },
    Contest {
        on_gpu: &["--full-size"],
        pairs: &[
            pair("prefetch", "gpt2", "transformers", Some(2.0)),
            pair("prefetch", "gpt2", "one-kernel-gelu", None),
        ],
        ..array("gpt2", 256, 2)
    },
    Contest {
        pairs: &[pair("tuned", "compact", "cub", Some(1.2))],
        ..array("compact", 1 << 28, 1 << 16)
    },
    Contest {
        pairs: &[pair("one-sweep", "sort", "cub", Some(1.0))],
        ..array("sort", 1 << 28, 1 << 12)
    },
    Contest {
        pairs: &[pair("tuned", "spmv", "cusparse", Some(1.0))],
        ..array("spmv", 1 << 22, 1 << 10)
    },
    Contest {
        case: Some("band"),
        input: &["--matrix", "band"],
        shortcuts: &["--variant", "tuned"],
        pairs: &[pair("tuned", "spmv", "cusparse", Some(1.1))],
        ..array("spmv", 1 << 22, 1 << 10)
    },
    Contest {
        also: Some(PerElement::Flops(5 * 4096 * 12)),
        pairs: &[pair("registers", "fft", "cufft", Some(0.95))],
        ..array("fft", 1 << 15, 4)
    },
];

const fn other_matmul(case: &'static str, gpu: u32, sim: u32) -> Contest {
    Contest {
        case: Some(case),
        shortcuts: &["--variant", "tma"],
        also: Some(PerElement::Bytes(12)),
        pairs: const { &[pair("tma", "matmul", "cublas", None)] },
        ..square("matmul", gpu, sim)
    }
}

const fn array(lesson: &'static str, gpu: u32, sim: u32) -> Contest {
    contest(lesson, Shape::new(gpu, 1), Shape::new(sim, 1))
}

const fn square(lesson: &'static str, gpu: u32, sim: u32) -> Contest {
    contest(lesson, Shape::square(gpu), Shape::square(sim))
}

const fn contest(lesson: &'static str, gpu: Shape, sim: Shape) -> Contest {
    Contest {
        lesson,
        case: None,
        gpu,
        sim,
        input: &[],
        shortcuts: &[],
        on_gpu: &[],
        also: None,
        pairs: &[],
    }
}

const fn pair(
    ours: &'static str,
    program: &'static str,
    theirs: &'static str,
    target: Option<f64>,
) -> Pair {
    Pair {
        ours,
        program,
        theirs,
        target,
    }
}
