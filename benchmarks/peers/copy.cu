// The roofline's memory ceiling: the driver's own copy of SIZE words within the device.
#include "peer.cuh"

int main(int argc, char **argv) {
    size_t n = size_argument(argc, argv);
    std::vector<unsigned> words(n);
    for (size_t i = 0; i < n; i++) words[i] = i * 0x9e3779b1u;

    unsigned *from = upload(words), *to = poisoned<unsigned>(n);
    float milliseconds = median_milliseconds(
        [&] { CHECK(cudaMemcpyAsync(to, from, n * sizeof(unsigned), cudaMemcpyDeviceToDevice)); });
    report("copy", download(to, n) == words, milliseconds);
}
