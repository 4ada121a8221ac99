// The `transpose` lesson, on a square matrix, by `cublasSgeam`: output = 1 × inputᵀ + 0 × output.
#include <cublas_v2.h>

#include "peer.cuh"

constexpr unsigned BLOCK = 256;

void check_status(cublasStatus_t status, const char *call) {
    if (status != CUBLAS_STATUS_SUCCESS) {
        std::fprintf(stderr, "%s: %s\n", call, cublasGetStatusString(status));
        std::exit(1);
    }
}

// Element `i` of the input: random in [-1, 1), by a hash of `i`.
__device__ float element(size_t i) {
    for (int round = 0; round < 3; round++) i = (i ^ i >> 29) * 0x9e3779b97f4a7c15 + 1;
    return (i >> 40) / float(1 << 23) - 1.0f;
}

__global__ void fill(float *input, size_t side) {
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < side * side) input[i] = element(i);
}

__global__ void count_wrong(const float *output, size_t side, unsigned *wrong) {
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < side * side && output[i] != element(i % side * side + i / side)) atomicAdd(wrong, 1);
}

int main(int argc, char **argv) {
    size_t side = size_argument(argc, argv);
    unsigned grid = (side * side + BLOCK - 1) / BLOCK;
    float *input = poisoned<float>(side * side), *output = poisoned<float>(side * side);
    fill<<<grid, BLOCK>>>(input, side);

    cublasHandle_t handle;
    CHECK(cublasCreate(&handle));
    const float one = 1.0f, zero = 0.0f;
    float milliseconds = median_milliseconds([&] {
        CHECK(cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, side, side, &one, input, side, &zero,
                          output, side, output, side));
    });

    unsigned *wrong = upload(std::vector<unsigned>{0});
    count_wrong<<<grid, BLOCK>>>(output, side, wrong);
    CHECK(cudaGetLastError());
    report("cublas", download(wrong, 1)[0] == 0, milliseconds);
}
