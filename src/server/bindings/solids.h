#pragma once

#include "server/bindings/binding.h"

/* After an extrusion of `face` that begins at `first`: if the shape is a solid, keeps it one. */
void grow_from_solid(const Call *call, Mesh *out, int first, const Face *face);
