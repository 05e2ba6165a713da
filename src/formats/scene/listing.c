#include "formats/scene/listing.h"

#include "formats/text/spelling.h"

enum { PIECE_BYTES = 32 << 10 };

bool primitive_has(const Primitive *primitive, Listed what)
{
    return what == LIST_NORMALS  ? primitive->form == FORM_POLYGON
           : what == LIST_UVS    ? primitive->material->texture != NULL
           : what == LIST_COLORS ? primitive->colored
                                 : true;
}

static void drain(Stream *out, Bytes *text, size_t least)
{
    if (text->size >= least) {
        stream_put(out, text->data, text->size);
        text->size = 0;
    }
}

void list_vertices(Stream *out, const Primitive *primitive, Listed what)
{
    Bytes text = {0};
    each_vertex (vertex, primitive) {
        const float *xyz = what == LIST_NORMALS ? vertex->normal : vertex->position;
        Color color = vertex->color;
        if (what == LIST_COLORS)
            put_decimals(&text,
                         (double[]){color.r / 255.0, color.g / 255.0, color.b / 255.0, color.a / 255.0}, 4,
                         COLOR_PLACES);
        else if (what == LIST_UVS)
            put_decimals(&text, (double[]){vertex->uv[0][0], vertex->uv[0][1]}, 2, UV_PLACES);
        else
            put_decimals(&text, (double[]){xyz[0], xyz[1], xyz[2]}, 3,
                         what == LIST_NORMALS ? NORMAL_PLACES : POSITION_PLACES);
        drain(out, &text, PIECE_BYTES);
    }
    drain(out, &text, 0);
}

void list_indices(Stream *out, const Primitive *primitive, const char *end)
{
    Bytes text = {0};
    int listed = 0;
    each_index (index, primitive) {
        put_integer(&text, *index);
        bytes_u8(&text, ' ');
        if (++listed % corners_of(primitive) == 0)
            bytes_puts(&text, end);
        drain(out, &text, PIECE_BYTES);
    }
    drain(out, &text, 0);
}

static const char *listed(const double *values, int count, int places)
{
    Bytes text = {0};
    put_decimals(&text, values, count, places);
    text.size--;
    return bytes_text(&text);
}

const char *listed_vector(Vec3 vector, int places)
{
    return listed((double[]){vector.x, vector.y, vector.z}, 3, places);
}

const char *listed_color(Color color)
{
    return listed((double[]){color.r / 255.0, color.g / 255.0, color.b / 255.0}, 3, COLOR_PLACES);
}

const char *listed_rotation(const Placement *placement, double per_radian)
{
    Vec3 scaled = vec3_of_floats(placement->rotation), axis = vec3_unit(scaled, (Vec3){0, 1, 0});
    double angle = 2 * atan2(vec3_length(scaled), placement->rotation[3]);
    return listed((double[]){axis.x, axis.y, axis.z, angle * per_radian}, 4, TURN_PLACES);
}
