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
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "server/pg/locks.h"
#include "server/pg/query.h"
#include "server/storage/ordinary.h"
#include "server/storage/tuples.h"

enum { BATCH = 512 };

typedef struct Table {
    Oid original;             /* InvalidOid for a view */
    Tuplestorestate *waiting; /* for an INSERT; or else they go straight into `heap` */
    Relation heap;
    int options;
    BulkInsertState bulk;
    TupleTableSlot *slots[BATCH];
    HeapTupleData tuples[BATCH];
    int count;
    ResultRelInfo *indexes;
} Table;

struct Store {
    Table tables[TABLE_COUNT];
    CommandId command;
    Filling filling;
    EState *executor; /* for index entries */
    MemoryContext memory, batch_memory;
};

static void open_table(Table *table, RecordType type, Filling filling, int srid)
{
    Relation relation =
        table_open(table->original, filling == FILL_APPEND ? RowExclusiveLock : ExclusiveLock);
    require_fit(relation, type);
    if (filling != FILL_APPEND)
        CheckTableNotInUse(relation, "pg3d_generate");
    if (!is_as_made(relation, type, srid) || (filling == FILL_REPLACE && is_decoded(relation))) {
        table->waiting = tuplestore_begin_heap(false, false, work_mem);
        table_close(relation, NoLock);
        return;
    }
    table->bulk = GetBulkInsertState();
    if (filling == FILL_APPEND ||
        (filling == FILL_NEW &&
         (relation->rd_createSubid == InvalidSubTransactionId || RelationGetIndexList(relation)))) {
        table->heap = relation;
        table->indexes = makeNode(ResultRelInfo);
        InitResultRelInfo(table->indexes, relation, 0, NULL, 0);
        ExecOpenIndices(table->indexes, false);
        return;
    }
    FormData_pg_class form = *relation->rd_rel;
    table_close(relation, NoLock);
    Oid heap = filling == FILL_REPLACE ? make_new_heap(table->original, form.reltablespace, form.relam,
                                                       form.relpersistence, ExclusiveLock)
                                       : table->original;
    table->heap = table_open(heap, AccessExclusiveLock);
    /*
     * Frozen, as REFRESH MATERIALIZED VIEW does it. A snapshot from before a swap then sees the new rows,
     * with the old record. It sees no features, by which pg3d_core.is_torn knows.
     */
    table->options =
        TABLE_INSERT_SKIP_FSM | (type == TABLE_FEATURES && filling == FILL_REPLACE ? 0 : TABLE_INSERT_FROZEN);
}

static Oid find_table(const char *project, const char *generation, RecordType table)
{
    RangeVar *name = makeRangeVar((char *)project, text_printf("%s_%s", generation, table_names[table]), -1);
    Oid relation = RangeVarGetRelid(name, NoLock, false);
    return get_rel_relkind(relation) == RELKIND_VIEW ? InvalidOid : relation;
}

Store *store_open(const char *project, const char *generation, Filling filling, int srid)
{
    Store *store = NEW(Store);
    store->filling = filling;
    store->memory = CurrentMemoryContext;
    store->batch_memory = AllocSetContextCreate(CurrentMemoryContext, "pg3d batch", ALLOCSET_DEFAULT_SIZES);
    store->executor = CreateExecutorState();
    (void)GetCurrentTransactionId();
    for (RecordType i = 0; i < TABLE_COUNT; i++) {
        Table *table = &store->tables[i];
        table->original = find_table(project, generation, i);
        if (table->original)
            open_table(table, i, filling, srid);
    }
    CommandCounterIncrement();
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
    table_multi_insert(table->heap, table->slots, table->count, store->command, table->options, table->bulk);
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
    HeapTupleData tuple = {.t_len = record->size, .t_data = (HeapTupleHeader)(record + 1)};
    if (table->waiting) {
        tuplestore_puttuple(table->waiting, &tuple);
        return;
    }
    if (!table->heap)
        raise_error(ERRCODE_WRONG_OBJECT_TYPE, "the generation's %s are not a table",
                    table_names[record->type]);
    TupleTableSlot **slot = &table->slots[table->count];
    if (!*slot) {
        MemoryContext outer = MemoryContextSwitchTo(store->memory);
        *slot = MakeSingleTupleTableSlot(RelationGetDescr(table->heap), &TTSOpsHeapTuple);
        MemoryContextSwitchTo(outer);
    }
    table->tuples[table->count] = tuple;
    ExecStoreHeapTuple(&table->tuples[table->count], *slot, false);
    if (++table->count == BATCH)
        flush_table(store, table);
}

