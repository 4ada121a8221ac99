// The `histogram` lesson by CUB's `DeviceHistogram::HistogramEven`, which clears its own bins.
// They are 32-bit, where the lesson's are 64-bit. `--fill BYTE` is the lesson's option.
#include <cstring>
#include <cub/device/device_histogram.cuh>
#include <numeric>

#include "peer.cuh"

constexpr int BINS = 256;
constexpr unsigned BLOCK = 256;

// Byte `i` is random, by a hash of `i`.
__global__ void randomise(unsigned char *bytes, size_t n) {
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x, hash = i;
    for (int round = 0; round < 3; round++) hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + 1;
    if (i < n) bytes[i] = hash >> 56;
}

__global__ void count_plainly(const unsigned char *bytes, size_t n, unsigned long long *bins) {
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(&bins[bytes[i]], 1);
}

int main(int argc, char **argv) {
    bool filled = argc == 4 && std::strcmp(argv[2], "--fill") == 0;
    size_t n = size_argument(filled ? 2 : argc, argv);
    unsigned grid = (n + BLOCK - 1) / BLOCK;
    unsigned char *bytes = poisoned<unsigned char>(n);
    if (filled) {
        CHECK(cudaMemset(bytes, std::atoi(argv[3]), n));
    } else {
        randomise<<<grid, BLOCK>>>(bytes, n);
    }
    unsigned long long *expected_device = upload(std::vector<unsigned long long>(BINS));
    count_plainly<<<grid, BLOCK>>>(bytes, n, expected_device);
    std::vector<unsigned long long> expected = download(expected_device, BINS);

    unsigned *bins_device = poisoned<unsigned>(BINS);
    size_t scratch_bytes = 0;
    // With no scratch, this only says how much it needs. CUB indexes in 32 bits if `n` allows.
    auto count = [&](void *scratch) {
        CHECK(cub::DeviceHistogram::HistogramEven(scratch, scratch_bytes, bytes, bins_device,
                                                  BINS + 1, 0, BINS, static_cast<long long>(n)));
    };
    count(nullptr);
    char *scratch = poisoned<char>(scratch_bytes);
    float milliseconds = median_milliseconds([&] { count(scratch); });

    std::vector<unsigned> bins = download(bins_device, BINS);
    bool verified = std::equal(bins.begin(), bins.end(), expected.begin());
    report("cub", verified, milliseconds, std::accumulate(bins.begin(), bins.end(), 0LL));
}
