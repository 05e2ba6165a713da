#include "server/storage/ordinary.h"

#include "catalog/catalog.h"
#include "catalog/pg_am.h"
#include "executor/spi.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "server/pg/query.h"
#include "server/storage/tuples.h"

/* As pg3d_core.is_marked tells it. */
static bool is_marked(const TupleConstr *constraints)
{
    for (int i = 0; constraints && i < constraints->num_check; i++)
        if (strcmp(constraints->check[i].ccname, "made_by_pg3d") == 0 && !constraints->check[i].ccvalid)
            return true;
    return false;
}

/* A column that a migration added may stand after the user's own, so it is found by its name. */
static AttrNumber column_for(Oid relation, TupleDesc wanted, int number)
{
    const char *name = NameStr(TupleDescAttr(wanted, number)->attname);
    return strncmp(name, "pg3d_", 5) == 0 ? get_attnum(relation, name) : (AttrNumber)(number + 1);
}

void require_fit(Relation relation, RecordType table)
{
    if (!has_privs_of_role(GetUserId(), relation->rd_rel->relowner))
        aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_TABLE, RelationGetRelationName(relation));
    TupleDesc own = RelationGetDescr(relation), wanted = table_columns(table);
    if (!is_marked(own->constr))
        raise_with_hint(ERRCODE_WRONG_OBJECT_TYPE, "Rename it, and generate again.",
                        "\"%s\" is not a table that pg3d made", RelationGetRelationName(relation));
    bool fits = relation->rd_rel->relkind == RELKIND_RELATION && own->natts >= wanted->natts;
    for (int i = 0; fits && i < wanted->natts; i++)
        fits = get_atttype(RelationGetRelid(relation), column_for(RelationGetRelid(relation), wanted, i)) ==
               TupleDescAttr(wanted, i)->atttypid;
    if (!fits)
        raise_with_hint(ERRCODE_DATATYPE_MISMATCH, "Drop the generation and generate it again.",
                        "the columns of \"%s\" were changed", RelationGetRelationName(relation));
}

/* PostGIS's modifier: the SRID, the type's number in WKB, and a bit for Z. */
static int32 geometry_modifier(RecordType table, int srid)
{
    static const int types[TABLE_COUNT] = {[TABLE_SHAPES] = 6, [TABLE_POLYGONS] = 3, [TABLE_VERTICES] = 1};
    return srid << 8 | types[table] << 2 | 2;
}

bool is_as_made(Relation relation, RecordType table, int srid)
{
    TupleDesc own = RelationGetDescr(relation);
    const FormData_pg_class *form = relation->rd_rel;
    if (own->natts != table_columns(table)->natts || own->constr->num_check > 1 || relation->trigdesc ||
        relation->rd_rules || form->relispartition || form->relhassubclass ||
        form->relam != HEAP_TABLE_AM_OID ||
        check_enable_rls(RelationGetRelid(relation), InvalidOid, true) == RLS_ENABLED)
        return false;
    for (int i = 0; i < own->natts; i++) {
        const FormData_pg_attribute *column = TupleDescAttr(own, i);
        const char *name = NameStr(column->attname);
        if ((column->attnotnull && strcmp(name, "id") != 0) ||
            (column->atttypmod >= 0 && column->atttypmod != geometry_modifier(table, srid)))
            return false;
    }
    return true;
}

/* A slot that comes later waits for this transaction, which has its id, and begins after it. */
bool is_decoded(Relation relation)
{
    return RelationIsLogicallyLogged(relation) &&
           query_read("SELECT FROM pg_replication_slots WHERE database = current_database()", NULL).rows > 0;
}

static const char *name_of(Oid relation)
{
    return qualified_name(get_namespace_name(get_rel_namespace(relation)), get_rel_name(relation));
}

/* Under the caller's search path, which triggers may need. */
static void execute(const char *sql, EphemeralNamedRelation rows)
{
    SPI_connect();
    if ((rows && SPI_register_relation(rows) < 0) || SPI_execute(sql, false, 0) < 0)
        elog(ERROR, "a statement failed: %s", sql);
    SPI_finish();
}

void ordinary_truncate(const Oid *relations, int count)
{
    Bytes names = {0};
    for (int i = 0; i < count; i++)
        bytes_printf(&names, "%s%s", i ? ", " : "", name_of(relations[i]));
    if (count)
        execute(text_printf("TRUNCATE %s", bytes_text(&names)), NULL);
    for (int i = 0; i < count; i++)
        query_write("SELECT pg3d_core.drop_spatial_indexes(ARRAY[$1::oid])", text_printf("%u", relations[i]));
}

void ordinary_insert(Oid relation, RecordType table, Tuplestorestate *rows)
{
    TupleDesc columns = table_columns(table);
    Bytes names = {0};
    for (int i = 0; i < columns->natts; i++)
        bytes_printf(&names, "%s%s", i ? ", " : "",
                     quote_identifier(get_attname(relation, column_for(relation, columns, i), false)));
    EphemeralNamedRelationData source = {{.name = "derived",
                                          .tupdesc = columns,
                                          .enrtype = ENR_NAMED_TUPLESTORE,
                                          .enrtuples = (double)tuplestore_tuple_count(rows)},
                                         rows};
    execute(text_printf("INSERT INTO %s (%s) TABLE derived", name_of(relation), bytes_text(&names)), &source);
}
