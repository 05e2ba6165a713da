/*
 * The walk over a unit's derivation tree. Shapes live in `run->scratch`, which is rolled back as each
 * subtree is finished, so memory follows the tree's depth and not its size.
 */
#include "server/runtime/derive.h"

#include <time.h>

#include "utils/memutils.h"

#include "base/hash.h"
#include "server/runtime/boundary.h"
#include "server/runtime/walk.h"

/* A sink holds back this many shapes and points; a larger unit is first walked dry, to see that it ends. */
enum { HELD_BACK = 200000 };

enum { MAX_REPORTS = 1000 };

static int64 nanoseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* A boundary takes a shape that has no row as it takes a row: whole, if they meet. */
static bool is_outside(const Run *run, const Shape *shape)
{
    if (shape->row || !run->boundary)
        return shape->row && shape->row->outside;
    each_face (face, &shape->mesh)
        if (row_of(face))
            return false;
    return !boundary_meets(run, run->boundary, &shape->mesh);
}

/* A shape that spans rows may hold some that only serve as context. */
static void drop_outside_faces(Shape *shape)
{
    Mesh inside = {0};
    each_face (face, &shape->mesh)
        if (!row_of(face) || !row_of(face)->outside)
            mesh_add(&inside, face);
    shape->mesh = inside;
}

static int64 points_stored(const Mesh *mesh)
{
    int64 points = 0;
    Dictionary originals = {0};
    each_face (face, mesh) {
        points += face->form == FORM_INSTANCE ? 24 : face->count;
        if (face->form == FORM_INSTANCE && face->original && !dictionary_get(&originals, face->model)) {
            dictionary_set(&originals, face->model, (void *)face);
            points += points_stored(&face->original->mesh);
        }
    }
    return points;
}

/* Until a unit is known to be within the limits, its sink holds all that it is given. */
static bool holds_too_much(const Walk *walk)
{
    return walk->sink && !walk->sink->settled && !walk->reason && walk->shapes + walk->points > HELD_BACK;
}

void walk_keep(Walk *walk, Shape *shape, bool leaf)
{
    Shape trimmed;
    if (walk->inlining) {
        if (leaf)
            inline_take(walk->inlining, shape);
        return;
    }
    if (walk->publisher || (!leaf && !walk->run->settings.trace) || is_outside(walk->run, shape))
        return;
    if (walk->precedent.noting) {
        seq_push(walk->precedent.kept, (Kept){shape, leaf});
        walk->precedent.faces += shape->mesh.count;
    }
    if (!shape->row && walk->run->boundary) {
        trimmed = *shape;
        drop_outside_faces(&trimmed);
        if (trimmed.mesh.count == 0)
            return;
    }
    Shape *kept = !shape->row && walk->run->boundary ? &trimmed : shape;
    walk->points += points_stored(&kept->mesh);
    walk->unit->iterations = Max(walk->unit->iterations, shape->iteration);
    if (walk->sink && walk->points <= walk->most_points && !holds_too_much(walk))
        walk->sink->shape(walk->sink, kept, leaf);
    shape->id = kept->id;
}

const Definition *walk_rule_for(const Walk *walk, const Shape *shape)
{
    const Run *run = walk->run;
    int last = walk->inlining ? 0 : run->settings.max_iterations;
    const Definition *rules = dictionary_get(&run->grammar->program->symbols, shape->symbol);
    if (!rules || (last && shape->iteration >= last))
        return NULL;
    Kind kinds[MAX_PARAMETERS];
    for (int i = 0; i < shape->arity; i++)
        kinds[i] = shape->arguments[i].kind;
    const Definition *rule = rule_taking(rules, kinds, shape->arity);
    if (!rule)
        raise_error(ERRCODE_DATATYPE_MISMATCH,
                    "layer \"%s\" names %s with arguments that none of its rules takes",
                    run->unit->layer->name, shape->symbol);
    return rule;
}

/* Returns how many names the row then has. */
static int add_report(Unit *unit, Report report)
{
    Arena *outer = arena_switch(unit->arena);
    if (report.value.kind == KIND_TEXT)
        report.value.text = text_printf("%s", report.value.text);
    if (report.object)
        seq_push(report.row->object_reports,
                 (Report){report.row, text_keep(report.name), report.value, text_keep(report.object)});
    Report *same = NULL;
    each_item (earlier, report.row->reports)
        if (strcmp(earlier->name, report.name) == 0)
            same = earlier;
    if (same && same->value.kind == KIND_FLOAT && report.value.kind == KIND_FLOAT)
        same->value = val_float(same->value.number + report.value.number);
    else if (same)
        same->value = report.value;
    else
        seq_push(report.row->reports, (Report){report.row, text_printf("%s", report.name), report.value});
    arena_switch(outer);
    return report.row->reports.count;
}

void walk_run_away(Walk *walk, const Definition *rule, const char *reason)
{
    walk->culprit = rule;
    Arena *outer = arena_switch(walk->unit->arena);
    walk->reason = text_printf("%s", reason);
    arena_switch(outer);
}

