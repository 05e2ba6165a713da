#include "server/storage/store.h"

#include "access/heapam.h"
#include "access/multixact.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "commands/cluster.h"
#include "commands/tablecmds.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "server/pg/locks.h"
#include "server/storage/tuples.h"

enum { BATCH = 512 };

typedef struct Table {
    Oid original;
    Relation heap; /* NULL for a view */
    BulkInsertState bulk;
    TupleTableSlot *slots[BATCH];
    HeapTupleData tuples[BATCH];
    int count;
    ResultRelInfo *indexes;
} Table;

struct Store {
    Table tables[TABLE_COUNT];
    CommandId command;
    int options;
    EState *executor; /* for index entries */
    MemoryContext memory, batch_memory;
};

/* As pg3d_core.made_relation tells it. */
static bool is_marked(const TupleConstr *constraints)
{
    for (int i = 0; constraints && i < constraints->num_check; i++)
        if (strcmp(constraints->check[i].ccname, "made_by_pg3d") == 0 && !constraints->check[i].ccvalid)
            return true;
    return false;
}

/* Bulk insertion bypasses the executor, and with it every check of rights and types. Users may add columns.
 */
static void require_fit(Relation relation, RecordType table)
{
    if (!has_privs_of_role(GetUserId(), relation->rd_rel->relowner))
        aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_TABLE, RelationGetRelationName(relation));
    TupleDesc own = RelationGetDescr(relation), wanted = table_columns(table);
    if (!is_marked(own->constr))
        raise_with_hint(ERRCODE_WRONG_OBJECT_TYPE, "Rename it, and generate again.",
                        "\"%s\" is not a table that pg3d made", RelationGetRelationName(relation));
    bool fits = relation->rd_rel->relkind == RELKIND_RELATION && own->natts >= wanted->natts;
    for (int i = 0; fits && i < own->natts; i++) {
        const FormData_pg_attribute *column = TupleDescAttr(own, i);
        fits =
            i < wanted->natts ? column->atttypid == TupleDescAttr(wanted, i)->atttypid : !column->attnotnull;
    }
    if (!fits)
        raise_with_hint(ERRCODE_DATATYPE_MISMATCH, "Drop the generation and generate it again.",
                        "the columns of \"%s\" were changed", RelationGetRelationName(relation));
}

static void open_table(Table *table, RecordType type, Filling filling)
{
    Relation relation =
        table_open(table->original, filling == FILL_APPEND ? RowExclusiveLock : ExclusiveLock);
    require_fit(relation, type);
    table->bulk = GetBulkInsertState();
    if (filling == FILL_APPEND) {
        table->heap = relation;
        table->indexes = makeNode(ResultRelInfo);
        InitResultRelInfo(table->indexes, relation, 0, NULL, 0);
        ExecOpenIndices(table->indexes, false);
        return;
    }
    CheckTableNotInUse(relation, "pg3d_generate");
    FormData_pg_class form = *relation->rd_rel;
    table_close(relation, NoLock);
    Oid heap = filling == FILL_REPLACE ? make_new_heap(table->original, form.reltablespace, form.relam,
                                                       form.relpersistence, ExclusiveLock)
                                       : table->original;
    table->heap = table_open(heap, AccessExclusiveLock);
    if (table->heap->rd_createSubid == InvalidSubTransactionId || RelationGetIndexList(table->heap))
        elog(ERROR, "\"%s\" is not a new table", NameStr(form.relname));
}

Store *store_open(const char *project, const char *generation, Filling filling)
{
    Store *store = NEW(Store);
    store->memory = CurrentMemoryContext;
    store->batch_memory = AllocSetContextCreate(CurrentMemoryContext, "pg3d batch", ALLOCSET_DEFAULT_SIZES);
    store->executor = CreateExecutorState();
    /* Frozen, as REFRESH MATERIALIZED VIEW does it: nobody sees a new heap before the commit. */
    store->options = filling == FILL_APPEND ? 0 : TABLE_INSERT_SKIP_FSM | TABLE_INSERT_FROZEN;
    for (RecordType i = 0; i < TABLE_COUNT; i++) {
        Table *table = &store->tables[i];
        RangeVar *name = makeRangeVar((char *)project, text_printf("%s_%s", generation, table_names[i]), -1);
        table->original = RangeVarGetRelid(name, NoLock, false);
        if (get_rel_relkind(table->original) != RELKIND_VIEW)
            open_table(table, i, filling);
    }
    CommandCounterIncrement();
    (void)GetCurrentTransactionId();
    store->command = GetCurrentCommandId(true);
    return store;
}

