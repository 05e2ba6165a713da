/* Which of a polygon's edges lie on a street. */
#pragma once

#include "geometry/mesh.h"

/* Marks the edges that have one of `streets` just ahead, in plan, and returns the face with its front on the
 * longest. */
Face face_fronting(const Face *face, const Mesh *streets, double reach, bool *on_street);
