/* Lakes, rivers and the sea. */
#include "server/bindings/binding.h"

#include "geometry/planar/planar.h"
#include "modelling/faces/sweep.h"
#include "server/source/ground.h"
#include "server/context/nearby.h"

#define VALLEY_CELL 150.0 /* metres between the points at which a river's height is settled */
#define BEHIND 0.05       /* how far beyond a shore to look for what lies there */
#define SUBMERGED 0.3     /* how far a bank reaches into the water */
#define WEIR 3.0          /* how far water falls towards other water */

typedef struct Sounding {
    const Call *call;
    Vec3 point;
    double level;
} Sounding;

static bool sound(const Neighbour *neighbour, void *data)
{
    Sounding *sounding = data;
    const Face *face = &neighbour->face;
    if (face->form == FORM_POLYGON && face->normal.z > 0.5 && !neighbour_is_own(sounding->call, neighbour) &&
        face_covers(face, sounding->point))
        sounding->level = fmin(sounding->level, face_bounds(face).low.z);
    return false;
}

/* The lowest point of the other shapes' polygons there; NaN if there are none. */
static double level_of(Call *call, const char *symbol, Vec3 point)
{
    Sounding sounding = {call, point, NAN};
    neighbours_search(call, symbol, bounds_column((Bounds){point, point}), sound, &sounding);
    return sounding.level;
}

/* A surface on a lattice. Each node has the lowest ground under the water of the four cells around it. */
typedef struct Valley {
    Surface surface;
    Call *call;
    const char *water;
    Surface *ground;
    Dictionary cells;
} Valley;

static bool collect_plan(const Neighbour *neighbour, void *data)
{
    Face *face = neighbour->face.form == FORM_POLYGON ? mesh_add(data, &neighbour->face) : NULL;
    if (face) {
        face->points = COPY(Vec3, face->points, face->count);
        face->ends = face->ends ? COPY(int, face->ends, face->rings) : NULL;
    }
    return false;
}

static double lowest_in_cell(Valley *valley, double column, double row)
{
    const char *key = text_printf("%.0f %.0f", column, row);
    double *lowest = dictionary_get(&valley->cells, key);
    if (lowest)
        return *lowest;
    lowest = COPY(double, &(double){INFINITY}, 1);
    dictionary_set(&valley->cells, key, lowest);
    ArenaMark mark = arena_mark(current_arena);
    Bounds cell = {{column * VALLEY_CELL, row * VALLEY_CELL, 0},
                   {(column + 1) * VALLEY_CELL, (row + 1) * VALLEY_CELL, 0}};
    Mesh water = {0}, parts = {0};
    neighbours_search(valley->call, valley->water, bounds_column(cell), collect_plan, &water);
    each_face (face, &water)
        planar_to_faces(&parts, planar_clip(planar_of_face(face, NULL), cell), NULL, face);
    each_face (part, &parts)
        *lowest = lesser(*lowest, surface_range(valley->ground, part).low);
    arena_release(current_arena, mark);
    return *lowest;
}

static Vec3 valley_node(Valley *valley, double column, double row)
{
    Vec3 node = {column * VALLEY_CELL, row * VALLEY_CELL, INFINITY};
    for (int i = 0; i < 4; i++)
        node.z = lesser(node.z, lowest_in_cell(valley, column - (i & 1), row - (i >> 1)));
    node.z = isfinite(node.z) ? node.z : surface_height(valley->ground, node);
    return node;
}

static Facets valley_facets(Surface *surface, Ring over)
{
    Valley *valley = (Valley *)surface;
    Bounds box = ring_bounds(over);
    Facets facets = {0};
    for (int64 row = (int64)floor(box.low.y / VALLEY_CELL); (double)row * VALLEY_CELL <= box.high.y; row++)
        for (int64 column = (int64)floor(box.low.x / VALLEY_CELL); (double)column * VALLEY_CELL <= box.high.x;
             column++) {
            poll_host();
            Vec3 nodes[4];
            for (int i = 0; i < 4; i++)
                nodes[i] = valley_node(valley, (double)(column + (i & 1)), (double)(row + (i >> 1)));
            seq_push(facets, (Facet){{nodes[0], nodes[1], nodes[3]}});
            seq_push(facets, (Facet){{nodes[0], nodes[3], nodes[2]}});
        }
    return facets;
}

static double valley_nearest(Surface *surface, Vec3 point)
{
    return valley_node((Valley *)surface, round(point.x / VALLEY_CELL), round(point.y / VALLEY_CELL)).z;
}

/* Lays a face `offset` above a surface, or at that height if there is none. */
static void lay(Mesh *out, Surface *surface, const Face *face, double offset)
{
    if (surface) {
        drape(out, surface, face, offset);
        return;
    }
    Vec3 *points = COPY(Vec3, face->points, face->count);
    for (int i = 0; i < face->count; i++)
        points[i].z = offset;
    mesh_add(out, face)->points = points;
}

static Face laid_edge(Surface *surface, const Face *face, int a, int b, double offset)
{
    Face edge = face_piece(face, COPY(Vec3, ((Vec3[]){face->points[a], face->points[b]}), 2), 2);
    edge.form = FORM_LINE;
    Mesh laid = {0};
    lay(&laid, surface, &edge, offset);
    return *laid.faces;
}

