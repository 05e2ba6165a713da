#include "kernel/band.h"

/* Bands that should just meet must overlap in spite of rounding, or a hair of ground is left between them. */
#define DEEPER 1e-8
#define LONGER 1e-5

bool band_mitre(Flank in, Flank out, double limit, Vec2 *mitre)
{
    double cosine = vec2_dot(in.along, out.along), sine = vec2_cross(in.along, out.along);
    bool even = in.depth == out.depth;
    if (even ? cosine < -0.99 : fabs(sine) < EPSILON)
        return false;
    double beyond = even ? -in.depth * sine / (1 + cosine) : (in.depth * cosine - out.depth) / sine;
    *mitre = vec2_add(vec2_scale(vec2_left(in.along), in.depth), vec2_scale(in.along, beyond));
    return vec2_length(*mitre) <= limit * greater(in.depth, out.depth);
}

static Vec3 moved(Vec3 point, Vec2 by)
{
    return (Vec3){point.x + by.x, point.y + by.y, point.z};
}

int band_end(Vec3 *points, Vec3 corner, Flank in, Flank out, double limit, bool ending)
{
    Flank own = ending ? in : out;
    Vec2 onward = vec2_scale(own.along, ending ? 1 : -1), side = vec2_scale(vec2_left(own.along), own.depth),
         mitre;
    double sine = vec2_cross(in.along, out.along), beyond = 0;
    int count = 0;
    if (band_mitre(in, out, limit, &mitre)) {
        beyond = greater(vec2_dot(mitre, onward), 0);
        if (sine < -EPSILON && beyond > 0) {
            points[0] = moved(corner, mitre);
            return 1;
        }
    } else if (sine < -EPSILON) {
        /* Cut off square to the bisector, which still keeps the depth from the corner. */
        Vec2 bisector = vec2_sub(in.along, out.along);
        double reach = lesser(in.depth, out.depth);
        if (reach > EPSILON)
            points[count++] = moved(corner, vec2_scale(bisector, reach / vec2_length(bisector)));
        beyond = own.depth * tan(atan2(-sine, vec2_dot(in.along, out.along)) / 4);
    }
    beyond += sine < -EPSILON ? 0 : LONGER;
    points[count++] = moved(corner, vec2_add(side, vec2_scale(onward, beyond)));
    return count;
}

void patches_add(Patches *patches, const Vec3 *points, int count)
{
    seq_push(*patches,
             planar_valid(planar_of_face(&(Face){.points = points, .count = count, .rings = 1}, NULL)));
}

const Planar *patches_join(const Patches *patches)
{
    return planar_union(patches->items, patches->count);
}

Flank *band_flanks(const Face *face, const Vec2 *flat, const double *depths)
{
    Flank *flanks = NEW_ARRAY(Flank, face->count);
    each_edge (a, b, face) {
        Vec2 edge = vec2_sub(flat[b], flat[a]);
        double length = vec2_length(edge);
        flanks[a] = length > 0 ? (Flank){vec2_scale(edge, 1 / length), depths[a]} : (Flank){{1, 0}, 0};
    }
    return flanks;
}

static Flank deeper(Flank flank)
{
    return (Flank){flank.along, flank.depth > 0 ? flank.depth + DEEPER : 0};
}

const Planar *band_of_edges(const Face *face, const Vec2 *flat, const Flank *flanks)
{
    Patches patches = {0};
    int *before = NEW_ARRAY(int, face->count);
    each_edge (a, b, face)
        before[b] = a;
    each_edge (a, b, face) {
        if (flanks[a].depth <= 0)
            continue;
        Vec3 points[6] = {{flat[a].x, flat[a].y, NAN}, {flat[b].x, flat[b].y, NAN}}, start[2];
        int count =
            2 + band_end(points + 2, points[1], deeper(flanks[a]), deeper(flanks[b]), MITRE_LIMIT, true);
        for (int i =
                 band_end(start, points[0], deeper(flanks[before[a]]), deeper(flanks[a]), MITRE_LIMIT, false);
             i > 0; i--)
            points[count++] = start[i - 1];
        patches_add(&patches, points, count);
    }
    return patches_join(&patches);
}
