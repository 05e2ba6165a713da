/* SQL that picks rows by their keys. With NULL for the keys, it picks all. */
#pragma once

#include "server/runtime/run.h"

/* More keys than this are not worth listing in a query. */
enum { MOST_LISTED = 100000 };

/* Whether `value`, of that type of pg_catalog, is among them. */
const char *keys_filter(const char *value, const Names *keys, const char *type);

const char *keys_filter_source(const Source *source, const Names *keys);
