#pragma once

#include "server/pg/mesh_type.h"

/* The first argument: a mesh's surfaces, or a geometry as it is wound, which must be in metres. */
Mesh measured(FunctionCallInfo fcinfo, int *srid);
