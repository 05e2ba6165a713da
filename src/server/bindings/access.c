#include "server/binding.h"

#include "kernel/measure.h"

BIND_FUNCTION(iteration_level)
{
    return val_integer(a[0].view->shape->iteration);
}

BIND_FUNCTION(first_polygon)
{
    return val_polygon(a[0].view->mesh.count ? a[0].view->mesh.faces : NULL);
}

BIND_FUNCTION(scope_of_shape)
{
    return val_scope(*view_scope(a[0].view));
}

BIND_FUNCTION(scope_of_polygon)
{
    return val_scope(face_scope(a[0].face));
}

BIND_FUNCTION(area_of_polygon)
{
    return val_measure(face_area(a[0].face));
}

BIND_FUNCTION(normal_of_polygon)
{
    return val_vector(a[0].face->normal);
}

BIND_FUNCTION(position)
{
    return val_vector(a[0].face->points[a[0].corner]);
}

BIND_FUNCTION(width)
{
    return val_measure(a[0].scope->size.x);
}

BIND_FUNCTION(height)
{
    const Scope *box = a[0].scope;
    return val_measure(fabs(box->x.z) * box->size.x + fabs(box->y.z) * box->size.y +
                       fabs(box->z.z) * box->size.z);
}

BIND_FUNCTION(x_axis)
{
    return val_vector(vec3_scale(a[0].scope->x, rounded(a[0].scope->size.x)));
}

BIND_FUNCTION(y_axis)
{
    return val_vector(vec3_scale(a[0].scope->y, rounded(a[0].scope->size.y)));
}

BIND_FUNCTION(z_axis)
{
    return val_vector(vec3_scale(a[0].scope->z, rounded(a[0].scope->size.z)));
}
