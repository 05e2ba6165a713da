/* What a generation's row records of a job, as JSON, and reading that back. */
#pragma once

#include "server/generate/job.h"

/* A tile's tally, costs and warnings. */
Jsonb *state_of_tiles(const Job *job, bool moved);

/* Adds those of a tile, or of a generation's row, to a job. */
void state_add(Job *job, Jsonb *outcome);

/* Marks the generation finished. `state` has any new fingerprints, and no feature has `next_id` or a
 * higher one.
 */
void state_record(Job *job, const char *generation, JsonMembers state, int64 next_id);

/* Gives a job's inputs the ranges of ids that state_record() saw. */
void state_restore_ranges(Job *job, Jsonb *state);

/* Gives it the SRIDs and drift that the planning of tiles saw, so that no tile reads a whole table to find
 * them. */
void state_restore_plan(Job *job, Jsonb *state);
