/* Files that appear all at once or not at all, never outside their folder, and never over another's. */
#pragma once

#include "client/command.h"

/* Files wait in a hidden folder within `folder`, which goes when the program ends. */
void output_begin(const char *folder, bool create);

/* Appends to a file, whose pieces must follow one another. `path` is relative to the folder. */
void output_write(const char *path, const char *data, size_t size);

/* Lets a file that is there be replaced or deleted. Any other is in the way, unless it has the same bytes. */
void output_claim(const char *path);

/* Notes a file to delete, if it is claimed and not written. */
void output_delete(const char *path);

/* Moves the files into place, `main` last, and then deletes. Returns how many were written. */
size_t output_finish(const char *main);
