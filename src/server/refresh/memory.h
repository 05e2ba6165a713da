/* Tells a refresh's job where rows searched when they were last derived, from their features' links. */
#pragma once

#include "server/generate/job.h"

typedef struct Memory Memory;

/* Sets the job's `recall`. `features` is that table, qualified and quoted. */
Memory *memory_create(Job *job, const char *features);

/* Of an unchanged row whose feature is about to be deleted. */
void memory_keep(Memory *memory, const Layer *layer, const char *key, Field links);
