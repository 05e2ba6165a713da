#include "analysis/sun/light.h"

enum { WORDS = MAX_BEAMS / 64, PROBES_BETWEEN_POLLS = 1024 };

static inline void add_shares(double *sums, const Beam *beam, double cosine)
{
    sums[SHARE_HOURS] += beam->shares[SHARE_HOURS];
    for (Share share = SHARE_DIRECT; share < SHARES; share++)
        sums[share] += beam->shares[share] * cosine;
}

void exposure_begin(Exposure *exposure, const Sky *sky, Vec3 normal)
{
    *exposure = (Exposure){.normal = normal};
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < sky->counts[round]; i++) {
            double cosine = vec3_dot(normal, sky->beams[round][i].direction);
            if (cosine > 0) {
                exposure->facing[round][i / 64] |= 1ULL << i % 64;
                add_shares(exposure->offered[round], &sky->beams[round][i], cosine);
            }
        }
}

Probe exposure_probe(const Exposure *exposure, Vec3 origin, int64_t number)
{
    Probe probe = {origin, .round = (int)(number % ROUNDS)};
    memcpy(probe.open, exposure->facing[probe.round], sizeof probe.open);
    return probe;
}

/* Marks the beams that could meet `box` from somewhere in `from`. Returns whether there are any. */
static bool beams_towards(uint64_t marks[ROUNDS][WORDS], const Sky *sky, Bounds from, Bounds box)
{
    Bounds offsets = {vec3_sub(box.low, from.high), vec3_sub(box.high, from.low)};
    offsets.low.z = -INFINITY;
    double gap = bounds_plan_gap(offsets, (Vec3){0});
    bool any = false;
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < sky->counts[round] && sky->beams[round][i].slope * gap <= offsets.high.z; i++)
            if (ray_within(offsets, (Vec3){0}, sky->beams[round][i].direction, &(double){0},
                           &(double){INFINITY})) {
                marks[round][i / 64] |= 1ULL << i % 64;
                any = true;
            }
    return any;
}

/* Whether a ray from (0, 0, 0) passes over part of the box before it has climbed above it. */
static inline bool passes_through(Bounds box, Vec3 way)
{
    double near_x = way.x > 0 ? box.low.x : -box.high.x, far_x = way.x > 0 ? box.high.x : -box.low.x;
    double near_y = way.y > 0 ? box.low.y : -box.high.y, far_y = way.y > 0 ? box.high.y : -box.low.y;
    double x = fabs(way.x), y = fabs(way.y);
    return (far_x >= 0) & (far_y >= 0) & (near_x * y <= far_y * x) & (near_y * x <= far_x * y) &
           (near_x * way.z <= box.high.z * x) & (near_y * way.z <= box.high.z * y);
}

typedef struct Tracing {
    const Sky *sky;
    const Blocks *blocks;
    const Block *block;
    const Tracer *tracer; /* once a ray has come to the block */
    uint64_t towards[ROUNDS][WORDS];
    int64_t rays;
} Tracing;

static void trace_probe(Tracing *tracing, Probe *probe)
{
    const Block *block = tracing->block;
    Vec3 origin = probe->origin;
    double gap = bounds_plan_gap(block->box, origin);
    origin.z += earth_bulge(gap, gap);
    Bounds box = {vec3_sub(block->box.low, origin), vec3_sub(block->box.high, origin)};
    origin = vec3_sub(origin, block->origin);
    for (int word = 0; word < WORDS; word++)
        for (uint64_t left = probe->open[word] & tracing->towards[probe->round][word]; left;
             left &= left - 1) {
            int bit = __builtin_ctzll(left);
            const Beam *beam = &tracing->sky->beams[probe->round][word * 64 + bit];
            if (beam->slope * gap > box.high.z)
                return;
            if (!passes_through(box, beam->direction))
                continue;
            if (!tracing->tracer)
                tracing->tracer = tracing->blocks->open(block, tracing->blocks->data);
            tracing->rays++;
            if (tracer_blocks(tracing->tracer, origin, beam->direction, INFINITY))
                probe->open[word] &= ~(1ULL << bit);
        }
}

int64_t probes_trace(Probe *probes, int count, const Sky *sky, const Blocks *blocks)
{
    Bounds from = NO_BOUNDS;
    for (int i = 0; i < count; i++)
        from = bounds_with(from, probes[i].origin);
    int64_t rays = 0;
    each_item (block, blocks->list) {
        Tracing tracing = {sky, blocks, block};
        if (!count || !beams_towards(tracing.towards, sky, from, block->box))
            continue;
        for (int i = 0; i < count; i++) {
            if (i % PROBES_BETWEEN_POLLS == 0)
                poll_host();
            uint64_t wanted = 0;
            for (int word = 0; word < WORDS; word++)
                wanted |= probes[i].open[word] & tracing.towards[probes[i].round][word];
            if (wanted)
                trace_probe(&tracing, &probes[i]);
        }
        rays += tracing.rays;
    }
    return rays;
}

void exposure_add(Exposure *exposure, const Sky *sky, const Probe *traced)
{
    double arrived[SHARES] = {0};
    for (int word = 0; word < WORDS; word++)
        for (uint64_t left = traced->open[word]; left; left &= left - 1) {
            const Beam *beam = &sky->beams[traced->round][word * 64 + __builtin_ctzll(left)];
            add_shares(arrived, beam, vec3_dot(exposure->normal, beam->direction));
        }
    for (Share share = 0; share < SHARES; share++) {
        exposure->cast[share] += exposure->offered[traced->round][share];
        exposure->arrived[share] += arrived[share];
    }
}

/* Where no ray was cast for a share, the dome's stands in. */
static double arriving(const Exposure *exposure, Share share)
{
    if (exposure->cast[share] == 0)
        share = SHARE_DOME;
    return exposure->cast[share] > 0 ? exposure->arrived[share] / exposure->cast[share] : 0;
}

static double received(const Exposure *exposure, Share share)
{
    double offered = 0;
    for (int round = 0; round < ROUNDS; round++)
        offered += exposure->offered[round][share];
    return offered * arriving(exposure, share);
}

Light exposure_light(const Exposure *exposure, const Sky *sky, double albedo)
{
    double up = clamped(exposure->normal.z, -1, 1), openness = arriving(exposure, SHARE_DOME);
    Light light = {received(exposure, SHARE_HOURS), (1 + up) / 2 * openness, NAN};
    double diffuse =
        sky->dome * light.sky_view + sky->horizon * sqrt(1 - up * up) * arriving(exposure, SHARE_HORIZON);
    /* The ground in front of a surface is taken to be as open as the surface is. */
    double reflected = albedo * sky->global * (1 - up) / 2 * openness;
    if (sky->has_energy)
        light.kwh_m2 = received(exposure, SHARE_DIRECT) + greater(diffuse, 0) + reflected;
    return light;
}
