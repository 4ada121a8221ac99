// CUB's sum of floats, beside `reduce_tuned` of kernels/src/reduce.rs.
#include <climits>
#include <cmath>
#include <cub/device/device_reduce.cuh>
#include <numeric>

#include "peer.cuh"

// Relative to the sum in double. The terms are positive, so a missing block of them shows.
constexpr double TOLERANCE = 1e-5;

// The width of `Count` is that of CUB's indices.
template <typename Count> float time_sum(const float *values, float *sum, Count n) {
    size_t bytes = 0;
    CHECK(cub::DeviceReduce::Sum(nullptr, bytes, values, sum, n));
    char *scratch = poisoned<char>(bytes);
    return median_milliseconds(
        [&] { CHECK(cub::DeviceReduce::Sum(scratch, bytes, values, sum, n)); });
}

int main(int argc, char **argv) {
    size_t n = size_argument(argc, argv);
    std::vector<float> values = random_floats(n, 1, [](float x) { return x; });

    float *values_device = upload(values), *sum_device = poisoned<float>(1);
    float milliseconds = n <= INT_MAX ? time_sum(values_device, sum_device, static_cast<int>(n))
                                      : time_sum(values_device, sum_device, n);

    double expected = std::accumulate(values.begin(), values.end(), 0.0);
    double error = std::abs(download(sum_device, 1)[0] - expected);
    report("cub", error <= TOLERANCE * expected, milliseconds);
}
