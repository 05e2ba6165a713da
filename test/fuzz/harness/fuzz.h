/* A fuzz target defines fuzz(). It may refuse its input; anything else that goes wrong is a finding. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "geometry/mesh.h"

/* The bytes end where their allocation does. */
void fuzz(const char *data, size_t size);

/* libFuzzer's entry point, which the replay calls too. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : broken(#condition, __FILE__, __LINE__))
_Noreturn void broken(const char *condition, const char *file, int line);

/* Does with a mesh what storing, measuring and exporting do. */
void use_mesh(const Mesh *mesh);
