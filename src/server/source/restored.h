#pragma once

#include "server/pg/module.h"

/*
 * pg_restore refreshes a materialised view with an empty search path, and PostgreSQL 17 always does. This
 * then finds a table on the role's default path or, unless the project has one, as the only one of that name.
 */
Oid relation_without_path(const char *name, const char *project);
