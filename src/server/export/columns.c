/* Columns that users have added to a generation's shapes. They belong to surfaces, and not to source rows. */
#include "server/export/export.h"

#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "server/pg/mesh_type.h"
#include "server/pg/query.h"

/* Rows of name and type. */
static Answer added_columns(const Level *level)
{
    return query_read(
        "SELECT attname, atttypid FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 AND NOT "
        "attisdropped "
        "AND attname NOT IN (SELECT name FROM pg3d_core.columns_of('pg3d_core.shapes_row')) ORDER BY attnum",
        level->shapes);
}

/* -1 if there is none. */
static int column_named(Answer columns, const char *name)
{
    for (int row = 0; row < columns.rows; row++)
        if (text_equal(answer_at(columns, row, 0), name))
            return row;
    return -1;
}

const Names *columns_choose(Export *export, const Names *attributes, bool by_default)
{
    const Level *level = export->levels.items;
    Answer columns = added_columns(level);
    Jsonb *arguments = json_object_member(level->record, "arguments");
    if (!attributes) {
        for (int row = 0; by_default && arguments && json_member(arguments, "painted") && row < columns.rows;
             row++)
            seq_push(export->columns, answer_at(columns, row, 0));
        return NULL;
    }
    Names *others = NEW(Names);
    bool all = false;
    each_item (name, *attributes) {
        seq_push(*(column_named(columns, *name) < 0 ? others : &export->columns), *name);
        all |= strcmp(*name, "*") == 0;
    }
    if (all && by_default)
        export->columns.count = 0;
    for (int row = 0; all && by_default && row < columns.rows; row++)
        seq_push(export->columns, answer_at(columns, row, 0));
    return others;
}

/* (mesh, values): with the members of a JSON object as its faces' reported values */
SQL_FUNCTION(pg3d_with_values)
{
    int srid = 0;
    Mesh mesh = mesh_of_datum(PG_GETARG_DATUM(0), &srid);
    JsonbIterator *members = JsonbIteratorInit(&PG_GETARG_JSONB_P(1)->root);
    JsonbValue key, value;
    while (json_next_member(&members, &key, &value)) {
        Fact fact = {.name = json_text(&key), .text = json_text(&value)};
        fact.kind = value.type == jbvNumeric ? FACT_NUMBER : value.type == jbvString ? FACT_TEXT : FACT_JSON;
        if (fact.kind == FACT_NUMBER)
            fact.number = json_number(&value), fact.text = NULL;
        for (Face *face = mesh.faces; value.type != jbvNull && face < mesh.faces + mesh.count; face++) {
            Semantics *meaning = face_edit_meaning(face);
            meaning->facts = facts_with(meaning->facts, fact);
        }
    }
    return datumCopy(datum_of_mesh(&mesh, srid, true), false, -1);
}

/* A city model's surfaces have attributes of their own, so the shapes are read with the values in their
 * meshes. */
static void give_to_surfaces(const Export *export, Level *level)
{
    Bytes chosen = {0};
    each_item (name, export->columns)
        bytes_printf(&chosen, "%ss.%s", chosen.size ? ", " : "", quote_identifier(*name));
    Answer others = query_read("SELECT string_agg('s.' || name, ', ') FROM "
                               "pg3d_core.columns_of('pg3d_core.shapes_row') WHERE name <> 'mesh'",
                               NULL);
    level->shapes = text_printf("(SELECT %s, pg3d_core.with_values(s.mesh, (SELECT pg_catalog.to_jsonb(v.*) "
                                "FROM (SELECT %s) v)) AS mesh FROM %s s)",
                                answer_at(others, 0, 0), bytes_text(&chosen), level->shapes);
}

void columns_prepare(Export *export)
{
    if (export->columns.count && export->identify != IDENTIFY_SHAPE) {
        give_to_surfaces(export, export->levels.items);
        return;
    }
    each_item (level, export->levels) {
        Answer columns = export->columns.count ? added_columns(level) : (Answer){0};
        Bytes values = {0};
        each_item (name, export->columns) {
            int row = column_named(columns, *name);
            bytes_printf(&values, ", %s" TEXT,
                         row < 0 ? "NULL" : text_printf("u.%s", quote_identifier(*name)));
            if (level == export->levels.items)
                seq_push(export->scene.fields,
                         (Property){text_printf("%s", utf8_of(*name)),
                                    property_type_of(getBaseType(atooid(answer_at(columns, row, 1)))), true});
        }
        level->columns = values.size ? bytes_text(&values) : NULL;
    }
}
