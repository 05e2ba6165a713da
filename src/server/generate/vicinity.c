#include "server/generate/vicinity.h"

#include "server/context/context.h"
#include "server/context/neighbours.h"

static Bounds range_of(const Vicinity *vicinity, int row)
{
    return bounds_in_plan(bounds_grown(vicinity->rows.items[row].place, job_drift(vicinity->job)));
}

/* Returns false if it had to widen the trusted area, so that rows may be missing. */
static bool count_steps(Vicinity *vicinity, Boxes searches, double reach)
{
    bool complete = true;
    vicinity->steps = NEW_ARRAY(int, vicinity->rows.count);
    for (int i = 0; i < vicinity->rows.count; i++)
        vicinity->steps[i] = INT_MAX;
    for (int step = 1; step <= vicinity->passes && searches.count; step++) {
        CHECK_FOR_INTERRUPTS();
        BoxTree tree = box_tree_build(searches.items, searches.count, false);
        searches = (Boxes){0};
        for (int i = 0; i < vicinity->rows.count; i++)
            if (vicinity->steps[i] > step && boxes_meet(&tree, range_of(vicinity, i))) {
                vicinity->steps[i] = step;
                if (step < vicinity->passes)
                    seq_push(searches, bounds_in_plan(bounds_grown(vicinity->rows.items[i].place, reach)));
            }
        each_item (box, searches)
            if (!area_holds(&vicinity->trusted, *box)) {
                area_add(&vicinity->trusted, *box);
                complete = false;
            }
    }
    return complete;
}

Vicinity vicinity_read(Job *job, Boxes searches, double reach)
{
    enum { BUILDING = 30, MOST_STEPS_GUESSED = 4 };
    Vicinity vicinity = {job, .passes = Max(job->tally.passes, 1)};
    double margin = Min(vicinity.passes - 1, MOST_STEPS_GUESSED) * (job_drift(job) + BUILDING + reach);
    each_item (box, searches)
        area_add(&vicinity.trusted, bounds_grown(*box, margin));
    do {
        Area area = area_grown(&vicinity.trusted, job_drift(job));
        job->tally.surroundings = bounds_join(job->tally.surroundings, area_bounds(&area));
        vicinity.rows.count = 0;
        vicinity.chunks = inputs_read_context(job->inputs, &area, &vicinity.rows);
    } while (!count_steps(&vicinity, searches, reach));
    return vicinity;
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