void walk_check_limits(Walk *walk, const Definition *rule, int iteration)
{
    if (walk->shapes > walk->most_shapes)
        walk_run_away(
            walk, rule,
            text_printf("it makes more than the limit of %lld shapes", (long long)walk->most_shapes));
    else if (walk->points > walk->most_points)
        walk_run_away(
            walk, rule,
            text_printf("it makes more than the limit of %lld points", (long long)walk->most_points));
    else if (iteration > MAX_DEPTH)
        walk_run_away(walk, rule, text_printf("it recurses past the limit of %d iterations", MAX_DEPTH));
    else if (holds_too_much(walk))
        walk->too_large_to_hold = true;
}

Shapes walk_apply(Walk *walk, Shape *shape, const Definition *rule)
{
    Run *run = walk->run;
    const Layer *layer = rule->type == DEFINE_LAYER ? walk->unit->layer : NULL;
    Call *within = walk->inlining ? walk->inlining->call : NULL;
    Call call = {.walk = walk,
                 .run = run,
                 .grammar = layer ? layer->grammar : run->grammar,
                 .shape = shape,
                 .rule = rule->name,
                 .time = within ? within->time : rule_time(shape->iteration + 1, layer ? 0 : rule->order),
                 .line = rule->at.line,
                 .row = shape->row,
                 .memory_limit = walk->most_bytes};
    RuleCost *cost = run->costs && !layer ? &run->costs[rule->order] : NULL;
    int64 start = cost ? nanoseconds() - walk->nanoseconds : 0;
    MemoryContext memory = within ? walk->inlining->memory : run->call_memory;
    MemoryContext outer = MemoryContextSwitchTo(memory);
    call_run(&call, layer ? layer->function : grammar_function(run->grammar, rule), rule->variables.items,
             shape->arguments, shape->arity);
    MemoryContextSwitchTo(outer);
    MemoryContextReset(memory);
    if (cost) {
        int64 own = nanoseconds() - walk->nanoseconds - start;
        walk->nanoseconds += own;
        *cost = (RuleCost){cost->calls + 1, cost->shapes + call.successors.count, cost->nanoseconds + own};
    }

    if (walk->precedent.noting)
        seq_push(walk->precedent.applied, (Applied){rule->order, call.successors.count});
    if (call.failure) /* each failure is listed */
        walk->precedent = (Precedent){0};
    if (call.past_limit && !walk->reason)
        walk_run_away(walk, rule, call.failure);
    if (walk->reason)
        return (Shapes){0};
    if (call.failure) {
        unit_note(walk->unit, (Problem){shape->row, "failed", rule->name, call.line, call.failure}, false);
        walk_keep(walk, shape, true);
        return (Shapes){0};
    }
    each_item (report, call.reports)
        if (within)
            seq_push(within->reports, *report);
        else if (!walk->reason && add_report(walk->unit, *report) > MAX_REPORTS)
            walk_run_away(walk, rule, text_printf("it reports more than the limit of %d names", MAX_REPORTS));
    if (!layer)
        walk_keep(walk, shape, call.successors.count == 0 && !call.vanished);
    walk->shapes += call.successors.count;
    return call.successors;
}

static void keep_copies(Walk *walk, Shape *shape)
{
    const Precedent *precedent = &walk->precedent;
    Shape **copies = precedent_follow(precedent, shape);
    for (int i = 0; i < precedent->kept.count; i++)
        walk_keep(walk, copies[i], precedent->kept.items[i].leaf);
    each_item (applied, precedent->applied) {
        walk->shapes += applied->successors;
        if (walk->run->costs) {
            walk->run->costs[applied->rule].calls++;
            walk->run->costs[applied->rule].shapes += applied->successors;
        }
    }
}

/* Before a frame's next shape: ends the noting of a precedent, and forgets one that will not serve. */
static void review_precedent(Walk *walk, const Frame *frame)
{
    enum { MOST_NOTED = 2000 };
    Precedent *precedent = &walk->precedent;
    if (precedent->faces + precedent->applied.count > MOST_NOTED) {
        *precedent = (Precedent){0};
    } else if (precedent->frame == frame) {
        precedent->noting = false;
        if (frame->next < frame->end && shapes_are_alike(precedent->shape, frame->next))
            return;
        if (!walk->sink || !walk->sink->keeps_shapes)
            arena_release(walk->run->scratch, precedent->mark);
        *precedent = (Precedent){0};
    }
}

/* Applies the rule to the shape just taken from `frame`, unless a precedent gives all that it would become.
 */
static Shapes advance(Walk *walk, const Frame *frame, Shape *shape, const Definition *rule)
{
    if (walk->precedent.frame == frame) {
        keep_copies(walk, shape);
        return (Shapes){0};
    }
    if (rule->portable && !walk->publisher && !walk->precedent.shape && frame->next < frame->end &&
        shapes_are_alike(shape, frame->next))
        walk->precedent = (Precedent){shape, frame, arena_mark(walk->run->scratch), .noting = true};
    return walk_apply(walk, shape, rule);
}

