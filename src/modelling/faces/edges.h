/* Lines made of polygons. Each keeps its polygon's normal, has the polygon on its left, and has a bearing. */
#pragma once

#include "geometry/mesh.h"

static inline bool line_is_closed(const Face *line)
{
    return line->count > 3 && vec3_distance(line->points[0], line->points[line->count - 1]) < EPSILON;
}

/*
 * A line for each edge of a polygon, or each stretch of a line, tagged by the side of the scope that it is
 * on: Front, Right, Back and Left if that is level, and otherwise Bottom, Right, Top and Left.
 */
void add_edges(Mesh *out, const Face *face, const char *rule);

/* A closed line for each of a polygon's rings, tagged Outer or Hole. A line stays. */
void add_outlines(Mesh *out, const Face *face, const char *rule);

/* Joins lines where one ends and another starts, and polygons that meet in one plane. */
void merge(Mesh *out, const Mesh *in);
