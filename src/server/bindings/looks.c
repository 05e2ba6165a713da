#include "server/bindings/binding.h"

#include "geometry/color.h"
#include "modelling/faces/smooth.h"
#include "modelling/faces/wrap.h"
#include "geometry/uv.h"
#include "server/runtime/region.h"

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

static double share(const Val *value, const char *name)
{
    if (value->number < 0 || value->number > 1)
        refuse(FAULT_VALUE, "%s must lie between 0 and 1, not %g", name, value->number);
    return value->number;
}

static void set_alpha(Face *face, Look *look, uint8_t alpha)
{
    look->color.a = alpha;
    if (face->corners && face->corners->colors) {
        Color *colors = COPY(Color, face->corners->colors, face->count);
        for (int i = 0; i < face->count; i++)
            colors[i].a = alpha;
        face_edit_corners(face)->colors = colors;
    }
}

static void set_name(const char **name, const Val *given)
{
    if (!given->null)
        *name = *given->text ? given->text : NULL;
}

BIND_POLYGON_OP(material)
{
    enum { COLOR, TEXTURE, ROUGHNESS, METALNESS, OPACITY, EMISSION, NAME, MAPS };
    Face *dressed = mesh_add(out, face);
    Look *look = face_edit_look(dressed);
    if (!a[COLOR].null)
        look->color = a[COLOR].color;
    if (!a[COLOR].null && face->corners)
        face_edit_corners(dressed)->colors = NULL;
    set_name(&look->texture, &a[TEXTURE]);
    set_name(&look->material, &a[NAME]);
    for (MapKind kind = 0; kind < MAP_KINDS; kind++)
        set_name(&look->maps[kind], &a[MAPS + kind]);
    /* A map is multiplied by its number, and the usual metalness of 0 would blank it. */
    if (!a[MAPS + MAP_ROUGHNESS].null && look->maps[MAP_ROUGHNESS])
        look->roughness = 1;
    if (!a[MAPS + MAP_METALNESS].null && look->maps[MAP_METALNESS])
        look->metalness = 1;
    if (!a[MAPS + MAP_EMISSION].null && look->maps[MAP_EMISSION])
        look->emission = plain_look.color;
    if (!a[ROUGHNESS].null)
        look->roughness = (float)share(&a[ROUGHNESS], "roughness");
    if (!a[METALNESS].null)
        look->metalness = (float)share(&a[METALNESS], "metalness");
    if (!a[OPACITY].null)
        set_alpha(dressed, look, lround(255 * share(&a[OPACITY], "opacity")));
    if (!a[EMISSION].null)
        look->emission = a[EMISSION].color;
}

BIND_POLYGON_OP(clear_material)
{
    Face *bare = mesh_add(out, face);
    bare->look = &plain_look;
    bare->mapping = NULL;
    if (face->corners)
        *face_edit_corners(bare) = (Corners){.normals = face->corners->normals};
}

BIND_POLYGON_OP(set_texture)
{
    face_edit_look(mesh_add(out, face))->texture = *a[0].text ? a[0].text : NULL;
}

BIND_POLYGON_OP(set_uv_stretched)
{
    face_set_mapping(mesh_add(out, face), mapping_stretched(face));
}

static Vec2 texture_size(Vec2 size)
{
    if (lesser(fabs(size.x), fabs(size.y)) < EPSILON)
        refuse(FAULT_VALUE, "a texture's size cannot be 0");
    if (!vec3_in_range((Vec3){size.x, size.y, 0}))
        refuse(FAULT_VALUE, "a texture's size cannot pass %g m", MAX_COORDINATE);
    return size;
}

BIND_POLYGON_OP(set_uv)
{
    Vec2 size = texture_size((Vec2){a[0].number, a[1].number});
    face_set_mapping(mesh_add(out, face), (Mapping){.origin = face_scope(face).origin, .size = size});
}

BIND_POLYGON_OP(scale_uv)
{
    Face *scaled = mesh_add(out, face);
    face_scale_uvs(scaled, (Vec2){a[0].number == 0 ? 1 : a[0].number, a[1].number == 0 ? 1 : a[1].number});
    if (scaled->mapping && face->form == FORM_POLYGON)
        texture_size(scaled->mapping->size);
}

