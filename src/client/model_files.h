#pragma once

#include "client/command.h"

/* Gives memory to free, or NULL after saying why. */
typedef char *(*ReadFile)(const char *path, size_t *size);

/* Reads a GLB as `read` does, with the images and buffers that lie beside it taken in. */
char *model_with_files(const char *path, size_t *size, ReadFile read);
