#include "server/bindings/shaped.h"

#include "server/context/others.h"
#include "server/runtime/derive.h"
#include "server/source/ground.h"

Surface *ground_used(Call *call, const char *table)
{
    if (!*table || call->run->srid == SRID_UNCHOSEN)
        return NULL;
    if (call->row)
        call->row->on_ground = true;
    return ground_named(call->run, table, false);
}

Shaped *shaped_ground(Call *call, const char *table, const char *beds, const char *shores)
{
    CutFacets *known = run_cache(call->run, text_printf("cut facets %s", table), sizeof *known);
    if (!known->arena)
        known->arena = arena_child(call->run->arena);
    Surface *ground = ground_used(call, table);
    Shaped *shaped = NEW(Shaped);
    shaped->beds = others_of(call, beds), shaped->shores = others_of(call, shores);
    shaped->side = waterside_of(ground, &shaped->shores);
    shaped->works = earthworks_of(ground ? &shaped->side.surface : NULL, &shaped->beds, known);
    return shaped;
}
