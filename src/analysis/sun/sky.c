/*
 * The sun is followed in steps of minutes, and its positions are pooled in cells of declination and hour
 * angle. Diffuse light is parted as by Perez, Ineichen, Seals, Michalsky and Stewart (1990): some from around
 * the sun, some from the horizon, and the rest from the whole dome.
 */
#include "analysis/sun/sky.h"

#include <stdlib.h>
#include <time.h>

#include "base/arena.h"

enum { DOME_BEAMS = 48, SUN_BEAMS = (MAX_BEAMS - DOME_BEAMS) * ROUNDS };
enum { STEPS = 50000, FEWEST_STEPS_AN_HOUR = 4, MOST_STEPS_AN_HOUR = 60 };

#define SOLAR_CONSTANT 1366.1
#define BRIGHTEST 0.6     /* an hour of light, set against a sun that has just risen, would be far brighter */
#define HORIZON_BAND 0.15 /* the sine of its top */
#define LOWEST_SUN 0.08716 /* the sine of 5 degrees, below which the model does not divide by it */

typedef struct Step {
    Sun sun;
    double hours, direct;
} Step;

typedef SEQ(Step) Steps;

typedef struct Brightening {
    double around_sun, horizon;
} Brightening;

static Brightening brightening(Sunshine light, Sun sun)
{
    static const struct {
        double clearness, around_sun[3], horizon[3];
    } classes[] = {{1.065, {-0.008, 0.588, -0.062}, {-0.060, 0.072, -0.022}},
                   {1.230, {0.130, 0.683, -0.151}, {-0.019, 0.066, -0.029}},
                   {1.500, {0.330, 0.487, -0.221}, {0.055, -0.064, -0.026}},
                   {1.950, {0.568, 0.187, -0.295}, {0.109, -0.152, -0.014}},
                   {2.800, {0.873, -0.392, -0.362}, {0.226, -0.462, 0.001}},
                   {4.500, {1.132, -1.237, -0.412}, {0.288, -0.823, 0.056}},
                   {6.200, {1.060, -1.600, -0.359}, {0.264, -1.127, 0.131}},
                   {INFINITY, {0.678, -0.327, -0.250}, {0.156, -1.377, 0.251}}};
    if (light.diffuse <= 0)
        return (Brightening){0};
    double zenith = acos(sun.direction.z), bend = 1.041 * zenith * zenith * zenith;
    double clearness = ((light.diffuse + light.direct) / light.diffuse + bend) / (1 + bend);
    double air_mass = 1 / (sun.direction.z + 0.50572 * pow(96.07995 - to_degrees(zenith), -1.6364));
    double brightness =
        lesser(light.diffuse * air_mass * sun.distance * sun.distance / SOLAR_CONSTANT, BRIGHTEST);
    int class = 0;
    while (class + 1 < COUNT_OF(classes) && clearness >= classes[class].clearness)
        class ++;
    const double *a = classes[class].around_sun, *b = classes[class].horizon;
    return (Brightening){clamped(a[0] + a[1] * brightness + a[2] * zenith, 0, 1),
                         b[0] + b[1] * brightness + b[2] * zenith};
}

/* The record for the hour that begins at `clock`, with a missing part worked out from the other two. */
static Sunshine sunshine_at(const Weather *weather, double clock, double mean_height)
{
    struct tm date;
    gmtime_r(&(time_t){(time_t)clock}, &date);
    Sunshine light = weather->hours[date.tm_mon][date.tm_mday - 1][date.tm_hour];
    if (date.tm_mon == 1 && date.tm_mday == 29 && isnan(light.global) && isnan(light.diffuse))
        light = weather->hours[1][27][date.tm_hour];
    if (mean_height == 0) /* night, or twilight */
        return (Sunshine){.diffuse = isnan(light.diffuse) ? 0 : light.diffuse};
    if (isnan(light.diffuse))
        light.diffuse = light.global - light.direct * (float)mean_height;
    else if (isnan(light.direct))
        light.direct = (light.global - light.diffuse) / (float)greater(mean_height, LOWEST_SUN);
    if (isnan(light.direct + light.diffuse))
        refuse(FAULT_VALUE, "the weather has no radiation for month %d, day %d, hour %d", date.tm_mon + 1,
               date.tm_mday, date.tm_hour + 1);
    return (Sunshine){.direct = fmaxf(light.direct, 0), .diffuse = fmaxf(light.diffuse, 0)};
}

/* A record is an hour's total, all of which came while the sun was up. */
static void add_energy(Sky *sky, Step *step, Sunshine light, double share_of_daylight)
{
    Brightening more = brightening(light, step->sun);
    double kilo_hours = step->hours / share_of_daylight / 1000, height = step->sun.direction.z;
    double around_sun = light.diffuse * more.around_sun / greater(height, LOWEST_SUN);
    step->direct = (light.direct + around_sun) * kilo_hours;
    sky->dome += (light.diffuse - around_sun * height) * kilo_hours; /* so that level ground gets all of it */
    sky->horizon += light.diffuse * more.horizon * kilo_hours;
    sky->global += (light.direct * height + light.diffuse) * kilo_hours;
}

static double hours_shared(double from, double to, double since, double until)
{
    return greater(0, lesser(to, until) - greater(from, since)) / HOUR;
}

