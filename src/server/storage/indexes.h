/* The indexes of a large, new generation, built side by side. */
#pragma once

#include "server/pg/outbox.h"

/* `rows` has each table's count. It may leave any index out, so pg3d_core.index_relations must follow. */
void indexes_build(const char *project, const char *generation, const int64 *rows, int workers);
