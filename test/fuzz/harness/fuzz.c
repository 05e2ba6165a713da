#include "fuzz.h"

#include "geometry/ewkb.h"
#include "geometry/measure.h"
#include "geometry/pack.h"
#include "geometry/triangulate.h"
#include "geometry/uv.h"

enum { MEMORY_LIMIT = 64 << 20 };

void broken(const char *condition, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
    abort();
}

void use_mesh(const Mesh *mesh)
{
    Bytes packed = {0}, ewkb = {0};
    int srid = 0;
    mesh_scope(mesh);
    mesh_volume(mesh);
    ewkb_write_mesh(&ewkb, mesh, 3857);
    mesh_pack(&packed, mesh, 3857, true);
    REQUIRE(mesh_unpack(packed.data, packed.size, &srid).count == mesh->count && srid == 3857);
    each_face (face, mesh) {
        face_uvs(face);
        Triangles triangles = triangulate(face);
        each_item (triangle, triangles)
            for (int i = 0; i < 3; i++)
                REQUIRE(triangle->corners[i] >= 0 && triangle->corners[i] < face->count);
    }
}

static void run(void *argument)
{
    const Reader *input = argument;
    fuzz(input->at, input->end - input->at);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_create();
    Failure failure;
    arena->limit = MEMORY_LIMIT;
    arena_switch(arena);
    attempt(run, &(Reader){(const char *)data, (const char *)data + size, "input"}, &failure);
    arena_switch(NULL);
    arena_destroy(arena);
    return 0;
}
