#include "analysis/objects/extents.h"

#include "geometry/planar/footprint.h"

/* How far eaves and balconies may reach beyond the ground floor. */
#define OVERHANG 1.5

static bool is_underside(const Face *face, double base)
{
    return face->form == FORM_POLYGON && face->normal.z < -WALL_LEAN &&
           text_equal(surface_by_slope(face, base), "GroundSurface");
}

/* What is named its ground; or else an underside that all of it stands on; or else all of it. */
static Mesh standing_of(const GatheredObject *object)
{
    Mesh named = {0}, under = {0};
    each_face (face, &object->mesh)
        if (text_equal(face_meaning(face).surface, "GroundSurface"))
            mesh_add(&named, face);
        else if (is_underside(face, object->bounds.low.z))
            mesh_add(&under, face);
    if (named.count)
        return named;
    Bounds reach = bounds_grown(mesh_bounds(&under), OVERHANG), all = object->bounds;
    bool carries = under.count && reach.low.x <= all.low.x && reach.low.y <= all.low.y &&
                   reach.high.x >= all.high.x && reach.high.y >= all.high.y;
    return carries ? under : object->mesh;
}

Extent *objects_extents(const Objects *objects)
{
    int count = objects->all.count;
    Extent *extents = NEW_ARRAY(Extent, count);
    for (int i = 0; i < count; i++)
        extents[i] = (Extent){objects->all.items[i]->bounds};
    for (int i = count - 1; i >= 0; i--) {
        poll_host();
        const GatheredObject *object = objects->all.items[i], *parent = object->parent;
        Mesh standing = object->mesh.count ? standing_of(object) : extents[i].footprint;
        extents[i].footprint = object->object.type ? footprint_of(&standing) : standing;
        if (parent && parent->mesh.count == 0) {
            Extent *whole = &extents[parent->number];
            whole->bounds = bounds_join(whole->bounds, extents[i].bounds);
            mesh_append(&whole->footprint, &extents[i].footprint);
        }
    }
    return extents;
}
