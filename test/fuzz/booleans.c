/* Two extruded outlines, perhaps roofed, moved against each other. A result is valid, and the volumes add up.
 */
#include "harness/outline.h"

#include "geometry/measure.h"
#include "geometry/solid/boolean.h"
#include "geometry/solid/validity.h"
#include "geometry/transform.h"
#include "modelling/faces/extrude.h"
#include "modelling/roofs/roof.h"

static Solid read_solid(Reader *in, size_t size)
{
    const uint8_t *b = (const uint8_t *)reader_take(in, 5);
    const char *bytes = reader_take(in, size);
    Mesh outlines = read_outline(&(Reader){bytes, bytes + size, "outline"}), *mesh = NEW(Mesh);
    Vec3 shift = {number(b[0] % 48), number(b[1] % 48), number(b[2] % 48)};
    if (vec3_length(shift) > 100)
        refuse(FAULT_VALUE, "too far");
    each_face (outline, &outlines) {
        Face face = face_translated(outline, shift);
        Mesh walls = {0};
        extrude(&walls, &face, vec3_scale(face.normal, 1 + b[3] % 8), "R");
        bool roofed = b[4] & 8 && face.form == FORM_POLYGON;
        if (roofed)
            roof_build(mesh, walls.faces, &(Roof){b[4] % (ROOF_VAULT + 1), 45, NAN, 0, NAN, NAN, 15}, "R");
        for (int i = roofed; i < walls.count; i++)
            mesh_add(mesh, &walls.faces[i]);
    }
    return solid_valid(meshes_united(mesh, 1));
}

void fuzz(const char *data, size_t size)
{
    Reader in = {data, data + size, "input"};
    size_t each = size > 12 ? (size - 10) / 2 : 1;
    Solid a = read_solid(&in, each), b = read_solid(&in, each);
    double volumes[3], area = 0;
    /* A part that is thinner than the tolerance may vanish, so the operands' areas count too. */
    for (int i = 0; i < 2; i++)
        each_item (facet, (i ? b : a).facets)
            area += face_area(&facet->face);
    for (BooleanKind kind = BOOLEAN_UNION; kind <= BOOLEAN_INTERSECTION; kind++) {
        Solid result = solid_boolean(&a, &b, kind);
        Mesh mesh = {0};
        solid_mesh(&mesh, &result);
        result = solid_of(&mesh, SNAP);
        REQUIRE(mesh.count == 0 || !solid_check(&result).flaw);
        volumes[kind] = solid_volume(&result);
        area += mesh_area(&mesh);
    }
    double slack = 6 * SNAP * (1 + area);
    REQUIRE(fabs(volumes[BOOLEAN_UNION] - volumes[BOOLEAN_DIFFERENCE] - solid_volume(&b)) < slack);
    REQUIRE(fabs(volumes[BOOLEAN_INTERSECTION] + volumes[BOOLEAN_DIFFERENCE] - solid_volume(&a)) < slack);
}
