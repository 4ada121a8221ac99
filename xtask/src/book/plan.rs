//! Which run each lesson's figure and stepper come from, and what they show of it.

use super::trace::Effect::{self, Read, Update, Write};
use Kind::{Bars, Details, Footprint, Grid, Lanes, Request, Rounds};
use Unit::{Bank, Element, Sector};

#[derive(Clone, Copy)]
pub enum Kind {
    /// The grid's blocks, and a block's threads.
    Grid,
    /// Which of the first warp's lanes are active at each step.
    Lanes,
    /// Where the lanes go in one access to an array: `[warp, which of its accesses]`.
    Request(Effect, &'static str, [usize; 2], Unit),
    /// Which threads touch an array between each barrier and the next.
    Rounds(Effect, &'static str),
    /// What the block touches of an array with rows of this length.
    Footprint(Effect, &'static str, usize),
    /// For each variant, the value at this JSON pointer in its report.
    Bars(&'static str),
    /// These details of the first variant.
    Details(&'static [&'static str]),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Element,
    Sector,
    Bank,
}

/// A title; how its trace's label begins, or for bars their unit; and what is drawn.
pub struct Panel(pub &'static str, pub &'static str, pub Kind);

/// The arguments of a run, which begin with the lesson; a caption; and the panels.
pub struct Figure(pub &'static str, pub &'static str, pub &'static [Panel]);

/// The arguments of a run, and what to try in it.
pub struct Stepper(pub &'static str, pub &'static str);

pub fn lesson_of(arguments: &str) -> &str {
    arguments.split(' ').next().unwrap_or(arguments)
}

/// The status that a run is meant to end with.
pub fn status_of(arguments: &str) -> i32 {
    arguments.contains("--variant racy").into()
}

pub const STEPPERS: [Stepper; 4] = [
    Stepper(
        "reduce --variant sequential --size 256 --trace 0",
        "Go from barrier to barrier, and watch the tree halve the number of working threads.",
    ),
    Stepper(
        "matmul --variant tiles --size 64 --trace 0",
        "Go from barrier to barrier: the block fills two tiles, uses them, and fills them again.",
    ),
    Stepper(
        "banks --variant column --size 256 --trace 0",
        "Go to the first barrier, then on line by line, until the warp reads down a column of the tile. All of that column is in one bank.",
    ),
    Stepper(
        "histogram --variant racy --size 2000 --trace 0",
        "It opens at the race, with both accesses and their counter in red.",
    ),
];

#[rustfmt::skip]
pub const FIGURES: &[Figure] = &[
    Figure("hello --trace 0", "A launch makes a grid of blocks, and each block has the same number of threads.", &[
        Panel("empty", "empty", Grid),
        Panel("print", "print", Grid),
    ]),
    Figure("devices --device sim", "Three of the limits that a device reports, here the simulator.", &[
        Panel("How many threads fit", "as the driver reports it", Details(&["threads per warp", "threads per block", "threads per multiprocessor"])),
    ]),
    Figure("add-numbers --trace 0", "The smallest launch there is: one thread, which writes one element.", &[
        Panel("The launch", "", Grid),
    ]),
    Figure("vector-add --variant guarded --size 1000 --trace 3", "Two warps of the last block write their elements of `c`. A warp is 32 threads, called its lanes. The guard turns away those past element 999.", &[
        Panel("The last block's first warp", "", Request(Write, "c", [0, 0], Element)),
        Panel("Its last warp", "", Request(Write, "c", [7, 0], Element)),
    ]),
    Figure("square --variant in-place --size 1000 --trace 0", "A warp is 32 threads, called its lanes. Each reads one element, and writes the square to the same place.", &[
        Panel("The read", "", Request(Read, "values", [0, 0], Element)),
        Panel("The write", "", Request(Write, "values", [0, 0], Element)),
    ]),
    Figure("indexing --size 1000 --trace 0", "Whatever a block's shape, its warps are its threads taken 32 at a time, x first. The colour changes with each warp, and the row of 256 threads is wrapped to fit.", &[
        Panel("1d", "1d", Grid),
        Panel("2d", "2d", Grid),
    ]),
    Figure("matrix-add --size 64x48 --trace 0", "The elements of `c` that block 0 writes. Its first warp lies along two rows, down two columns, or along one row.", &[
        Panel("tiles", "tiles", Footprint(Write, "c", 64)),
        Panel("swapped", "swapped", Footprint(Write, "c", 64)),
        Panel("flat", "flat", Footprint(Write, "c", 64)),
    ]),
    Figure("julia --variant tiles --size 96x64 --trace 0", "A grid of blocks covers the picture, with a thread for each pixel. The threads' colour changes with each warp.", &[
        Panel("The launch", "", Grid),
        Panel("The pixels of block 0", "", Footprint(Write, "times", 96)),
    ]),
    Figure("integral --size 10000 --device sim", "The more of the work the device does, the less has to be copied.", &[
        Panel("Copies between host and device", "bytes, for 10,000 points", Bars("/details/copied")),
    ]),
    Figure("reduce --size 256 --trace 0", "The threads that write to shared memory in each round, from the top down. The first round loads the values. Both trees make as many additions, but the second packs them into fewer warps.", &[
        Panel("divergent", "divergent", Rounds(Write, "cache")),
        Panel("sequential", "sequential", Rounds(Write, "cache")),
    ]),
    Figure("dot --variant cache --size 1024 --blocks 2 --trace 0", "Each thread stores its own sum of products, and then a tree adds the block's sums. A row shows the threads that write in one round.", &[
        Panel("cache", "", Rounds(Write, "cache")),
    ]),
    Figure("scan --variant one-block --size 512 --trace 0", "In each round a thread adds the value some way to its left, and the distance doubles. These are the first warp's reads.", &[
        Panel("Distance 1", "", Request(Read, "cache", [0, 0], Element)),
        Panel("Distance 2", "", Request(Read, "cache", [0, 1], Element)),
        Panel("Distance 4", "", Request(Read, "cache", [0, 2], Element)),
    ]),
    Figure("histogram --variant global --size 4096 --trace 0", "A warp reads neighbouring bytes, but the data decides which counters it updates. Lanes that meet at one counter must take turns.", &[
        Panel("Reading the bytes", "", Request(Read, "bytes", [1, 0], Element)),
        Panel("Adding to the bins", "", Request(Update, "bins", [1, 0], Element)),
    ]),
    Figure("matmul --size 64 --trace 0", "What block 0 reads from global memory. With tiles it needs the same elements, but fetches each only once.", &[
        Panel("coalesced: reads of A", "coalesced", Footprint(Read, "a", 64)),
        Panel("tiles: reads of A", "tiles", Footprint(Read, "a", 64)),
        Panel("tiles: reads of B", "tiles", Footprint(Read, "b", 64)),
    ]),
    Figure("coalescing --size 1024 --trace 0", "One load by one warp, and the 32-byte sectors that memory must deliver for it.", &[
        Panel("unit", "unit", Request(Read, "input", [0, 0], Sector)),
        Panel("strided, stride 2", "strided, stride 2:", Request(Read, "input", [0, 0], Sector)),
        Panel("strided, stride 8", "strided, stride 8:", Request(Read, "input", [0, 0], Sector)),
        Panel("misaligned, offset 1", "misaligned, offset 1:", Request(Read, "input", [0, 0], Sector)),
    ]),
    Figure("banks --size 256 --trace 0", "One load from shared memory by one warp. A bank delivers one word at a time, so the busiest bank decides how long the load takes.", &[
        Panel("strided, stride 1", "strided, stride 1:", Request(Read, "words", [0, 0], Bank)),
        Panel("strided, stride 2", "strided, stride 2:", Request(Read, "words", [0, 0], Bank)),
        Panel("column", "column", Request(Read, "tile", [0, 0], Bank)),
        Panel("padded", "padded", Request(Read, "tile", [0, 0], Bank)),
    ]),
    Figure("transpose --size 32 --trace 0", "The tile mends the scattered write, but brings a bank conflict, which the padding removes.", &[
        Panel("naive: writing the output", "naive", Request(Write, "output", [0, 0], Sector)),
        Panel("tiled: writing the output", "tiled", Request(Write, "output", [0, 0], Sector)),
        Panel("tiled: reading the tile", "tiled", Request(Read, "tile", [0, 0], Bank)),
        Panel("padded: reading the tile", "padded", Request(Read, "tile", [0, 0], Bank)),
    ]),
    Figure("raytrace --size 16 --spheres 32 --trace 0", "One read of the spheres by one warp. Constant memory serves one address at a time, to all the lanes that want it.", &[
        Panel("constant", "constant", Request(Read, "SPHERES", [0, 0], Element)),
        Panel("scattered, 4-way", "scattered, 4-way", Request(Read, "SPHERES", [0, 0], Element)),
        Panel("scattered, 32-way", "scattered, 32-way", Request(Read, "SPHERES", [0, 0], Element)),
    ]),
    Figure("heat --variant global --size 96x24 --frames 1 --steps 1 --trace 1,1", "A block reads the cells that it writes, and their neighbours on all four sides.", &[
        Panel("Reads of this step's plate", "", Footprint(Read, "now", 96)),
        Panel("Writes to the next step's", "", Footprint(Write, "next", 96)),
    ]),
    Figure("blur --size 48 --radius 4 --trace 1,1", "One block in one pass of the blur. A pixel is four numbers, each counted as an access. The block reads a halo beyond the pixels that it writes. With a tile, it fetches each of them only once.", &[
        Panel("The pixels written", "global", Footprint(Write, "output", 48)),
        Panel("global: the pixels read", "global", Footprint(Read, "input", 48)),
        Panel("tile: the pixels read", "tile", Footprint(Read, "input", 48)),
    ]),
    Figure("crowd --size 256 --frames 1 --profile", "Tiles move nearly all of the loads from global memory to shared memory.", &[
        Panel("Loads from global memory", "requests, each by one warp", Bars("/counters/global_load_requests")),
        Panel("Loads from shared memory", "requests, each by one warp", Bars("/counters/shared_load_requests")),
    ]),
    Figure("divergence --size 256 --trace 0", "The active lanes of one warp, from the top down. A step is one line of the kernel. When its lanes disagree, the warp runs both arms in turn.", &[
        Panel("by-lane", "by-lane", Lanes),
        Panel("by-warp", "by-warp", Lanes),
    ]),
    Figure("occupancy --variant light --size 1024 --device sim", "The size of a block decides how many warps fit on a multiprocessor.", &[
        Panel("Occupancy", "resident warps, as a share of the most that fit", Bars("/details/occupancy")),
    ]),
    Figure("fast-math --size 256 --profile", "What each function costs in instructions. They are counted in the PTX, where a division is one instruction however long it takes.", &[
        Panel("Instructions", "run by all the warps, for 256 elements", Bars("/counters/instructions")),
    ]),
    Figure("transfers --size 4096 --trace 0", "The whole array in one launch, and one of the 16 chunks that it is cut into so that copies can overlap kernels.", &[
        Panel("The whole array", "clocks", Grid),
        Panel("One chunk", "overlapped", Grid),
    ]),
    Figure("multi-device --size 65536 --estimate h100", "Four devices that are waited for in turn pay for four launches, one after another. At this small size, launches are nearly all of the time.", &[
        Panel("Estimated time on H100s", "milliseconds; an estimate, not a measurement", Bars("/estimate/ms")),
    ]),
    Figure("softmax --size 32 --width 32 --trace 0", "The first load of one warp. With a thread for each row, its lanes are a row apart, and each uses 4 bytes of a 32-byte sector. With a warp for each row, they are neighbours.", &[
        Panel("thread", "thread", Request(Read, "logits", [0, 0], Sector)),
        Panel("warp", "warp", Request(Read, "logits", [0, 0], Sector)),
    ]),
    Figure("layer-norm --size 4 --profile", "What each variant asks of global memory, for the same four rows. The weights and biases count too. Fusing saves only the loads of the mean and the variance, but changes where the others are answered.", &[
        Panel("Loads from global memory", "requests, each by one warp", Bars("/counters/global_load_requests")),
    ]),
    Figure("tensor-cores --size 256 --profile", "Every variant does the same multiply-adds. Tensor cores take away most of the instructions, and the swizzle all of the bank conflicts.", &[
        Panel("Instructions", "run by all the warps", Bars("/counters/instructions")),
        Panel("Bank conflicts", "wavefronts beyond the fewest", Bars("/counters/bank_conflicts")),
    ]),
    Figure("attention --size 256 --heads 1 --profile", "Fusing leaves only the output to store, and the last four variants leave that to TMA, whose copies are not counted here. Tensor cores remove nearly all of the instructions.", &[
        Panel("Stores to global memory", "sectors of 32 bytes, for one head of 256 tokens", Bars("/counters/global_store_sectors")),
        Panel("Instructions", "run by all the warps", Bars("/counters/instructions")),
    ]),
    Figure("gpt2 --size 1 --profile", "The built-in model choosing one token. Fusing halves the launches, but adds loads, since each block repeats the norm. Weights of 16 bits halve their share of the loads. What a graph or a prefetch saves is waiting, which no count shows.", &[
        Panel("Launches", "for two layers", Bars("/details/launches")),
        Panel("Global loads", "sectors of 32 bytes", Bars("/counters/global_load_sectors")),
    ]),
    Figure("compact --size 22528 --profile", "The same values are kept. With a ballot, no lane queues behind another of its warp. A scan keeps the order, at a price that large tiles take away again.", &[
        Panel("Atomics", "that queue behind another lane's", Bars("/counters/atomic_collisions")),
        Panel("Instructions", "run by all the warps", Bars("/counters/instructions")),
    ]),
    Figure("sort --size 18432 --profile", "Sorting 18,432 keys. The gaps widen with the size, since only the radix sorts make no more passes.", &[
        Panel("Launches", "for the whole sort", Bars("/details/launches")),
        Panel("Global loads", "sectors of 32 bytes", Bars("/counters/global_load_sectors")),
    ]),
    Figure("spmv --profile", "One product with the power-law matrix. Equal shares keep the lanes busy, and loading together takes away the wasted sectors.", &[
        Panel("Active lanes", "of 32, on average", Bars("/details/lanes")),
        Panel("Global loads", "sectors of 32 bytes", Bars("/counters/global_load_sectors")),
    ]),
    Figure("bfs --size 8192", "One search of a graph with hubs. The queue saves looking at vertices that are not in the frontier. Pulling looks at them again, to save most of the edges.", &[
        Panel("Vertices examined", "over all the levels", Bars("/details/vertices examined")),
        Panel("Edges examined", "over all the levels", Bars("/details/edges examined")),
    ]),
    Figure("fft --size 1 --profile", "One row of 4,096. Shared memory takes over the traffic from global memory, and registers take most of it from shared memory.", &[
        Panel("Global stores", "sectors of 32 bytes", Bars("/counters/global_store_sectors")),
        Panel("Shared stores", "wavefronts", Bars("/counters/shared_store_wavefronts")),
    ]),
    Figure("graphs --size 256 --steps 100", "The same 100 steps. A graph takes away the host's calls, and a cooperative kernel the launches too.", &[
        Panel("Calls", "by the host, to queue the steps", Bars("/details/calls")),
        Panel("Kernels", "that the device starts", Bars("/details/kernels")),
    ]),
];
