/* pg3d_generate, from its arguments to indexed tables. */
#include "server/generate/generation.h"
#include "server/pg/query.h"
#include "server/refresh/fingerprints.h"
#include "server/refresh/state.h"
#include "server/storage/indexes.h"

/*
 * (project, generation, arguments, preview), once the generation is claimed. A preview is rolled back, so
 * it needs no indexes or fingerprints.
 */
SQL_FUNCTION(pg3d_build)
{
    const char *project = text_of_datum(PG_GETARG_DATUM(0)), *generation = text_of_datum(PG_GETARG_DATUM(1));
    bool preview = PG_GETARG_BOOL(3);
    Job *job = generation_open(project, generation, PG_GETARG_JSONB_P(2));
    JsonMembers fingerprints = preview ? fingerprints_tables_json(job) : fingerprints_json(job);
    int64 next = 1;
    each_item (layer, job->run->layers)
        next += inputs_want(job->inputs, layer, (Selection){0}, next);
    Filling filling = generation_begin(job, generation) ? FILL_REPLACE : FILL_NEW;
    generation_derive(job, generation, filling);
    if (!preview && filling == FILL_NEW)
        indexes_build(project, generation, job->tally.stored, job->run->settings.workers);
    if (!preview)
        query_write("SELECT pg3d_core.index_relations($1, $2)", project, generation);
    state_record(job, generation, fingerprints, next);
    generation_warn(job, generation, job->tally.stored[TABLE_PROBLEMS]);
    PG_RETURN_VOID();
}
