#include "nature/noise.h"

#include "kernel/host.h"

/* Sixteen directions, none along an axis. Written out, since libm's sines differ between machines. */
static inline double gradient(uint64_t seed, int64_t column, int64_t row, double x, double y)
{
    static const double cosines[] = {0.98078528,  0.83146961,  0.55557023,  0.19509032,
                                     -0.19509032, -0.55557023, -0.83146961, -0.98078528,
                                     -0.98078528, -0.83146961, -0.55557023, -0.19509032,
                                     0.19509032,  0.55557023,  0.83146961,  0.98078528};
    uint64_t direction = lattice_hash(seed, column, row) >> 60;
    return cosines[direction] * x + cosines[(direction + 12) & 15] * y;
}

/* floor() is a call on plain x86-64. */
static inline int64_t whole_below(double value)
{
    int64_t whole = (int64_t)value;
    return whole - ((double)whole > value);
}

static inline double fade(double t)
{
    return t * t * t * (t * (t * 6 - 15) + 10);
}

static inline int64_t wrapped(int64_t index, int64_t period)
{
    return period ? (index % period + period) % period : index;
}

/* A period of 0 is endless. */
static inline double perlin(uint64_t seed, Vec2 at, int64_t columns, int64_t rows)
{
    int64_t column = whole_below(at.x), row = whole_below(at.y);
    double x = at.x - (double)column, y = at.y - (double)row, across = fade(x);
    int64_t left = wrapped(column, columns), right = wrapped(column + 1, columns);
    int64_t near = wrapped(row, rows), far = wrapped(row + 1, rows);
    double low = gradient(seed, left, near, x, y), high = gradient(seed, left, far, x, y - 1);
    low += across * (gradient(seed, right, near, x - 1, y) - low);
    high += across * (gradient(seed, right, far, x - 1, y - 1) - high);
    return (low + fade(y) * (high - low)) * M_SQRT2;
}

double noise_perlin(uint64_t seed, Vec2 at)
{
    return perlin(seed, at, 0, 0);
}

#define SKEW 0.36602540378443865   /* (sqrt(3) - 1) / 2 */
#define UNSKEW 0.21132486540518713 /* (3 - sqrt(3)) / 6 */

static inline double corner_share(uint64_t seed, int64_t column, int64_t row, double x, double y)
{
    double reach = greater(0.5 - x * x - y * y, 0);
    return reach * reach * reach * reach * gradient(seed, column, row, x, y);
}

double noise_simplex(uint64_t seed, Vec2 at)
{
    at = vec2_scale(at, 0.6); /* its triangles are smaller than Perlin's squares */
    double skew = (at.x + at.y) * SKEW;
    int64_t column = whole_below(at.x + skew), row = whole_below(at.y + skew);
    double unskew = (double)(column + row) * UNSKEW;
    double x = at.x - (double)column + unskew, y = at.y - (double)row + unskew;
    int east = x > y, north = !east;
    return 99 * (corner_share(seed, column, row, x, y) +
                 corner_share(seed, column + east, row + north, x - east + UNSKEW, y - north + UNSKEW) +
                 corner_share(seed, column + 1, row + 1, x - 1 + 2 * UNSKEW, y - 1 + 2 * UNSKEW));
}

/* Gradient noise is 0 on its lattice, so each octave's lattice is shifted off the others'. */
static Vec2 shifted(Vec2 at, uint64_t seed)
{
    return (Vec2){at.x + unit_chance(seed), at.y + unit_chance(seed << 32)};
}

void noise_check(const Fractal *fractal)
{
    if (fractal->octaves < 1 || fractal->octaves > MAX_OCTAVES)
        refuse(FAULT_LIMIT, "octaves must be from 1 to %d, not %d", MAX_OCTAVES, fractal->octaves);
    if (!(fractal->roughness >= 0 && fractal->roughness <= 1))
        refuse(FAULT_VALUE, "roughness must be between 0 and 1, not %g", fractal->roughness);
}

double noise_fractal(const Fractal *fractal, double (*noise)(uint64_t, Vec2), Vec2 at)
{
    double sum = 0, total = 0, strength = 1;
    for (int octave = 0; octave < fractal->octaves; octave++) {
        uint64_t seed = mix(fractal->seed, octave);
        sum += strength * noise(seed, shifted(at, seed));
        total += strength;
        strength *= fractal->roughness;
        at = vec2_scale(at, 2);
    }
    return sum / total;
}

double noise_tileable(const Fractal *fractal, int columns, int rows, Vec2 at)
{
    double sum = 0, total = 0, strength = 1;
    for (int octave = 0; octave < fractal->octaves; octave++) {
        uint64_t seed = mix(fractal->seed, octave);
        int64_t across = (int64_t)columns << octave, down = (int64_t)rows << octave;
        Vec2 place = {at.x * (double)across, at.y * (double)down};
        sum += strength * perlin(seed, shifted(place, seed), across, down);
        total += strength;
        strength *= fractal->roughness;
    }
    return sum / total;
}