/* From a line straight down to `foot`, facing to the line's left. */
static void add_wall(Mesh *out, const Face *line, double foot, const Tag *tags)
{
    Vec3 *points = NEW_ARRAY(Vec3, line->count + 2);
    memcpy(points, line->points, line->count * sizeof *points);
    foot = lesser(foot, face_bounds(line).low.z - SUBMERGED);
    for (int i = 0; i < 2; i++) {
        points[line->count + i] = line->points[i ? 0 : line->count - 1];
        points[line->count + i].z = foot;
    }
    Face wall = face_offshoot(line, points, line->count + 2);
    wall.tags = tags;
    mesh_add(out, &wall);
}

BIND_POLYGON_OP(fill_water)
{
    if (face->form != FORM_POLYGON || face->normal.z < 0.99)
        refuse(FAULT_VALUE, "it works on level polygons that face up");
    Surface *ground = *a[0].text ? ground_named(call->run, a[0].text, false) : NULL;
    if (ground && call->row)
        call->row->on_ground = true;
    Valley valley = {{.facets = valley_facets, .nearest = valley_nearest}, call, a[1].text, ground};
    Surface *water = ground && a[4].null ? &valley.surface : NULL;
    double offset = (a[4].null ? 0 : a[4].number) - a[3].number;
    bool endless_land = !neighbours_exist(call, a[2].text);
    Tagger tagger = TAGGER(face->tags, call->rule, "Surface", "Bank");
    Face surface = *face;
    surface.tags = tagger_give(&tagger, "Surface");
    lay(out, water, &surface, offset);
    each_edge (from, to, face) {
        poll_host();
        Vec3 along = vec3_sub(face->points[to], face->points[from]);
        Vec3 beyond = vec3_step(vec3_step(face->points[from], along, 0.5),
                                vec3_unit(vec3_cross(along, UP), EAST), BEHIND);
        if (vec3_length(along) < 1000 * EPSILON)
            continue;
        Face shore = laid_edge(water, face, to, from, offset);
        double level = face_bounds(&shore).low.z;
        if (!isnan(level_of(call, a[1].text, beyond))) {
            add_wall(out, &shore, level - WEIR, surface.tags);
        } else if (endless_land || !isnan(level_of(call, a[2].text, beyond))) {
            Face bank = laid_edge(ground, face, from, to, 0);
            add_wall(out, &bank, level - SUBMERGED, tagger_give(&tagger, "Bank"));
        }
    }
}

typedef struct Waters {
    Call *call;
    const char *symbol;
} Waters;

static double level_under(const Crossing *crossing, Vec3 point)
{
    const Waters *waters = crossing->data;
    return level_of(waters->call, waters->symbol, point);
}

BIND_POLYGON_OP(arches)
{
    if (!(a[1].number > 0))
        refuse(FAULT_VALUE, "the width must be above 0");
    arches(out, face, &(Crossing){level_under, a[1].number, &(Waters){call, a[0].text}});
}

/* How far a point is to the right of the nearest line or outline. At a corner, the edge that is surer counts.
 */
static double rightward(const Mesh *lines, Vec3 point)
{
    double nearest = INFINITY, side = 0;
    each_face (line, lines)
        each_edge (a, b, line) {
            const Vec3 *p = line->points;
            Vec2 edge = {p[b].x - p[a].x, p[b].y - p[a].y}, to = {point.x - p[a].x, point.y - p[a].y};
            double length = vec2_length(edge);
            if (length < EPSILON || (line->form == FORM_LINE && b < a))
                continue;
            double share = clamped(vec2_dot(to, edge) / (length * length), 0, 1);
            double distance = vec2_length(vec2_sub(to, vec2_scale(edge, share)));
            double aside = vec2_cross(to, edge) / length;
            if (distance < nearest - EPSILON || (distance < nearest + EPSILON && fabs(aside) > fabs(side)))
                nearest = distance, side = aside;
        }
    return side;
}

static const Planar *linework(const Face *face)
{
    const Planar *plan = planar_of_face(face, NULL);
    return face->form == FORM_POLYGON ? planar_own(GEOSBoundary_r(geos(), plan)) : plan;
}

BIND_POLYGON_OP(keep_right_of)
{
    if (face->form != FORM_POLYGON || face->normal.z < 0.99)
        refuse(FAULT_VALUE, "it works on level polygons that face up");
    Bounds box = face_bounds(face);
    Nearby nearby = nearby_faces(call, a[0].text, bounds_column(bounds_grown(box, a[1].number)));
    Mesh lines = nearby_mesh(&nearby), pieces = {0};
    if (lines.count == 0)
        return;
    SEQ(const Planar *) cuts = {0};
    seq_push(cuts, linework(face));
    each_face (line, &lines)
        if (line->form == FORM_LINE || line->form == FORM_POLYGON)
            seq_push(cuts, planar_clip(linework(line), bounds_grown(box, 1)));
    const Planar *noded = planar_union(cuts.items, cuts.count);
    planar_to_faces(&pieces, planar_own(GEOSPolygonize_r(geos(), &noded, 1)), NULL, face);
    each_face (piece, &pieces) {
        const Planar *inside = planar_own(GEOSPointOnSurface_r(geos(), planar_of_face(piece, NULL)));
        Vec3 point = {0};
        GEOSCoordSeq_getXY_r(geos(), GEOSGeom_getCoordSeq_r(geos(), inside), 0, &point.x, &point.y);
        if (face_covers(face, point) && rightward(&lines, point) > 0)
            lay(out, NULL, piece, box.low.z);
    }
}
