/* One task of a study. Its samples are traced in batches, so that a huge polygon takes no more memory. */
#include "server/analysis/study.h"

#include "analysis/rays/samples.h"

enum { BATCH = 1 << 17, FEWEST_SAMPLES = 4, SKY_LEVEL = 4 };

/* A target that has samples in the batch. */
typedef struct Pending {
    Finding *finding;
    Exposure exposure;
    int64 samples, seen;
    int in_batch;
} Pending;

typedef struct Batch {
    Study *study;
    Blocks blocks;
    Probe *probes;
    SightLine *lines;
    int count;
    SEQ(Pending) pending;
} Batch;

/* The sun is placed anew for every 4 km, in which it moves by a few hundredths of a degree. */
static void gather_sky(Study *study, const Shelf *task)
{
    const Question *question = &study->question;
    Square square = square_at(SKY_LEVEL, obstacles_origin(task));
    if (memcmp(&square, &study->sky_square, sizeof square) == 0)
        return;
    Bounds box = square_bounds(square);
    Site place =
        study->srid ? site_at(study->srid, vec3_lerp(box.low, box.high, 0.5)) : question->weather->place;
    sky_gather(study->sky, place, question->since, question->until, question->weather);
    study->sky_square = square;
}

static Blocks blocks_for(Study *study, const Shelf *task)
{
    Shelves *shelves = study->obstacles.shelves;
    Blocks blocks = obstacles_blocks(&study->obstacles);
    each_item (shelf, shelves->all)
        if ((*shelf)->kind == SHELF_CITY)
            blocks_add_shelf(&blocks, *shelf);
    blocks_order(&blocks, obstacles_origin(task));
    Squares squares = study_hills(study, task);
    each_item (square, squares)
        blocks_add_shelf(&blocks, shelves_find(shelves, SHELF_GROUND, *square, false));
    return blocks;
}

static void trace_batch(Batch *batch)
{
    Study *study = batch->study;
    bool of_sight = study->question.of_sight;
    if (of_sight)
        blocks_cut(&batch->blocks, batch->lines, batch->count);
    else
        study->rays += probes_trace(batch->probes, batch->count, study->sky, &batch->blocks);
    int next = 0;
    each_item (target, batch->pending) {
        for (; target->in_batch > 0; target->in_batch--, next++)
            if (of_sight)
                target->seen += !batch->lines[next].blocked;
            else
                exposure_add(&target->exposure, study->sky, &batch->probes[next]);
        if (of_sight)
            target->finding->visible = (double)target->seen / (double)target->samples;
        else
            target->finding->light = exposure_light(&target->exposure, study->sky, study->question.albedo);
    }
    batch->count = 0;
    if (batch->pending.count) /* the last may have more to come */
        batch->pending.items[0] = batch->pending.items[batch->pending.count - 1];
    batch->pending.count = Min(batch->pending.count, 1);
}

static int64 sample_count(const Question *question, const Target *target)
{
    if (target->facets == 0)
        return question->of_sight ? 1 : question->spot_probes;
    return (int64)greater(FEWEST_SAMPLES, rint(target->area / (question->spacing * question->spacing)));
}

static void add_target(Batch *batch, const Target *target, Finding *finding)
{
    const Question *question = &batch->study->question;
    int64 samples = sample_count(question, target);
    seq_push(batch->pending, (Pending){finding, .samples = samples});
    if (!question->of_sight)
        exposure_begin(&batch->pending.items[batch->pending.count - 1].exposure, batch->study->sky,
                       target->normal);
    Sampler sampler = sampler_begin((const GroundFacet *)(target + 1), target->facets, target->area, samples);
    for (int64 i = 0; i < samples; i++) {
        if (batch->count == BATCH)
            trace_batch(batch);
        Pending *pending = &batch->pending.items[batch->pending.count - 1];
        Vec3 point = target->facets ? sampler_next(&sampler, CLEARANCE)
                                    : vec3_step(target->spot, target->normal, CLEARANCE);
        bool behind = target->facets && vec3_dot(target->normal, vec3_sub(question->eye, point)) <= 0;
        if (question->of_sight)
            batch->lines[batch->count++] = (SightLine){point, question->eye, behind};
        else
            batch->probes[batch->count++] = exposure_probe(&pending->exposure, point, i);
        pending->in_batch++;
    }
}

static void settle_spots(const Batch *batch, Bytes targets)
{
    SEQ(Vec3) feet = {0};
    each_target(target, targets) if (target->on_ground) seq_push(feet, target->spot);
    blocks_settle(&batch->blocks, feet.items, feet.count, batch->study->question.level);
    const Vec3 *foot = feet.items;
    each_target(target, targets) if (target->on_ground && foot) target->spot.z += foot++->z;
}

void study_answer(Study *study, const Shelf *task, Bytes *findings)
{
    Batch batch = {study, blocks_for(study, task)};
    if (study->question.of_sight) {
        batch.lines = NEW_ARRAY(SightLine, BATCH);
    } else {
        gather_sky(study, task);
        batch.probes = NEW_ARRAY(Probe, BATCH);
    }
    Bytes targets = shelves_read(study->obstacles.shelves, task);
    settle_spots(&batch, targets);
    size_t count = 0;
    each_target(target, targets) count++;
    Finding *finding = memset(bytes_extend(findings, count * sizeof *finding), 0, count * sizeof *finding);
    each_target(target, targets)
    {
        finding->z = target->spot.z;
        add_target(&batch, target, finding++);
    }
    trace_batch(&batch);
}
