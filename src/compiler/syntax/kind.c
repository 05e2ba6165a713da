#include "compiler/syntax/kind.h"

#include <strings.h>

#include "base/bytes.h"

static const struct {
    const char *name, *sql;
} kinds[KIND_COUNT] = {
    [KIND_UNKNOWN] = {"?", NULL},
    [KIND_INTEGER] = {"integer", "bigint"},
    [KIND_FLOAT] = {"float", "double precision"},
    [KIND_BOOLEAN] = {"boolean", "boolean"},
    [KIND_TEXT] = {"text", "pg_catalog.text"},
    [KIND_PIECE] = {"size", "pg_catalog.point"},
    [KIND_COLOR] = {"rgba", "pg3d_core.rgba"},
    [KIND_VECTOR] = {"vector3", "pg3d_core.vector3"},
    [KIND_UV] = {"vectorUV", "pg3d_core.vectoruv"},
    [KIND_SCOPE] = {"scope", "pg3d_core.scope"},
    [KIND_GEOMETRY] = {"geometry", "pg3d_core.region"},
    [KIND_SHAPE] = {"shape", "pg3d_core.shape"},
    [KIND_POLYGON] = {"polygon", "pg3d_core.face"},
    [KIND_VERTEX] = {"vertex", "pg3d_core.vertex"},
    [KIND_RECORD] = {"record", "pg3d_core.source_row"},
    [KIND_ARGUMENTS] = {"arguments", "pg3d_core.arguments"},
    [KIND_SAME] = {"T", "anyelement"},
    [KIND_ANY] = {"any", "\"any\""},
    [KIND_NULL] = {"null", "pg_catalog.text"},
};

const char *kind_name(Kind kind)
{
    return kind & KIND_ARRAY ? text_printf("%s[]", kinds[kind_item(kind)].name) : kinds[kind].name;
}

const char *kind_sql(Kind kind)
{
    if (kind == (KIND_SAME | KIND_ARRAY))
        return "anyarray";
    return kind & KIND_ARRAY ? text_printf("%s[]", kinds[kind_item(kind)].sql) : kinds[kind].sql;
}

Kind kind_named(const char *name)
{
    static const char *const floats[] = {"double", "double precision", "numeric"};
    size_t length = strlen(name);
    if (length > 2 && strcmp(name + length - 2, "[]") == 0) {
        Kind item = name[length - 3] == ']' ? KIND_UNKNOWN : kind_named(text_copy(name, length - 2));
        return item ? item | KIND_ARRAY : KIND_UNKNOWN;
    }
    for (int i = 0; i < COUNT_OF(floats); i++)
        if (strcasecmp(name, floats[i]) == 0)
            return KIND_FLOAT;
    for (Kind kind = KIND_INTEGER; kind < KIND_COUNT; kind++)
        if (strcasecmp(name, kinds[kind].name) == 0)
            return kind;
    return KIND_UNKNOWN;
}
