/* Splitting a wall by what stands against it. */
#pragma once

#include "analysis/sight/sight.h"

/* Tags Hidden what `covers`, rings in the terms of a sight along the face's normal, cover, and the rest
 * Exposed. */
void cut_hidden(Mesh *out, const Face *face, const Sight *sight, const Mesh *covers, const char *rule);
