/* The sink that turns a unit's shapes into finished tuples, in whichever process derived them. */
#pragma once

#include "server/runtime/derive.h"
#include "server/pg/outbox.h"

/* "shapes" and so on: a generation's table is <generation>_<name>. */
extern const char *const table_names[TABLE_COUNT];

/* The columns of each table, as the type pg3d_core.<name>_row has them. */
TupleDesc table_columns(RecordType table);

Sink *tuples_create(Run *run, Outbox *outbox);

/* Derives a unit, and writes its shapes, features and problems. */
void tuples_derive(Sink *sink, Unit *unit);

/* As an error, for on_problem => 'error', or else as a message. */
const char *problem_text(const Unit *unit, const Problem *problem);
