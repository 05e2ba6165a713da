/* Instances and simple solids, each filling a box. */
#pragma once

#include "geometry/mesh.h"

enum { MAX_SIDES = 360 };

typedef enum Primitive { PRIMITIVE_BOX, PRIMITIVE_CYLINDER, PRIMITIVE_CONE, PRIMITIVE_SPHERE } Primitive;

/*
 * An upright box of that size whose x is the face's. It stands on the middle of a point, line, floor or roof,
 * hangs from a ceiling, and has its back to a wall, from the wall's foot. Where a rule chose the
 * scope's axes, up is their z.
 */
Scope box_on_face(const Face *face, Vec3 size);

/* `wanted`, with each 0 replaced so that it keeps `natural`'s proportion to the others. */
Vec3 size_in_proportion(Vec3 wanted, Vec3 natural);

/* Whether the mesh's polygons enclose a volume. */
bool mesh_is_solid(const Mesh *mesh);

/* An instance of `model` in the box. It inherits all but `parent`'s look. */
void add_instance(Mesh *out, const Face *parent, const Scope *box, const char *model);

/* A closed solid tagged Top, Side and Bottom. Round ones have so many sides, and smooth normals. */
void add_primitive(Mesh *out, const Face *parent, const Scope *box, Primitive primitive, int64_t sides,
                   const char *rule);
