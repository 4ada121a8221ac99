// CUB's radix sort, beside the kernels of kernels/src/sort/.
#include <cub/device/device_radix_sort.cuh>

#include "input.cuh"
#include "peer.cuh"

// The same for any order of the same keys.
static uint64_t checksum(const std::vector<unsigned> &keys) {
    uint64_t sum = 0;
    for (unsigned key : keys) sum += uint64_t{input::shuffle(key, 32)} * (key | 1);
    return sum;
}

// The width of `Count` is that of CUB's indices, and it has a different tuning for each.
template <typename Count> float time_sort(const unsigned *keys, unsigned *sorted, Count n) {
    size_t bytes = 0;
    CHECK(cub::DeviceRadixSort::SortKeys(nullptr, bytes, keys, sorted, n));
    char *scratch = poisoned<char>(bytes);
    float milliseconds =
        median_milliseconds([&] { CHECK(cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, sorted, n)); });
    CHECK(cudaFree(scratch));
    return milliseconds;
}

int main(int argc, char **argv) {
    const size_t n = size_argument(argc, argv);
    const std::vector<unsigned> keys = input::words(n, 1);

    unsigned *keys_device = upload(keys), *sorted_device = poisoned<unsigned>(n);
    float milliseconds = std::min(time_sort(keys_device, sorted_device, static_cast<int>(n)),
                                  time_sort(keys_device, sorted_device, n));

    const std::vector<unsigned> sorted = download(sorted_device, n);
    report("cub", std::is_sorted(sorted.begin(), sorted.end()) && checksum(sorted) == checksum(keys), milliseconds);
}
