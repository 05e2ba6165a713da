/* Tables that users have added to, or that something watches. Their rows wait, and go in by INSERT. */
#pragma once

#include "server/pg/outbox.h"

#include "utils/relcache.h"
#include "utils/tuplestore.h"

/* An error unless the caller owns it, pg3d made it, and it has pg3d's columns. Users may add others. */
void require_fit(Relation relation, RecordType table);

/* Whether it has nothing that an INSERT would check, compute or fire, apart from indexes. */
bool is_as_made(Relation relation, RecordType table, int srid);

/* Whether logical decoding reads it. That sees rows come and go, but not a heap that is swapped in. */
bool is_decoded(Relation relation);

/* Empties them in one statement, so that they may refer to each other. pg3d_core.index_relations must follow.
 */
void ordinary_truncate(const Oid *relations, int count);
void ordinary_insert(Oid relation, RecordType table, Tuplestorestate *rows);
