/* What a generation's row records of a job, as JSON, and reading that back. */
#pragma once

#include "server/job.h"

/* A tile's tally, costs and warnings. */
const char *outcome_of_tile(const Job *job, int64 rows);

/* Adds those of a tile, or of a generation's row, to a job. */
void outcome_add(Job *job, Jsonb *outcome);

/* Marks the generation finished. `origins` is origins_json(), and no feature has `next_id` or a higher one.
 */
void outcome_record(Job *job, const char *generation, const char *origins, int64 next_id);

/* Gives a job's inputs the ranges of ids that outcome_record() saw. */
void outcome_restore_ranges(Job *job, Jsonb *state);

/* JSON, in the current arena. */
const char *json_of_text(const char *text);
const char *json_of_plan(Bounds bounds);
Bounds plan_of_json(const JsonbValue *value);

/* 0 if there is none. */
double json_number(const JsonbValue *value);
int64 json_integer(Jsonb *object, const char *name);

/* A member that is an object; NULL if there is none. */
Jsonb *json_object_member(Jsonb *object, const char *name);
