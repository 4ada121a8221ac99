// CUB's selection, which keeps the order, beside the kernels of kernels/src/compact.rs.
#include <climits>
#include <cub/device/device_select.cuh>
#include <functional>

#include "input.cuh"
#include "peer.cuh"

struct Below {
    unsigned limit;
    __host__ __device__ bool operator()(unsigned value) const { return value < limit; }
};

int main(int argc, char **argv) {
    const size_t n = size_argument(argc, argv);
    std::vector<unsigned> values = input::words(n, 1);
    const Below keeps{UINT_MAX / 2};

    unsigned *values_device = upload(values), *kept = poisoned<unsigned>(n), *count = poisoned<unsigned>(1);
    size_t bytes = 0;
    CHECK(cub::DeviceSelect::If(nullptr, bytes, values_device, kept, count, n, keeps));
    char *scratch = poisoned<char>(bytes);
    float milliseconds = median_milliseconds(
        [&] { CHECK(cub::DeviceSelect::If(scratch, bytes, values_device, kept, count, n, keeps)); });

    values.erase(std::remove_if(values.begin(), values.end(), std::not_fn(keeps)), values.end());
    const unsigned counted = download(count, 1)[0];
    report("cub", counted == values.size() && download(kept, counted) == values, milliseconds, counted);
}
