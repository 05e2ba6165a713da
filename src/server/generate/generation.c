#include "server/generate/generation.h"

#include "access/xact.h"
#include "utils/guc.h"

#include "server/context/context.h"
#include "server/pg/crs.h"
#include "server/generate/passes.h"
#include "server/source/layers.h"
#include "server/pg/owner.h"
#include "server/pg/query.h"

static int suitable_srid(const Run *run, int preferred)
{
    int chosen = 0;
    for (int i = 0; i < run->layers.count && chosen == 0; i++)
        chosen = source_choose_srid(run->layers.items[i].source, preferred);
    return chosen;
}

static int choose_srid(Run *run, const char *generation)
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
    run->srid_chosen = !text_equal(answer_at(earlier, 0, 1), "f");
    return run->srid_chosen ? suitable_srid(run, srid) : srid;
}

static Run *open_run(const char *project, Jsonb *arguments, bool may_write)
{
    Settings settings = settings_of_json(project, arguments);
    settings.may_write = may_write;
    Run *run = run_open(settings);
    run_add_layers(run);
    run_require_parts(run);
    return run;
}

Job *generation_open(const char *project, const char *generation, Jsonb *arguments)
{
    Progress *progress = progress_begin(project, generation);
    Run *run = open_run(project, arguments, true);
    run_set_srid(run, choose_srid(run, generation));
    context_open(run);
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

Generation generation_reopen(const char *project, Jsonb *record, bool may_write)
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
    Run *run = open_run(project, arguments, may_write);
    run_set_srid(run, (int)json_number(json_member(record, "srid")));
    run->srid_chosen = text_equal(json_member_text(record, "srid_chosen"), "true");
    context_open(run);
    generation.job = job_create(run, arguments, progress);
    return generation;
}

/* The geometry columns are typed, and changing their type would block readers. */
void generation_require_crs(const Generation *generation)
{
    const Run *run = generation->job->run;
    int suitable = run->srid_chosen ? suitable_srid(run, run->srid) : run->srid;
    if (suitable != run->srid)
        raise_with_hint(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE, "Generate it again, with replace => true.",
                        "generation \"%s\" has %s", generation->name,
                        run->srid ? text_printf("SRID %d, which no longer suits its sources", run->srid)
                                  : "no CRS, since its sources were empty or had none");
}

void generation_derive(Job *job, const char *generation, Filling filling)
{
    job->store = store_open(job->run->settings.project, generation, filling, job->run->srid);
    int64 rows = chunks_rows(job->inputs->wanted);
    job_run(job);
    progress_show(job->progress, "indexing", rows, rows);
    store_finish(job->store);
}

void generation_warn(const Job *job, const char *generation, int64 problems)
{
    each_item (warning, job->run->warnings)
        ereport(WARNING, errmsg("%s", *warning), errhidecontext(true));
    if (problems)
        ereport(
            WARNING, errcode(MAKE_SQLSTATE('0', '1', 'P', '3', 'D')), /* the studio knows it by this */
            errmsg("%lld problem%s listed in %s", (long long)problems, problems == 1 ? " is" : "s are",
                   qualified_name(job->run->settings.project,
                                  text_printf("%.*s_problems", principal_length(generation), generation))),
            errhidecontext(true));
}
