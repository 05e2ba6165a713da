/* All that a generation was made from besides its source rows, as fingerprints in its `state`. */
#pragma once

#include "server/generate/job.h"

/* The search path, the tables found on it, and the fingerprints. */
JsonMembers fingerprints_json(const Job *job);

/* The same without the fingerprints, which read all the ground. */
JsonMembers fingerprints_tables_json(const Job *job);

/*
 * What is no longer as `state` has it, as in "the ground changed"; NULL if all is. An error if the same rules
 * now lead to other tables. With `quickly` it reads neither ground nor the project's parts.
 */
const char *fingerprints_change(const Job *job, Jsonb *state, bool quickly);

/* Why the rules may read tables that have no fingerprint; NULL if they cannot. */
const char *fingerprints_unseen(const Run *run);

/* Why fingerprints cannot tell whether the result would change; NULL if they can. */
const char *fingerprints_unknown(const Run *run);

/* A fingerprint of the sources' rows. */
const char *fingerprints_of_rows(const Run *run);

/* The one that `state` has as "rules", which covers pg3d's version. */
const char *fingerprints_of_rules(const Run *run);

/* Whether the rules' SQL functions may read tables. */
bool fingerprints_have_tables(const Run *run);
