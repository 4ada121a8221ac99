// `heat_global` of kernels/src/heat.rs, line for line in CUDA C. It times the lesson's first step.
#include <cmath>

#include "input.cuh"
#include "peer.cuh"

constexpr float FREE = -1.0f, COLD = 10.0f, HOT = 90.0f;
// Rows start on 128-byte boundaries, as the lesson's do.
constexpr unsigned ROW_ALIGNMENT = 128 / sizeof(float);

struct Plate {
    unsigned width, height, pitch;
};

__global__ void heat_global(Plate plate, const float *__restrict__ sources,
                            const float *__restrict__ now, float *next) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= plate.width || y >= plate.height) return;

    unsigned i = y * plate.pitch + x;
    float here = now[i];
    float left = now[x > 0 ? i - 1 : i];
    float right = now[x + 1 < plate.width ? i + 1 : i];
    float above = now[y > 0 ? i - plate.pitch : i];
    float below = now[y + 1 < plate.height ? i + plate.pitch : i];
    float source = sources[i];
    float average = (here + left + right + above + below) * 0.2f;
    next[i] = source == FREE ? average : source;
}

// Two spiral arms of discs, one hot and one cold, as in crates/course-pictures/src/heat.rs.
std::vector<float> spiral_sources(Plate plate) {
    constexpr int DISCS_IN_AN_ARM = 12;
    float side = plate.width;
    std::vector<float> sources(size_t{plate.pitch} * plate.height, FREE);
    for (float temperature : {HOT, COLD}) {
        for (int disc = 0; disc < DISCS_IN_AN_ARM; disc++) {
            float along = disc / float(DISCS_IN_AN_ARM - 1);
            float angle = 0.6f + 5.4f * std::pow(along, 0.85f);
            float reach = (temperature == HOT ? 1.0f : -1.0f) * (0.07f + 0.35f * along);
            float centre_x = side * (0.5f + reach * std::cos(angle));
            float centre_y = side * (0.5f + 1.1f * reach * std::sin(angle));
            float radius = side * (0.018f + 0.034f * along);
            auto first = [&](float centre) { return size_t(std::max(centre - radius, 0.0f)); };
            auto end = [&](float centre) { return size_t(std::min(centre + radius + 1.0f, side)); };
            for (size_t y = first(centre_y); y < end(centre_y); y++) {
                for (size_t x = first(centre_x); x < end(centre_x); x++) {
                    if (std::hypot(x + 0.5f - centre_x, y + 0.5f - centre_y) <= radius) {
                        sources[y * plate.pitch + x] = temperature;
                    }
                }
            }
        }
    }
    return sources;
}

std::vector<float> starting_temperatures(Plate plate) {
    std::vector<float> noise = input::floats(size_t{plate.width} * plate.height, 1);
    std::vector<float> start(size_t{plate.pitch} * plate.height);
    for (size_t y = 0; y < plate.height; y++) {
        for (size_t x = 0; x < plate.width; x++) {
            start[y * plate.pitch + x] = (COLD + HOT) / 2.0f + noise[y * plate.width + x];
        }
    }
    return start;
}

// The lesson's rule: every cell must equal the CPU's.
bool is_one_step(Plate plate, const std::vector<float> &sources, const std::vector<float> &now,
                 const std::vector<float> &next) {
    auto at = [&](long x, long y) {
        return now[std::clamp(y, 0L, plate.height - 1L) * plate.pitch +
                   std::clamp(x, 0L, plate.width - 1L)];
    };
    bool right = true;
    for (long y = 0; y < plate.height; y++) {
        for (long x = 0; x < plate.width; x++) {
            float sum = at(x, y) + at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1);
            float source = sources[y * plate.pitch + x];
            right &= next[y * plate.pitch + x] == (source == FREE ? sum * 0.2f : source);
        }
    }
    return right;
}

int main(int argc, char **argv) {
    unsigned side = size_argument(argc, argv);
    Plate plate{side, side, (side + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT};
    std::vector<float> sources = spiral_sources(plate), start = starting_temperatures(plate);
    float *sources_device = upload(sources), *now = upload(start);
    float *next = poisoned<float>(start.size());

    dim3 block(32, 8), grid((side + block.x - 1) / block.x, (side + block.y - 1) / block.y);
    float milliseconds =
        median_milliseconds([&] { heat_global<<<grid, block>>>(plate, sources_device, now, next); });
    report("twin", is_one_step(plate, sources, start, download(next, start.size())), milliseconds);
}
