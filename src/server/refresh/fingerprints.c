#include "server/refresh/fingerprints.h"

#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_proc.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "base/hash.h"
#include "server/pg/postgis.h"
#include "server/pg/query.h"

typedef SEQ(Oid) Relations;

typedef struct Digest {
    uint64 sum; /* so that the order of rows does not count */
    bool fetch;
} Digest;

static uint64 mix_value(uint64 hash, Datum value, const FormData_pg_attribute *column, bool fetch)
{
    if (column->attbyval)
        return mix_bytes(hash, &value, column->attlen);
    const struct varlena *stored = (const struct varlena *)DatumGetPointer(value);
    if (column->attlen != -1)
        return mix_bytes(hash, stored, column->attlen > 0 ? column->attlen : strlen((const char *)stored));
    if (fetch || (VARATT_IS_EXTERNAL(stored) && !VARATT_IS_EXTERNAL_ONDISK(stored)))
        stored = PG_DETOAST_DATUM_PACKED(value);
    return mix_bytes(hash, VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored));
}

static void digest_row(TupleTableSlot *row, void *data)
{
    Digest *digest = data;
    uint64 hash = 0;
    for (int i = 0; i < row->tts_nvalid; i++)
        hash = row->tts_isnull[i] ? mix(hash, 0)
                                  : mix_value(hash, row->tts_values[i],
                                              TupleDescAttr(row->tts_tupleDescriptor, i), digest->fetch);
    digest->sum += hash;
}

/* Unless `fetch`, a TOASTed value counts by its pointer, which is new whenever the value is. */
static uint64 digest_of(const char *sql, bool fetch)
{
    Digest digest = {0, fetch};
    query_stream(sql, digest_row, &digest);
    return digest.sum;
}

static uint64 of_rules(const Run *run)
{
    Answer version = query_read("SELECT pg3d_core.release()", NULL);
    uint64 hash = mix_text(0, answer_at(version, 0, 0));
    each_item (grammar, run->grammars) {
        hash = mix_text(hash, (*grammar)->program->name);
        each_item (file, (*grammar)->program->files)
            hash = mix_text(hash, (*file)->text);
    }
    return hash;
}

static uint64 of_functions(const Run *run)
{
    uint64 hash = 0;
    each_item (grammar, run->grammars)
        each_item (call, (*grammar)->program->sql_calls) {
            Answer definition =
                query_read("SELECT pg3d_core.definitions($1::oid)", text_printf("%u", (*call)->sql->oid));
            hash = mix_text(hash, answer_at(definition, 0, 0) ? answer_at(definition, 0, 0) : "");
        }
    return hash;
}

/* The caller may be allowed only some of its columns, or none if no rule comes to read it. */
static uint64 of_table(Oid relation)
{
    Answer readable = query_read(
        "SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute "
        "WHERE attrelid = $1::oid AND attnum > 0 AND has_column_privilege(attrelid, attnum, 'SELECT')",
        text_printf("%u", relation));
    const char *columns = answer_at(readable, 0, 0);
    return columns ? digest_of(text_printf("SELECT %s FROM %s", columns, relation_sql(relation)), false) : 0;
}

/* For each of the rules' SQL functions, what it may read: a row for each table, and a NULL if there may be
 * more. */
static Names tables_read(const Run *run)
{
    Names tables = {0};
    each_item (grammar, run->grammars)
        each_item (call, (*grammar)->program->sql_calls) {
            Answer read = query_read("SELECT pg3d_core.tables_read($1::oid)::oid",
                                     text_printf("%u", (*call)->sql->oid));
            for (int i = 0; i < read.rows; i++) {
                bool known = false;
                each_item (table, tables)
                    known |= text_equal(*table, read.cells[i]);
                if (!known)
                    seq_push(tables, read.cells[i]);
            }
        }
    return tables;
}

static uint64 of_tables_read(const Run *run)
{
    uint64 hash = 0;
    Names tables = tables_read(run);
    each_item (table, tables)
        hash += *table ? of_table(atooid(*table)) : 0;
    return hash;
}

static uint64 of_columns(const Run *run)
{
    uint64 hash = 0;
    each_item (layer, run->layers) {
        hash = mix_text(mix_text(hash, layer->source->key), layer->source->geometry);
        each_item (column, layer->source->columns)
            if (column->slot >= 0)
                hash = mix(mix_text(hash, column->name), column->use);
    }
    return hash;
}

