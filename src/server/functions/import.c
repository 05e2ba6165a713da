/* pg3d_read_cityjson. sql/sources/import.sql makes a table of its rows. */
#include "server/pg/module.h"

#include "mb/pg_wchar.h"
#include "utils/jsonb.h"
#include "utils/memutils.h"
#include "utils/tuplestore.h"

#include "formats/cityjson/reader.h"
#include "geometry/ewkb.h"
#include "server/pg/arguments.h"
#include "server/pg/crs.h"
#include "server/pg/mesh_type.h"
#include "server/pg/postgis.h"

enum { ARG_CONTENT, ARG_SRID, ARG_LOD, ARG_FOLDER };

typedef struct Import {
    ReturnSetInfo *rows;
    MemoryContext memory; /* reset after each row */
    int srid;
} Import;

static void return_row(const CityRow *row, void *data)
{
    enum { FIRST_JSON = 4, TEXTS = 7 };
    const Import *import = data;
    MemoryContext outer = MemoryContextSwitchTo(import->memory);
    const char *texts[TEXTS] = {row->id,         row->type,  row->lod,   row->problem,
                                row->attributes, row->parts, row->images};
    Datum values[TEXTS + 2] = {0};
    bool nulls[TEXTS + 2] = {[TEXTS] = row->mesh.count == 0, [TEXTS + 1] = row->mesh.count == 0};
    for (int i = 0; i < TEXTS; i++) {
        nulls[i] = !texts[i];
        const char *text = texts[i] ? pg_any_to_server(texts[i], (int)strlen(texts[i]), PG_UTF8) : NULL;
        if (text)
            values[i] = i < FIRST_JSON ? CStringGetTextDatum(text)
                                       : DirectFunctionCall1(jsonb_in, CStringGetDatum(text));
    }
    if (row->mesh.count) {
        Bytes ewkb = varlena_begin();
        Mesh surfaces = mesh_surfaces(&row->mesh);
        ewkb_write_mesh(&ewkb, surfaces.count ? &surfaces : &row->mesh, import->srid);
        values[TEXTS] = mesh_from_utf8(datum_of_mesh(&row->mesh, import->srid, false));
        values[TEXTS + 1] = geometry_of_ewkb(&ewkb);
    }
    MemoryContextSwitchTo(outer);
    tuplestore_putvalues(import->rows->setResult, import->rows->setDesc, values, nulls);
    MemoryContextReset(import->memory);
}

static int srid_of(FunctionCallInfo fcinfo, const bytea *content)
{
    const char *named =
        PG_ARGISNULL(ARG_SRID) ? cityjson_crs(VARDATA_ANY(content), VARSIZE_ANY_EXHDR(content)) : NULL;
    int srid = named ? epsg_code(named) : optional_integer(fcinfo, ARG_SRID, 0);
    if (named && *named && !srid)
        raise_with_hint(ERRCODE_INVALID_PARAMETER_VALUE, "Name its SRID with srid => N.",
                        "the file's reference system \"%s\" has no EPSG code",
                        pg_any_to_server(named, (int)strlen(named), PG_UTF8));
    return crs_of(srid)->srid;
}

SQL_FUNCTION(pg3d_cityjson_srid)
{
    PG_RETURN_INT32(srid_of(fcinfo, DatumGetByteaPP(required_argument(fcinfo, ARG_CONTENT, "content"))));
}

SQL_FUNCTION(pg3d_read_cityjson)
{
    const bytea *content = DatumGetByteaPP(required_argument(fcinfo, ARG_CONTENT, "content"));
    Import import = {begin_rows(fcinfo), conversion_memory(), srid_of(fcinfo, content)};
    cityjson_read(VARDATA_ANY(content), VARSIZE_ANY_EXHDR(content),
                  &(CityReading){optional_text_argument(fcinfo, ARG_LOD),
                                 optional_text_argument(fcinfo, ARG_FOLDER), return_row, &import});
    return 0;
}
