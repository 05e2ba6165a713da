/* The steps that pg3d_generate, tiles and refresh share. */
#pragma once

#include "server/generate/job.h"

/* A new generation's job. Tables are found on the caller's search path. */
Job *generation_open(const char *project, const char *generation, Jsonb *arguments);

/* Records it as unfinished, and sees that it has tables. Returns whether those are an earlier one's. */
bool generation_begin(const Job *job, const char *generation);

/* A generation that exists. */
typedef struct Generation {
    const char *name;
    Jsonb *record, *state; /* its row of pg3d_generations, and that column */
    Job *job;
} Generation;

/*
 * Opens it under the search path that it was made with, which then stays: the SQL function must be declared
 * with SET search_path, so that the caller gets theirs back.
 */
Generation generation_reopen(const char *project, Jsonb *record, bool may_write);

/* An error if its CRS was chosen, and the same choice would not be made now. It reads the sources. */
void generation_require_crs(const Generation *generation);

/* Derives the wanted rows into the generation's tables. */
void generation_derive(Job *job, const char *generation, Filling filling);

/* The run's warnings, and one that counts `problems`. */
void generation_warn(const Job *job, const char *generation, int64 problems);
