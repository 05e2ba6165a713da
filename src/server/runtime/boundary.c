#include "server/runtime/boundary.h"

#include "geometry/area.h"
#include "server/pg/crs.h"

/* A boundary in one CRS. Its parts stay apart, since they may overlap or differ in kind. */
typedef struct Outline {
    struct Outline *next;
    int srid;
    Bounds bounds;
    BoxTree tree;
    const Prepared **parts;
} Outline;

static Mesh faces_of(const char *ewkb, size_t size)
{
    return ewkb_read(ewkb, size, CURVE_TOLERANCE / crs_of(ewkb_srid(ewkb, size))->metres_per_unit).mesh;
}

/* A ring with too few points for GEOS is what is left of it. */
static const Planar *plan_of(Face face)
{
    for (int ring = 0; face.form == FORM_POLYGON && ring < face.rings; ring++)
        if (ring_end(&face, ring) - ring_start(&face, ring) < 3) {
            face.form = ring ? FORM_POLYGON : FORM_LINE;
            face.count = ring_end(&face, Max(ring - 1, 0));
            face.rings = Max(ring, 1);
            face.ends = face.rings > 1 ? face.ends : NULL;
        }
    face.form = face.count < 2 && face.form == FORM_LINE ? FORM_POINT : face.form;
    return planar_of_face(&face, NULL);
}

static void refuse_bare_degrees(Bounds box, int srid)
{
    bool on_globe = box.low.x >= -180 && box.high.x <= 360 && box.low.y >= -90 && box.high.y <= 90;
    if (on_globe && !bounds_empty(box) &&
        (crs_of(srid)->geographic || (srid && greater(box.high.x - box.low.x, box.high.y - box.low.y) < 2)))
        raise_with_hint(ERRCODE_INVALID_PARAMETER_VALUE, "Give it its SRID, as in 'SRID=4326;POLYGON(...)'.",
                        "the boundary has no SRID and looks like degrees");
}

/* One that is moved into degrees stays in one piece across the antimeridian. */
static void move_faces(const Mesh *mesh, int from, int to)
{
    double turn = from != to && crs_of(to)->geographic && !crs_of(from)->geographic ? crs_turn(to) : 0;
    each_face (face, mesh) {
        Vec3 *points = (Vec3 *)face->points;
        crs_transform(points, face->count, from, to);
        for (int i = 1; turn && i < face->count; i++)
            points[i].x += turn * rint((points[i - 1].x - points[i].x) / turn);
    }
}

/* What has no SRID is in the city's. */
static const Outline *outline_in(const Run *run, Region *boundary, int srid)
{
    srid = srid ? srid : run->srid;
    for (const Outline *known = boundary->outlines; known; known = known->next)
        if (known->srid == srid)
            return known;
    Arena *outer = arena_switch(boundary->home ? boundary->home : run->arena);
    int own = ewkb_srid(boundary->ewkb.data, boundary->ewkb.size);
    Mesh mesh = faces_of(boundary->ewkb.data, boundary->ewkb.size);
    if (own == 0)
        refuse_bare_degrees(mesh_bounds(&mesh), srid);
    else if (srid == 0 && crs_of(own)->metres_per_unit != 1)
        refuse(FAULT_VALUE, "the boundary has SRID %d, which is not in metres, and the city has no CRS", own);
    move_faces(&mesh, own ? own : run->srid, srid);
    Outline outline = {boundary->outlines, srid, NO_BOUNDS, .parts = NEW_ARRAY(const Prepared *, mesh.count)};
    Boxes boxes = {0};
    each_face (face, &mesh) {
        if (face->count == 0)
            continue;
        outline.parts[boxes.count] = planar_prepare(plan_of(*face));
        seq_push(boxes, bounds_in_plan(face_bounds(face)));
        outline.bounds = bounds_join(outline.bounds, boxes.items[boxes.count - 1]);
    }
    outline.tree = box_tree_build(boxes.items, boxes.count, false);
    boundary->outlines = COPY(Outline, &outline, 1);
    arena_switch(outer);
    return boundary->outlines;
}

Bounds boundary_bounds(const Run *run, Region *boundary, int srid)
{
    return outline_in(run, boundary, srid)->bounds;
}

typedef struct Meeting {
    const Outline *outline;
    const Face *face;
    const Planar *plan; /* made when first needed */
} Meeting;

static bool meets_part(int part, void *data)
{
    Meeting *meeting = data;
    if (!meeting->plan)
        meeting->plan = plan_of(*meeting->face);
    return planar_prepared_intersects(meeting->outline->parts[part], meeting->plan);
}

static bool outline_meets(const Outline *outline, const Mesh *mesh)
{
    each_face (face, mesh)
        if (face->count && box_tree_search(&outline->tree, bounds_in_plan(face_bounds(face)), meets_part,
                                           &(Meeting){outline, face}))
            return true;
    return false;
}

bool boundary_meets(const Run *run, Region *boundary, const Mesh *mesh)
{
    return outline_meets(outline_in(run, boundary, run->srid), mesh);
}

bool boundary_takes(const Run *run, Region *boundary, Field geometry)
{
    const Outline *outline = outline_in(run, boundary, ewkb_srid(geometry.data, geometry.size));
    Mesh mesh = faces_of(geometry.data, geometry.size);
    if (outline_meets(outline, &mesh))
        return true;
    if (!crs_of(outline->srid)->geographic)
        return false;
    /* One may count longitudes from -180, and the other from 0. */
    double turn = crs_turn(outline->srid);
    double shift = mesh_bounds(&mesh).high.x > outline->bounds.high.x ? -turn : turn;
    each_face (face, &mesh)
        for (int i = 0; i < face->count; i++)
            ((Vec3 *)face->points)[i].x += shift;
    return outline_meets(outline, &mesh);
}
