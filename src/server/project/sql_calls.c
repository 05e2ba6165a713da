/* Finds the user's own function for a schema-qualified call in a rule. */
#include "server/project/sql_calls.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "parser/scansup.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "server/pg/postgis.h"
#include "server/pg/query.h"
#include "server/project/types.h"

enum { UNFIT = 1000 };

static Kind kind_of_sql_type(Oid type)
{
    type = getBaseType(type);
    Oid item = get_element_type(type);
    if (item)
        return kind_of_sql_type(item) ? kind_of_sql_type(item) | KIND_ARRAY : KIND_UNKNOWN;
    switch (type) {
    case INT2OID:
    case INT4OID:
    case INT8OID: return KIND_INTEGER;
    case FLOAT4OID:
    case FLOAT8OID:
    case NUMERICOID: return KIND_FLOAT;
    case BOOLOID: return KIND_BOOLEAN;
    case TEXTOID:
    case VARCHAROID:
    case BPCHAROID: return KIND_TEXT;
    default: return type == postgis()->geometry ? KIND_GEOMETRY : KIND_UNKNOWN;
    }
}

static int argument_cost(const Term *argument, Oid type)
{
    Kind from = argument->kind, to = kind_of_sql_type(type);
    if (from == KIND_NULL)
        return to == KIND_TEXT ? 0 : 1;
    if (to == KIND_GEOMETRY)
        return from == KIND_VECTOR || (from >= KIND_GEOMETRY && from <= KIND_VERTEX) ? 0 : UNFIT;
    if (from == to && kind_item(to) != KIND_GEOMETRY)
        return type != type_of_kind(to);
    return (kind_item(from) == KIND_INTEGER && to == (KIND_FLOAT | (from & KIND_ARRAY))) ||
                   (argument->whole && to == KIND_INTEGER)
               ? 2
               : UNFIT;
}

static int function_cost(const FormData_pg_proc *form, const Terms *arguments)
{
    Kind result = kind_of_sql_type(form->prorettype);
    if (form->prokind != PROKIND_FUNCTION || form->proretset || !result ||
        result == (KIND_GEOMETRY | KIND_ARRAY) || arguments->count > form->pronargs ||
        arguments->count < form->pronargs - form->pronargdefaults)
        return UNFIT;
    int cost = 0;
    for (int i = 0; i < arguments->count; i++)
        cost += argument_cost(arguments->items[i], form->proargtypes.values[i]);
    return cost;
}

static const SqlFunction *find_exactly(const char *schema, const char *name, const Terms *arguments)
{
    if (strlen(schema) >= NAMEDATALEN || strlen(name) >= NAMEDATALEN)
        return NULL;
    Oid namespace = LookupExplicitNamespace(schema, true);
    CatCList *candidates = SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));
    SqlFunction *best = NULL;
    int least = UNFIT;
    for (int i = 0; i < candidates->n_members; i++) {
        const FormData_pg_proc *form = (Form_pg_proc)GETSTRUCT(&candidates->members[i]->tuple);
        int cost = form->pronamespace == namespace ? function_cost(form, arguments) : UNFIT;
        if (cost >= least)
            continue;
        least = cost;
        best = NEW(SqlFunction);
        *best = (SqlFunction){
            qualified_name(schema, name), NEW_ARRAY(const char *, arguments->count),
            kind_of_sql_type(form->prorettype),
            form->proparallel == PROPARALLEL_SAFE && form->provolatile != PROVOLATILE_VOLATILE, form->oid};
        for (int j = 0; j < arguments->count; j++)
            best->types[j] = text_printf("%s", format_type_be_qualified(form->proargtypes.values[j]));
    }
    ReleaseSysCacheList(candidates);
    return best;
}

const SqlFunction *find_sql_function(const char *schema, const char *name, const Terms *arguments)
{
    const SqlFunction *exact = find_exactly(schema, name, arguments);
    return exact ? exact
                 : find_exactly(downcase_identifier(schema, (int)strlen(schema), false, false),
                                downcase_identifier(name, (int)strlen(name), false, false), arguments);
}
