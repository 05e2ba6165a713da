/* Making and changing height maps. Every length here, a raster's own place included, is in metres. */
#pragma once

#include "geometry/planar/planar.h"
#include "geometry/raster.h"

enum { MAX_CONTROL_POINTS = 1000, MAX_TERRAIN_PASSES = 100000, MAX_RAIN = 100 };
enum { MAX_TERRAIN_TRIANGLES = 4000000 };

typedef enum ReliefMethod { RELIEF_SIMPLEX, RELIEF_PERLIN, RELIEF_DIAMOND_SQUARE } ReliefMethod;

/* An endless landscape: a cell's height depends on these and its place alone, so tiles always join. */
typedef struct Relief {
    uint64_t seed;
    ReliefMethod method;
    double cell;
    double base, relief;  /* heights lie between base and base + relief */
    double size;          /* of the widest hills */
    double roughness;     /* how strong each finer level of detail is, from 0 to 1 */
    const Vec3 *controls; /* heights that the cells at these places must have */
    int control_count;
} Relief;

/* relief.c */
ReliefMethod relief_method(const char *name);

/* The north-up cells, on a grid that starts at (0, 0), that cover `extent`. */
Raster relief_raster(const Relief *relief, Bounds extent);

/* Adds the landscape, as hills and hollows about 0, onto a sketch. Its `cell` and `base` are not used. */
void relief_add(Raster *sketch, Relief relief);

/* sculpt.c: where an edit acts. Fully on `area`, or everywhere if that is NULL, and fading over `edge`. */
typedef struct Brush {
    const Planar *area;
    double edge;
} Brush;

void terrain_raise(Raster *terrain, Brush brush, double height);

/* A height of NaN stands for the mean under the brush. */
void terrain_level(Raster *terrain, Brush brush, double height);

/* Each pass takes a cell halfway to the mean of its eight neighbours. */
void terrain_smooth(Raster *terrain, Brush brush, int passes);

void terrain_flood(Raster *terrain, double sea_level);

/* erosion.c: both move ground and lose none. */

/* A cell above its four neighbours gives them `rate` of its height over the lowest cell. */
void terrain_erode_peaks(Raster *terrain, int iterations, double rate);

/* `rain` drops for each cell run downhill, cut valleys, and fill the low ground into plains. */
void terrain_erode(Raster *terrain, double rain, uint64_t seed);

/* terrain_mesh.c: appends triangles between cells' centres that pass within `max_error` of every cell. */
void terrain_mesh(Mesh *out, const Raster *terrain, double max_error, const Face *parent);

/* Appends the part of the terrain's mesh that lies over or under `face`, as offshoots of that. */
void terrain_mesh_within(Mesh *out, const Raster *terrain, double max_error, const Face *face);

typedef struct Cover {
    const char *name;
    Color color;
} Cover;

/* Rock where it is steeper than `rock_slope` degrees, else snow above `snow_line`, else grass. */
const Cover *terrain_cover(const Face *face, double rock_slope, double snow_line);
