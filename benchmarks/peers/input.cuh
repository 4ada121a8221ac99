// The lessons' seeded inputs, value for value as crates/lab-verify/src/input.rs makes them.
#pragma once

#include <cstdint>
#include <vector>

namespace input {

// Permutes the numbers of `bits` bits.
inline uint32_t shuffle(uint32_t value, int bits) {
    for (uint32_t odd : {0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u}) {
        value = value * odd & UINT32_MAX >> (32 - bits);
        value ^= value >> bits / 2;
    }
    return value;
}

inline uint32_t key(uint32_t seed) { return shuffle(seed + 1, 32); }

// Element `i` of the words, which are all different.
inline uint32_t word(size_t i, uint32_t seed) { return shuffle(uint32_t(i) ^ key(seed), 32); }

inline std::vector<uint32_t> words(size_t count, uint32_t seed) {
    std::vector<uint32_t> values(count);
    for (size_t i = 0; i < count; i++) values[i] = word(i, seed);
    return values;
}

// `count` values in [-1, 1).
inline std::vector<float> floats(size_t count, uint32_t seed) {
    constexpr int BITS = 24;
    std::vector<float> values(count);
    for (size_t i = 0; i < count; i++) {
        uint32_t order = key(key(seed) ^ uint32_t(i >> BITS));
        values[i] = float(shuffle(uint32_t(i) ^ order, BITS)) / (1 << (BITS - 1)) - 1.0f;
    }
    return values;
}

} // namespace input
