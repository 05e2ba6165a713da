/* PostGIS, wherever it is installed. Geometry crosses as EWKB, through its casts to and from bytea. */
#pragma once

#include "server/pg/module.h"
#include "server/pg/serialized.h"

#include "geometry/mesh.h"

typedef struct Postgis {
    const char *schema; /* quoted */
    Oid namespace, geometry, geography;
    FmgrInfo from_bytea, to_bytea;
} Postgis;

/* Good until the next call. */
Postgis *postgis(void);

/* The OID of a type, or InvalidOid. */
Oid type_in(Oid namespace, const char *name);

/* Geometry in palloc'd memory, of EWKB that was appended to varlena_begin(). */
Datum geometry_of_ewkb(Bytes *ewkb);

/* In the current arena. */
Bytes ewkb_of_geometry(Datum geometry);

/* Of geometry's text form, which is hexadecimal EWKB. Refuses anything else. */
Bytes ewkb_of_hex(const char *hex);

/* A context for the many small allocations of those conversions, to be reset after each shape. */
MemoryContext conversion_memory(void);