void store_flush(Store *store)
{
    for (RecordType i = 0; i < TABLE_COUNT; i++)
        flush_table(store, &store->tables[i]);
}

/* Takes the tables from their readers, and empties those that get no new heap. */
static void make_way(const Store *store)
{
    Oid tables[TABLE_COUNT] = {0}, ordinary[TABLE_COUNT] = {0};
    int count = 0, ordinary_count = 0;
    for (const Table *table = store->tables; table < store->tables + TABLE_COUNT; table++) {
        if (table->original)
            tables[count++] = table->original;
        if (table->waiting)
            ordinary[ordinary_count++] = table->original;
    }
    lock_together(tables, count);
    ordinary_truncate(ordinary, ordinary_count);
}

static void insert_waiting(Store *store, RecordType type)
{
    Table *table = &store->tables[type];
    if (!table->waiting)
        return;
    ordinary_insert(table->original, type, table->waiting);
    tuplestore_end(table->waiting);
    table->waiting = NULL;
}

void store_finish(Store *store)
{
    if (store->filling == FILL_REPLACE)
        make_way(store);
    for (Table *table = store->tables; table < store->tables + TABLE_COUNT; table++) {
        if (!table->heap)
            continue;
        for (int i = 0; i < BATCH && table->slots[i]; i++)
            ExecDropSingleTupleTableSlot(table->slots[i]);
        FreeBulkInsertState(table->bulk);
        table_finish_bulk_insert(table->heap, table->options);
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
    insert_waiting(store, TABLE_FEATURES); /* first, since the others may refer to it */
    for (RecordType i = 0; i < TABLE_COUNT; i++)
        insert_waiting(store, i);
}

typedef struct Mover {
    Outbox outbox;
    RecordType table;
    TupleDesc columns;
} Mover;

static void store_records(const Bytes *records, void *store)
{
    each_record (header, records)
        store_add(store, header);
    store_flush(store);
}

static void move_row(TupleTableSlot *row, void *data)
{
    Mover *mover = data;
    HeapTuple tuple = heap_form_tuple(mover->columns, row->tts_values, row->tts_isnull);
    outbox_put(&mover->outbox, mover->table, tuple->t_data, tuple->t_len);
    outbox_flush(&mover->outbox, false);
}

/* (project, source, generation, srid, search path): replaces a generation's rows with those of another */
SQL_FUNCTION(pg3d_move_rows)
{
    const char *project = text_of_datum(PG_GETARG_DATUM(0)), *source = text_of_datum(PG_GETARG_DATUM(1));
    (void)set_config_option("search_path", text_of_datum(PG_GETARG_DATUM(4)), PGC_USERSET, PGC_S_SESSION,
                            GUC_ACTION_LOCAL, true, 0, false); /* for triggers */
    Store *store = store_open(project, text_of_datum(PG_GETARG_DATUM(2)), FILL_REPLACE, PG_GETARG_INT32(3));
    Mover mover = {{.arena = current_arena, .deliver = store_records, .data = store}};
    for (; mover.table < TABLE_COUNT; mover.table++) {
        Oid oid = find_table(project, source, mover.table);
        if (!oid)
            continue;
        Relation relation = table_open(oid, ShareLock);
        require_fit(relation, mover.table);
        mover.columns = table_columns(mover.table);
        query_stream(text_printf("TABLE %s", qualified_name(project, RelationGetRelationName(relation))),
                     move_row, &mover);
        table_close(relation, NoLock);
    }
    outbox_flush(&mover.outbox, true);
    store_finish(store);
    PG_RETURN_VOID();
}

SQL_FUNCTION(pg3d_has_lz4)
{
#ifdef USE_LZ4
    PG_RETURN_BOOL(true);
#else
    PG_RETURN_BOOL(false);
#endif
}
