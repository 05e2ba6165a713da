/* Compiles rule text with its imports, into the statements that create a rule set's functions. */
#include "server/project/compile.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/array.h"

#include "base/hash.h"
#include "server/project/sql_calls.h"
#include "server/pg/query.h"

enum { FINGERPRINT, SOURCE, FIRST_IMPORT };

typedef struct Importer {
    const char *project; /* NULL if there is only the library */
    Names manifest;
} Importer;

/* SQL_ASCII names no encoding, so it is read as UTF-8. */
static bool other_encoding(void)
{
    return GetDatabaseEncoding() != PG_UTF8 && GetDatabaseEncoding() != PG_SQL_ASCII;
}

/* What is hashed, so that a dump fits a database of any encoding. */
static const char *as_utf8(const char *text)
{
    return other_encoding() ? pg_server_to_any(text, (int)strlen(text), PG_UTF8) : text;
}

const char *manifest_name(const char *name, bool layer)
{
    return text_printf("%s_%016llx", layer ? "layer" : "rules",
                       (unsigned long long)mix_text(0, as_utf8(name)));
}

static const char *request_of(const RuleFile *file)
{
    return text_printf("%s%s", file->library ? "!" : "?", file->name);
}

static void import_from_manifest(const Surroundings *self, RuleFile *file)
{
    const Names *manifest = &((Importer *)self->data)->manifest;
    const char *request = request_of(file);
    for (int i = FIRST_IMPORT; i + 2 < manifest->count; i += 3)
        if (strcmp(manifest->items[i], request) == 0) {
            file->library = strcmp(manifest->items[i + 1], "library") == 0;
            file->text = manifest->items[i + 2];
        }
}

static void import_from_tables(const Surroundings *self, RuleFile *file)
{
    Importer *importer = self->data;
    const char *request = request_of(file);
    import_from_manifest(self, file);
    if (file->text)
        return;
    if (importer->project && !file->library)
        file->text = answer_at(query_read(text_printf("SELECT source FROM %s WHERE name = $1",
                                                      qualified_name(importer->project, "pg3d_rules")),
                                          file->name),
                               0, 0);
    file->library = !file->text;
    if (file->library)
        file->text =
            answer_at(query_read("SELECT source FROM pg3d_core.library WHERE name = $1", file->name), 0, 0);
    if (file->text) {
        seq_push(importer->manifest, request);
        seq_push(importer->manifest, file->library ? "library" : "project");
        seq_push(importer->manifest, file->text);
    }
}

static Program *compile_source(Importer *importer, const char *name, const char *source, bool layer)
{
    seq_push(importer->manifest, "");
    seq_push(importer->manifest, source);
    Surroundings surroundings = {import_from_tables, find_sql_function, importer, other_encoding(), as_utf8};
    return (layer ? compile_layer : compile_rules)(name, source, &surroundings);
}

static const char *fingerprint(const Routines *routines)
{
    uint64 hash = 0;
    each_item (routine, *routines)
        hash = mix_text(mix_text(mix_text(hash, routine->name), routine->types), as_utf8(routine->body));
    return text_printf("%016llx", (unsigned long long)hash);
}

const Program *program_of_manifest(const char *name, bool layer, const Names *manifest)
{
    if (manifest->count < FIRST_IMPORT)
        return NULL;
    Surroundings surroundings = {import_from_manifest, find_sql_function, &(Importer){NULL, *manifest},
                                 other_encoding(), as_utf8};
    Program *program = (layer ? compile_layer : compile_rules)(name, manifest->items[SOURCE], &surroundings);
    if (program->errors)
        return NULL;
    ArenaMark mark = arena_mark(current_arena);
    Routines routines = emit_program(program);
    bool same = strcmp(fingerprint(&routines), manifest->items[FINGERPRINT]) == 0;
    arena_release(current_arena, mark);
    for (int i = FIRST_IMPORT; i + 2 < manifest->count; i += 3)
        if (*manifest->items[i] == '=')
            dictionary_set(
                &program->borrowed, manifest->items[i] + 1,
                COPY(Borrowed,
                     (&(Borrowed){manifest->items[i + 2], text_equal(manifest->items[i + 1], "library")}),
                     1));
    return same ? program : NULL;
}

void raise_compile_errors(const Program *program)
{
    if (program->errors == 0)
        return;
    const Message *first = NULL;
    Bytes detail = {0};
    each_item (message, program->messages) {
        if (!message->error)
            continue;
        if (first)
            bytes_printf(&detail, "\nline %d, column %d: %s", message->at.line, message->column,
                         message->text);
        else
            first = message;
        bytes_printf(&detail, "\n%s", message_excerpt(message));
    }
    error_context_stack = NULL; /* the calls that led here would bury the excerpt */
    if (first)
        ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
                errmsg("%sline %d, column %d: %s",
                       *program->name ? text_printf("\"%s\", ", program->name) : "", first->at.line,
                       first->column, first->text),
                errdetail("%s", bytes_text(&detail)));
}

static const char *create_statement(const char *schema, const Routine *routine, const char *safety)
{
    const char *quote = "$rule$";
    for (unsigned long long hash = mix_text(0, routine->body); strstr(routine->body, quote); hash++)
        quote = text_printf("$rule%llx$", hash);
    return text_printf("CREATE FUNCTION %s(%s) RETURNS %s LANGUAGE plpgsql STABLE PARALLEL %s AS %s%s%s",
                       qualified_name(schema, routine->name), routine->parameters, routine->result, safety,
                       quote, routine->body, quote);
}