static void walk_tree(Walk *walk, Shape root)
{
    Run *run = walk->run;
    const Definition *last = walk->unit->layer->definition;
    Frame top = {NULL, &root, &root + 1, arena_mark(run->scratch)};
    for (Frame *frame = &top; frame && !walk->reason && !walk->too_large_to_hold;) {
        review_precedent(walk, frame);
        ArenaMark mark = frame->mark;
        Shapes successors = {0};
        if (frame->next == frame->end) {
            frame = frame->outer;
        } else {
            CHECK_FOR_INTERRUPTS();
            mark = arena_mark(run->scratch);
            Shape *shape = frame->next++;
            const Definition *rule =
                shape->iteration ? walk_rule_for(walk, shape) : walk->unit->layer->definition;
            last = rule ? rule : last;
            bool seen = walk->sink && shape->iteration && !shape->unseen;
            if (seen && walk->publisher)
                walk->sink->shape(walk->sink, shape, false);
            else if (seen && walk->sink->made)
                walk->sink->made(walk->sink, shape);
            if (!rule)
                walk_keep(walk, shape, true);
            else if (walk->publisher ? !shape->unseen && walk->publisher->admits(walk->publisher, shape, rule)
                                     : !is_outside(walk->run, shape))
                successors = advance(walk, frame, shape, rule);
            walk_check_limits(walk, last, shape->iteration);
        }
        if (successors.count)
            frame = COPY(Frame,
                         (&(Frame){frame, successors.items, successors.items + successors.count, mark}), 1);
        else if (!walk->precedent.noting && (!walk->sink || !walk->sink->keeps_shapes))
            arena_release(run->scratch, mark);
    }
}

static Shape root_of(const Run *run, const Unit *unit)
{
    const Layer *layer = unit->layer;
    Shape root = {.symbol = layer->definition ? layer->name : run->start,
                  .iteration = !layer->definition,
                  .made = rule_time(1, 0)};
    if (layer->by_row) {
        root.mesh = unit->rows[0].mesh;
        root.row = unit->rows;
        root.path = unit->rows[0].seed;
        return root;
    }
    root.path = mix_text(run->settings.seed, layer->name);
    mesh_reserve(&root.mesh, unit->count);
    for (int i = 0; i < unit->count; i++)
        mesh_append(&root.mesh, &unit->rows[i].mesh);
    return root;
}

/* Forgets all but what loading found. */
static void start_again(Walk *walk, Sink *sink, int problems, ArenaMark mark)
{
    Unit *unit = walk->unit;
    if (walk->sink)
        walk->sink->restart(walk->sink);
    arena_release(walk->run->scratch, mark);
    unit->problems.count = problems;
    unit->noted = (Dictionary){0};
    unit->iterations = 0;
    for (int i = 0; i < unit->count; i++)
        unit->rows[i].reports.count = unit->rows[i].object_reports.count = 0;
    walk->sink = sink;
    walk->shapes = walk->points = 0;
    walk->precedent = (Precedent){0};
    walk->too_large_to_hold = false;
}

void derive_unit(Run *run, Unit *unit, Sink *sink)
{
    Arena *outer = arena_switch(run->scratch);
    Shape root = root_of(run, unit);
    int64 rows = unit->count;
    Walk walk = {.run = run,
                 .unit = unit,
                 .sink = sink,
                 .publisher = sink->admits ? sink : NULL,
                 .most_shapes = MAX_SHAPES + (rows - 1) * 10000,
                 .most_points = Min(MAX_POINTS * rows, PG_INT32_MAX / 4),
                 .most_bytes = ((size_t)MAX_MEGABYTES << 20) + (rows - 1) * 16384};
    int problems = unit->problems.count;
    ArenaMark mark = arena_mark(run->scratch);
    run->unit = unit;
    sink->settled = false;
    if (root.mesh.count)
        walk_tree(&walk, root);
    if (walk.too_large_to_hold) {
        start_again(&walk, NULL, problems, mark);
        walk_tree(&walk, root);
        if (!walk.reason) {
            start_again(&walk, sink, problems, mark);
            sink->settled = true;
            walk.most_bytes = 0; /* it is known to end, and a sink that keeps shapes needs more */
            walk_tree(&walk, root);
        }
    }
    if (walk.reason) {
        const char *rule = walk.culprit ? walk.culprit->name : root.symbol;
        const char *message = text_printf("rule %s runs away: %s", rule, walk.reason);
        if (sink->settled)
            raise_error(ERRCODE_PROGRAM_LIMIT_EXCEEDED, "%s", message);
        start_again(&walk, sink, problems, arena_mark(run->scratch));
        unit_note(unit,
                  (Problem){root.row, "failed", rule, walk.culprit ? walk.culprit->at.line : 0, message},
                  false);
        unit->ran_away = true;
        walk_keep(&walk, COPY(Shape, &root, 1), true);
    }
    run->unit = NULL;
    arena_switch(outer);
}
