#pragma once

#include "geometry/mesh.h"

/*
 * Takes from `shape` what lies in `holder`, to a millimetre. Models count as their boxes. False, with the
 * shape unchanged, if the holder encloses nothing even with flat lids.
 */
bool take_enclosed(Mesh *shape, const Mesh *holder);
