/* Source rows become the meshes that a derivation starts from. */
#pragma once

#include "server/runtime/unit.h"

/* Unpacks and loads `count` rows, numbered from `first`, in the current arena. */
Unit unit_load(Run *run, const Layer *layer, Reader *rows, int count, int64 first);
