#include "server/refresh/state.h"

#include "server/context/context.h"
#include "server/refresh/outside_rows.h"
#include "server/pg/query.h"

static JsonbValue profile_json(const Run *run)
{
    JsonItems profile = {0};
    each_item (rule, run->grammar->program->rules) {
        const RuleCost *cost = &run->costs[(*rule)->order];
        seq_push(profile, JSON_OBJECT_OF({"rule", json_from_text((*rule)->name)},
                                         {"rule_set", json_from_text((*rule)->at.file->name)},
                                         {"line", json_from_number((*rule)->at.line)},
                                         {"calls", json_from_number(cost->calls)},
                                         {"shapes", json_from_number(cost->shapes)},
                                         {"ms", json_from_number(rint(cost->nanoseconds / 1e3) / 1e3)}));
    }
    return json_from_items(profile);
}

static JsonbValue json_from_reach(Reach reach)
{
    return JSON_ARRAY_OF(json_from_number(reach.rows), json_from_number(reach.sum),
                         json_from_number(reach.most));
}

static Reach json_reach(const JsonbValue *reach)
{
    if (json_length(reach) != 3)
        return (Reach){0};
    return (Reach){json_number(json_item(reach, 0)), json_number(json_item(reach, 1)),
                   json_number(json_item(reach, 2))};
}

/* For each layer, its finished rows and then a reach for each symbol. */
static JsonbValue habits_json(const Job *job)
{
    int symbols = job->run->context ? Min(context_symbol_count(job->run->context), SYMBOL_BITS) : 0;
    JsonItems layers = {0};
    for (const Habits *habits = job->tally.habits; habits < job->tally.habits + job->run->layers.count;
         habits++) {
        JsonItems items = {0};
        seq_push(items, json_from_number(habits->finished));
        for (int bit = 0; bit < symbols; bit++)
            seq_push(items, json_from_reach(habits->reach[bit]));
        seq_push(layers, json_from_items(items));
    }
    return json_from_items(layers);
}

/* They are thinned, as an outcome may hold earlier ones that are added again. */
static void add_habits(Job *job, const JsonbValue *layers)
{
    enum { MOST_ROWS = 1000 };
    for (int i = 0; i < Min(json_length(layers), job->run->layers.count); i++) {
        const JsonbValue *items = json_item(layers, i);
        Habits more = {json_length(items) ? lesser(json_number(json_item(items, 0)), MOST_ROWS) : 0};
        for (int bit = 0; bit < Min(json_length(items) - 1, SYMBOL_BITS); bit++)
            more.reach[bit] = reach_thinned(json_reach(json_item(items, bit + 1)), MOST_ROWS);
        habits_add(&job->tally.habits[i], &more);
    }
}

/* Adds a job's tally and costs to the columns of a generation's row, and to its `state` among them. */
static JsonbValue with_tally(const Job *job, JsonMembers columns, JsonMembers state)
{
    const Tally *tally = &job->tally;
    JsonItems reaches = {0};
    for (const Reach *reach = tally->reach; reach < tally->reach + COUNT_OF(tally->reach); reach++)
        seq_push(reaches, json_from_reach(*reach));
    seq_push(state, (JsonMember){"reach", json_from_items(reaches)});
    seq_push(state, (JsonMember){"habits", habits_json(job)});
    seq_push(state, (JsonMember){"passes", json_from_number(tally->passes)});
    seq_push(state, (JsonMember){"drift", json_from_number(tally->drift)});
    seq_push(state, (JsonMember){"surroundings", json_from_plan(tally->surroundings)});
    seq_push(columns, (JsonMember){"state", json_from_members(state)});
    seq_push(columns, (JsonMember){"iterations", json_from_number(tally->iterations)});
    seq_push(columns, (JsonMember){"profile", profile_json(job->run)});
    for (RecordType table = 0; table < TABLE_COUNT; table++)
        seq_push(columns, (JsonMember){table_names[table], json_from_number(tally->stored[table])});
    return json_from_members(columns);
}

Jsonb *state_of_tiles(const Job *job, bool moved)
{
    JsonItems warnings = {0};
    each_item (warning, job->run->warnings)
        seq_push(warnings, json_from_text(*warning));
    return json_finish(
        with_tally(job,
                   JSON_MEMBERS({"assumed_drift", json_from_number(job->assumed_drift)},
                                {"context_rows", json_from_number(job->context_rows)},
                                {"left_over", json_from_number(job->left_over)},
                                {"moved", json_from_truth(moved)}, {"warnings", json_from_items(warnings)}),
                   (JsonMembers){0}));
}

