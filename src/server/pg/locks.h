#pragma once

#include "server/pg/module.h"

/*
 * Takes all these relations for the transaction alone. Readers lock a generation's tables in any order, so
 * waiting for one while holding another could deadlock. This waits only while it holds none.
 */
void lock_together(const Oid *relations, int count);
