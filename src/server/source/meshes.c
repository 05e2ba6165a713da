#include "server/source/meshes.h"

#include "geometry/pack.h"
#include "server/pg/crs.h"
#include "server/project/parts.h"

/* A generation's geometry shows the polygons, and that of an import without any its lines and points. */
static bool shows(const Mesh *geometry, const Mesh *faces)
{
    if (geometry->count != faces->count)
        return false;
    for (int i = 0; i < faces->count; i++) {
        Bounds a = face_bounds(&geometry->faces[i]), b = face_bounds(&faces->faces[i]);
        if (vec3_distance(a.low, b.low) > EPSILON || vec3_distance(a.high, b.high) > EPSILON)
            return false;
    }
    return true;
}

static bool has_image(Run *run, const char *name)
{
    struct Images {
        bool read;
        Dictionary names;
    } *images = run_cache(run, "textures of meshes", sizeof *images);
    if (!images->read) {
        Arena *outer = arena_switch(run->arena);
        Names names = part_names(run->settings.project, MEANS_TEXTURE);
        each_item (known, names)
            dictionary_set(&images->names, *known, images);
        arena_switch(outer);
        images->read = true;
    }
    if (dictionary_get(&images->names, name))
        return true;
    run_warn(run, "the source's meshes have textures that the project lacks, and those were left out; "
                  "pg3d import --project loads a city model's");
    return false;
}

/* Or else no export could be made of them. */
static void drop_missing_images(Run *run, const Mesh *mesh)
{
    each_face_from (face, mesh, 0) {
        Look *look = (Look *)face->look; /* the mesh's own, unless it has no images */
        if (look->texture && !has_image(run, look->texture))
            look->texture = NULL;
        for (MapKind kind = 0; kind < MAP_KINDS; kind++)
            if (look->maps[kind] && !has_image(run, look->maps[kind]))
                look->maps[kind] = NULL;
        if (face->original)
            drop_missing_images(run, &face->original->mesh);
    }
}

bool row_load_mesh(Run *run, Row *row)
{
    const Source *source = row->source;
    Field packed = source->mesh ? row->fields[source->mesh->slot] : (Field){0};
    if (!packed.data)
        return false;
    int srid = 0;
    Mesh mesh = mesh_unpack(packed.data, packed.size, &srid), surfaces = mesh_surfaces(&mesh);
    Mesh geometry = ewkb_read(row->geometry.data, row->geometry.size, 1).mesh;
    if (!shows(&geometry, &surfaces) && !shows(&geometry, &mesh)) {
        run_warn(run, "the geometry of some rows is not what their mesh shows, so they were loaded without "
                      "looks or meaning");
        return false;
    }
    srid = ewkb_srid(row->geometry.data, row->geometry.size); /* ST_SetSRID may have corrected it */
    if (run->srid == 0 && crs_of(srid)->metres_per_unit != 1)
        return false;
    each_face (face, &mesh)
        crs_transform((Vec3 *)face->points, face->count, srid, run->srid);
    load_stored(&mesh, source->metres_per_z ? source->metres_per_z : crs_of(srid)->metres_per_z);
    drop_missing_images(run, &mesh);
    row->mesh = mesh;
    return true;
}
