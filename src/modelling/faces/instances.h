/* Instances of what rules have built. */
#pragma once

#include "geometry/mesh.h"

/*
 * Replaces the polygons of each operand with one instance. Operands that are alike within their scopes share
 * an original, whose name starts with `rule`. Other faces pass through.
 */
void make_instances(Mesh *out, const Mesh *in, const char *rule);
