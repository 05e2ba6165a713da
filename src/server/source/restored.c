#include "server/source/restored.h"

#include "catalog/namespace.h"
#include "catalog/pg_namespace.h"
#include "utils/guc.h"

#include "server/pg/query.h"
#include "server/source/source.h"

static bool path_is_empty(void)
{
    ListCell *cell;
    foreach (cell, fetch_search_path(false))
        if (lfirst_oid(cell) != PG_CATALOG_NAMESPACE && !isTempNamespace(lfirst_oid(cell)))
            return false;
    return true;
}

static Oid on_default_path(const char *name)
{
    int level = NewGUCNestLevel();
    (void)set_config_option("search_path", text_printf("%s", GetConfigOptionResetString("search_path")),
                            PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
    Oid relation = relation_find(name, NULL);
    AtEOXact_GUC(true, level);
    return relation;
}

/* Not among strangers' tables: a view or policy of theirs would run with the caller's rights. */
static Oid only_one_named(const char *name)
{
    Answer found = query_read("SELECT c.oid FROM pg_class c JOIN pg_roles r ON r.oid = relowner WHERE "
                              "relname::text IN ($1, lower($1)) "
                              "AND relkind IN ('r', 'p', 'v', 'm', 'f') AND relpersistence <> 't' AND "
                              "(rolsuper OR rolname = current_user) "
                              "AND has_schema_privilege(relnamespace, 'USAGE')",
                              name);
    return found.rows == 1 ? atooid(answer_at(found, 0, 0)) : InvalidOid;
}

Oid relation_without_path(const char *name, const char *project)
{
    if (!InSecurityRestrictedOperation() || !path_is_empty())
        return InvalidOid;
    Oid relation = on_default_path(name);
    return relation || relation_find(name, project) ? relation : only_one_named(name);
}
