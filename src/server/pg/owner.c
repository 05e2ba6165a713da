/*
 * Runs a function as the owner of the project or generation that it is given. An owner chooses the rules,
 * keys, triggers and policies that a call executes, so a stronger caller must not lend them its rights.
 * sql/core/owners.sql puts pg3d_as_owner in front of every function that takes a project.
 */
#include "server/pg/owner.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "server/pg/query.h"

Oid relation_owner(Oid relation)
{
    HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relation));
    if (!tuple)
        return InvalidOid;
    Oid owner = ((Form_pg_class)GETSTRUCT(tuple))->relowner;
    ReleaseSysCache(tuple);
    return owner;
}

/* Until there is a project, its schema's owner, unless that is built in, as the owner of `public` is. */
static Oid project_owner(Oid schema)
{
    Oid owner = relation_owner(get_relname_relid("pg3d_project", schema));
    if (owner)
        return owner;
    owner = GetSysCacheOid1(NAMESPACEOID, Anum_pg_namespace_nspowner, ObjectIdGetDatum(schema));
    return owner >= FirstNormalObjectId ? owner : InvalidOid;
}

static Oid generation_table(Oid schema, const char *generation, const char *part)
{
    char name[NAMEDATALEN];
    snprintf(name, sizeof name, "%.*s_%s", principal_length(generation), generation, part);
    return get_relname_relid(name, schema);
}

/* A generation's own owner counts only if the project's owner has nothing to gain from it. */
static Oid owner_of(Oid schema, const char *generation)
{
    Oid owner = project_owner(schema);
    Oid maker =
        owner && generation ? relation_owner(generation_table(schema, generation, "shapes")) : InvalidOid;
    return maker && has_privs_of_role(GetUserId(), maker) && !has_privs_of_role(maker, owner) ? maker : owner;
}

/* Waits for a replace. Returns whether one has ended since the statement began, and may be seen. */
static bool was_replaced(Oid schema, const char *generation)
{
    Oid features = generation_table(schema, generation, "features");
    if (!features || IsolationUsesXactSnapshot() || IsInParallelMode() || !ActiveSnapshotSet())
        return false;
    LockRelationOid(features, AccessShareLock);
    HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(features));
    if (!tuple)
        return true;
    TransactionId writer = HeapTupleHeaderGetXmin(tuple->t_data);
    ReleaseSysCache(tuple);
    return !TransactionIdIsCurrentTransactionId(writer) && XidInMVCCSnapshot(writer, GetActiveSnapshot());
}

typedef struct Wrapped {
    FmgrInfo body;
    int project, generation; /* the arguments' numbers, or -1 */
    bool reads_only, returns_void;
} Wrapped;

static Wrapped *find_body(FmgrInfo *wrapper)
{
    HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(wrapper->fn_oid));
    if (!tuple)
        elog(ERROR, "cache lookup failed for function %u", wrapper->fn_oid);
    Form_pg_proc form = (Form_pg_proc)GETSTRUCT(tuple);
    Wrapped *wrapped = MemoryContextAlloc(wrapper->fn_mcxt, sizeof(Wrapped));
    *wrapped =
        (Wrapped){.project = -1, .generation = -1, .reads_only = form->provolatile != PROVOLATILE_VOLATILE};
    wrapped->returns_void = form->prorettype == VOIDOID;
    Oid *types = NULL;
    char **names = NULL, *modes = NULL;
    (void)get_func_arg_info(tuple, &types, &names, &modes);
    for (int i = 0; names && i < form->pronargs; i++) {
        wrapped->project = strcmp(names[i], "project") == 0 ? i : wrapped->project;
        wrapped->generation = strcmp(names[i], "generation") == 0 ? i : wrapped->generation;
    }
    Oid body = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, NameGetDatum(&form->proname),
                               PointerGetDatum(&form->proargtypes),
                               ObjectIdGetDatum(get_namespace_oid("pg3d_bodies", false)));
    ReleaseSysCache(tuple);
    fmgr_info_cxt(body, &wrapped->body, wrapper->fn_mcxt);
    wrapped->body.fn_expr = wrapper->fn_expr;
    return wrapped;
}

static char *name_argument(FunctionCallInfo fcinfo, int number)
{
    return number < 0 || PG_ARGISNULL(number) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(number));
}

static void name_owner(void *name)
{
    if (geterrcode() == ERRCODE_INSUFFICIENT_PRIVILEGE)
        errcontext("pg3d runs as the owner, role \"%s\"; pg3d_hand_over gives it what stronger roles made in "
                   "its project",
                   (const char *)name);
}

/* As REFRESH MATERIALIZED VIEW does it. An abort puts back all that an error leaves. */
static Datum call_restricted(FunctionCallInfo fcinfo, Oid role)
{
    Oid caller = InvalidOid;
    int security = 0;
    GetUserIdAndSecContext(&caller, &security);
    int level = NewGUCNestLevel();
    ErrorContextCallback context = {error_context_stack, name_owner, GetUserNameFromId(role, false)};
    if (role != caller)
        error_context_stack = &context;
    bool read_only = XactReadOnly;
    XactReadOnly |= role == caller;
    SetUserIdAndSecContext(role, security | SECURITY_LOCAL_USERID_CHANGE | SECURITY_RESTRICTED_OPERATION);
    Datum result = FunctionCallInvoke(fcinfo);
    AtEOXact_GUC(false, level);
    SetUserIdAndSecContext(caller, security);
    XactReadOnly = read_only;
    error_context_stack = context.previous;
    return result;
}

/* Who lacks the owner's rights keeps their own, and where they only read, the owner's code cannot write. */
extern PGDLLEXPORT Datum pg3d_as_owner(PG_FUNCTION_ARGS);
PG_FUNCTION_INFO_V1(pg3d_as_owner);
Datum pg3d_as_owner(PG_FUNCTION_ARGS)
{
    FmgrInfo *wrapper = fcinfo->flinfo;
    if (!wrapper->fn_extra)
        wrapper->fn_extra = find_body(wrapper);
    Wrapped *wrapped = wrapper->fn_extra;
    Oid caller = GetUserId();
    const char *project = name_argument(fcinfo, wrapped->project),
               *generation = name_argument(fcinfo, wrapped->generation);
    Oid schema = project ? get_namespace_oid(project, true) : InvalidOid;
    Oid owner = owner_of(schema, generation);
    bool renew = wrapped->reads_only && generation && was_replaced(schema, generation);
    if (renew)
        PushActiveSnapshot(GetTransactionSnapshot());
    bool foreign = owner && owner != caller, stronger = foreign && has_privs_of_role(caller, owner);
    fcinfo->flinfo = &wrapped->body;
    Datum result = 0;
    PG_TRY();
    result = stronger || (foreign && wrapped->reads_only) ? call_restricted(fcinfo, stronger ? owner : caller)
                                                          : FunctionCallInvoke(fcinfo);
    PG_FINALLY();
    fcinfo->flinfo = wrapper;
    PG_END_TRY();
    if (renew)
        PopActiveSnapshot();
    fcinfo->isnull &= !wrapped->returns_void; /* whatever the body's language */
    return result;
}

/* (statement), from an update script. What it creates or grants is the users', and no part of the extension.
 */
SQL_FUNCTION(pg3d_outside_extension)
{
    bool creating = creating_extension;
    creating_extension = false;
    PG_TRY();
    query_write(text_of_datum(PG_GETARG_DATUM(0)), NULL);
    PG_FINALLY();
    creating_extension = creating;
    PG_END_TRY();
    PG_RETURN_VOID();
}
