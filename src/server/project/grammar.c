/* Programs are cached for the life of the process, each in an arena of its own, until their manifest changes.
 */
#include "server/project/grammar.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "common/string.h"
#include "storage/lock.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/inval.h"
#include "utils/syscache.h"

#include "base/hash.h"
#include "server/project/types.h"
#include "server/pg/query.h"

enum { CACHED_PROGRAMS = 32 };

typedef struct Cached {
    Oid manifest;
    TransactionId xmin;
    ItemPointerData place;
    Arena *arena;
    const Program *program;
    int users;
} Cached;

static Cached cache[CACHED_PROGRAMS];

/* An advisory lock that no SQL function of PostgreSQL's can take. */
static void lock_rules(Oid schema, const char *manifest, LOCKMODE mode)
{
    LOCKTAG tag;
    SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, schema, (uint32)mix_text(0, manifest), 0x3d);
    if (LockAcquire(&tag, mode, false, false) == LOCKACQUIRE_OK)
        AcceptInvalidationMessages();
}

SQL_FUNCTION(pg3d_lock_rules)
{
    Oid schema = LookupCreationNamespace(text_of_datum(PG_GETARG_DATUM(0)));
    lock_rules(schema, manifest_name(text_of_datum(PG_GETARG_DATUM(1)), PG_GETARG_BOOL(2)), ExclusiveLock);
    PG_RETURN_VOID();
}

/* Checks what C will rely on, since the schema's owner can replace any function in it. */
static bool find_function(FmgrInfo *function, Oid schema, const char *name, const Oid *types, int count,
                          Oid result, Cached *version)
{
    HeapTuple tuple =
        SearchSysCache3(PROCNAMEARGSNSP, CStringGetDatum(name), PointerGetDatum(buildoidvector(types, count)),
                        ObjectIdGetDatum(schema));
    if (!tuple)
        return false;
    Form_pg_proc form = (Form_pg_proc)GETSTRUCT(tuple);
    Oid oid = form->oid;
    bool sound =
        form->prokind == PROKIND_FUNCTION && !form->proretset && (!result || form->prorettype == result);
    if (version)
        *version = (Cached){
            .manifest = oid, .xmin = HeapTupleHeaderGetRawXmin(tuple->t_data), .place = tuple->t_self};
    ReleaseSysCache(tuple);
    if (!DatumGetBool(DirectFunctionCall2(has_function_privilege_id, ObjectIdGetDatum(oid),
                                          CStringGetTextDatum("EXECUTE"))))
        aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_FUNCTION, name);
    fmgr_info(oid, function);
    return sound;
}

static Names read_manifest(FmgrInfo *function)
{
    Datum *items = NULL;
    Names manifest = {0};
    int count = 0;
    deconstruct_array(DatumGetArrayTypeP(FunctionCall0Coll(function, InvalidOid)), TEXTOID, -1, false,
                      TYPALIGN_INT, &items, NULL, &count);
    for (int i = 0; i < count; i++)
        seq_push(manifest, text_of_datum(items[i]));
    return manifest;
}

static void release_program(void *entry)
{
    ((Cached *)entry)->users--;
}

static Cached *free_entry(void)
{
    static int next;
    for (int i = 0; i < CACHED_PROGRAMS; i++) {
        Cached *entry = &cache[next++ % CACHED_PROGRAMS];
        next %= CACHED_PROGRAMS;
        if (entry->users == 0) {
            if (entry->arena)
                arena_destroy(entry->arena);
            *entry = (Cached){0};
            return entry;
        }
    }
    return NULL;
}

static const Program *load_program(FmgrInfo *function, Cached version, const char *name, bool layer)
{
    Cached *entry = NULL;
    for (int i = 0; i < CACHED_PROGRAMS; i++)
        if (cache[i].program && cache[i].manifest == version.manifest && cache[i].xmin == version.xmin &&
            ItemPointerEquals(&cache[i].place, &version.place) && !cache[i].program->calls_sql)
            entry = &cache[i];
    if (!entry && (entry = free_entry())) {
        *entry = version;
        entry->arena = arena_create();
    }
    if (entry) {
        entry->users++;
        arena_own(entry, release_program);
        if (entry->program)
            return entry->program;
    }
    Arena *outer = arena_switch(entry ? entry->arena : current_arena);
    Names manifest = read_manifest(function);
    const Program *program = program_of_manifest(text_printf("%s", name), layer, &manifest);
    arena_switch(outer);
    if (entry)
        entry->program = program;
    return program;
}

