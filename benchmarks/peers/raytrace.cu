// Three kernels of kernels/src/raytrace, line for line in CUDA C, on the lesson's default scene:
// "twin" is `raytrace_global`, "twin-constant" `raytrace_constant`, and "twin-reflections"
// `raytrace_reflections`.
#include <cmath>

#include "input.cuh"
#include "peer.cuh"

// The CPU checks the pictures with the same functions.
#define BOTH __host__ __device__ __forceinline__

constexpr unsigned TILE = 16, BOUNCES = 4;
constexpr size_t SPHERE_COUNT = 64, MOST_SPHERES = 1024;

struct Vector {
    float x, y, z;
};

BOTH Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
BOTH Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
BOTH Vector operator*(Vector a, Vector b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
BOTH Vector operator*(Vector a, float factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
BOTH float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
BOTH Vector normalize(Vector a) {
    float norm = sqrtf(dot(a, a));
    return {a.x / norm, a.y / norm, a.z / norm};
}

// Device code cannot refer to a `constexpr` struct of the host's, so the vectors are macros.
#define EYE (Vector{0.0f, 4.0f, -11.5f})
#define RIGHT (Vector{1.0f, 0.0f, 0.0f})
#define UP (Vector{0.0f, 0.96f, 0.28f})
#define FORWARD (Vector{0.0f, -0.28f, 0.96f})
#define TO_SUN (Vector{-0.8f, 0.48f, -0.36f})
#define SUNLIGHT (Vector{1.6f, 1.35f, 1.0f})
#define SKYLIGHT (Vector{0.12f, 0.15f, 0.24f})
#define HORIZON (Vector{0.95f, 0.78f, 0.62f})
#define ZENITH (Vector{0.06f, 0.22f, 0.62f})
#define LIGHT_SQUARE (Vector{0.8f, 0.78f, 0.74f})
#define DARK_SQUARE (Vector{0.3f, 0.32f, 0.37f})
constexpr float FIELD_OF_VIEW = 1.3f, FLOOR_MIRROR = 0.12f, HAZE_DISTANCE = 22.0f;
constexpr float NEAREST_HIT = 1e-3f;

struct alignas(16) Sphere {
    Vector centre;
    float radius;
    Vector colour;
    float mirror;
};

struct Ray {
    Vector origin, direction;

    BOTH Vector at(float distance) const { return origin + direction * distance; }

    // Infinity stands for Rust's `None`. By value, the sphere comes in one 16-byte load.
    BOTH float distance_to(Sphere sphere) const {
        Vector to_centre = sphere.centre - origin;
        float along = dot(to_centre, direction);
        Vector miss = to_centre - direction * along;
        float half_chord_squared = sphere.radius * sphere.radius - dot(miss, miss);
        if (half_chord_squared < 0.0f) return INFINITY;
        float distance = along - sqrtf(half_chord_squared);
        return distance > NEAREST_HIT ? distance : INFINITY;
    }

    BOTH float distance_to_floor() const {
        return direction.y < 0.0f ? -origin.y / direction.y : INFINITY;
    }

    BOTH Vector sky() const {
        float height = fmaxf(direction.y, 0.0f);
        float share = height / (height + 0.12f);
        return HORIZON * (1.0f - share) + ZENITH * share;
    }
};

struct Camera {
    unsigned width, height;

    BOTH Ray ray_through(unsigned x, unsigned y) const {
        float pixel = FIELD_OF_VIEW / (width > height ? width : height);
        float across = (x + 0.5f - width / 2.0f) * pixel;
        float down = (y + 0.5f - height / 2.0f) * pixel;
        return {EYE, normalize(FORWARD + RIGHT * across - UP * down)};
    }
};

struct Surface {
    Vector point, normal, colour;
    float mirror;

    BOTH Ray reflect(const Ray &ray) const {
        return {point, ray.direction - normal * (2.0f * dot(ray.direction, normal))};
    }

    BOTH Vector colour_seen_by(const Ray &ray, bool sunlit) const {
        float facing_sun = sunlit ? fmaxf(dot(normal, TO_SUN), 0.0f) : 0.0f;
        float glint = fmaxf(dot(reflect(ray).direction, TO_SUN), 0.0f);
        for (int i = 0; i < 6; i++) glint *= glint;
        Vector sunlight = SUNLIGHT * facing_sun;
        return colour * (SKYLIGHT + sunlight) + sunlight * (2.0f * glint);
    }
};

BOTH Surface surface_at(const Sphere &sphere, Vector point) {
    return {point, normalize(point - sphere.centre), sphere.colour, sphere.mirror};
}

BOTH Surface floor_at(Vector point) {
    int row = floorf(0.6f * point.x + 0.3f * point.z + 0.25f);
    int column = floorf(0.6f * point.z - 0.3f * point.x + 0.25f);
    float far = dot(point, point) / (HAZE_DISTANCE * HAZE_DISTANCE);
    Vector colour = ((row ^ column) & 1) == 0 ? LIGHT_SQUARE : DARK_SQUARE;
    return {point, {0.0f, 1.0f, 0.0f}, colour, 1.0f - (1.0f - FLOOR_MIRROR) / (1.0f + far * far)};
}

BOTH bool first_hit(const Ray &ray, const Sphere *spheres, int count, Surface &surface) {
    float nearest = ray.distance_to_floor();
    int winner = -1;
    for (int i = 0; i < count; i++) {
        float distance = ray.distance_to(spheres[i]);
        if (distance < nearest) {
            nearest = distance;
            winner = i;
        }
    }
    if (winner >= 0) {
        surface = surface_at(spheres[winner], ray.at(nearest));
    } else if (isfinite(nearest)) {
        surface = floor_at(ray.at(nearest));
    } else {
        return false;
    }
    return true;
}

BOTH Vector plain_colour(Ray ray, const Sphere *spheres, int count) {
    Surface surface;
    return first_hit(ray, spheres, count, surface) ? surface.colour_seen_by(ray, true) : ray.sky();
}

BOTH bool misses_all(const Ray &ray, const Sphere *spheres, int count) {
    for (int i = 0; i < count; i++) {
        if (ray.distance_to(spheres[i]) < INFINITY) return false;
    }
    return true;
}

BOTH Vector mirrored_colour(Ray ray, const Sphere *spheres, int count) {
    Vector colour{};
    float share = 1.0f;
    for (unsigned bounce = 0; bounce < BOUNCES; bounce++) {
        Surface surface;
        if (!first_hit(ray, spheres, count, surface)) break;
        bool sunlit = misses_all({surface.point, TO_SUN}, spheres, count);
        colour = colour + surface.colour_seen_by(ray, sunlit) * (share * (1.0f - surface.mirror));
        share *= surface.mirror;
        ray = surface.reflect(ray);
    }
    return colour + ray.sky() * share;
}

template <typename Trace> __device__ void draw(Camera camera, Vector *picture, Trace trace) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < camera.width && y < camera.height) {
        picture[y * camera.width + x] = trace(camera.ray_through(x, y));
    }
}

