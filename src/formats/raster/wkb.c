#include "formats/raster/wkb.h"

#include <float.h>

enum { TYPE_BITS = 0x0f, ALL_NODATA = 0x20, HAS_NODATA = 0x40, OUT_OF_DATABASE = 0x80 };
enum { PIXEL_I8 = 3, PIXEL_I16 = 5, PIXEL_U16, PIXEL_I32, PIXEL_U32, PIXEL_F32 = 10, PIXEL_F64 };

typedef struct __attribute__((packed)) Header {
    uint8_t little_endian;
    uint16_t version, bands;
    double scale_x, scale_y, origin_x, origin_y, skew_x, skew_y;
    int32_t srid;
    uint16_t width, height;
} Header;

#define PIXEL(type) (*(type *)memcpy(&(type){0}, at, sizeof(type)))

static double pixel_at(const char *at, int type)
{
    switch (type) {
    case PIXEL_I8: return PIXEL(int8_t);
    case PIXEL_I16: return PIXEL(int16_t);
    case PIXEL_U16: return PIXEL(uint16_t);
    case PIXEL_I32: return PIXEL(int32_t);
    case PIXEL_U32: return PIXEL(uint32_t);
    case PIXEL_F32: return PIXEL(float);
    case PIXEL_F64: return PIXEL(double);
    default: return PIXEL(uint8_t);
    }
}

static float *read_band(Reader *in, size_t cells)
{
    static const uint8_t sizes[TYPE_BITS + 1] = {1, 1, 1, 1, 1, 2, 2, 4, 4, 0, 4, 8};
    int flags = reader_u8(in), type = flags & TYPE_BITS;
    size_t size = sizes[type];
    if (size == 0)
        reader_refuse(in, "its pixel type is unknown");
    if (flags & OUT_OF_DATABASE)
        reader_refuse(in, "its band is outside the database");
    double nodata = pixel_at(reader_take(in, size), type);
    const char *pixels = reader_take(in, cells * size);
    float *values = NEW_ARRAY(float, cells);
    bool has_nodata = flags & HAS_NODATA, empty = has_nodata && flags & ALL_NODATA;
    for (size_t i = 0; i < cells; i++) {
        double value = pixel_at(pixels + i * size, type);
        bool missing = empty || (has_nodata && value == nodata) || !(fabs(value) <= MAX_COORDINATE);
        values[i] = missing ? NAN : (float)value;
    }
    return values;
}

Raster raster_read(const char *wkb, size_t size)
{
    Reader in = {wkb, wkb + size, "raster"};
    Header header;
    reader_copy(&in, &header, sizeof header);
    if (header.little_endian != 1 || header.version != 0)
        reader_refuse(&in, "it is not little-endian raster WKB");
    Raster raster = {.width = header.width,
                     .height = header.height,
                     .srid = header.srid > 0 ? header.srid : 0,
                     .origin = {header.origin_x, header.origin_y},
                     .across = {header.scale_x, header.skew_y},
                     .down = {header.skew_x, header.scale_y}};
    if (header.bands == 0 || raster_cells(&raster) == 0) {
        raster.width = raster.height = 0;
        return raster;
    }
    raster_check_size(raster.width, raster.height);
    if (!isnormal(vec2_cross(raster.across, raster.down)) || !isfinite(raster.origin.x + raster.origin.y))
        refuse(FAULT_VALUE, "the raster's cells have no size or no place");
    raster.values = read_band(&in, raster_cells(&raster));
    return raster;
}

static void write_band(Bytes *out, const Raster *raster)
{
    static const float nodata = -FLT_MAX;
    size_t cells = raster_cells(raster);
    bytes_u8(out, PIXEL_F32 | HAS_NODATA);
    bytes_put(out, &nodata, sizeof nodata);
    char *pixels = bytes_extend(out, cells * sizeof(float));
    for (size_t i = 0; i < cells; i++) {
        float value = isnan(raster->values[i]) ? nodata : raster->values[i];
        memcpy(pixels + i * sizeof value, &value, sizeof value);
    }
}

void raster_write(Bytes *out, const Raster *raster, int count)
{
    size_t cells = raster_cells(raster);
    Header header = {.little_endian = 1,
                     .bands = cells ? count : 0,
                     .scale_x = raster->across.x,
                     .scale_y = raster->down.y,
                     .origin_x = raster->origin.x,
                     .origin_y = raster->origin.y,
                     .skew_x = raster->down.x,
                     .skew_y = raster->across.y,
                     .srid = raster->srid,
                     .width = raster->width,
                     .height = raster->height};
    bytes_put(out, &header, sizeof header);
    for (int i = 0; i < header.bands; i++)
        write_band(out, &raster[i]);
}