static void add_relation(Relations *relations, Oid relation)
{
    each_item (known, *relations)
        if (*known == relation)
            return;
    if (relation)
        seq_push(*relations, relation);
}

static Relations ground_tables(const Run *run)
{
    Relations relations = {0};
    each_item (grammar, run->grammars)
        each_item (term, (*grammar)->program->references[MEANS_TABLE]) {
            const Val *name = grammar_constant(*grammar, *term);
            if (name && !name->null && *name->text) {
                add_relation(&relations, relation_find(name->text, NULL));
                add_relation(&relations, relation_find(name->text, run->settings.project));
            }
        }
    return relations;
}

static uint64 of_ground(const Run *run)
{
    uint64 hash = 0;
    Relations relations = ground_tables(run);
    each_item (relation, relations)
        hash = mix(hash, of_table(*relation));
    return hash;
}

/* Those of the project that the rules name, or all if they compute a name. */
static uint64 of_parts(const Run *run, Meaning meaning, const char *table)
{
    Bytes filter = {0};
    bool computed = false;
    each_item (grammar, run->grammars)
        each_item (term, (*grammar)->program->references[meaning]) {
            const Val *name = grammar_constant(*grammar, *term);
            computed |= !name;
            if (name && !name->null)
                bytes_printf(&filter, " OR name OPERATOR(pg_catalog.=) %s", quote_literal_cstr(name->text));
        }
    if (!computed && filter.size == 0)
        return 0;
    return digest_of(text_printf("SELECT * FROM %s WHERE %s%s", qualified_name(run->settings.project, table),
                                 computed ? "true" : "false", bytes_text(&filter)),
                     !computed);
}

static uint64 of_textures(const Run *run)
{
    return of_parts(run, MEANS_TEXTURE, "pg3d_textures");
}

static uint64 of_models(const Run *run)
{
    return of_parts(run, MEANS_MODEL, "pg3d_models");
}

static uint64 of_boundaries(const Run *run)
{
    uint64 hash = of_parts(run, MEANS_BOUNDARY, "pg3d_boundaries");
    return run->boundary ? mix_bytes(hash, run->boundary->ewkb.data, run->boundary->ewkb.size) : hash;
}

static const struct {
    const char *name, *change;
    uint64 (*take)(const Run *run);
    bool quick;
} prints[] = {{"rules", "the rules changed", of_rules, true},
              {"functions", "an SQL function that the rules call changed", of_functions, true},
              {"columns", "a source's columns changed", of_columns, true},
              {"boundaries", "a boundary changed", of_boundaries, true},
              {"textures", "a texture changed", of_textures, false},
              {"models", "a model changed", of_models, false},
              {"ground", "the ground changed", of_ground, false},
              {"tables", "a table that an SQL function of the rules reads changed", of_tables_read, false}};

static const char *hex(uint64 hash)
{
    return text_printf("%llx", (unsigned long long)hash);
}

static const char *source_names(const Run *run)
{
    Bytes names = {0};
    each_item (layer, run->layers)
        bytes_printf(&names, "%s%s", names.size ? ", " : "", layer->source->name);
    return bytes_text(&names);
}

static const char *ground_names(const Run *run)
{
    Bytes names = {0};
    Relations relations = ground_tables(run);
    each_item (relation, relations)
        bytes_printf(&names, "%s%s", names.size ? ", " : "", relation_sql(*relation));
    return bytes_text(&names);
}

/* Temporary tables come last unless the run reads one, so that a later caller's cannot stand in. */
static const char *search_path(const Run *run)
{
    Relations relations = ground_tables(run);
    each_item (layer, run->layers)
        add_relation(&relations, layer->source->relation);
    bool temporary = false;
    each_item (relation, relations)
        temporary |= get_rel_persistence(*relation) == RELPERSISTENCE_TEMP;
    Bytes path = {0};
    bytes_puts(&path, temporary ? "pg_temp, " : "");
    ListCell *cell;
    foreach (cell, fetch_search_path(false))
        if (!isTempNamespace(lfirst_oid(cell)) && get_namespace_name(lfirst_oid(cell)))
            bytes_printf(&path, "%s, ", quote_identifier(get_namespace_name(lfirst_oid(cell))));
    bytes_puts(&path, "pg_temp");
    return bytes_text(&path);
}

