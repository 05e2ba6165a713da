/* Users' tables: finding them, and reading their rows with the caller's rights. */
#pragma once

#include "server/runtime/run.h"

/*
 * A table, view or foreign table by its exact name, as SQL would read the name, or else ignoring case; in
 * `schema`, or if that is NULL on the search path. InvalidOid if there is none.
 */
Oid relation_find(const char *name, const char *schema);

/* Likewise, but an error if there is none. */
Oid relation_named(const char *name, const char *schema);

/* Qualified and quoted. */
const char *relation_sql(Oid relation);

/* Whether parallel workers must not read it. */
bool relation_is_leaders_alone(Oid relation);

/* A table's columns, and which is its geometry: `geom`, or the only one, or else its raster. */
Source *source_describe(Oid relation, const char *geom);

/* Describes a table from the catalogue. Only the fields that the run's rules can ask for will be read. */
Source *source_open(Run *run, const Loading *loading);

/* coverage.c: the CRS in true metres that suits the whole source, as crs_choose() finds it. */
int source_choose_srid(const Source *source, int preferred);

typedef void RowVisitor(const Bytes *row, void *data);

/* Visits the rows that meet `filter` (SQL, or NULL) in Hilbert order, packed for row_unpack(). */
void source_read(const Source *source, const char *filter, RowVisitor *visit, void *data);

/* Likewise, in any order. */
void source_scan(const Source *source, const char *filter, RowVisitor *visit, void *data);

/* How many rows it has, or `most` if it has more. */
int64 source_count(const Source *source, int64 most);
