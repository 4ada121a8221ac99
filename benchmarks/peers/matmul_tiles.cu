// `matmul_tiles` of kernels/src/matmul/tiles.rs, line for line in CUDA C.
#include <cfloat>
#include <cmath>

#include "input.cuh"
#include "peer.cuh"

constexpr size_t TILE = 32;

struct Sides {
    size_t m, n, k;
};

// An element, or zero beyond the matrix's edges.
__device__ float read(const float *__restrict__ values, size_t rows, size_t columns, size_t row,
                      size_t column) {
    return row < rows && column < columns ? values[row * columns + column] : 0.0f;
}

__global__ void __launch_bounds__(TILE * TILE)
    matmul_tiles(const float *__restrict__ a, const float *__restrict__ b, float *c, Sides sides) {
    auto [m, n, k] = sides;
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE];

    size_t x = threadIdx.x, y = threadIdx.y;
    size_t row = blockIdx.y * TILE + y;
    size_t column = blockIdx.x * TILE + x;

    float sum = 0.0f;
    for (size_t step = 0; step < (k + TILE - 1) / TILE; step++) {
        a_tile[y][x] = read(a, m, k, row, step * TILE + x);
        b_tile[y][x] = read(b, k, n, step * TILE + y, column);
        __syncthreads();

        for (size_t i = 0; i < TILE; i++) sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads();
    }
    if (row < m && column < n) c[row * n + column] = sum;
}

// Every element must be one that n terms within ±1 can add up to, which NaN and the poison are not.
// A sample that meets every row and column must also pass the lesson's rule: 4ε for each term.
bool is_product(const std::vector<float> &a, const std::vector<float> &b,
                const std::vector<float> &c, size_t n) {
    bool right = std::all_of(c.begin(), c.end(), [&](float value) { return std::abs(value) <= n; });
    for (size_t row = 0; row < n; row++) {
        for (size_t column : {row, n - 1 - row, row * 61 % n}) {
            double sum = 0.0;
            for (size_t i = 0; i < n; i++) sum += double{a[row * n + i]} * b[i * n + column];
            right &= std::abs(c[row * n + column] - sum) <= 4.0 * FLT_EPSILON * n;
        }
    }
    return right;
}

int main(int argc, char **argv) {
    size_t n = size_argument(argc, argv);
    std::vector<float> a = input::floats(n * n, 1), b = input::floats(n * n, 2);
    float *a_device = upload(a), *b_device = upload(b), *c_device = poisoned<float>(n * n);

    unsigned tiles = (n + TILE - 1) / TILE;
    dim3 grid(tiles, tiles), block(TILE, TILE);
    float milliseconds = median_milliseconds(
        [&] { matmul_tiles<<<grid, block>>>(a_device, b_device, c_device, {n, n, n}); });
    report("twin", is_product(a, b, download(c_device, n * n), n), milliseconds);
}
