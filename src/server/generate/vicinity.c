#include "server/generate/vicinity.h"

#include "server/context/context.h"
#include "server/context/neighbours.h"

static Bounds range_of(const Vicinity *vicinity, int row)
{
    return bounds_in_plan(bounds_grown(vicinity->rows.items[row].place, job_drift(vicinity->job)));
}

/* Returns the searches that leave the trusted area, so that rows may be missing. */
static Boxes count_steps(Vicinity *vicinity, Boxes searches, double reach)
{
    Boxes beyond = {0};
    const Run *run = vicinity->job->run;
    bool *relays = NEW_ARRAY(bool, run->layers.count);
    for (int i = 0; i < run->layers.count; i++)
        relays[i] = context_layer_relays(run->context, &run->layers.items[i]);
    vicinity->steps = NEW_ARRAY(int, vicinity->rows.count);
    vicinity->needed = 0;
    for (int i = 0; i < vicinity->rows.count; i++)
        vicinity->steps[i] = INT_MAX;
    for (int step = 1; step <= vicinity->passes && searches.count; step++) {
        CHECK_FOR_INTERRUPTS();
        BoxTree tree = box_tree_build(searches.items, searches.count, false);
        searches = (Boxes){0};
        for (int i = 0; i < vicinity->rows.count; i++)
            if (vicinity->steps[i] > step && boxes_meet(&tree, range_of(vicinity, i))) {
                vicinity->steps[i] = step;
                vicinity->needed++;
                if (step < vicinity->passes && relays[vicinity->rows.items[i].layer])
                    seq_push(searches, bounds_in_plan(bounds_grown(vicinity->rows.items[i].place, reach)));
            }
        each_item (box, searches)
            if (!area_holds(&vicinity->trusted, *box))
                seq_push(beyond, *box);
    }
    return beyond;
}

Vicinity vicinity_read(Job *job, Boxes searches, int passes, double reach)
{
    enum { BUILDING = 30, MOST_STEPS_GUESSED = 4 };
    Vicinity vicinity = {job, .passes = passes};
    double margin = Min(vicinity.passes - 1, MOST_STEPS_GUESSED) * (job_drift(job) + BUILDING + reach);
    vicinity.trusted = area_of(searches, margin);
    for (;;) {
        Area area = area_of(vicinity.trusted.boxes, job_drift(job));
        job->tally.surroundings = bounds_join(job->tally.surroundings, area_bounds(&area));
        vicinity.rows.count = 0;
        vicinity.chunks = inputs_read_context(job->inputs, &area, &vicinity.rows);
        Boxes wider = count_steps(&vicinity, searches, reach);
        if (wider.count == 0)
            return vicinity;
        each_item (box, wider)
            *box = bounds_grown(*box, BUILDING);
        each_item (box, vicinity.trusted.boxes)
            seq_push(wider, *box);
        vicinity.trusted = area_of(wider, 0);
    }
}

Chunks vicinity_select(const Vicinity *vicinity, Chunks unfinished, int pass)
{
    const Run *run = vicinity->job->run;
    Chunks due = {0};
    each_item (chunk, unfinished) {
        if (!run->layers.items[chunk->layer].by_row) {
            seq_push(due, *chunk);
            continue;
        }
        bool joins = false;
        for (int row = (int)chunk->first; row < chunk->first + chunk->count; row++) {
            Extent extent = vicinity->rows.items[row].extent;
            bool needed = vicinity->steps[row] <= Max(vicinity->passes - pass, 1);
            if (!needed) {
                neighbours_doubt(context_neighbours(run->context), range_of(vicinity, row));
            } else if (joins) {
                due.items[due.count - 1].extent.size += extent.size;
                due.items[due.count - 1].count++;
            } else {
                seq_push(due, (Chunk){extent, chunk->layer, 1, row});
            }
            joins = needed;
        }
    }
    return due;
}
