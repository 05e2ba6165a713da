/* The published shapes, as the algorithms below the server see them. */
#pragma once

#include "geometry/others.h"
#include "server/runtime/call.h"

/* The shapes of that symbol made before this call. */
Others others_of(Call *call, const char *symbol);
