/* Bytes as an outline, and as numbers to work on it with. */
#pragma once

#include "fuzz.h"

#include "geometry/planar/load.h"

enum { MOST_POINTS = 60 };

/* Mostly whole quarters, which tie with the outline's whole metres. */
static inline double number(uint8_t byte)
{
    static const double odd[] = {-1e300, -1e9, -30,  -3,    -1,  -0.5, -1e-7,
                                 1e-300, 1e-6, 3e-5, 0.001, 1e4, 1e9,  1e300};
    return byte < COUNT_OF(odd) ? odd[byte] : (byte - COUNT_OF(odd)) / 4.0;
}

/* Two bytes make a point: four bits of each are its place, and others nudge it, lift it or start a ring. */
static inline Mesh read_outline(Reader *in)
{
    uint8_t style = reader_u8(in);
    Vec3 *points = NEW_ARRAY(Vec3, MOST_POINTS), home = style & 1 ? (Vec3){532000, 4555000, 0} : (Vec3){0};
    int *ends = NEW_ARRAY(int, MOST_POINTS);
    Face face = {.points = points, .x = EAST, .form = style % 16 == 15 ? FORM_LINE : FORM_POLYGON};
    for (int start = 0; in->end - in->at >= 2 && face.count < MOST_POINTS;) {
        uint8_t x = reader_u8(in), y = reader_u8(in);
        if (x >> 4 == 15 && face.count - start >= 3 && face.form == FORM_POLYGON)
            ends[face.rings++] = start = face.count;
        Vec3 point = {x & 15, y & 15, style & 2 && style & 4 ? x >> 6 : 0};
        point.x += y >> 7 ? pow(10, -(y >> 4 & 7) - 1) : 0;
        points[face.count++] = vec3_add(home, vec3_rotate(vec3_scale(point, 2), UP, (style >> 4) * 0.4));
    }
    ends[face.rings++] = face.count;
    face.ends = face.rings > 1 ? ends : NULL;
    Mesh mesh = {0};
    if (face.count)
        load_sketch(&mesh, &(Sketch){.mesh = mesh_of(&face), .has_z = true}, 1);
    return mesh;
}

static inline bool in_range(const Mesh *mesh)
{
    each_face (face, mesh)
        for (int i = 0; i < face->count; i++)
            if (!vec3_in_range(face->points[i]))
                return false;
    return true;
}
