#include "server/pg/parallel.h"

#include <unistd.h>

#include "access/parallel.h"
#include "access/xact.h"
#include "storage/latch.h"
#include "storage/proc.h"
#include "storage/shm_mq.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

enum { KEY_SHARED = 1, KEY_QUEUES, QUEUE_BYTES = 4 << 20, MAX_WORKERS = 64 };

/* Starting a worker takes tens of milliseconds, so the leader begins alone and sees how it goes. */
enum { TRIAL_MS = 5, WORTHWHILE_MS = 60 };

typedef struct SharedTasks {
    pg_atomic_uint32 next;
    uint32 count;
    size_t size;
    char plan[];
} SharedTasks;

static bool claim(SharedTasks *shared, int *task)
{
    CHECK_FOR_INTERRUPTS();
    if (pg_atomic_read_u32(&shared->next) >= shared->count)
        return false;
    *task = (int)pg_atomic_fetch_add_u32(&shared->next, 1);
    return (uint32)*task < shared->count;
}

bool worker_claim(Worker *worker, int *task)
{
    return claim(worker->shared, task);
}

void worker_send(const Bytes *message, void *worker)
{
    if (shm_mq_send(((Worker *)worker)->queue, message->size, message->data, false, true) != SHM_MQ_SUCCESS)
        raise_error(ERRCODE_ADMIN_SHUTDOWN, "the leader has gone");
}

void worker_start(dsm_segment *segment, shm_toc *contents, void (*body)(void *worker))
{
    shm_mq *queue = (shm_mq *)((char *)shm_toc_lookup(contents, KEY_QUEUES, false) +
                               (size_t)ParallelWorkerNumber * QUEUE_BYTES);
    shm_mq_set_sender(queue, MyProc);
    SharedTasks *shared = shm_toc_lookup(contents, KEY_SHARED, false);
    with_arena(body, &(Worker){{shared->plan, shared->plan + shared->size, "plan"},
                               shared,
                               shm_mq_attach(queue, segment, NULL)});
}

static bool run_next(const Tasks *tasks, SharedTasks *shared)
{
    int task = 0;
    if (!claim(shared, &task))
        return false;
    tasks->run(task, tasks->data);
    return true;
}

/* Messages come first, since only the leader can take them. It runs a task when none waits. */
static void lead(const Tasks *tasks, SharedTasks *shared, shm_mq_handle **queues, int count)
{
    while (count > 0) {
        bool idle = true;
        CHECK_FOR_INTERRUPTS();
        for (int i = 0; i < count; i++) {
            Bytes message = {0};
            shm_mq_result result = shm_mq_receive(queues[i], &message.size, (void **)&message.data, true);
            if (result == SHM_MQ_SUCCESS)
                tasks->receive(&message, tasks->data);
            else if (result == SHM_MQ_DETACHED)
                queues[i--] = queues[--count];
            idle &= result == SHM_MQ_WOULD_BLOCK;
        }
        if (idle && !run_next(tasks, shared)) {
            (void)WaitLatch(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH, 0, WAIT_EVENT_EXECUTE_GATHER);
            ResetLatch(MyLatch);
        }
    }
    while (run_next(tasks, shared))
        CHECK_FOR_INTERRUPTS();
}

static void run_in_parallel(const Tasks *tasks, int first, int workers)
{
    Bytes plan = tasks->plan(tasks->data);
    EnterParallelMode();
    ParallelContext *parallel = CreateParallelContext("$libdir/pg3d", tasks->entry, workers);
    shm_toc_estimate_chunk(&parallel->estimator, sizeof(SharedTasks) + plan.size);
    shm_toc_estimate_chunk(&parallel->estimator, (size_t)workers * QUEUE_BYTES);
    shm_toc_estimate_keys(&parallel->estimator, 2);
    InitializeParallelDSM(parallel);

    SharedTasks *shared = shm_toc_allocate(parallel->toc, sizeof(SharedTasks) + plan.size);
    pg_atomic_init_u32(&shared->next, first);
    shared->count = tasks->count;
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

    lead(tasks, shared, queues, parallel->nworkers_launched);
    WaitForParallelWorkersToFinish(parallel);
    DestroyParallelContext(parallel);
    ExitParallelMode();
}

static int worker_count(const Tasks *tasks, int left)
{
    int wanted = tasks->workers;
    if (wanted == AUTOMATIC)
        wanted = Min(max_parallel_maintenance_workers, (int)sysconf(_SC_NPROCESSORS_ONLN) - 1);
    wanted = Min(Min(wanted, max_parallel_workers), Min(left - 1, MAX_WORKERS));
    return wanted > 0 && !IsInParallelMode() && (!tasks->can_share || tasks->can_share(tasks->data)) ? wanted
                                                                                                     : 0;
}

/* Returns how many it ran. */
static int run_trial(const Tasks *tasks)
{
    int64 total = 0, done = 0;
    for (int i = 0; i < tasks->count; i++)
        total += tasks->weight(i, tasks->data);
    TimestampTz began = GetCurrentTimestamp();
    for (int i = 0; i < tasks->count; i++) {
        tasks->run(i, tasks->data);
        done += tasks->weight(i, tasks->data);
        double spent = (double)(GetCurrentTimestamp() - began) / 1000;
        if (spent > TRIAL_MS && spent * (double)(total - done) > WORTHWHILE_MS * (double)done)
            return i + 1;
    }
    return tasks->count;
}

void tasks_run(const Tasks *tasks)
{
    /* With a stale snapshot, workers would not see what this transaction has just made. */
    bool leads = !IsInParallelMode();
    if (leads) {
        PushCopiedSnapshot(GetActiveSnapshot());
        UpdateActiveSnapshotCommandId();
    }
    int next = tasks->workers == AUTOMATIC && tasks->weight ? run_trial(tasks) : 0;
    int workers = worker_count(tasks, tasks->count - next);
    if (workers)
        run_in_parallel(tasks, next, workers);
    for (; !workers && next < tasks->count; next++)
        tasks->run(next, tasks->data);
    if (leads)
        PopActiveSnapshot();
}
