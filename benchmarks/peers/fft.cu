// cuFFT's forward transform of rows of 4,096 complex floats, beside the kernels of kernels/src/fft/.
#include <cufft.h>

#include <cmath>
#include <complex>

#include "peer.cuh"

constexpr int WIDTH = 4096;
using Complex = std::complex<double>;

static void require(cufftResult status) {
    if (status != CUFFT_SUCCESS) {
        std::fprintf(stderr, "cuFFT: status %d\n", status);
        std::exit(1);
    }
}

// Whether a row's transform keeps its energy, and has the right value at frequency `k`.
static bool is_transform(const float *input, const float *output, int k, const std::vector<Complex> &roots) {
    Complex sum;
    double energy_in = 0, energy_out = 0;
    for (int i = 0; i < WIDTH; i++) {
        const Complex point(input[2 * i], input[2 * i + 1]);
        sum += point * roots[i * k % WIDTH];
        energy_in += std::norm(point);
        energy_out += std::norm(Complex(output[2 * i], output[2 * i + 1]));
    }
    return std::abs(energy_out / WIDTH - energy_in) <= 1e-5 * energy_in &&
           std::abs(Complex(output[2 * k], output[2 * k + 1]) - sum) <= 1e-5 * std::sqrt(energy_in);
}

int main(int argc, char **argv) {
    const size_t rows = size_argument(argc, argv), floats = 2 * rows * WIDTH;
    const std::vector<float> input = random_floats(floats, 1, [](float x) { return 2 * x - 1; });
    float *input_device = upload(input), *output_device = poisoned<float>(floats);

    cufftHandle plan;
    require(cufftPlan1d(&plan, WIDTH, CUFFT_C2C, rows));
    float milliseconds = median_milliseconds([&] {
        require(cufftExecC2C(plan, reinterpret_cast<cufftComplex *>(input_device),
                             reinterpret_cast<cufftComplex *>(output_device), CUFFT_FORWARD));
    });

    std::vector<Complex> roots(WIDTH);
    for (int i = 0; i < WIDTH; i++) roots[i] = std::polar(1.0, -2 * M_PI * i / WIDTH);
    const std::vector<float> output = download(output_device, floats);
    bool is_right = true;
    for (size_t row = 0; row < rows; row++) {
        is_right = is_right && is_transform(&input[2 * row * WIDTH], &output[2 * row * WIDTH], row % WIDTH, roots);
    }
    report("cufft", is_right, milliseconds);
}
