#include "server/pg/postgis.h"

#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "geometry/ewkb.h"

static bool known;

static void forget(Datum argument, int cache, uint32 hash)
{
    known = false;
}

Oid type_in(Oid namespace, const char *name)
{
    return GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum(name), ObjectIdGetDatum(namespace));
}

static void find_cast(FmgrInfo *cast, Oid from, Oid to, MemoryContext memory)
{
    Oid function = InvalidOid;
    if (find_coercion_pathway(to, from, COERCION_EXPLICIT, &function) != COERCION_PATH_FUNC)
        elog(ERROR, "PostGIS has no cast between geometry and bytea");
    fmgr_info_cxt(function, cast, memory);
}

Postgis *postgis(void)
{
    static Postgis found;
    static MemoryContext memory;
    if (known)
        return &found;
    if (!memory) {
        memory = AllocSetContextCreate(TopMemoryContext, "pg3d PostGIS", ALLOCSET_SMALL_SIZES);
        CacheRegisterSyscacheCallback(NAMESPACEOID, forget, 0); /* dropping pg3d drops its schema */
    }
    /* The extension's own type was bound to PostGIS's geometry when it was created. */
    Oid row = get_typ_typrelid(type_in(get_namespace_oid("pg3d_core", false), "vertices_row"));
    Oid geometry = get_atttype(row, get_attnum(row, "geom"));
    Oid namespace = GetSysCacheOid1(TYPEOID, Anum_pg_type_typnamespace, ObjectIdGetDatum(geometry));
    if (geometry != found.geometry) {
        find_cast(&found.from_bytea, BYTEAOID, geometry, memory);
        find_cast(&found.to_bytea, geometry, BYTEAOID, memory);
    }
    const char *schema = quote_identifier(get_namespace_name(namespace));
    if (!text_equal(schema, found.schema))
        found.schema = MemoryContextStrdup(memory, schema);
    found.namespace = namespace;
    found.geometry = geometry;
    found.geography = type_in(namespace, "geography");
    known = true;
    return &found;
}

Datum geometry_of_ewkb(Bytes *ewkb)
{
    return FunctionCall1(&postgis()->from_bytea, varlena_finish(ewkb));
}

Bytes ewkb_of_geometry(Datum geometry)
{
    bytea *value = DatumGetByteaPP(FunctionCall1(&postgis()->to_bytea, geometry));
    Bytes ewkb = {0};
    bytes_put(&ewkb, VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value));
    pfree(value);
    return ewkb;
}

Bytes ewkb_of_hex(const char *hex)
{
    size_t length = strlen(hex);
    if (length % 2 || strspn(hex, "0123456789ABCDEFabcdef") != length)
        refuse(FAULT_VALUE, "it is not a geometry");
    Bytes ewkb = {0};
    hex_decode(hex, length, bytes_extend(&ewkb, length / 2));
    return ewkb;
}

MemoryContext conversion_memory(void)
{
    enum { KEPT = 32 * 1024 };
    return GenerationContextCreate(CurrentMemoryContext, "pg3d conversion", KEPT, KEPT,
                                   ALLOCSET_DEFAULT_MAXSIZE);
}