/* Release 0.1.0 hashed a name in its database's encoding, so the manifest may be under another. */
static bool is_stored(const char *project, const char *name, bool layer)
{
    return !pg_is_ascii(name) &&
           query_read(text_printf("SELECT FROM %s WHERE name = $1",
                                  qualified_name(project, layer ? "pg3d_layers" : "pg3d_rules")),
                      name)
                   .rows > 0;
}

bool grammar_has_layer(const char *project, const char *name)
{
    return find_function(&(FmgrInfo){0}, LookupExplicitNamespace(project, false), manifest_name(name, true),
                         NULL, 0, TEXTARRAYOID, NULL);
}

Grammar *grammar_open(const char *project, const char *name, bool layer, bool may_write)
{
    const char *manifest = manifest_name(name, layer);
    Oid schema = LookupExplicitNamespace(project, true);
    if (!schema)
        raise_with_hint(ERRCODE_UNDEFINED_SCHEMA, "Make it with pg3d_create_project.",
                        "there is no project \"%s\"", project);
    lock_rules(schema, manifest, ShareLock);

    FmgrInfo function;
    Cached version;
    bool own = find_function(&function, schema, manifest, NULL, 0, TEXTARRAYOID, &version);
    bool misplaced = !own && is_stored(project, name, layer);
    own |= misplaced;
    if (!own && !layer)
        schema = get_namespace_oid(LIBRARY, false);
    if (!own && (layer || !find_function(&function, schema, manifest, NULL, 0, TEXTARRAYOID, &version)))
        raise_with_hint(ERRCODE_UNDEFINED_OBJECT,
                        layer ? "Make it with pg3d_set_layer." : "Make it with pg3d_set_rules.",
                        "project \"%s\" has no %s \"%s\"%s", project, layer ? "layer" : "rule set", name,
                        layer ? "" : ", nor has the library");

    const Program *program = misplaced ? NULL : load_program(&function, version, name, layer);
    if (!program && own && may_write) {
        query_write("SELECT pg3d_core.recompile($1, $2, $3::boolean)", project, name,
                    layer ? "true" : "false");
        CommandCounterIncrement();
        return grammar_open(project, name, layer, false);
    }
    if (!program)
        raise_with_hint(
            ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
            own ? "Run pg3d_recompile on the project." : "Run ALTER EXTENSION pg3d UPDATE.",
            "\"%s\" was compiled by another version of pg3d, or an SQL function that it calls has changed",
            name);
    Grammar grammar = {program,
                       schema,
                       NEW_ZEROED(FmgrInfo, program->rules.count),
                       NEW_ZEROED(FmgrInfo, program->functions.count),
                       NULL,
                       CurrentMemoryContext};
    return COPY(Grammar, &grammar, 1);
}

static void require_function(Grammar *grammar, FmgrInfo *function, const char *name,
                             const Definition *definition)
{
    Oid types[MAX_PARAMETERS + 1] = {type_of_kind(KIND_SHAPE)};
    int count = definition ? definition->arity : 0;
    for (int i = 0; i < count; i++)
        types[i + 1] = type_of_kind(definition->variables.items[i].kind);
    Oid result = definition && definition->type == DEFINE_FUNCTION ? type_of_kind(definition->value->kind)
                                                                   : InvalidOid;
    MemoryContext outer = MemoryContextSwitchTo(grammar->memory);
    FmgrInfo found;
    const Borrowed *borrowed = dictionary_get(&grammar->program->borrowed, name);
    Oid schema = borrowed && borrowed->library ? get_namespace_oid(LIBRARY, false) : grammar->namespace;
    if (!find_function(&found, schema, borrowed ? borrowed->function : name, types, count + 1, result, NULL))
        raise_with_hint(ERRCODE_UNDEFINED_FUNCTION, "Run pg3d_recompile on the project.",
                        "the generated function %s is missing", name);
    *function = found;
    MemoryContextSwitchTo(outer);
}

FmgrInfo *grammar_function(Grammar *grammar, const Definition *definition)
{
    FmgrInfo *function =
        &(definition->type == DEFINE_RULE ? grammar->rules : grammar->functions)[definition->order];
    if (!function->fn_addr)
        require_function(grammar, function, definition->function, definition);
    return function;
}

FmgrInfo *grammar_routine(Grammar *grammar, const char *name)
{
    FmgrInfo *function = NEW(FmgrInfo);
    require_function(grammar, function, name, NULL);
    return function;
}
