/* Lakes, rivers and the sea. */
#include "server/bindings/binding.h"

#include "modelling/water/coast.h"
#include "modelling/water/water.h"
#include "server/context/nearby.h"
#include "server/context/others.h"
#include "server/source/ground.h"

BIND_POLYGON_OP(fill_water)
{
    if (face->form != FORM_POLYGON || face->normal.z < 0.99)
        refuse(FAULT_VALUE, "it works on level polygons that face up");
    Surface *ground = *a[0].text ? ground_named(call->run, a[0].text, false) : NULL;
    if (ground && call->row)
        call->row->on_ground = true;
    Others water = others_of(call, a[1].text), land = others_of(call, a[2].text);
    Filling filling = {.ground = ground,
                       .water = &water,
                       .land = neighbours_exist(call, a[2].text) ? &land : NULL,
                       .level = a[4].null ? NAN : a[4].number,
                       .depth = a[3].number};
    fill_water(out, face, &filling, call->rule);
}

BIND_POLYGON_OP(keep_right_of)
{
    if (face->form != FORM_POLYGON || face->normal.z < 0.99)
        refuse(FAULT_VALUE, "it works on level polygons that face up");
    Nearby nearby =
        nearby_faces(call, a[0].text, bounds_column(bounds_grown(face_bounds(face), a[1].number)));
    Mesh lines = nearby_mesh(&nearby);
    keep_right_of(out, face, &lines);
}
