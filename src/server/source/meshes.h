/* Sources that have a pg3d_mesh beside their geometry: a generation's shapes, or an imported model. */
#pragma once

#include "server/runtime/run.h"

/*
 * Loads the row's mesh, with its looks, tags and meaning. False if it has none, or if its geometry is no
 * longer what that mesh shows, as after ST_Translate.
 */
bool row_load_mesh(Run *run, Row *row);