__constant__ Sphere SPHERES[MOST_SPHERES];

__global__ void raytrace_global(Camera camera, const Sphere *__restrict__ spheres, int count,
                                Vector *picture) {
    draw(camera, picture, [=](Ray ray) { return plain_colour(ray, spheres, count); });
}

__global__ void raytrace_constant(Camera camera, int count, Vector *picture) {
    draw(camera, picture, [=](Ray ray) { return plain_colour(ray, SPHERES, count); });
}

__global__ void raytrace_reflections(Camera camera, int count, Vector *picture) {
    draw(camera, picture, [=](Ray ray) { return mirrored_colour(ray, SPHERES, count); });
}

// The paint for an angle of 0 to 1 turns, from the ring in crates/course-pictures/src/rainbow.rs.
Vector rainbow(float turn) {
    constexpr Vector RING[] = {{255, 72, 88},  {255, 150, 50}, {255, 222, 70}, {90, 220, 120},
                               {50, 205, 235}, {90, 125, 255}, {215, 95, 240}, {255, 72, 88}};
    float place = turn * (std::size(RING) - 1);
    size_t stop = place;
    Vector colour = (RING[stop] + (RING[stop + 1] - RING[stop]) * (place - stop)) * (1 / 255.0f);
    return colour * colour * colour;
}

