/*
 * Tiles that are derived on Citus's workers. A parcel is a tile's rows with those around them. Planning puts
 * the parcels in a depot: a schema of its own, with copies of the ground, models and boundaries, which Citus
 * then spreads over its nodes. A node derives a parcel and returns finished tuples, which the coordinator
 * stores. A row whose search leaves its parcel is left for the refresh that closes the tiles.
 *
 * Without Citus the depot's tables stay where they are, and all else is the same.
 */
#pragma once

#include "server/generate/generation.h"

bool parcels_wanted(Jsonb *arguments);

/* Before the sources are read in a transaction that makes or drops a depot. They may be distributed too. */
void parcels_prepare_transaction(Jsonb *arguments);

/* An error if a parcel could not give what a whole run does. */
void parcels_require_possible(Job *job);

/* Fills the depot, once the tiles are planned. Returns what stands in for the sources' tables on a node. */
JsonbValue parcels_plan(Job *job, const char *generation);

/*
 * Has those tiles derived, and stores and tallies what comes back. Returns false, having done nothing, if
 * they have no parcels.
 */
bool parcels_derive(const Generation *generation, const JsonbValue *tiles, bool *moved);
