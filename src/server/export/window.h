/* Portions that wait together for a writer, and reading them back a source row at a time. */
#pragma once

#include "server/export/export.h"

typedef struct Window {
    Arena *arena, *spare;
    SEQ(Portion) portions;
    size_t weight;
} Window;

/* Its arenas are children of the current one. */
Window window_begin(void);

/* Copies it. */
void window_keep(Window *window, const Scene *scene, const Portion *portion);

/* Lets go of the first `count`. */
void window_drop(Window *window, const Scene *scene, int count);

/* About the middle of the first `count`, in the CRS. */
Vec3 window_centre(const Window *window, const Export *export, int count);

/* The portions of a source row; or of a part of it, if it is very large or its shapes each have a node. */
typedef struct Row {
    const Portion *portions;
    int count;
    const int *ends; /* where each portion's faces end */
    Mesh mesh;
} Row;

/* The row that begins at `*at`, which moves past it, but not past `end`. In the current arena. */
Row window_row(const Window *window, const Export *export, int *at, int end);

/* With its faces merged, as the export asks. */
Mesh mesh_tidied(const Export *export, const Mesh *mesh);

/* Gives the writer each of its features. `tidied` is mesh_tidied() of its mesh. */
void row_write(const Row *row, const Export *export, const Mesh *tidied, Writer *writer);

/* What a stand-in for the whole row is: the row, with nothing of any one shape. */
Feature row_feature(const Row *row, const Export *export);
