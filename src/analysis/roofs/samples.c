#include "analysis/roofs/samples.h"

#include "geometry/raster_cover.h"

#define LOWEST_ROOF 1.5 /* metres over the ground */
#define SURE_DEPTH 1.25 /* within the outline, beyond which a cell counts in full */
#define SAME_WAY 0.09   /* the sine of 5 degrees */
enum { MOST_WAYS = 3 };

/* About the mean. */
static Moments centred(const Moments *m)
{
    double n = m->count;
    return (Moments){n,
                     m->x / n,
                     m->y / n,
                     m->z / n,
                     m->xx - m->x * m->x / n,
                     m->xy - m->x * m->y / n,
                     m->yy - m->y * m->y / n,
                     m->xz - m->x * m->z / n,
                     m->yz - m->y * m->z / n,
                     m->zz - m->z * m->z / n};
}

static RoofPlane through_mean(const Moments *c, Vec2 slope)
{
    return (RoofPlane){slope, c->z - slope.x * c->x - slope.y * c->y};
}

/* A little is added to each variance, so that points in a line give a plane that is level across it. */
RoofPlane moments_plane(const Moments *sums)
{
    Moments c = centred(sums);
    double xx = c.xx + 1e-4, yy = c.yy + 1e-4, determinant = xx * yy - c.xy * c.xy;
    return through_mean(
        &c, (Vec2){(c.xz * yy - c.yz * c.xy) / determinant, (c.yz * xx - c.xz * c.xy) / determinant});
}

static double spread_along(const Moments *c, Vec2 way)
{
    return way.x * way.x * c->xx + 2 * way.x * way.y * c->xy + way.y * way.y * c->yy;
}

RoofPlane moments_plane_along(const Moments *sums, Vec2 way)
{
    Moments c = centred(sums);
    return through_mean(&c, vec2_scale(way, (way.x * c.xz + way.y * c.yz) / (spread_along(&c, way) + 1e-4)));
}

double moments_error(const Moments *sums, const RoofPlane *plane)
{
    Moments c = centred(sums);
    double squares =
        c.zz - 2 * (plane->slope.x * c.xz + plane->slope.y * c.yz) + spread_along(&c, plane->slope);
    return sqrt(greater(squares, 0) / c.count);
}

int *samples_nearest(const Samples *samples, const bool *marked)
{
    int *nearest = NEW_ARRAY(int, samples->count), *queue = NEW_ARRAY(int, samples->count), end = 0;
    for (int i = 0; i < samples->count; i++) {
        nearest[i] = marked[i] ? i : -1;
        if (marked[i])
            queue[end++] = i;
    }
    for (int next = 0; next < end; next++)
        each_side (other, samples, queue[next])
            if (other >= 0 && other < samples->count && nearest[other] < 0 &&
                (side_ > 1 || other / samples->width == queue[next] / samples->width)) {
                nearest[other] = nearest[queue[next]];
                queue[end++] = other;
            }
    return end ? nearest : NULL;
}

/* The directions of the longest edges, each with the one at right angles to it. */
static void find_ways(Samples *samples, const Face *outline)
{
    for (double first = 0; samples->ways.count < 2 * MOST_WAYS;) {
        Vec2 best = {0};
        each_edge (a, b, outline) {
            Vec2 edge = {outline->points[b].x - outline->points[a].x,
                         outline->points[b].y - outline->points[a].y};
            bool known = false;
            each_item (way, samples->ways)
                known |= fabs(vec2_cross(*way, edge)) < SAME_WAY * vec2_length(edge);
            if (!known && vec2_length(edge) > vec2_length(best) + EPSILON)
                best = edge;
        }
        double length = vec2_length(best);
        first = greater(first, length);
        if (length <= first / 5)
            return;
        seq_push(samples->ways, vec2_scale(best, 1 / length));
        seq_push(samples->ways, (Vec2){-best.y / length, best.x / length});
    }
}

Samples samples_gather(const Raster *surface, Vec3 origin, const Face *outline, const RoofPlane *ground)
{
    Samples samples = {.width = surface->width, .count = (int)raster_cells(surface), .frame = *surface};
    samples.frame.origin = vec2_sub(surface->origin, (Vec2){origin.x, origin.y});
    double area = fabs(vec2_cross(surface->across, surface->down));
    samples.spacing = sqrt(area);
    samples.items = NEW_ARRAY(Sample, samples.count);
    bool *outside = raster_cover(&samples.frame, outline);
    for (int row = 0, i = 0; row < surface->height; row++)
        for (int column = 0; column < surface->width; column++, i++) {
            outside[i] =
                !outside[i] || !row || !column || row == surface->height - 1 || column == surface->width - 1;
            samples.items[i] = (Sample){raster_to_world(&samples.frame, (Vec2){column + 0.5, row + 0.5}),
                                        surface->values[i] - origin.z,
                                        0,
                                        NO_PLANE,
                                        !outside[i],
                                        false};
        }
    const int *nearest = samples_nearest(&samples, outside);
    for (int i = 0; i < samples.count; i++) {
        Sample *sample = &samples.items[i];
        if (!sample->inside)
            continue;
        samples.inside++;
        samples.known += !isnan(sample->z);
        if (sample->z > greater(plane_height(ground, sample->at), 0) + LOWEST_ROOF) {
            double depth =
                vec2_length(vec2_sub(sample->at, samples.items[nearest[i]].at)) - samples.spacing / 2;
            sample->weight = area * clamped(depth / SURE_DEPTH, 0.2, 1);
            sample->raised = true;
            samples.raised++;
        }
    }
    find_ways(&samples, outline);
    return samples;
}
