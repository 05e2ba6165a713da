/*
 * PostgreSQL builds a GiST index in one process, and one index at a time. Here the leader enters all of them
 * in the catalogue, unbuilt, and then shares the building with workers, which writes only the indexes' own
 * files. That is safe for a table that this transaction made: nobody else can see it, and no row was updated.
 */
#include "server/storage/indexes.h"

#include "access/amapi.h"
#include "access/genam.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "commands/defrem.h"
#include "parser/parse_utilcmd.h"
#include "parser/parser.h"
#include "utils/rel.h"

#include "server/pg/parallel.h"
#include "server/pg/query.h"
#include "server/storage/tuples.h"

/* With fewer, starting a worker takes longer than it saves. */
enum { WORTHWHILE_ROWS = 150000 };

typedef struct Unbuilt {
    Oid table, index;
    int64 effort;
} Unbuilt;

typedef SEQ(Unbuilt) Unbuilts;

static Oid define_unbuilt(Oid table, const char *sql, bool primary)
{
    IndexStmt *statement = (IndexStmt *)linitial_node(RawStmt, raw_parser(sql, RAW_PARSE_DEFAULT))->stmt;
    statement->primary = statement->isconstraint = primary;
    statement = transformIndexStmt(table, statement, sql);
#if PG_VERSION_NUM >= 160000
    ObjectAddress index = DefineIndex(table, statement, 0, 0, 0, -1, false, true, true, true, true);
#else
    ObjectAddress index = DefineIndex(table, statement, 0, 0, 0, false, true, true, true, true);
#endif
    CommandCounterIncrement();
    return index.objectId;
}

static bool is_new_and_bare(Oid oid)
{
    Relation table = table_open(oid, AccessExclusiveLock);
    bool bare = table->rd_createSubid != InvalidSubTransactionId && RelationIsPermanent(table) &&
                table->rd_rel->relkind == RELKIND_RELATION && !table->trigdesc &&
                !RelationGetIndexList(table);
    table_close(table, NoLock);
    return bare;
}

static void build(int task, void *data)
{
    const Unbuilt *unbuilt = &((const Unbuilts *)data)->items[task];
    Relation table = table_open(unbuilt->table, ShareLock), index = index_open(unbuilt->index, ShareLock);
    (void)index->rd_indam->ambuild(table, index, BuildIndexInfo(index));
    index_close(index, NoLock);
    table_close(table, NoLock);
}

static Bytes plan(void *data)
{
    const Unbuilts *all = data;
    Bytes bytes = {0};
    bytes_put(&bytes, all->items, all->count * sizeof(Unbuilt));
    return bytes;
}

static void work(void *argument)
{
    Worker *worker = argument;
    Unbuilts all = {duplicate(worker->plan.at, worker->plan.end - worker->plan.at, 1)};
    for (int task = 0; worker_claim(worker, &task);)
        build(task, &all);
}

WORKER_ENTRY(pg3d_index_worker, work)

static int by_falling_effort(const void *a, const void *b)
{
    int64 first = ((const Unbuilt *)a)->effort, second = ((const Unbuilt *)b)->effort;
    return (first < second) - (first > second);
}

void indexes_build(const char *project, const char *generation, const int64 *rows, int workers)
{
    int64 total = 0;
    for (RecordType type = 0; type < TABLE_COUNT; type++)
        total += rows[type];
    if (workers == 0 || total < WORTHWHILE_ROWS)
        return;
    Unbuilts all = {0};
    for (RecordType type = 0; type < TABLE_COUNT; type++) {
        Answer part =
            query_read("SELECT name, name::regclass::oid, geometry FROM pg3d_core.generation_parts(), "
                       "pg3d_core.relation($1, $2, part) name WHERE keyed AND part = $3",
                       project, generation, table_names[type]);
        const char *name = answer_at(part, 0, 0);
        Oid table = name ? atooid(answer_at(part, 0, 1)) : InvalidOid;
        if (!table || !is_new_and_bare(table))
            continue;
        const char *key = text_printf("CREATE UNIQUE INDEX ON %s (id)", name),
                   *spatial = text_printf(
                       "CREATE INDEX ON %s USING gist (geom pg3d_core.gist_geometry_ops_2d)", name);
        seq_push(all, (Unbuilt){table, define_unbuilt(table, key, true), rows[type]});
        if (answer_at(part, 0, 2))
            seq_push(all, (Unbuilt){table, define_unbuilt(table, spatial, false), 2 * rows[type]});
    }
    qsort(all.items, all.count, sizeof(Unbuilt), by_falling_effort);
    tasks_run(&(Tasks){all.count, workers, "pg3d_index_worker", &all, build, .plan = plan});
}
