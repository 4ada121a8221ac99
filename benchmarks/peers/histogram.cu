// The `histogram` lesson by CUB's `DeviceHistogram::HistogramEven`, which clears its own bins.
// They are 32-bit, where the lesson's are 64-bit. `--fill BYTE` is the lesson's option.
#include <cstring>
#include <cub/device/device_histogram.cuh>
#include <numeric>
#include <random>

#include "peer.cuh"

constexpr int BINS = 256;

std::vector<unsigned char> random_bytes(size_t n) {
    std::mt19937_64 generator(1);
    std::vector<unsigned char> bytes(n);
    for (size_t i = 0; i < n; i += 8) {
        unsigned long long eight = generator();
        std::memcpy(&bytes[i], &eight, std::min<size_t>(8, n - i));
    }
    return bytes;
}

int main(int argc, char **argv) {
    bool filled = argc == 4 && std::strcmp(argv[2], "--fill") == 0;
    size_t n = size_argument(filled ? 2 : argc, argv);
    std::vector<unsigned char> bytes =
        filled ? std::vector<unsigned char>(n, std::atoi(argv[3])) : random_bytes(n);
    std::vector<size_t> expected(BINS);
    for (unsigned char byte : bytes) expected[byte]++;

    const unsigned char *bytes_device = upload(bytes);
    unsigned *bins_device = poisoned<unsigned>(BINS);
    size_t scratch_bytes = 0;
    // With no scratch, this only says how much it needs. CUB indexes in 32 bits if `n` allows.
    auto count = [&](void *scratch) {
        CHECK(cub::DeviceHistogram::HistogramEven(scratch, scratch_bytes, bytes_device, bins_device,
                                                  BINS + 1, 0, BINS, static_cast<long long>(n)));
    };
    count(nullptr);
    char *scratch = poisoned<char>(scratch_bytes);
    float milliseconds = median_milliseconds([&] { count(scratch); });

    std::vector<unsigned> bins = download(bins_device, BINS);
    bool verified = std::equal(bins.begin(), bins.end(), expected.begin());
    report("cub", verified, milliseconds, std::accumulate(bins.begin(), bins.end(), 0LL));
}