void state_add(Job *job, Jsonb *outcome)
{
    Run *run = job->run;
    Tally *tally = &job->tally;
    Jsonb *state = json_object_member(outcome, "state");
    for (RecordType table = 0; table < TABLE_COUNT; table++)
        tally->stored[table] += json_member_integer(outcome, table_names[table]);
    tally->iterations = (int)greater(tally->iterations, json_number(json_member(outcome, "iterations")));
    tally->passes = (int)greater(tally->passes, json_number(json_member(state, "passes")));
    tally->drift = greater(tally->drift, json_number(json_member(state, "drift")));
    const JsonbValue *reaches = json_member(state, "reach");
    for (int i = 0; i < Min(json_length(reaches), COUNT_OF(tally->reach)); i++)
        reach_add(&tally->reach[i], json_reach(json_item(reaches, i)));
    add_habits(job, json_member(state, "habits"));
    tally->surroundings = bounds_join(tally->surroundings, json_plan(json_member(state, "surroundings")));

    const JsonbValue *profile = json_member(outcome, "profile"), *warnings = json_member(outcome, "warnings");
    for (int i = 0; i < Min(json_length(profile), run->grammar->program->rules.count); i++) {
        Jsonb *cost = JsonbValueToJsonb((JsonbValue *)json_item(profile, i));
        run->costs[i].calls += json_member_integer(cost, "calls");
        run->costs[i].shapes += json_member_integer(cost, "shapes");
        run->costs[i].nanoseconds += llround(json_number(json_member(cost, "ms")) * 1e6);
    }
    for (int i = 0; i < json_length(warnings); i++)
        if (json_text(json_item(warnings, i)))
            run_warn(run, json_text(json_item(warnings, i)));
}

void state_record(Job *job, const char *generation, JsonMembers state, int64 next_id)
{
    const Run *run = job->run;
    JsonItems sources = {0}, ranges = {0};
    each_item (layer, run->layers) {
        const Source *source = layer->source;
        Input input = layer->by_row ? (Input){0} : *input_of(job->inputs, layer);
        seq_push(ranges, JSON_ARRAY_OF(json_from_number(input.first), json_from_number(input.count)));
        seq_push(sources,
                 JSON_OBJECT_OF({"layer", json_from_text(layer->name)},
                                {"table", json_from_text(source->name)}, {"key", json_from_text(source->key)},
                                {"geom", json_from_text(source->geometry)},
                                {"by_row", json_from_truth(layer->by_row)}));
    }
    JsonMembers files = {0};
    each_item (file, run->grammar->program->files)
        seq_push(files, (JsonMember){text_printf("%s%s", (*file)->depth ? "import " : "", (*file)->name),
                                     json_from_text((*file)->text)});
    seq_push(state, (JsonMember){"next_id", json_from_number(next_id)});
    seq_push(state, (JsonMember){"census", outside_rows_json(job)});
    seq_push(state, (JsonMember){"ranges", json_from_items(ranges)});
    JsonMembers columns =
        JSON_MEMBERS({"sources", json_from_items(sources)}, {"rule_sources", json_from_members(files)});
    query_write("SELECT pg3d_core.record_outcome($1, $2, $3::jsonb)", run->settings.project, generation,
                json_spelt(with_tally(job, columns, state)));
}

void state_restore_ranges(Job *job, Jsonb *state)
{
    const JsonbValue *ranges = json_member(state, "ranges");
    for (int i = 0; i < Min(json_length(ranges), job->run->layers.count); i++) {
        const JsonbValue *range = json_item(ranges, i);
        if (json_length(range) == 2) {
            job->inputs->layers[i].first = (int64)json_number(json_item(range, 0));
            job->inputs->layers[i].count = (int64)json_number(json_item(range, 1));
        }
    }
}

void state_restore_plan(Job *job, Jsonb *state)
{
    const JsonbValue *srids = json_member(state, "srids");
    for (int i = 0; i < Min(json_length(srids), job->run->layers.count); i++)
        for (int j = 0; j < json_length(json_item(srids, i)); j++)
            seq_push(job->inputs->layers[i].srids, (int)json_number(json_item(json_item(srids, i), j)));
    if (json_member(state, "proven_drift"))
        job->proven_drift = json_number(json_member(state, "proven_drift"));
}
