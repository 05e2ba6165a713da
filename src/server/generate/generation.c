/* pg3d_generate, from its arguments to indexed tables. */
#include "server/generate/generation.h"

#include "access/xact.h"
#include "utils/guc.h"

#include "server/pg/crs.h"
#include "server/refresh/fingerprints.h"
#include "server/refresh/state.h"
#include "server/project/parts.h"
#include "server/pg/query.h"

int generation_choose_srid(const Run *run, int preferred)
{
    int chosen = 0;
    for (int i = 0; i < run->layers.count && chosen == 0; i++)
        chosen = source_choose_srid(run->layers.items[i].source, preferred);
    return chosen;
}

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
    return text_equal(answer_at(earlier, 0, 1), "f") ? srid : generation_choose_srid(run, srid);
}

static Run *open_run(const char *project, Jsonb *arguments)
{
    Settings settings = settings_of_json(project, arguments);
    settings.may_write = true;
    Run *run = run_open(settings);
    run_add_layers(run);
    parts_require(run);
    return run;
}

Job *generation_open(const char *project, const char *generation, Jsonb *arguments)
{
    Progress *progress = progress_begin(project, generation);
    Run *run = open_run(project, arguments);
    run_set_srid(run, choose_srid(run, generation));
    return job_create(run, arguments, progress);
}

bool generation_begin(const Job *job, const char *generation)
{
    Answer in_use = query_write("SELECT pg3d_core.begin_generation($1, $2, $3::jsonb, $4::integer)",
                                job->run->settings.project, generation,
                                JsonbToCString(NULL, &job->arguments->root, VARSIZE(job->arguments)),
                                text_printf("%d", job->run->srid));
    CommandCounterIncrement();
    return text_equal(answer_at(in_use, 0, 0), "t");
}

Generation generation_reopen(const char *project, Jsonb *record)
{
    Generation generation = {json_member_text(record, "name"), record, json_object_member(record, "state")};
    const char *path = json_member_text(generation.state, "search_path");
    if (!path)
        raise_with_hint(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE, "Generate it again, with replace => true.",
                        "generation \"%s\" has no record of what it was made from", generation.name);
    (void)set_config_option("search_path", path, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_LOCAL, true, 0,
                            false);
    Progress *progress = progress_begin(project, generation.name);
    Jsonb *arguments = json_object_member(record, "arguments");
    Run *run = open_run(project, arguments);
    run_set_srid(run, (int)json_number(json_member(record, "srid")));
    generation.job = job_create(run, arguments, progress);
    return generation;
}

void generation_derive(Job *job, const char *generation, Filling filling)
{
    job->store = store_open(job->run->settings.project, generation, filling);
    job_run(job);
    progress_show(job->progress, "indexing", job->rows, job->rows);
    store_finish(job->store);
}

void generation_warn(const Job *job, const char *generation, int64 problems)
{
    each_item (warning, job->run->warnings)
        ereport(WARNING, errmsg("%s", *warning), errhidecontext(true));
    if (problems)
        ereport(WARNING,
                errmsg("%lld problem%s listed in %s", (long long)problems, problems == 1 ? " is" : "s are",
                       qualified_name(job->run->settings.project, text_printf("%s_problems", generation))),
                errhidecontext(true));
}

/*
 * (project, generation, arguments, preview), once the generation is claimed. A preview is rolled back, so
 * it needs no indexes or fingerprints, and it expects the rows around to drift no farther than those that it
 * sees.
 */
SQL_FUNCTION(pg3d_build)
{
    const char *project = text_of_datum(PG_GETARG_DATUM(0)), *generation = text_of_datum(PG_GETARG_DATUM(1));
    bool preview = PG_GETARG_BOOL(3);
    Job *job = generation_open(project, generation, PG_GETARG_JSONB_P(2));
    job->least_drift = preview ? TILE_DRIFT : job->least_drift;
    const char *fingerprints = preview ? fingerprints_tables_json(job) : fingerprints_json(job);
    int64 next = 1;
    each_item (layer, job->run->layers)
        next += job_want(job, layer, (Selection){0}, next);
    generation_derive(job, generation, generation_begin(job, generation) ? FILL_REPLACE : FILL_NEW);
    if (!preview)
        query_write("SELECT pg3d_core.index_relations($1, $2)", project, generation);
    state_record(job, generation, fingerprints, next);
    generation_warn(job, generation, job->tally.stored[TABLE_PROBLEMS]);
    PG_RETURN_VOID();
}