// A mirror ball with spheres set round it, as in crates/course-cpu/src/raytrace/scene.rs.
std::vector<Sphere> sunflower() {
    constexpr float INNER = 2.4f, OUTER = 6.0f, GOLDEN_TURN = 0.381966f, TAU = 6.2831853f;
    float spacing = std::sqrt((OUTER * OUTER - INNER * INNER) / SPHERE_COUNT);
    std::vector<float> random = input::floats(SPHERE_COUNT - 1, 1);
    std::vector<Sphere> spheres{{{0.0f, 1.9f, 0.0f}, 1.9f, {0.5f, 0.5f, 0.55f}, 0.85f}};
    for (size_t i = 0; i < random.size(); i++) {
        float turn = std::fmod(i * GOLDEN_TURN, 1.0f);
        float distance = std::sqrt(INNER * INNER + spacing * spacing * i);
        float radius = spacing * (0.56f + 0.22f * random[i]);
        Vector centre{distance * std::cos(turn * TAU), radius, distance * std::sin(turn * TAU)};
        spheres.push_back({centre, radius, rainbow(turn), i % 7 == 3 ? 0.6f : 0.14f});
    }
    return spheres;
}

// Every pixel must hold a colour, which NaN and the poison are not, and every 61st is traced on the
// CPU. Where a ray grazes an edge the last bit decides what it hits, so one in 200 may differ.
template <typename Trace>
bool is_picture(const std::vector<Vector> &picture, Camera camera, Trace trace) {
    constexpr float TOLERANCE = 1e-3f, BRIGHTEST = 100.0f;
    auto is_within = [](Vector a, float limit) {
        return std::abs(a.x) <= limit && std::abs(a.y) <= limit && std::abs(a.z) <= limit;
    };
    size_t checked = 0, different = 0;
    for (size_t i = 0; i < picture.size(); i++) {
        if (!is_within(picture[i], BRIGHTEST)) return false;
        if (i % 61 != 0) continue;
        Vector expected = trace(camera.ray_through(i % camera.width, i / camera.width));
        different += !is_within(picture[i] - expected, TOLERANCE);
        checked++;
    }
    return different <= checked / 200;
}

template <typename Launch, typename Trace>
void measure(const char *variant, Camera camera, Launch launch, Trace trace) {
    size_t pixels = size_t{camera.width} * camera.height;
    Vector *picture = poisoned<Vector>(pixels);
    float milliseconds = median_milliseconds([&] { launch(picture); });
    report(variant, is_picture(download(picture, pixels), camera, trace), milliseconds);
    CHECK(cudaFree(picture));
}

int main(int argc, char **argv) {
    unsigned side = size_argument(argc, argv), tiles = (side + TILE - 1) / TILE;
    Camera camera{side, side};
    std::vector<Sphere> spheres = sunflower();
    int count = spheres.size();
    Sphere *spheres_device = upload(spheres);
    CHECK(cudaMemcpyToSymbol(SPHERES, spheres.data(), count * sizeof(Sphere)));

    dim3 grid(tiles, tiles), block(TILE, TILE);
    auto global = [&](Vector *picture) {
        raytrace_global<<<grid, block>>>(camera, spheres_device, count, picture);
    };
    auto constant = [&](Vector *picture) {
        raytrace_constant<<<grid, block>>>(camera, count, picture);
    };
    auto reflections = [&](Vector *picture) {
        raytrace_reflections<<<grid, block>>>(camera, count, picture);
    };
    auto plain = [&](Ray ray) { return plain_colour(ray, spheres.data(), count); };
    auto mirrored = [&](Ray ray) { return mirrored_colour(ray, spheres.data(), count); };
    measure("twin", camera, global, plain);
    measure("twin-constant", camera, constant, plain);
    measure("twin-reflections", camera, reflections, mirrored);
}
