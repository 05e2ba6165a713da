#include "server/generate/workers.h"

#include "server/context/context.h"
#include "server/pg/parallel.h"
#include "server/source/layers.h"
#include "server/source/source.h"

/* A process's part in a pass. */
typedef struct Pass {
    Deriver *deriver;
    Jsonb *arguments;
    Chunks chunks;
} Pass;

/* Where the name of the ground is computed, it may be any view's. */
static bool workers_can_run(void *pass)
{
    const Run *run = ((Pass *)pass)->deriver->run;
    each_item (grammar, run->grammars) {
        if ((*grammar)->program->parallel_unsafe)
            return false;
        each_item (term, (*grammar)->program->references[MEANS_TABLE]) {
            const Val *name = grammar_constant(*grammar, *term);
            if (!name || (!name->null && *name->text &&
                          (relation_is_leaders_alone(relation_find(name->text, NULL)) ||
                           relation_is_leaders_alone(relation_find(name->text, run->settings.project)))))
                return false;
        }
    }
    return true;
}

static void put_text(Bytes *out, const char *text)
{
    bytes_put(out, text, strlen(text) + 1);
}

static Bytes pack_plan(void *data)
{
    const Pass *pass = data;
    Bytes plan = {0};
    put_text(&plan, pass->deriver->run->settings.project);
    bytes_varint(&plan, pass->deriver->run->srid);
    bytes_u8(&plan, pass->deriver->run->srid_chosen);
    bytes_varint(&plan, VARSIZE(pass->arguments));
    bytes_put(&plan, pass->arguments, VARSIZE(pass->arguments));
    put_text(&plan, spool_share(pass->deriver->spool));
    bytes_varint(&plan, pass->chunks.count);
    bytes_put(&plan, pass->chunks.items, pass->chunks.count * sizeof(Chunk));
    if (pass->deriver->run->context)
        context_save(pass->deriver->run->context, &plan);
    return plan;
}

static Pass unpack_plan(Reader *plan)
{
    const char *project = reader_text(plan);
    int srid = (int)reader_varint(plan);
    bool srid_chosen = reader_u8(plan);
    size_t size = reader_varint(plan);
    Pass pass = {.arguments = duplicate(reader_take(plan, size), size, 1)};
    Run *run = run_open(settings_of_json(project, pass.arguments));
    run_add_layers(run);
    run_set_srid(run, srid);
    run->srid_chosen = srid_chosen;
    context_open(run);
    pass.deriver = deriver_create(run, spool_attach(reader_text(plan)));
    pass.chunks.count = (int)reader_varint(plan);
    pass.chunks.items = COPY(Chunk, reader_take(plan, pass.chunks.count * sizeof(Chunk)), pass.chunks.count);
    if (run->context)
        context_restore(run->context, plan);
    return pass;
}

static void work(void *argument)
{
    Worker *worker = argument;
    Pass pass = unpack_plan(&worker->plan);
    const Run *run = pass.deriver->run;
    Outbox *outbox = &pass.deriver->outbox;
    outbox->deliver = worker_send;
    outbox->data = worker;
    for (int next = 0; worker_claim(worker, &next);)
        derive_chunk(pass.deriver, &pass.chunks.items[next]);

    outbox_put(outbox, RECORD_COSTS, run->costs, run->grammar->program->rules.count * sizeof(RuleCost));
    if (run->context)
        outbox_put(outbox, RECORD_BLOCKED, context_blocked(run->context).data,
                   context_blocked(run->context).size);
    each_item (warning, run->warnings)
        outbox_put(outbox, RECORD_WARNING, *warning, strlen(*warning) + 1);
    outbox_flush(outbox, true);
}

WORKER_ENTRY(pg3d_worker, work)

static void derive_numbered(int chunk, void *data)
{
    const Pass *pass = data;
    derive_chunk(pass->deriver, &pass->chunks.items[chunk]);
}

static int64 rows_of(int chunk, void *pass)
{
    return ((Pass *)pass)->chunks.items[chunk].count;
}

static void deliver(const Bytes *records, void *pass)
{
    const Outbox *outbox = &((Pass *)pass)->deriver->outbox;
    outbox->deliver(records, outbox->data);
}

void workers_derive(Deriver *leader, Jsonb *arguments, Chunks chunks)
{
    tasks_run(&(Tasks){.count = chunks.count,
                       .workers = leader->run->settings.workers,
                       .entry = "pg3d_worker",
                       .data = &(Pass){leader, arguments, chunks},
                       .run = derive_numbered,
                       .weight = rows_of,
                       .can_share = workers_can_run,
                       .plan = pack_plan,
                       .receive = deliver});
}