static Steps follow_sun(Sky *sky, Site place, double since, double until, const Weather *weather)
{
    /* Weather from afar is taken at the same time of the solar day, to a quarter of an hour. */
    double quarters = weather ? rint((place.longitude - weather->place.longitude) / 3.75) : 0;
    double ahead = weather ? HOUR * remainder(weather->zone + quarters / 4, 24) : 0;
    int count =
        (int)clamped(ceil(STEPS * (double)HOUR / (until - since)), FEWEST_STEPS_AN_HOUR, MOST_STEPS_AN_HOUR);
    double length = (double)HOUR / count;
    Steps steps = {0};
    for (int64_t hour = (int64_t)floor((since + ahead) / HOUR); (double)hour * HOUR - ahead < until; hour++) {
        poll_host();
        double start = (double)hour * HOUR - ahead, heights = 0;
        int first = steps.count, up = 0;
        for (int i = 0; i < count; i++) {
            double from = start + i * length, hours = hours_shared(from, from + length, since, until);
            Sun sun = sun_at(place, hours > 0 ? greater(from, since) + hours * HOUR / 2 : from + length / 2);
            up += sun.direction.z > 0;
            heights += greater(sun.direction.z, 0);
            if (sun.direction.z > 0 && hours > 0)
                seq_push(steps, (Step){sun, hours});
        }
        if (!weather)
            continue;
        Sunshine light = sunshine_at(weather, (double)hour * HOUR, up ? heights / up : 0);
        for (int i = first; i < steps.count; i++)
            add_energy(sky, &steps.items[i], light, (double)up / count);
        double twilight = up ? 0 : light.diffuse * hours_shared(start, start + HOUR, since, until) / 1000;
        sky->dome += twilight, sky->global += twilight;
    }
    return steps;
}

/* Neighbours go to rounds that are far apart in order, so that the first two or four are a fair sample too.
 */
static int round_of(int number)
{
    static const int rounds[ROUNDS] = {0, 4, 2, 6, 1, 5, 3, 7};
    return rounds[number % ROUNDS];
}

static void add_beam(Sky *sky, int round, Beam beam)
{
    beam.direction = vec3_unit(beam.direction, UP);
    beam.slope = beam.direction.z / greater(hypot(beam.direction.x, beam.direction.y), 1e-9);
    sky->beams[round][sky->counts[round]++] = beam;
}

/* Pools the steps in cells of that size. Returns false, having added nothing, if too many have sun. */
static bool pool_steps(Sky *sky, Steps steps, Bounds range, double size)
{
    int columns = (int)((range.high.x - range.low.x) / size) + 1,
        rows = (int)((range.high.y - range.low.y) / size) + 1, used = 0;
    Beam *cells = NEW_ZEROED(Beam, (size_t)rows * columns);
    each_item (step, steps) {
        int row = (int)((step->sun.declination - range.low.y) / size),
            column = (int)((step->sun.hour_angle - range.low.x) / size);
        Beam *cell = &cells[row * columns + column];
        used += cell->shares[SHARE_HOURS] == 0;
        cell->direction = vec3_step(cell->direction, step->sun.direction, step->hours * HOUR);
        cell->shares[SHARE_HOURS] += step->hours;
        cell->shares[SHARE_DIRECT] += step->direct;
    }
    for (int i = 0, number = 0; used <= SUN_BEAMS && i < rows * columns; i++)
        if (cells[i].shares[SHARE_HOURS] > 0)
            add_beam(sky, round_of(number++), cells[i]);
    return used <= SUN_BEAMS;
}

static void add_sun(Sky *sky, Steps steps)
{
    Bounds range = NO_BOUNDS;
    each_item (step, steps)
        range = bounds_with(range, (Vec3){step->sun.hour_angle, step->sun.declination, 0});
    Vec3 span = vec3_sub(range.high, range.low);
    double size = greater(to_radians(0.1), sqrt(span.x * span.y / SUN_BEAMS) / 2);
    while (steps.count && !pool_steps(sky, steps, range, size))
        size *= 1.1;
}

/* A spiral of equal solid angles. Its step is chosen so that every eighth beam makes a Fibonacci spiral too.
 */
static void add_dome(Sky *sky, double north)
{
    const double turns = (3 + (sqrt(5) - 1) / 2) / ROUNDS;
    for (int i = 0; i < DOME_BEAMS * ROUNDS; i++) {
        double z = (i + 0.5) / (DOME_BEAMS * ROUNDS), level = sqrt(1 - z * z);
        double azimuth = 2 * M_PI * turns * i + to_radians(north);
        add_beam(sky, round_of(i),
                 (Beam){{level * sin(azimuth), level * cos(azimuth), z},
                        .shares = {[SHARE_DOME] = 1, [SHARE_HORIZON] = z < HORIZON_BAND}});
    }
}

static int by_slope(const void *a, const void *b)
{
    double first = ((const Beam *)a)->slope, second = ((const Beam *)b)->slope;
    return (first > second) - (first < second);
}

void sky_check_span(double since, double until)
{
    if (!(until > since))
        refuse(FAULT_VALUE, "until must be later than since");
    if (!(until - since <= MAX_SPAN_YEARS * 366.0 * DAY))
        refuse(FAULT_LIMIT, "since and until can be at most %d years apart", MAX_SPAN_YEARS);
}

void sky_gather(Sky *sky, Site place, double since, double until, const Weather *weather)
{
    ArenaMark mark = arena_mark(current_arena);
    *sky = (Sky){.has_energy = weather != NULL};
    add_sun(sky, follow_sun(sky, place, since, until, weather));
    add_dome(sky, place.north);
    for (int round = 0; round < ROUNDS; round++)
        qsort(sky->beams[round], sky->counts[round], sizeof(Beam), by_slope);
    arena_release(current_arena, mark);
}
