/* pg3d_generate, from its arguments to indexed tables. */
#include "server/job.h"

#include "access/xact.h"
#include "utils/json.h"
#include "utils/snapmgr.h"

#include "server/crs.h"
#include "server/parts.h"
#include "server/query.h"
#include "server/source.h"

static int choose_srid(const Run *run, const char *generation)
{
    const Settings *settings = &run->settings;
    if (settings->srid != SRID_UNCHOSEN) {
        crs_require_metres(settings->srid);
        return settings->srid;
    }
    Answer earlier = query_read(text_printf("SELECT srid, srid_chosen FROM %s WHERE name = $1",
                                            qualified_name(settings->project, "pg3d_generations")),
                                generation);
    int srid = earlier.rows ? (int)strtol(answer_at(earlier, 0, 0), NULL, 10) : SRID_UNCHOSEN;
    if (text_equal(answer_at(earlier, 0, 1), "f"))
        return srid;
    int chosen = 0;
    for (int i = 0; i < run->layers.count && chosen == 0; i++)
        chosen = source_choose_srid(run->layers.items[i].source, srid);
    return chosen;
}

/* What pg3d.finish_generation records. */
static const char *outcome(const Job *job)
{
    const Run *run = job->run;
    StringInfoData json;
    initStringInfo(&json);
    appendStringInfo(&json, "{\"iterations\": %d", job->iterations);
    for (RecordType table = 0; table < TABLE_COUNT; table++)
        appendStringInfo(&json, ", \"%s\": %lld", table_names[table], (long long)job->stored[table]);
    appendStringInfoString(&json, ", \"sources\": [");
    each_item (layer, run->layers) {
        const char *texts[][2] = {{"layer", layer->name},
                                  {"table", layer->source->name},
                                  {"key", layer->source->key},
                                  {"geom", layer->source->geometry}};
        appendStringInfo(&json, "%s{\"by_row\": %s", layer == run->layers.items ? "" : ", ",
                         layer->by_row ? "true" : "false");
        for (int i = 0; i < COUNT_OF(texts); i++) {
            appendStringInfo(&json, ", \"%s\": ", texts[i][0]);
            escape_json(&json, texts[i][1]);
        }
        appendStringInfoChar(&json, '}');
    }
    appendStringInfoString(&json, "], \"rule_sources\": {");
    each_item (file, run->grammar->program->files) {
        appendStringInfoString(&json, (*file)->depth ? ", " : "");
        escape_json(&json, (*file)->depth ? text_printf("import %s", (*file)->name) : (*file)->name);
        appendStringInfoString(&json, ": ");
        escape_json(&json, (*file)->text);
    }
    appendStringInfoString(&json, "}, \"profile\": [");
    each_item (rule, run->grammar->program->rules) {
        const RuleCost *cost = &run->costs[(*rule)->order];
        appendStringInfo(&json,
                         "%s{\"line\": %d, \"calls\": %lld, \"shapes\": %lld, \"ms\": %.3f, \"rule\": ",
                         (*rule)->order ? ", " : "", (*rule)->at.line, (long long)cost->calls,
                         (long long)cost->shapes, (double)cost->nanoseconds / 1e6);
        escape_json(&json, (*rule)->name);
        appendStringInfoString(&json, ", \"rule_set\": ");
        escape_json(&json, (*rule)->at.file->name);
        appendStringInfoChar(&json, '}');
    }
    appendStringInfoString(&json, "]}");
    return json.data;
}

static void warn(const Job *job, const char *generation)
{
    int64 problems = job->stored[TABLE_PROBLEMS];
    each_item (warning, job->run->warnings)
        ereport(WARNING, errmsg("%s", *warning), errhidecontext(true));
    if (problems)
        ereport(WARNING,
                errmsg("%lld problem%s listed in %s", (long long)problems, problems == 1 ? " is" : "s are",
                       qualified_name(job->run->settings.project, text_printf("%s_problems", generation))),
                errhidecontext(true));
}

/* (project, generation, arguments, replace) */
SQL_FUNCTION(pg3d_build)
{
    const char *project = text_of_datum(PG_GETARG_DATUM(0)), *generation = text_of_datum(PG_GETARG_DATUM(1));
    Jsonb *arguments = PG_GETARG_JSONB_P(2);
    Progress *progress = progress_begin(project, generation);
    Settings settings = settings_of_json(project, arguments);
    settings.may_write = true;
    query_write("SELECT pg3d.claim_generation($1, $2, $3::boolean)", project, generation,
                PG_GETARG_BOOL(3) ? "true" : "false");
    PushActiveSnapshot(GetTransactionSnapshot()); /* claiming may have waited for another generation */

    Run *run = run_open(settings);
    run_add_layers(run);
    parts_require(run);
    run_set_srid(run, choose_srid(run, generation));
    Job *job = job_create(run, arguments);
    job->progress = progress;
    each_item (layer, run->layers)
        job_read_layer(job, layer, job_boundary_filter(job, layer), job->rows + 1);

    Answer in_use =
        query_write("SELECT pg3d.begin_generation($1, $2, $3::jsonb, $4::integer)", project, generation,
                    JsonbToCString(NULL, &arguments->root, VARSIZE(arguments)), text_printf("%d", run->srid));
    CommandCounterIncrement();
    job->store = store_open(project, generation, text_equal(answer_at(in_use, 0, 0), "t"));
    job_run(job);
    PopActiveSnapshot();

    progress_show(progress, "indexing", job->rows, job->rows);
    store_finish(job->store);
    query_write("SELECT pg3d.finish_generation($1, $2, $3::jsonb)", project, generation, outcome(job));
    warn(job, generation);
    PG_RETURN_VOID();
}
