/* A primitive's numbers as the XML formats list them, with spaces between. */
#pragma once

#include "formats/scene/batch.h"

/* Decimal places: a tenth of a millimetre, and the like. */
enum { POSITION_PLACES = 4, NORMAL_PLACES = 5, UV_PLACES = 5, COLOR_PLACES = 4, TURN_PLACES = 7 };

typedef enum Listed { LIST_POSITIONS, LIST_NORMALS, LIST_UVS, LIST_COLORS, LISTED_COUNT } Listed;

bool primitive_has(const Primitive *primitive, Listed what);
void list_vertices(Stream *out, const Primitive *primitive, Listed what);

/* `end` follows each triangle or segment. */
void list_indices(Stream *out, const Primitive *primitive, const char *end);

const char *listed_vector(Vec3 vector, int places);

/* Red, green and blue, in sRGB from 0 to 1. */
const char *listed_color(Color color);

/* The axis, then the angle in units of which a radian has `per_radian`. */
const char *listed_rotation(const Placement *placement, double per_radian);
