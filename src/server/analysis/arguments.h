/* The arguments that several of the functions of analysis take. */
#pragma once

#include "server/analysis/city.h"

/* From `project` and `generation`, which come first, and `ground`. */
City *city_argument(FunctionCallInfo fcinfo, int ground);

/* Seconds since 1970. */
double moment_argument(FunctionCallInfo fcinfo, int number, const char *name);

/* NULL for NULL. */
const Names *names_in_argument(FunctionCallInfo fcinfo, int number);

/* One point with a height, in the city's CRS. */
Vec3 point_argument(const City *city, FunctionCallInfo fcinfo, int number, const char *name);

double number_between(FunctionCallInfo fcinfo, int number, const char *name, double fallback, double least,
                      double most);

/* An error unless the city has a place on the earth. */
void require_place(const City *city);
