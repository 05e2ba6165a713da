#include "server/project/parts.h"

#include "compiler/syntax/program.h"
#include "server/pg/postgis.h"
#include "server/pg/query.h"

static const struct {
    const char *noun, *table, *column;
} parts[MEANING_COUNT] = {[MEANS_TEXTURE] = {"texture", "textures", "image"},
                          [MEANS_MODEL] = {"model", "models", "glb"},
                          [MEANS_BOUNDARY] = {"boundary", "boundaries", "geom"}};

/* The project's, then the library's, as (name, content). */
static const char *all_parts(const char *project, Meaning meaning)
{
    const char *own = text_printf("SELECT name, %s AS content, 1 AS rank FROM %s", parts[meaning].column,
                                  qualified_name(project, text_printf("pg3d_%s", parts[meaning].table)));
    return meaning == MEANS_BOUNDARY ? own
                                     : text_printf("%s UNION ALL SELECT name, %s, 2 FROM pg3d_core.%s", own,
                                                   parts[meaning].column, parts[meaning].table);
}

Names part_names(const char *project, Meaning meaning)
{
    Answer answer = query_read(text_printf("SELECT name FROM (%s) parts", all_parts(project, meaning)), NULL);
    return (Names){answer.cells, answer.rows, 0};
}

const char *part_missing_among(const Names *known, const char *project, Meaning meaning, const char *name)
{
    each_item (each, *known)
        if (strcmp(*each, name) == 0)
            return NULL;
    const char *hint = suggestion(name, known);
    return *name ? text_printf("project \"%s\" has no %s \"%s\"%s", project, parts[meaning].noun, name,
                               *hint ? hint : text_printf("; add it with pg3d_set_%s", parts[meaning].noun))
                 : NULL;
}

const char *part_missing(const char *project, Meaning meaning, const char *name)
{
    Names known = part_names(project, meaning);
    return part_missing_among(&known, project, meaning, name);
}

static void take_content(TupleTableSlot *row, void *content)
{
    const bytea *value = DatumGetByteaPP(row->tts_values[0]);
    bytes_reserve(content, 0);
    bytes_put(content, VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value));
}

Bytes part_content(const char *project, Meaning meaning, const char *name)
{
    Bytes content = {0};
    query_stream(
        text_printf("SELECT content::pg_catalog.bytea FROM (%s) parts WHERE name OPERATOR(pg_catalog.=) %s "
                    "AND content IS NOT NULL ORDER BY rank LIMIT 1",
                    all_parts(project, meaning), quote_literal_cstr(name)),
        take_content, &content);
    if (!content.data) {
        const char *missing = part_missing(project, meaning, name);
        raise_error(ERRCODE_UNDEFINED_OBJECT, "%s",
                    missing ? missing : "a texture, model or boundary needs a name");
    }
    return content;
}

Bytes boundary_given(const char *project, const char *boundary)
{
    if (!part_missing(project, MEANS_BOUNDARY, boundary) ||
        (!strchr(boundary, '(') && strspn(boundary, "0123456789ABCDEF") < 18))
        return part_content(project, MEANS_BOUNDARY, boundary);
    Answer hex = query_read(text_printf("SELECT $1::%s.geometry", postgis()->schema), boundary);
    return ewkb_of_hex(answer_at(hex, 0, 0));
}
