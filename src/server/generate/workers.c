#include "server/generate/workers.h"

#include <unistd.h>

#include "access/parallel.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "storage/latch.h"
#include "storage/proc.h"
#include "storage/shm_mq.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "server/context/context.h"
#include "server/source/layers.h"
#include "server/source/source.h"

enum { KEY_SHARED = 1, KEY_QUEUES, QUEUE_BYTES = 4 << 20, MAX_WORKERS = 64 };

/* Starting a worker takes tens of milliseconds, so the leader begins alone and sees how it goes. */
enum { TRIAL_MS = 5, WORTHWHILE_MS = 60 };

typedef struct Shared {
    pg_atomic_uint32 next_chunk;
    size_t size;
    char plan[]; /* what pack_plan() wrote */
} Shared;

/* A process's part in a pass. */
typedef struct Task {
    Deriver *deriver;
    Jsonb *arguments;
    Chunks chunks;
} Task;

static bool is_leaders_alone(Oid relation)
{
    return relation && (get_rel_persistence(relation) == RELPERSISTENCE_TEMP ||
                        get_rel_relkind(relation) == RELKIND_FOREIGN_TABLE);
}

static bool workers_can_run(const Run *run)
{
    Oid temporary = InvalidOid, toast = InvalidOid;
    GetTempNamespaceState(&temporary, &toast);
    each_item (grammar, run->grammars) {
        if ((*grammar)->program->parallel_unsafe)
            return false;
        each_item (term, (*grammar)->program->references[MEANS_TABLE]) {
            const Val *name = grammar_constant(*grammar, *term);
            if (!name ? temporary
                      : !name->null && *name->text &&
                            (is_leaders_alone(relation_find(name->text, NULL)) ||
                             is_leaders_alone(relation_find(name->text, run->settings.project))))
                return false;
        }
    }
    return !IsInParallelMode();
}

static int worker_count(const Run *run, int chunks_left)
{
    int wanted = run->settings.workers;
    if (wanted == AUTOMATIC)
        wanted = Min(max_parallel_maintenance_workers, (int)sysconf(_SC_NPROCESSORS_ONLN) - 1);
    wanted = Min(Min(wanted, max_parallel_workers), Min(chunks_left - 1, MAX_WORKERS));
    return wanted > 0 && workers_can_run(run) ? wanted : 0;
}

static void put_text(Bytes *out, const char *text)
{
    bytes_put(out, text, strlen(text) + 1);
}

static Bytes pack_plan(const Task *task)
{
    Bytes plan = {0};
    put_text(&plan, task->deriver->run->settings.project);
    bytes_varint(&plan, task->deriver->run->srid);
    bytes_varint(&plan, VARSIZE(task->arguments));
    bytes_put(&plan, task->arguments, VARSIZE(task->arguments));
    put_text(&plan, spool_share(task->deriver->spool));
    bytes_varint(&plan, task->chunks.count);
    bytes_put(&plan, task->chunks.items, task->chunks.count * sizeof(Chunk));
    if (task->deriver->run->context)
        context_save(task->deriver->run->context, &plan);
    return plan;
}

static Task unpack_plan(Reader *plan)
{
    const char *project = reader_text(plan);
    int srid = (int)reader_varint(plan);
    size_t size = reader_varint(plan);
    Task task = {.arguments = duplicate(reader_take(plan, size), size, 1)};
    Run *run = run_open(settings_of_json(project, task.arguments));
    run_add_layers(run);
    run_set_srid(run, srid);
    context_open(run);
    task.deriver = deriver_create(run, spool_attach(reader_text(plan)));
    task.chunks.count = (int)reader_varint(plan);
    task.chunks.items = COPY(Chunk, reader_take(plan, task.chunks.count * sizeof(Chunk)), task.chunks.count);
    if (run->context)
        context_restore(run->context, plan);
    return task;
}

static bool derive_next_chunk(const Task *task, Shared *shared)
{
    uint32 count = task->chunks.count;
    uint32 next = pg_atomic_read_u32(&shared->next_chunk) < count
                      ? pg_atomic_fetch_add_u32(&shared->next_chunk, 1)
                      : count;
    if (next < count)
        derive_chunk(task->deriver, &task->chunks.items[next]);
    return next < count;
}

static void send_records(const Bytes *records, void *queue)
{
    if (shm_mq_send(queue, records->size, records->data, false, true) != SHM_MQ_SUCCESS)
        raise_error(ERRCODE_ADMIN_SHUTDOWN, "the leader has gone");
}

typedef struct Work {
    Shared *shared;
    shm_mq_handle *queue;
} Work;

static void work(void *argument)
{
    const Work *work = argument;
    Task task = unpack_plan(&(Reader){work->shared->plan, work->shared->plan + work->shared->size, "plan"});
    const Run *run = task.deriver->run;
    Outbox *outbox = &task.deriver->outbox;
    outbox->deliver = send_records;
    outbox->data = work->queue;
    while (derive_next_chunk(&task, work->shared))
        CHECK_FOR_INTERRUPTS();

    outbox_put(outbox, RECORD_COSTS, run->costs, run->grammar->program->rules.count * sizeof(RuleCost));
    if (run->context)
        outbox_put(outbox, RECORD_BLOCKED, context_blocked(run->context).data,
                   context_blocked(run->context).size);
    each_item (warning, run->warnings)
        outbox_put(outbox, RECORD_WARNING, *warning, strlen(*warning) + 1);
    outbox_flush(outbox, true);
}

