#include "server/refresh/state.h"

#include "server/refresh/outside_rows.h"
#include "server/pg/query.h"

const char *json_of_plan(Bounds bounds)
{
    return bounds_empty(bounds) ? "null"
                                : text_printf("[%.17g, %.17g, %.17g, %.17g]", bounds.low.x, bounds.low.y,
                                              bounds.high.x, bounds.high.y);
}

Bounds plan_of_json(const JsonbValue *value)
{
    if (json_length(value) != 4)
        return NO_BOUNDS;
    return bounds_in_plan((Bounds){{json_number(json_item(value, 0)), json_number(json_item(value, 1)), 0},
                                   {json_number(json_item(value, 2)), json_number(json_item(value, 3)), 0}});
}

/* Leaves the object open, and its `state` within it. */
static Bytes begin_state(const Job *job)
{
    const Run *run = job->run;
    const Tally *tally = &job->tally;
    Bytes json = {0};
    bytes_printf(&json, "{\"iterations\": %d", tally->iterations);
    for (RecordType table = 0; table < TABLE_COUNT; table++)
        bytes_printf(&json, ", \"%s\": %lld", table_names[table], (long long)tally->stored[table]);
    bytes_puts(&json, ", \"profile\": [");
    each_item (rule, run->grammar->program->rules) {
        const RuleCost *cost = &run->costs[(*rule)->order];
        bytes_printf(&json,
                     "%s{\"rule\": %s, \"rule_set\": %s, \"line\": %d, \"calls\": %lld, \"shapes\": %lld, "
                     "\"ms\": %.3f}",
                     (*rule)->order ? ", " : "", json_of_text((*rule)->name),
                     json_of_text((*rule)->at.file->name), (*rule)->at.line, (long long)cost->calls,
                     (long long)cost->shapes, (double)cost->nanoseconds / 1e6);
    }
    bytes_printf(&json, "], \"state\": {\"passes\": %d, \"drift\": %.0f, \"surroundings\": %s, \"reach\": ",
                 tally->passes, tally->drift, json_of_plan(tally->surroundings));
    for (int i = 0; i < COUNT_OF(tally->reach); i++)
        bytes_printf(&json, "%s[%.0f, %.0f, %.0f]%s", i ? "" : "[", tally->reach[i].rows, tally->reach[i].sum,
                     tally->reach[i].most, i ? "]" : ", ");
    return json;
}

const char *state_of_tiles(const Job *job, bool moved)
{
    Bytes json = begin_state(job);
    bytes_printf(&json, "}, \"assumed_drift\": %.0f, \"context_rows\": %lld, \"moved\": %s, \"warnings\": [",
                 job->assumed_drift, (long long)job->context_rows, moved ? "true" : "false");
    each_item (warning, job->run->warnings)
        bytes_printf(&json, "%s%s", warning == job->run->warnings.items ? "" : ", ", json_of_text(*warning));
    bytes_puts(&json, "]}");
    return bytes_text(&json);
}

void state_add(Job *job, Jsonb *outcome)
{
    Run *run = job->run;
    Tally *tally = &job->tally;
    Jsonb *state = json_object_member(outcome, "state");
    for (RecordType table = 0; table < TABLE_COUNT; table++)
        tally->stored[table] += json_integer(outcome, table_names[table]);
    tally->iterations = (int)greater(tally->iterations, json_number(json_member(outcome, "iterations")));
    tally->passes = (int)greater(tally->passes, json_number(json_member(state, "passes")));
    tally->drift = greater(tally->drift, json_number(json_member(state, "drift")));
    const JsonbValue *reaches = json_member(state, "reach");
    for (int i = 0; i < Min(json_length(reaches), COUNT_OF(tally->reach)); i++) {
        const JsonbValue *reach = json_item(reaches, i);
        if (json_length(reach) == 3)
            reach_add(&tally->reach[i],
                      (Reach){json_number(json_item(reach, 0)), json_number(json_item(reach, 1)),
                              json_number(json_item(reach, 2))});
    }
    tally->surroundings = bounds_join(tally->surroundings, plan_of_json(json_member(state, "surroundings")));

    const JsonbValue *profile = json_member(outcome, "profile"), *warnings = json_member(outcome, "warnings");
    for (int i = 0; i < Min(json_length(profile), run->grammar->program->rules.count); i++) {
        Jsonb *cost = JsonbValueToJsonb((JsonbValue *)json_item(profile, i));
        run->costs[i].calls += json_integer(cost, "calls");
        run->costs[i].shapes += json_integer(cost, "shapes");
        run->costs[i].nanoseconds += llround(json_number(json_member(cost, "ms")) * 1e6);
    }
    for (int i = 0; i < json_length(warnings); i++)
        if (json_text(json_item(warnings, i)))
            run_warn(run, json_text(json_item(warnings, i)));
}

static void put_sources(Bytes *json, const Run *run)
{
    bytes_puts(json, "\"sources\": [");
    each_item (layer, run->layers)
        bytes_printf(json, "%s{\"layer\": %s, \"table\": %s, \"key\": %s, \"geom\": %s, \"by_row\": %s}",
                     layer == run->layers.items ? "" : ", ", json_of_text(layer->name),
                     json_of_text(layer->source->name), json_of_text(layer->source->key),
                     json_of_text(layer->source->geometry), layer->by_row ? "true" : "false");
    bytes_puts(json, "], \"rule_sources\": {");
    each_item (file, run->grammar->program->files)
        bytes_printf(json, "%s%s: %s", (*file)->depth ? ", " : "",
                     json_of_text((*file)->depth ? text_printf("import %s", (*file)->name) : (*file)->name),
                     json_of_text((*file)->text));
    bytes_puts(json, "}");
}

void state_record(Job *job, const char *generation, const char *fingerprints, int64 next_id)
{
    const Run *run = job->run;
    Bytes json = begin_state(job);
    bytes_printf(&json, ", \"next_id\": %lld, \"census\": %s, \"ranges\": [", (long long)next_id,
                 outside_rows_json(job));
    each_item (layer, run->layers)
        bytes_printf(&json, "%s[%lld, %lld]", layer == run->layers.items ? "" : ", ",
                     layer->by_row ? 0 : (long long)job_input(job, layer)->first,
                     layer->by_row ? 0 : (long long)job_input(job, layer)->count);
    bytes_puts(&json, "]}, ");
    put_sources(&json, run);
    bytes_puts(&json, "}");
    query_write("SELECT pg3d_core.record_outcome($1, $2, $3::jsonb, $4::jsonb)", run->settings.project,
                generation, bytes_text(&json), fingerprints);
}

void state_restore_ranges(Job *job, Jsonb *state)
{
    const JsonbValue *ranges = json_member(state, "ranges");
    for (int i = 0; i < Min(json_length(ranges), job->run->layers.count); i++) {
        const JsonbValue *range = json_item(ranges, i);
        if (json_length(range) == 2) {
            job->inputs[i].first = (int64)json_number(json_item(range, 0));
            job->inputs[i].count = (int64)json_number(json_item(range, 1));
        }
    }
}
