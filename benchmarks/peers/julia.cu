// `julia_tiles` of kernels/src/julia.rs, in CUDA C. It comes in two spellings. "twin" follows the
// Rust kernel line for line. "plain" is the textbook's: z² + c as it is written, and a constant
// number of steps, which lets nvcc unroll the loop.
#include <cmath>

#include "peer.cuh"

constexpr unsigned TILE = 16;
constexpr unsigned STEPS = 200;
constexpr float ESCAPE = 1000.0f;

struct View {
    float2 c, centre;
    float radius;
    unsigned width, height, steps;
};

__host__ __device__ unsigned twin_escape_time(float re, float im, float2 c, unsigned steps) {
    unsigned taken = 0;
    bool near = true;
    while (near && taken < steps) {
        float next = fmaf(re, re, fmaf(-im, im, c.x));
        im = fmaf(re + re, im, c.y);
        re = next;
        near = fmaf(re, re, im * im) <= ESCAPE;
        taken++;
    }
    return taken - !near;
}

__host__ __device__ unsigned plain_escape_time(float re, float im, float2 c) {
    for (unsigned survived = 0; survived < STEPS; survived++) {
        float next = re * re - im * im + c.x;
        im = 2.0f * re * im + c.y;
        re = next;
        if (re * re + im * im > ESCAPE) return survived;
    }
    return STEPS;
}

template <bool TWIN> __host__ __device__ unsigned escape_time(View view, unsigned x, unsigned y) {
    float half_side = (view.width < view.height ? view.width : view.height) / 2.0f;
    float re = view.centre.x + view.radius * (view.width / 2.0f - x) / half_side;
    float im = view.centre.y + view.radius * (view.height / 2.0f - y) / half_side;
    return TWIN ? twin_escape_time(re, im, view.c, view.steps) : plain_escape_time(re, im, view.c);
}

template <bool TWIN> __global__ void julia_tiles(View view, unsigned *times) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < view.width && y < view.height) {
        times[y * view.width + x] = escape_time<TWIN>(view, x, y);
    }
}

template <bool TWIN> void measure(const char *variant, View view) {
    size_t pixels = size_t{view.width} * view.height;
    unsigned *times_device = poisoned<unsigned>(pixels);
    dim3 grid((view.width + TILE - 1) / TILE, (view.height + TILE - 1) / TILE), block(TILE, TILE);
    float milliseconds =
        median_milliseconds([&] { julia_tiles<TWIN><<<grid, block>>>(view, times_device); });
    std::vector<unsigned> times = download(times_device, pixels);
    CHECK(cudaFree(times_device));

    // Every pixel must be written, and every 61st is checked on the CPU. The twin must match
    // exactly. nvcc chooses how to round the plain one, so one in a thousand of its may differ.
    size_t checked = 0, different = 0;
    for (size_t i = 0; i < pixels; i += 61, checked++) {
        different += times[i] != escape_time<true>(view, i % view.width, i / view.width);
    }
    bool verified = *std::max_element(times.begin(), times.end()) <= view.steps &&
                    different <= (TWIN ? 0 : checked / 1000);
    report(variant, verified, milliseconds, std::count(times.begin(), times.end(), view.steps));
}

int main(int argc, char **argv) {
    unsigned side = size_argument(argc, argv);
    View view{{-0.6f, 0.121f}, {0.0f, 0.0f}, 1.5f, side, side, STEPS};
    measure<true>("twin", view);
    measure<false>("plain", view);
}
