/* The sink of a publishing pass: it packs the asked-about shapes into blocks. */
#pragma once

#include "server/context/context.h"
#include "server/pg/outbox.h"

/* A sink that publishes. It lives in the current arena, and serves one chunk. */
Sink *publisher_begin(Run *run);
Bounds publisher_end_unit(Sink *publisher); /* returns where the unit's published shapes lie */
void publisher_end(Sink *publisher, Outbox *outbox);

/* What others see of a shape. */
Mesh published_faces(const Shape *shape);

/* Of all that a block holds of one of those, but its row's fields. */
uint64 published_hash(uint64 identity, const Face *face);