JsonMembers fingerprints_tables_json(const Job *job)
{
    JsonMembers all = {0};
    seq_push(all, (JsonMember){"search_path", json_from_text(search_path(job->run))});
    seq_push(all, (JsonMember){"source_tables", json_from_text(source_names(job->run))});
    seq_push(all, (JsonMember){"ground_tables", json_from_text(ground_names(job->run))});
    return all;
}

JsonMembers fingerprints_json(const Job *job)
{
    JsonMembers all = fingerprints_tables_json(job);
    for (int i = 0; i < COUNT_OF(prints); i++)
        seq_push(all, (JsonMember){prints[i].name, json_from_text(hex(prints[i].take(job->run)))});
    return all;
}

static void require_same_tables(const char *earlier, const char *now)
{
    if (earlier && *earlier && strcmp(earlier, now) != 0)
        raise_with_hint(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                        "If that is meant, generate it again with replace => true.",
                        "the generation was made from %s, but its rules now find %s", earlier,
                        *now ? now : "no such table");
}

const char *fingerprints_change(const Job *job, Jsonb *state, bool quickly)
{
    for (int i = 0; i < COUNT_OF(prints); i++) {
        if ((prints[i].quick || !quickly) &&
            !text_equal(json_member_text(state, prints[i].name), hex(prints[i].take(job->run))))
            return prints[i].change;
        if (prints[i].take == of_functions) { /* the rules are the same, so they name the same tables */
            require_same_tables(json_member_text(state, "source_tables"), source_names(job->run));
            require_same_tables(json_member_text(state, "ground_tables"), ground_names(job->run));
        }
    }
    return NULL;
}

const char *fingerprints_of_rules(const Run *run)
{
    return hex(of_rules(run));
}

bool fingerprints_have_tables(const Run *run)
{
    return tables_read(run).count > 0;
}

const char *fingerprints_unseen(const Run *run)
{
    Names tables = tables_read(run);
    each_item (table, tables)
        if (!*table)
            return "an SQL function of the rules may read tables that it does not name";
    each_item (grammar, run->grammars)
        each_item (term, (*grammar)->program->references[MEANS_TABLE])
            if (!grammar_constant(*grammar, *term))
                return text_printf("line %d of \"%s\" computes the name of its ground", (*term)->at.line,
                                   (*term)->at.file->name);
    return NULL;
}

const char *fingerprints_unknown(const Run *run)
{
    each_item (grammar, run->grammars)
        each_item (call, (*grammar)->program->sql_calls)
            if (func_volatile((*call)->sql->oid) != PROVOLATILE_IMMUTABLE)
                return text_printf("the rules call %s, which is not IMMUTABLE", (*call)->sql->name);
    return fingerprints_unseen(run);
}

static const char *hashed_with(const char *seed, const char *value)
{
    return text_printf("pg_catalog.hashint8extended(pg_catalog.hash_array_extended(ARRAY[%s], 0), %s)", value,
                       seed);
}

/* In its own type where that can be hashed, since a foreign server is not sent a cast to text. */
static const char *hashable(const Source *source, const char *column)
{
    Oid type = get_atttype(source->relation, get_attnum(source->relation, column));
    return text_printf("t.%s%s", quote_identifier(column),
                       lookup_type_cache(type, TYPECACHE_HASH_EXTENDED_PROC)->hash_extended_proc &&
                               get_array_type(type)
                           ? ""
                           : "::pg_catalog.text");
}

/* One aggregate, so that the rows of a foreign table need not travel. */
const char *fingerprints_of_rows(const Run *run)
{
    uint64 hash = 0;
    each_item (layer, run->layers) {
        const Source *source = layer->source;
        const char *row = text_printf("CASE WHEN %2$s IS NULL THEN 0 ELSE %1$s.geometry_hash(%2$s) END",
                                      postgis()->schema, source->geometry);
        row = hashed_with(row, source->key_column ? hashable(source, source->key_column) : source->key);
        each_item (column, source->columns)
            if (column->slot >= 0)
                row = hashed_with(row, hashable(source, column->name));
        hash = mix(hash, digest_of(text_printf("SELECT pg_catalog.count(*), pg_catalog.sum(%s) FROM %s t",
                                               row, source->squares ? source->squares : source->name),
                                   true));
    }
    return hex(hash);
}