static void index_row(const Store *store, const Table *table, TupleTableSlot *slot)
{
#if PG_VERSION_NUM >= 160000
    list_free(ExecInsertIndexTuples(table->indexes, slot, store->executor, false, false, NULL, NIL, false));
#else
    list_free(ExecInsertIndexTuples(table->indexes, slot, store->executor, false, false, NULL, NIL));
#endif
    ResetPerTupleExprContext(store->executor);
}

static void flush_table(const Store *store, Table *table)
{
    if (table->count == 0)
        return;
    MemoryContext outer = MemoryContextSwitchTo(store->batch_memory);
    table_multi_insert(table->heap, table->slots, table->count, store->command, store->options, table->bulk);
    for (int i = 0; table->indexes && table->indexes->ri_NumIndices && i < table->count; i++)
        index_row(store, table, table->slots[i]);
    MemoryContextSwitchTo(outer);
    MemoryContextReset(store->batch_memory);
    for (int i = 0; i < table->count; i++)
        ExecClearTuple(table->slots[i]);
    table->count = 0;
}

void store_add(Store *store, RecordHeader *record)
{
    Table *table = &store->tables[record->type];
    if (!table->heap)
        raise_error(ERRCODE_WRONG_OBJECT_TYPE, "the generation's %s are not a table",
                    table_names[record->type]);
    TupleTableSlot **slot = &table->slots[table->count];
    if (!*slot) {
        MemoryContext outer = MemoryContextSwitchTo(store->memory);
        *slot = MakeSingleTupleTableSlot(RelationGetDescr(table->heap), &TTSOpsHeapTuple);
        MemoryContextSwitchTo(outer);
    }
    table->tuples[table->count] =
        (HeapTupleData){.t_len = record->size, .t_data = (HeapTupleHeader)(record + 1)};
    ExecStoreHeapTuple(&table->tuples[table->count], *slot, false);
    if (++table->count == BATCH)
        flush_table(store, table);
}

void store_flush(Store *store)
{
    for (RecordType i = 0; i < TABLE_COUNT; i++)
        flush_table(store, &store->tables[i]);
}

static void lock_for_swap(const Store *store)
{
    Oid tables[TABLE_COUNT] = {0};
    int count = 0;
    for (const Table *table = store->tables; table < store->tables + TABLE_COUNT; table++)
        if (table->heap && RelationGetRelid(table->heap) != table->original)
            tables[count++] = table->original;
    lock_together(tables, count);
}

void store_finish(Store *store)
{
    lock_for_swap(store);
    for (Table *table = store->tables; table < store->tables + TABLE_COUNT; table++) {
        if (!table->heap)
            continue;
        for (int i = 0; i < BATCH && table->slots[i]; i++)
            ExecDropSingleTupleTableSlot(table->slots[i]);
        FreeBulkInsertState(table->bulk);
        table_finish_bulk_insert(table->heap, store->options);
        if (table->indexes)
            ExecCloseIndices(table->indexes);
        Oid heap = RelationGetRelid(table->heap);
        char persistence = table->heap->rd_rel->relpersistence;
        table_close(table->heap, NoLock);
        if (heap != table->original)
            finish_heap_swap(table->original, heap, false, false, true, true, RecentXmin,
                             ReadNextMultiXactId(), persistence);
    }
    FreeExecutorState(store->executor);
    CommandCounterIncrement();
}

SQL_FUNCTION(pg3d_has_lz4)
{
#ifdef USE_LZ4
    PG_RETURN_BOOL(true);
#else
    PG_RETURN_BOOL(false);
#endif
}
