#include "geometry/planar/band.h"

#include "geometry/planar/limits.h"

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
    return patches->count == 1 ? patches->items[0] : planar_union(patches->items, patches->count);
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

/* One ring of an outline. Its edges and corners are numbered from 0, and round again. */
typedef struct Rim {
    const Vec2 *flat;
    const Flank *flanks;
    int count;
} Rim;

static Vec3 rim_corner(const Rim *rim, int at)
{
    return (Vec3){rim->flat[at % rim->count].x, rim->flat[at % rim->count].y, NAN};
}

static Flank rim_flank(const Rim *rim, int edge)
{
    return deeper(rim->flanks[(edge + rim->count) % rim->count]);
}

static double rim_length(const Rim *rim, int edge)
{
    return vec2_length(vec2_sub(rim->flat[(edge + 1) % rim->count], rim->flat[edge]));
}

/* Where the run of edges from `first` ends, whose bands cover just what one mitred strip does. */
static int end_of_run(const Rim *rim, int first)
{
    double room = rim_length(rim, first);
    int end = first + 1;
    for (; end < rim->count - (first == 0); end++) {
        Flank in = rim_flank(rim, end - 1), out = rim_flank(rim, end);
        Vec2 mitre;
        if (out.depth == 0 || !band_mitre(in, out, MITRE_LIMIT, &mitre))
            break;
        double sine = vec2_cross(in.along, out.along);
        double before = -vec2_dot(mitre, in.along), after = vec2_dot(mitre, out.along);
        if (in.depth != out.depth && (sine > 0 ? lesser(before, after) < 0 : greater(before, after) > 0))
            break;
        /* Each band's square end must lie within the other's. */
        bool fits = greater(before, sine * out.depth) < room;
        room = rim_length(rim, end) - greater(greater(after, sine * in.depth), 0);
        if (!fits || room <= 0)
            break;
    }
    return end;
}

/* Joining patches is what costs, so a run is one patch, or else is halved until it does not overlap itself.
 */
static void add_run(Patches *patches, const Rim *rim, int first, int end)
{
    Vec3 *points = NEW_ARRAY(Vec3, 2 * (end - first) + 4), start[2];
    int count = 0;
    for (int at = first; at <= end; at++)
        points[count++] = rim_corner(rim, at);
    count += band_end(points + count, rim_corner(rim, end), rim_flank(rim, end - 1), rim_flank(rim, end),
                      MITRE_LIMIT, true);
    for (int at = end - 1; at > first; at--) {
        Vec2 mitre = {0};
        band_mitre(rim_flank(rim, at - 1), rim_flank(rim, at), MITRE_LIMIT, &mitre);
        points[count++] = moved(rim_corner(rim, at), mitre);
    }
    for (int i =
             band_end(start, points[0], rim_flank(rim, first - 1), rim_flank(rim, first), MITRE_LIMIT, false);
         i > 0; i--)
        points[count++] = start[i - 1];
    if (end - first == 1) {
        patches_add(patches, points, count);
        return;
    }
    const Planar *strip = planar_of_face(&(Face){.points = points, .count = count, .rings = 1}, NULL);
    if (planar_is_valid(strip)) {
        seq_push(*patches, strip);
    } else {
        add_run(patches, rim, first, (first + end) / 2);
        add_run(patches, rim, (first + end) / 2, end);
    }
}

const Planar *band_of_edges(const Face *face, const Vec2 *flat, const Flank *flanks)
{
    refuse_long_offset(face->count);
    Patches patches = {0};
    for (int ring = 0; ring < face->rings; ring++) {
        int start = ring_start(face, ring);
        Rim rim = {flat + start, flanks + start, ring_end(face, ring) - start};
        for (int first = 0, end = 0; first < rim.count; first = end) {
            bool banded = rim.flanks[first].depth > 0;
            end = banded ? end_of_run(&rim, first) : first + 1;
            if (banded)
                add_run(&patches, &rim, first, end);
        }
    }
    return patches_join(&patches);
}
