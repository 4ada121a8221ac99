// CUB's inclusive scan, beside the kernels of kernels/src/scan/.
#include <climits>
#include <cub/device/device_scan.cuh>
#include <numeric>
#include <random>

#include "peer.cuh"

// The width of `Count` is that of CUB's indices.
template <typename Count> float time_scan(const unsigned *values, unsigned *sums, Count n) {
    size_t bytes = 0;
    CHECK(cub::DeviceScan::InclusiveSum(nullptr, bytes, values, sums, n));
    char *scratch = poisoned<char>(bytes);
    return median_milliseconds(
        [&] { CHECK(cub::DeviceScan::InclusiveSum(scratch, bytes, values, sums, n)); });
}

int main(int argc, char **argv) {
    size_t n = size_argument(argc, argv);
    std::vector<unsigned> values(n);
    std::generate(values.begin(), values.end(), std::mt19937(1));

    unsigned *values_device = upload(values), *sums_device = poisoned<unsigned>(n);
    float milliseconds = n <= INT_MAX ? time_scan(values_device, sums_device, static_cast<int>(n))
                                      : time_scan(values_device, sums_device, n);

    std::partial_sum(values.begin(), values.end(), values.begin());
    report("cub", download(sums_device, n) == values, milliseconds);
}
