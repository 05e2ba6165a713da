/* A study's tasks, on workers. Findings wait in a spool until all have come. */
#include "server/analysis/study.h"

#include "server/pg/parallel.h"

/* A message is this, and then the task's findings. */
typedef struct Header {
    int64 task, rays;
} Header;

typedef struct Leader {
    Study *study;
    Arena *scratch;
    Spool *spool;
    Extent *findings; /* for each task */
    Progress *progress;
    int64 done, total, rays;
} Leader;

static void answer(Study *study, int task, Arena *scratch, void (*send)(const Bytes *, void *), void *data)
{
    Arena *outer = arena_switch(scratch);
    Bytes message = {0};
    bytes_extend(&message, sizeof(Header));
    study->rays = 0;
    study_answer(study, study->tasks.items[task], &message);
    *(Header *)message.data = (Header){task, study->rays};
    arena_switch(outer);
    send(&message, data);
    arena_reset(scratch);
}

static void receive(const Bytes *message, void *data)
{
    Leader *leader = data;
    const Header *header = (Header *)message->data;
    leader->findings[header->task] = spool_write(leader->spool, header + 1, message->size - sizeof *header);
    leader->rays += header->rays;
    leader->done += leader->study->tasks.items[header->task]->weight;
    progress_show(leader->progress, "tracing", leader->done, leader->total);
}

static void run_task(int task, void *data)
{
    Leader *leader = data;
    answer(leader->study, task, leader->scratch, receive, leader);
}

static int64 weight_of(int task, void *leader)
{
    return ((Leader *)leader)->study->tasks.items[task]->weight;
}

static Bytes pack_plan(void *leader)
{
    Study *study = ((Leader *)leader)->study;
    Bytes plan = {0};
    bytes_put(&plan, study, sizeof *study);
    if (study->question.weather)
        bytes_put(&plan, study->question.weather, sizeof(Weather));
    shelves_save(study->obstacles.shelves, &plan);
    return plan;
}

static void work(void *argument)
{
    Worker *worker = argument;
    Study sent;
    reader_copy(&worker->plan, &sent, sizeof sent);
    Study study = {sent.question, .srid = sent.srid, .ground = sent.ground, .sky = NEW(Sky)};
    if (sent.question.weather)
        study.question.weather = COPY(Weather, reader_take(&worker->plan, sizeof(Weather)), 1);
    study.obstacles.shelves = shelves_restore(&worker->plan);
    each_item (shelf, study.obstacles.shelves->all)
        if ((*shelf)->kind == SHELF_TARGETS)
            seq_push(study.tasks, *shelf);
    Arena *scratch = arena_child(current_arena);
    for (int task = 0; study.tasks.items && worker_claim(worker, &task);)
        answer(&study, task, scratch, worker_send, worker);
}

WORKER_ENTRY(pg3d_study_worker, work)

void study_run(Study *study, int workers, void (*report)(const Target *, const Finding *, void *data),
               void *data)
{
    Leader leader = {study, arena_child(current_arena), spool_create(), .progress = study->progress};
    study_add_surroundings(study);
    study->sky = NEW(Sky);
    leader.findings = NEW_ARRAY(Extent, study->tasks.count);
    each_item (task, study->tasks)
        leader.total += (*task)->weight;
    progress_show(leader.progress, "tracing", 0, leader.total);
    tasks_run(&(Tasks){.count = study->tasks.count,
                       .workers = workers,
                       .entry = "pg3d_study_worker",
                       .data = &leader,
                       .run = run_task,
                       .weight = weight_of,
                       .plan = pack_plan,
                       .receive = receive});
    elog(DEBUG1, "pg3d traced %lld rays", (long long)leader.rays);

    Arena *outer = arena_switch(leader.scratch);
    for (int task = 0; task < study->tasks.count; task++) {
        CHECK_FOR_INTERRUPTS();
        Bytes targets = shelves_read(study->obstacles.shelves, study->tasks.items[task]);
        const Finding *finding = (Finding *)spool_read(leader.spool, leader.findings[task]);
        each_target(target, targets) report(target, finding++, data);
        arena_reset(leader.scratch);
    }
    arena_switch(outer);
}
