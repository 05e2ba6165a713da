#include "server/runtime/region.h"

#include "server/pg/crs.h"
#include "server/project/parts.h"

static const Mesh *load(const Run *run, const Region *region)
{
    Mesh *mesh = NEW(Mesh);
    crs_load(mesh, region->ewkb.data, region->ewkb.size, run->srid, 0);
    return mesh;
}

Region *region_of_hex(const Run *run, const char *hex)
{
    size_t digits = strlen(hex);
    if (digits % 2 || digits < 10 || strspn(hex, "0123456789abcdefABCDEF") < digits)
        return NULL;
    Region *region = NEW(Region);
    hex_decode(hex, digits, bytes_extend(&region->ewkb, digits / 2));
    if (run->srid != SRID_UNCHOSEN) /* attributes are worked out again once it is chosen */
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

const Prepared *region_prepared(const Run *run, Region *region)
{
    if (region->prepared)
        return region->prepared;
    const Mesh *mesh = region_mesh(run, region);
    Arena *outer = arena_switch(region->home ? region->home : current_arena);
    const Prepared *prepared = planar_prepare(planar_cover(mesh, NULL));
    arena_switch(outer);
    if (region->home && run->srid != SRID_UNCHOSEN)
        region->prepared = prepared;
    return prepared;
}

Region *part_boundary(Run *run, const char *name)
{
    Region *region = dictionary_get(&run->boundaries, name);
    if (!region) {
        Arena *outer = arena_switch(run->arena);
        region = NEW(Region);
        *region =
            (Region){.ewkb = part_content(run->settings.project, MEANS_BOUNDARY, name), .home = run->arena};
        dictionary_set(&run->boundaries, text_printf("%s", name), region);
        arena_switch(outer);
    }
    return region;
}
