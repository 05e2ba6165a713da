#include "modelling/solids/inside.h"

#include "geometry/solid/sheet.h"
#include "modelling/solids/body.h"

static bool holds_point(const Sheets *sheets, Vec3 point)
{
    for (int i = 0; i < 8; i++) {
        Vec3 aside = {i & 1 ? 0.53 : -0.53, i & 2 ? 0.59 : -0.59, i & 4 ? 0.61 : -0.61};
        if (sheets_winding(sheets, vec3_step(point, aside, SNAP)) > 0)
            return true;
    }
    return false;
}

/* A segment can only leave a solid where it passes a facet's plane. */
static void add_stretches_outside(Mesh *out, const Face *line, const Sheets *sheets, Vec3 from, Vec3 to)
{
    Numbers near = {0};
    Halts halts = {0};
    sheets_near(sheets, segment_bounds(from, to, SNAP), &near);
    each_item (number, near) {
        double first = sheet_height(&sheets->items[*number], from),
               last = sheet_height(&sheets->items[*number], to);
        if (first * last < 0)
            halts_add(&halts, (Halt){first / (first - last), *number});
    }
    halts_add(&halts, (Halt){1, -1});
    Vec3 start = from;
    each_item (halt, halts) {
        Vec3 end = vec3_lerp(from, to, halt->along);
        if (!holds_point(sheets, vec3_lerp(start, end, 0.5))) {
            Face stretch = face_piece(line, COPY(Vec3, ((Vec3[]){start, end}), 2), 2);
            mesh_add(out, &stretch)->form = FORM_LINE;
        }
        start = end;
    }
}

bool take_enclosed(Mesh *shape, const Mesh *holder)
{
    bool level = true;
    each_face (face, holder)
        level &= face->normal.z == 1;
    if (level)
        return false;
    Solid whole = body_of(holder, true).solid, room = {0};
    each_item (facet, whole.facets)
        if (facet->shell != LOOSE)
            seq_push(room.facets, *facet);
    if (room.facets.count == 0)
        return false;
    Mesh surfaces = mesh_surfaces(shape), left = {0};
    Solid own = solid_of(&surfaces, SNAP);
    own = surface_clipped(&own, &room, LYING_OUTSIDE);
    solid_mesh(&left, &own);
    Sheets sheets = {0};
    each_face (face, shape) {
        if (face->form != FORM_POINT && face->form != FORM_LINE)
            continue;
        sheets = sheets.items ? sheets : sheets_of(&room.facets);
        if (face->form == FORM_POINT && !holds_point(&sheets, face->points[0]))
            mesh_add(&left, face);
        for (int i = 1; i < face->count; i++)
            add_stretches_outside(&left, face, &sheets, face->points[i - 1], face->points[i]);
    }
    *shape = left;
    return true;
}
