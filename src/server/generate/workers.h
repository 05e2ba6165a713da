/* A pass over chunks, on PostgreSQL's parallel workers where they would help. */
#pragma once

#include "server/generate/deriver.h"

/* Workers open the same run from `arguments`. What they yield is delivered as the leader's own outbox is. */
void workers_derive(Deriver *leader, Jsonb *arguments, Chunks chunks);
