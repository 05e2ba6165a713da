/* Lakes, rivers and the sea. */
#include "server/bindings/binding.h"

#include "modelling/water/coast.h"
#include "modelling/water/water.h"
#include "server/bindings/shaped.h"
#include "server/context/nearby.h"
#include "server/context/others.h"

static void require_level(const Face *face)
{
    if (face->form != FORM_POLYGON || face->normal.z < 0.99)
        refuse(FAULT_VALUE, "it works on level polygons that face up");
}

static void fill(Call *call, Mesh *out, const Face *face, const Val *a, Surface *banks)
{
    require_level(face);
    Surface *ground = ground_used(call, a[0].text);
    Others water = others_of(call, a[1].text), land = others_of(call, a[2].text);
    Filling filling = {.ground = ground,
                       .water = &water,
                       .land = neighbours_exist(call, a[2].text) ? &land : NULL,
                       .level = a[4].null ? NAN : a[4].number,
                       .depth = a[3].number,
                       .banks = banks};
    fill_water(out, face, &filling, call->rule);
}

BIND_POLYGON_OP(fill_water)
{
    fill(call, out, face, a, NULL);
}

BIND_POLYGON_OP(fill_shaped)
{
    Shaped *shaped = shaped_ground(call, a[0].text, a[3].text, a[4].text);
    fill(call, out, face, (Val[]){a[0], a[1], a[2], a[5], a[6]}, &shaped->works.surface);
}

BIND_FUNCTION(bank_level)
{
    Surface *ground = ground_used(call, a[1].text);
    const Mesh *mesh = &a[0].view->mesh;
    double level = ground ? NAN : 0;
    each_face (face, mesh)
        level = ground ? fmin(level, bank_level(ground, face)) : level;
    if (isnan(level) && mesh->count == 0)
        refuse(FAULT_VALUE, "the shape is empty");
    return val_measure(ground && isnan(level) ? surface_height(ground, mesh->faces->points[0]) : level);
}

BIND_POLYGON_OP(shoreline)
{
    require_level(face);
    add_shores(out, face, ground_used(call, a[0].text), a[1].null ? NAN : a[1].number);
}

/* It looks nearby first. Whatever a box holds, the nearest line lies within that box's diagonal. */
BIND_POLYGON_OP(keep_right_of)
{
    require_level(face);
    Bounds box = face_bounds(face);
    double within = a[1].number, reach = lesser(100, within);
    while (reach < within &&
           nearby_faces(call, a[0].text, bounds_column(bounds_grown(box, reach))).count == 0)
        reach *= 2;
    reach = lesser(1.5 * reach + vec3_distance(box.low, box.high), within);
    Nearby nearby = nearby_faces(call, a[0].text, bounds_column(bounds_grown(box, reach)));
    Mesh lines = nearby_mesh(&nearby);
    keep_right_of(out, face, &lines);
}
