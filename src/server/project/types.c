#include "server/project/types.h"

#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "server/pg/postgis.h"

Oid type_of_kind(Kind kind)
{
    static const Oid plain[KIND_COUNT] = {[KIND_INTEGER] = INT8OID,
                                          [KIND_FLOAT] = FLOAT8OID,
                                          [KIND_BOOLEAN] = BOOLOID,
                                          [KIND_TEXT] = TEXTOID,
                                          [KIND_PIECE] = POINTOID};
    if (kind & KIND_ARRAY)
        return get_array_type(type_of_kind(kind_item(kind)));
    return plain[kind]
               ? plain[kind]
               : type_in(get_namespace_oid("pg3d_core", false), kind_sql(kind) + strlen("pg3d_core."));
}

Kind kind_of_type(Oid type)
{
    Oid item = get_element_type(type);
    for (Kind kind = KIND_INTEGER; kind <= KIND_ARGUMENTS; kind++)
        if (type_of_kind(kind) == (item ? item : type))
            return item ? kind | KIND_ARRAY : kind;
    return KIND_UNKNOWN;
}
