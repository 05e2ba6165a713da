#pragma once

#include "server/generate/job.h"

/* Derives and stores the wanted rows, in every pass that the rules need. Finish all DDL first. */
void job_run(Job *job);