static Routine manifest_routine(const char *name, const Names *manifest)
{
    Bytes body = {0};
    bytes_puts(&body,
               "\n-- The source of a rule set or layer, and of what it imports\nBEGIN\n    RETURN ARRAY[");
    each_item (item, *manifest) {
        bytes_puts(&body, item == manifest->items ? "" : ",\n");
        put_sql_text(&body, *item);
    }
    bytes_puts(&body, "];\nEND\n");
    return (Routine){name, "", "", "pg_catalog.text[]", bytes_text(&body)};
}

static Datum text_array(const Names *texts)
{
    Datum *items = NEW_ARRAY(Datum, texts->count);
    for (int i = 0; i < texts->count; i++)
        items[i] = CStringGetTextDatum(texts->items[i]);
    return PointerGetDatum(construct_array(items, texts->count, TEXTOID, -1, false, TYPALIGN_INT));
}

/* As PostgreSQL shows types, without its own schema. */
static const char *as_shown(const char *types)
{
    static const char own[] = "pg_catalog.";
    Bytes shown = {0};
    for (const char *at; (at = strstr(types, own)); types = at + strlen(own))
        bytes_put(&shown, types, at - types);
    bytes_puts(&shown, types);
    return bytes_text(&shown);
}

/*
 * A preview's functions are rolled back with it, and most are the same as the saved rule set's or the
 * library's. Using those spares making and planning them, and PL/pgSQL never frees the plans of a function
 * that is gone. Returns the routines that must still be made.
 */
static Routines borrow_routines(const char *project, const Routines *routines, Names *manifest)
{
    Answer known =
        query_read("SELECT pg_catalog.concat(pg_catalog.pg_get_function_arguments(p.oid), "
                   "pg_catalog.pg_get_function_result(p.oid), "
                   "prosrc), proname, nspname FROM pg_catalog.pg_proc p "
                   "JOIN pg_catalog.pg_namespace n ON n.oid OPERATOR(pg_catalog.=) pronamespace "
                   "WHERE nspname OPERATOR(pg_catalog.=) ANY (ARRAY[$1, '" LIBRARY "']) "
                   "AND prosrc OPERATOR(pg_catalog.^@) E'\\n-- ' AND NOT prosecdef AND proconfig IS NULL "
                   "AND pg_catalog.has_function_privilege(p.oid, 'EXECUTE')",
                   project);
    Dictionary rows = {0};
    for (int row = 0; row < known.rows; row++)
        dictionary_set(&rows, answer_at(known, row, 0), COPY(int, &row, 1));
    Routines own = {0};
    each_item (routine, *routines) {
        const int *row = dictionary_get(&rows, text_printf("%s%s%s", as_shown(routine->parameters),
                                                           as_shown(routine->result), routine->body));
        if (!row) {
            seq_push(own, *routine);
            continue;
        }
        seq_push(*manifest, text_printf("=%s", routine->name));
        seq_push(*manifest, text_equal(answer_at(known, *row, 2), LIBRARY) ? "library" : "project");
        seq_push(*manifest, answer_at(known, *row, 1));
    }
    return own;
}

/* (project, name, source, layer) to (signatures, statements, imports, fingerprint) */
SQL_FUNCTION(pg3d_compile)
{
    const char *schema = text_of_datum(PG_GETARG_DATUM(0)), *name = text_of_datum(PG_GETARG_DATUM(1));
    bool layer = PG_GETARG_BOOL(3);
    Importer importer = {.project = strcmp(schema, LIBRARY) == 0 ? NULL : schema};
    const Program *program = compile_source(&importer, name, text_of_datum(PG_GETARG_DATUM(2)), layer);
    raise_compile_errors(program);

    Routines routines = emit_program(program);
    importer.manifest.items[FINGERPRINT] = fingerprint(&routines);
    if (text_equal(name, text_printf("pg3d_preview_%d", MyProcPid)))
        routines = borrow_routines(schema, &routines, &importer.manifest);
    seq_push(routines, manifest_routine(manifest_name(name, layer), &importer.manifest));
    Names signatures = {0}, statements = {0}, imports = {0};
    each_item (routine, routines) {
        seq_push(signatures, text_printf("%s(%s)", quote_identifier(routine->name), routine->types));
        seq_push(statements, create_statement(schema, routine, program->parallel_unsafe ? "UNSAFE" : "SAFE"));
    }
    for (int i = 1; i < program->files.count; i++)
        seq_push(imports, program->files.items[i]->name);

    TupleDesc description = NULL;
    get_call_result_type(fcinfo, NULL, &description);
    Datum values[] = {text_array(&signatures), text_array(&statements), text_array(&imports),
                      CStringGetTextDatum(importer.manifest.items[FINGERPRINT])};
    return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(description), values, (bool[4]){0}));
}

Program *compile_draft(const char *project, const char *source, bool layer)
{
    if (project)
        query_read("SELECT pg3d_core.require_project($1)", project);
    return compile_source(&(Importer){.project = project}, "", source, layer);
}
