/* What rules can read of shapes, polygons and vertices. */
#include "server/bindings/binding.h"

#include "geometry/measure.h"
#include "geometry/uv.h"
#include "server/runtime/region.h"

BIND_FUNCTION(symbol_of_shape)
{
    return val_text(a[0].view->shape->symbol);
}

BIND_FUNCTION(iteration_level)
{
    return val_integer(a[0].view->shape->iteration);
}

/* What a layer loads, before iteration 1, is no shape of the tree. */
BIND_FUNCTION(parent_of_shape)
{
    const Shape *parent = a[0].view->shape->parent;
    if (!parent || parent->iteration == 0)
        refuse(FAULT_VALUE, "%s has no parent", a[0].view->shape->symbol);
    return val_shape(parent, parent->mesh);
}

BIND_FUNCTION(pivot_of_shape)
{
    return val_vector(a[0].view->mesh.pivot);
}

static Val texture_of(const Face *face)
{
    return val_text(face && face->look->texture ? face->look->texture : "");
}

BIND_FUNCTION(texture_of_shape)
{
    return texture_of(bind_first_polygon(call, a).face);
}

BIND_FUNCTION(num_polygons)
{
    return val_integer(a[0].view->mesh.count);
}

BIND_FUNCTION(first_polygon)
{
    return val_polygon(a[0].view->mesh.count ? a[0].view->mesh.faces : NULL);
}

BIND_FUNCTION(largest_polygon)
{
    const Face *largest = NULL;
    double most = -1;
    each_face (face, &a[0].view->mesh) {
        double area = rounded(face_area(face));
        if (area > most)
            most = area, largest = face;
    }
    return val_polygon(largest);
}

BIND_FUNCTION(area_of_shape)
{
    return val_measure(mesh_area(&a[0].view->mesh));
}

BIND_FUNCTION(volume_of_shape)
{
    return val_measure(mesh_volume(&a[0].view->mesh));
}

BIND_FUNCTION(perimeter_of_shape)
{
    double length = 0;
    each_face (face, &a[0].view->mesh)
        length += face_length(face);
    return val_measure(length);
}

BIND_FUNCTION(centre_of_shape)
{
    const Mesh *mesh = &a[0].view->mesh;
    if (mesh->count == 0)
        return NULL_VAL;
    Vec3 origin = mesh->faces->points[0], sum = {0};
    bool has_area = mesh_area(mesh) > 0;
    double total = 0;
    each_face (face, mesh) {
        double weight = has_area ? face_area(face) : greater(face_length(face), EPSILON);
        sum = vec3_step(sum, vec3_sub(face_centre(face), origin), weight);
        total += weight;
    }
    return val_vector(vec3_step(origin, sum, 1 / total));
}

BIND_FUNCTION(area_of_polygon)
{
    return val_measure(face_area(a[0].face));
}

BIND_FUNCTION(perimeter_of_polygon)
{
    return val_measure(face_length(a[0].face));
}

BIND_FUNCTION(centre_of_polygon)
{
    return val_vector(face_centre(a[0].face));
}

BIND_FUNCTION(normal_of_polygon)
{
    return val_vector(a[0].face->normal);
}

BIND_FUNCTION(color_of_polygon)
{
    return val_color(a[0].face->look->color);
}

BIND_FUNCTION(texture_of_polygon)
{
    return texture_of(a[0].face);
}

BIND_FUNCTION(num_vertices)
{
    return val_integer(a[0].face->count);
}

BIND_FUNCTION(first_vertex)
{
    return (Val){KIND_VERTEX, .face = a[0].face};
}

BIND_FUNCTION(first_position)
{
    return val_vector(a[0].face->points[0]);
}

BIND_FUNCTION(position)
{
    return val_vector(a[0].face->points[a[0].corner]);
}

BIND_FUNCTION(normal_of_vertex)
{
    return val_vector(corner_normal(a[0].face, a[0].corner));
}

BIND_FUNCTION(uv_of_vertex)
{
    /* Rules ask vertex by vertex, and all of a polygon's are worked out together. */
    struct Latest {
        uint32 serial;
        const Face *face;
        const Vec2 *uvs; /* in the application's own memory, hence `serial` */
    } *latest = run_cache(call->run, "uv", sizeof *latest);
    if (latest->serial != call->serial || latest->face != a[0].face)
        *latest = (struct Latest){call->serial, a[0].face, face_uvs(a[0].face)};
    Vec2 uv = latest->uvs[a[0].corner];
    return val_uv((Vec2){rounded(uv.x), rounded(uv.y)});
}

BIND_FUNCTION(color_of_vertex)
{
    return val_color(corner_color(a[0].face, a[0].corner));
}

BIND_FUNCTION(area_of_geometry)
{
    return val_measure(planar_area(planar_cover(region_mesh(call->run, a[0].region), NULL)));
}
