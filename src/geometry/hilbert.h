/* The Hilbert curve, which orders a grid's squares so that those near in order are near in place. */
#pragma once

#include <stdint.h>

/* How far along the curve a square lies, in a grid of 2^bits squares a side. `bits` is at most 32. */
uint64_t hilbert_distance(uint32_t x, uint32_t y, int bits);
