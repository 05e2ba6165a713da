#include "modelling/textures/noise.h"

#include "base/host.h"

/* The gradients at the corners of one cell of an octave's lattice. Places in a row mostly share it. */
typedef struct Cell {
    uint64_t seed;
    int64_t columns, rows; /* its periods; 0 is endless */
    int64_t column, row;
    Vec2 gradients[2][2];
} Cell;

static Cell no_cell(uint64_t seed, int64_t columns, int64_t rows)
{
    return (Cell){seed, columns, rows, .column = INT64_MIN};
}

static inline int64_t wrapped(int64_t index, int64_t period)
{
    return period ? (index % period + period) % period : index;
}

/* Sixteen directions, none along an axis. Written out, since libm's sines differ between machines. */
static void move_cell(Cell *cell, int64_t column, int64_t row)
{
    static const double cosines[] = {0.98078528,  0.83146961,  0.55557023,  0.19509032,
                                     -0.19509032, -0.55557023, -0.83146961, -0.98078528,
                                     -0.98078528, -0.83146961, -0.55557023, -0.19509032,
                                     0.19509032,  0.55557023,  0.83146961,  0.98078528};
    cell->column = column, cell->row = row;
    for (int i = 0; i < 4; i++) {
        uint64_t hash = lattice_hash(cell->seed, wrapped(column + (i & 1), cell->columns),
                                     wrapped(row + (i >> 1), cell->rows));
        cell->gradients[i & 1][i >> 1] = (Vec2){cosines[hash >> 60], cosines[((hash >> 60) + 12) & 15]};
    }
}

static inline double gradient(const Cell *cell, int east, int north, double x, double y)
{
    return vec2_dot(cell->gradients[east][north], (Vec2){x, y});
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

static inline double perlin(Cell *cell, Vec2 at)
{
    int64_t column = whole_below(at.x), row = whole_below(at.y);
    if (column != cell->column || row != cell->row)
        move_cell(cell, column, row);
    double x = at.x - (double)column, y = at.y - (double)row, across = fade(x);
    double low = gradient(cell, 0, 0, x, y), high = gradient(cell, 0, 1, x, y - 1);
    low += across * (gradient(cell, 1, 0, x - 1, y) - low);
    high += across * (gradient(cell, 1, 1, x - 1, y - 1) - high);
    return (low + fade(y) * (high - low)) * M_SQRT2;
}

#define SKEW 0.36602540378443865   /* (sqrt(3) - 1) / 2 */
#define UNSKEW 0.21132486540518713 /* (3 - sqrt(3)) / 6 */

static inline double corner_share(const Cell *cell, int east, int north, double x, double y)
{
    double reach = 0.5 - x * x - y * y;
    reach = (reach + fabs(reach)) / 2; /* at least 0, without a branch */
    return reach * reach * reach * reach * gradient(cell, east, north, x, y);
}

static inline double simplex(Cell *cell, Vec2 at)
{
    at = vec2_scale(at, 0.6); /* its triangles are smaller than Perlin's squares */
    double skew = (at.x + at.y) * SKEW;
    int64_t column = whole_below(at.x + skew), row = whole_below(at.y + skew);
    if (column != cell->column || row != cell->row)
        move_cell(cell, column, row);
    double unskew = (double)(column + row) * UNSKEW;
    double x = at.x - (double)column + unskew, y = at.y - (double)row + unskew;
    int east = x > y, north = !east;
    return 99 * (corner_share(cell, 0, 0, x, y) +
                 corner_share(cell, east, north, x - east + UNSKEW, y - north + UNSKEW) +
                 corner_share(cell, 1, 1, x - 1 + 2 * UNSKEW, y - 1 + 2 * UNSKEW));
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

void noise_along(const Fractal *fractal, NoiseKind kind, const Vec2 *places, int count, double *values)
{
    double total = 0, strength = 1, scale = 1;
    memset(values, 0, count * sizeof *values);
    for (int octave = 0; octave < fractal->octaves; octave++) {
        Cell cell = no_cell(mix(fractal->seed, octave), 0, 0);
        Vec2 shift = shifted((Vec2){0, 0}, cell.seed);
        for (int i = 0; i < count; i++) {
            Vec2 at = vec2_add(vec2_scale(places[i], scale), shift);
            values[i] += strength * (kind == NOISE_PERLIN ? perlin(&cell, at) : simplex(&cell, at));
        }
        total += strength;
        strength *= fractal->roughness;
        scale *= 2;
    }
    for (int i = 0; i < count; i++)
        values[i] /= total;
}

double noise_fractal(const Fractal *fractal, NoiseKind kind, Vec2 at)
{
    double value = 0;
    noise_along(fractal, kind, &at, 1, &value);
    return value;
}

double noise_tileable(const Fractal *fractal, int columns, int rows, Vec2 at)
{
    double sum = 0, total = 0, strength = 1;
    for (int octave = 0; octave < fractal->octaves; octave++) {
        uint64_t seed = mix(fractal->seed, octave);
        int64_t across = (int64_t)columns << octave, down = (int64_t)rows << octave;
        Vec2 place = {at.x * (double)across, at.y * (double)down};
        Cell cell = no_cell(seed, across, down);
        sum += strength * perlin(&cell, shifted(place, seed));
        total += strength;
        strength *= fractal->roughness;
    }
    return sum / total;
}
