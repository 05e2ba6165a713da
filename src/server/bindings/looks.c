#include "server/binding.h"

#include "kernel/color.h"
#include "kernel/uv.h"

BIND_POLYGON_OP(color)
{
    Face *painted = mesh_add(out, face);
    face_edit_look(painted)->color = a[0].color;
    if (face->corners)
        face_edit_corners(painted)->colors = NULL;
}

BIND_VERTEX_OP(color_vertex)
{
    if (!face->corners || !face->corners->colors) {
        Color *colors = NEW_ARRAY(Color, face->count);
        for (int i = 0; i < face->count; i++)
            colors[i] = face->look->color;
        face_edit_corners(face)->colors = colors;
    }
    ((Color *)face->corners->colors)[corner] = a[0].color;
}

BIND_POLYGON_OP(set_texture)
{
    face_edit_look(mesh_add(out, face))->texture = *a[0].text ? a[0].text : NULL;
}

BIND_POLYGON_OP(set_uv_stretched)
{
    Mapping mapping = mapping_stretched(face);
    mesh_add(out, face)->mapping = COPY(Mapping, &mapping, 1);
}

BIND_POLYGON_OP(set_uv)
{
    if (fabs(a[0].number) < EPSILON || fabs(a[1].number) < EPSILON)
        refuse(FAULT_VALUE, "a texture's size cannot be 0");
    Mapping mapping = {.origin = face_scope(face).origin, .size = {a[0].number, a[1].number}};
    mesh_add(out, face)->mapping = COPY(Mapping, &mapping, 1);
}

BIND_FUNCTION(rgba)
{
    return val_color(color_of_numbers(a[0].number, a[1].number, a[2].number, a[3].number));
}

BIND_FUNCTION(rgba_of_text)
{
    Color color;
    if (!color_parse(a[0].text, &color))
        refuse(FAULT_VALUE, "'%s' is no colour", a[0].text);
    return val_color(color);
}
