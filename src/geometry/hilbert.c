#include "geometry/hilbert.h"

uint64_t hilbert_distance(uint32_t x, uint32_t y, int bits)
{
    uint64_t distance = 0;
    for (int bit = bits - 1; bit >= 0; bit--) {
        uint32_t right = x >> bit & 1, upper = y >> bit & 1;
        distance = distance << 2 | (3 * right ^ upper);
        uint32_t exchange = (x ^ y ^ -right) & (upper - 1); /* a lower quadrant is mirrored in a diagonal */
        x ^= exchange;
        y ^= exchange;
    }
    return distance;
}