extern PGDLLEXPORT void pg3d_worker(dsm_segment *segment, shm_toc *contents);

void pg3d_worker(dsm_segment *segment, shm_toc *contents)
{
    shm_mq *queue = (shm_mq *)((char *)shm_toc_lookup(contents, KEY_QUEUES, false) +
                               (size_t)ParallelWorkerNumber * QUEUE_BYTES);
    shm_mq_set_sender(queue, MyProc);
    with_arena(work,
               &(Work){shm_toc_lookup(contents, KEY_SHARED, false), shm_mq_attach(queue, segment, NULL)});
}

/* Storing comes first, since only the leader can do it. It derives when no message waits. */
static void lead(const Task *task, Shared *shared, shm_mq_handle **queues, int count)
{
    while (count > 0) {
        bool idle = true;
        CHECK_FOR_INTERRUPTS();
        for (int i = 0; i < count; i++) {
            Bytes records = {0};
            shm_mq_result result = shm_mq_receive(queues[i], &records.size, (void **)&records.data, true);
            if (result == SHM_MQ_SUCCESS)
                task->deriver->outbox.deliver(&records, task->deriver->outbox.data);
            else if (result == SHM_MQ_DETACHED)
                queues[i--] = queues[--count];
            idle &= result == SHM_MQ_WOULD_BLOCK;
        }
        if (idle && !derive_next_chunk(task, shared)) {
            (void)WaitLatch(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH, 0, WAIT_EVENT_EXECUTE_GATHER);
            ResetLatch(MyLatch);
        }
    }
    while (derive_next_chunk(task, shared))
        CHECK_FOR_INTERRUPTS();
}

static void pass_in_parallel(const Task *task, int first_chunk, int workers)
{
    Bytes plan = pack_plan(task);
    EnterParallelMode();
    ParallelContext *parallel = CreateParallelContext("$libdir/pg3d", "pg3d_worker", workers);
    shm_toc_estimate_chunk(&parallel->estimator, sizeof(Shared) + plan.size);
    shm_toc_estimate_chunk(&parallel->estimator, (size_t)workers * QUEUE_BYTES);
    shm_toc_estimate_keys(&parallel->estimator, 2);
    InitializeParallelDSM(parallel);

    Shared *shared = shm_toc_allocate(parallel->toc, sizeof(Shared) + plan.size);
    pg_atomic_init_u32(&shared->next_chunk, first_chunk);
    shared->size = plan.size;
    memcpy(shared->plan, plan.data, plan.size);
    shm_toc_insert(parallel->toc, KEY_SHARED, shared);
    char *space = shm_toc_allocate(parallel->toc, (size_t)workers * QUEUE_BYTES);
    shm_toc_insert(parallel->toc, KEY_QUEUES, space);
    shm_mq_handle *queues[MAX_WORKERS];
    for (int i = 0; i < parallel->nworkers; i++) {
        shm_mq *queue = shm_mq_create(space + (size_t)i * QUEUE_BYTES, QUEUE_BYTES);
        shm_mq_set_receiver(queue, MyProc);
        queues[i] = shm_mq_attach(queue, parallel->seg, NULL);
    }
    LaunchParallelWorkers(parallel);
    for (int i = 0; i < parallel->nworkers_launched; i++)
        shm_mq_set_handle(queues[i], parallel->worker[i].bgwhandle);
    elog(DEBUG1, "pg3d launched %d workers", parallel->nworkers_launched);

    lead(task, shared, queues, parallel->nworkers_launched);
    WaitForParallelWorkersToFinish(parallel);
    DestroyParallelContext(parallel);
    ExitParallelMode();
}

void workers_derive(Deriver *leader, Jsonb *arguments, Chunks chunks)
{
    /* With a stale snapshot, workers would not see what this transaction has just made. */
    PushCopiedSnapshot(GetActiveSnapshot());
    UpdateActiveSnapshotCommandId();
    int next = 0;
    int64 rows = chunks_rows(chunks), done = 0;
    TimestampTz began = GetCurrentTimestamp();
    while (next < chunks.count && leader->run->settings.workers == AUTOMATIC) {
        derive_chunk(leader, &chunks.items[next]);
        done += chunks.items[next++].count;
        double spent = (double)(GetCurrentTimestamp() - began) / 1000;
        if (spent > TRIAL_MS && spent * (double)(rows - done) > WORTHWHILE_MS * (double)done)
            break;
    }
    int workers = worker_count(leader->run, chunks.count - next);
    if (workers)
        pass_in_parallel(&(Task){leader, arguments, chunks}, next, workers);
    for (; !workers && next < chunks.count; next++)
        derive_chunk(leader, &chunks.items[next]);
    PopActiveSnapshot();
}
