/* CityJSON and CityJSONSeq, as pg3d import is given them. Whatever is read must be storable. */
#include "harness/fuzz.h"

#include <stdlib.h>

#include "formats/cityjson/reader.h"
#include "formats/text/span.h"
#include "geometry/pack.h"

static void store(void *argument)
{
    const CityRow *row = argument;
    Bytes packed = {0};
    mesh_pack(&packed, &row->mesh, 0, false);
    mesh_unpack(packed.data, packed.size, &(int){0});
}

static void check_row(const CityRow *row, void *data)
{
    const char *json[] = {row->attributes, row->parts, row->images};
    for (int i = 0; i < COUNT_OF(json); i++)
        if (json[i] && !is_json(json[i]))
            abort();
    Failure failure;
    if (!row->id || (!attempt(store, (void *)row, &failure) && failure.fault == FAULT_CORRUPT))
        abort();
    use_mesh(&row->mesh);
}

void fuzz(const char *data, size_t size)
{
    const char *crs = cityjson_crs(data, size);
    epsg_code(crs ? crs : "");
    cityjson_read(data, size, &(CityReading){(const char *[]){NULL, "all", "1"}[size % 3], NULL, check_row});
}
