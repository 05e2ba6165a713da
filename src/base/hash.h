/* Hashes and chance. Users' cities depend on these exact values, so they never change. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Combines two values through the finaliser of SplitMix64 (Steele, Lea and Flood, 2014). */
static inline uint64_t mix(uint64_t state, uint64_t value)
{
    uint64_t z = (state ^ (state >> 29)) * 0xff51afd7ed558ccdULL + (value + 1) * 0x9e3779b97f4a7c15ULL;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
    return z ^ (z >> 31);
}

static inline uint64_t mix_bytes(uint64_t state, const void *data, size_t size)
{
    const char *at = data;
    uint64_t word = 0;
    for (; size >= 8; at += 8, size -= 8) {
        memcpy(&word, at, 8);
        state = mix(state, word);
    }
    for (word = size; size > 0; size--)
        word = word << 8 | (uint8_t)*at++;
    return mix(state, word);
}

static inline uint64_t mix_text(uint64_t state, const char *text)
{
    return mix_bytes(state, text, strlen(text));
}

/* A hash as a number from 0 up to, but not including, 1. */
static inline double unit_chance(uint64_t hash)
{
    return (double)(hash >> 11) * 0x1p-53;
}

/* The next number, from 0 up to 1, of the stream that began with `*state` as its seed. */
static inline double next_chance(uint64_t *state)
{
    return unit_chance(mix(0, (*state)++));
}