BIND_SHAPE_OP(wrap_uv)
{
    wrap_uvs(out, in, texture_size((Vec2){fabs(a[0].number), fabs(a[1].number)}));
}

BIND_POLYGON_OP(translate_uv)
{
    if (greater(fabs(a[0].number), fabs(a[1].number)) > 1e6)
        refuse(FAULT_VALUE, "a texture cannot move by more than a million copies");
    face_shift_uvs(mesh_add(out, face), (Vec2){a[0].number, a[1].number});
}

BIND_SHAPE_OP(smooth)
{
    smooth_by_angle(out, in, a[0].number);
}

BIND_POLYGON_OP(rotate_uv)
{
    face_rotate_uvs(mesh_add(out, face), to_radians(a[0].number));
}

BIND_SHAPE_OP(surface_optimize)
{
    Bounds bounds = mesh_bounds(in);
    Vec3 size = vec3_sub(bounds.high, bounds.low);
    smooth_surface(out, in,
                   (Mapping){.origin = bounds.low,
                             .size = {greater(size.x, EPSILON), greater(size.y, EPSILON)},
                             .stretched = true,
                             .overhead = true});
}

static Mapping overhead_tiles(const Val *a)
{
    return (Mapping){.size = texture_size((Vec2){a[0].number, a[1].number}), .overhead = true};
}

BIND_SHAPE_OP(surface_optimize_tiled)
{
    smooth_surface(out, in, overhead_tiles(a));
}

BIND_POLYGON_OP(map_overhead)
{
    Face *mapped = mesh_add(out, face);
    if (is_surface(face))
        face_set_mapping(mapped, overhead_tiles(a));
}

BIND_SHAPE_OP(create_skybox)
{
    Bounds around = mesh_bounds(region_mesh(call->run, a[0].region));
    double side = greater(around.high.x - around.low.x, around.high.y - around.low.y);
    if (bounds_empty(around) || side < EPSILON)
        refuse(FAULT_VALUE, "the boundary has no extent");
    Vec3 middle = vec3_lerp(around.low, around.high, 0.5);
    middle.z = mesh_bounds(in).low.z;

    Face parent = *in->faces;
    parent.x = EAST;
    Mesh cube = {0};
    mesh_add_box(&cube, &parent, vec3_step(middle, (Vec3){1, 1, 1}, -side / 2),
                 (Vec3[]){{side, 0, 0}, {0, side, 0}, {0, 0, side}});
    Tagger tagger = TAGGER(parent.tags, call->rule, "Top", "Side", "Bottom");
    each_face (face, &cube) {
        Face inward = face_reversed(face);
        inward.tags = tagger_give(&tagger, face->normal.z > 0.5    ? "Top"
                                           : face->normal.z < -0.5 ? "Bottom"
                                                                   : "Side");
        mesh_add(out, &inward);
    }
}

BIND_FUNCTION(material_name)
{
    return val_text(a[0].face->look->material ? a[0].face->look->material : "");
}

BIND_FUNCTION(rgba)
{
    return val_color(color_of_numbers(a[0].number, a[1].number, a[2].number, a[3].number));
}

BIND_FUNCTION(rgba_white)
{
    return val_color(plain_look.color);
}

BIND_FUNCTION(rgba_of_text)
{
    Color color;
    if (!color_parse(a[0].text, &color))
        refuse(FAULT_VALUE, "'%s' is no colour", a[0].text);
    return val_color(color);
}

BIND_FUNCTION(color_r)
{
    return val_float(a[0].color.r);
}

BIND_FUNCTION(color_g)
{
    return val_float(a[0].color.g);
}

BIND_FUNCTION(color_b)
{
    return val_float(a[0].color.b);
}

BIND_FUNCTION(color_a)
{
    return val_float(a[0].color.a);
}

BIND_FUNCTION(mix_colors)
{
    return val_color(color_mix(a[0].color, a[1].color, a[2].number));
}

BIND_FUNCTION(shade)
{
    Color color = a[0].color;
    double factor = a[1].number;
    return val_color(color_of_numbers(color.r * factor, color.g * factor, color.b * factor, color.a));
}
