/* A build tool: prints the SQL declarations of the built-ins, and their rows for the catalogue. */
#include <ctype.h>
#include <stdio.h>

#include "compiler/emit/emit.h"

static bool is_immutable(const Builtin *builtin)
{
    bool plain = builtin->flags & PURE && !kind_is_handle(kind_item(builtin->result)) &&
                 kind_item(builtin->result) < KIND_SAME;
    each_item (parameter, builtin->parameters)
        plain &= kind_item(parameter->kind) < KIND_VECTOR;
    return plain;
}

static const char *declared_parameters(const Builtin *builtin, bool defaults)
{
    Bytes sql = {0};
    if (builtin->role != ROLE_FUNCTION)
        bytes_puts(&sql, builtin->role == ROLE_VERTEX_OP ? ", pg3d_core.face, bigint" : ", pg3d_core.shape");
    each_item (parameter, builtin->parameters) {
        bool rest =
            builtin->variadic && parameter == builtin->parameters.items + builtin->parameters.count - 1;
        bool spread = rest && parameter->kind == KIND_ANY;
        bytes_printf(&sql, ", %s\"%s\" %s", spread ? "VARIADIC " : "", parameter->name,
                     kind_sql(rest && !spread ? parameter->kind | KIND_ARRAY : parameter->kind));
    }
    if (builtin->role != ROLE_FUNCTION)
        bytes_puts(&sql, ", line bigint");
    else if (builtin->flags & (CHANCE | BY_ROW))
        bytes_printf(&sql, ", at_hand pg3d_core.face%s", defaults ? " = NULL" : "");
    return sql.size ? bytes_text(&sql) + 2 : "";
}

static void put_optional(Bytes *sql, const char *text)
{
    bytes_puts(sql, ", ");
    if (text)
        put_sql_text(sql, text);
    else
        bytes_puts(sql, "NULL");
}

static void put_catalogue_rows(Bytes *sql, const Builtin *builtin)
{
    static const char *const roles[] = {"function", "polygon operation", "shape operation",
                                        "vertex operation"};
    const char *parameters = strchr(builtin->signature, '(');
    int length = (int)(builtin->role == ROLE_FUNCTION ? strlen(parameters) : strcspn(parameters, ")") + 1);
    each_item (name, builtin->names) {
        bytes_printf(sql, "INSERT INTO pg3d_core.builtins VALUES (%d", (int)(builtin - builtins()));
        const char *fields[] = {*name,
                                roles[builtin->role],
                                builtin->topic,
                                text_printf("%s%.*s", *name, length, parameters),
                                builtin->summary,
                                builtin->example,
                                builtin->expected};
        for (int i = 0; i < COUNT_OF(fields); i++)
            put_optional(sql, fields[i]);
        bytes_puts(sql, ");\n");
    }
}

int main(void)
{
    Bytes sql = {0};
    arena_switch(arena_create());
    for (const Builtin *builtin = builtins(); builtin < builtins() + BUILTIN_COUNT; builtin++) {
        const char *result =
            builtin->role == ROLE_VERTEX_OP ? kind_sql(KIND_POLYGON) : kind_sql(builtin->result);
        bytes_printf(&sql, "\nCREATE FUNCTION pg3d_core.%s(%s) RETURNS %s\n", builtin->id,
                     declared_parameters(builtin, true), result);
        bytes_printf(&sql, "LANGUAGE c %s PARALLEL SAFE AS 'MODULE_PATHNAME', 'pg3d_builtin_%s';\n",
                     is_immutable(builtin) ? "IMMUTABLE" : "VOLATILE", builtin->id);
        bytes_printf(&sql, "COMMENT ON FUNCTION pg3d_core.%s(%s) IS ", builtin->id,
                     declared_parameters(builtin, false));
        put_sql_text(&sql, builtin->summary);
        bytes_puts(&sql, ";\n");
        if (!(builtin->flags & HIDDEN))
            put_catalogue_rows(&sql, builtin);
    }
    return fputs(bytes_text(&sql), stdout) < 0;
}
