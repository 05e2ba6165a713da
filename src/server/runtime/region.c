#include "server/runtime/region.h"

#include "server/pg/crs.h"

static const Mesh *load(const Run *run, const Region *region)
{
    Mesh *mesh = NEW(Mesh);
    crs_load(mesh, region->ewkb.data, region->ewkb.size, run->srid, 0);
    return mesh;
}

Region *region_new(const Run *run, Bytes ewkb)
{
    Region *region = NEW(Region);
    region->ewkb = ewkb;
    region->mesh = load(run, region);
    return region;
}

const Mesh *region_mesh(const Run *run, Region *region)
{
    static const Mesh nothing;
    if (run->srid == SRID_UNCHOSEN)
        return &nothing;
    if (!region->mesh) {
        Arena *outer = arena_switch(region->home);
        region->mesh = load(run, region);
        arena_switch(outer);
    }
    return region->mesh;
}

static void destroy_prepared(void *prepared)
{
    GEOSPreparedGeom_destroy_r(geos(), prepared);
}

const GEOSPreparedGeometry *region_prepared(const Run *run, Region *region)
{
    if (region->prepared)
        return region->prepared;
    const Mesh *mesh = region_mesh(run, region);
    Arena *outer = arena_switch(region->home ? region->home : current_arena);
    const GEOSPreparedGeometry *prepared = GEOSPrepare_r(geos(), planar_cover(mesh, NULL));
    if (!prepared)
        refuse(FAULT_MEMORY, "out of memory");
    arena_own((void *)prepared, destroy_prepared);
    arena_switch(outer);
    if (region->home && run->srid != SRID_UNCHOSEN)
        region->prepared = prepared;
    return prepared;
}

bool region_meets(const Run *run, Region *region, const Mesh *mesh)
{
    const GEOSPreparedGeometry *prepared = region_prepared(run, region);
    each_face (face, mesh)
        if (planar_truth(GEOSPreparedIntersects_r(geos(), prepared, planar_of_face(face, NULL))))
            return true;
    return false;
}
