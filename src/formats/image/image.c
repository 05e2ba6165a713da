#include "formats/image/image.h"

#include "base/bytes.h"

static uint32_t take_big_endian(Reader *in, int size)
{
    uint32_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | reader_u8(in);
    return value;
}

static Reader take_part(Reader *in, size_t size)
{
    const char *start = reader_take(in, size);
    return (Reader){start, start + size, in->what};
}

static ImageHeader sized(const Reader *in, const char *mime, uint32_t width, uint32_t height)
{
    if (width == 0 || height == 0)
        reader_refuse(in, "it has no pixels");
    if (width > MAX_IMAGE_SIDE || height > MAX_IMAGE_SIDE)
        refuse(FAULT_LIMIT, "the image is %u by %u pixels, past the limit of %d a side", width, height,
               MAX_IMAGE_SIDE);
    return (ImageHeader){mime, (int)width, (int)height};
}

/* Chunks of length, type, data and checksum (ISO/IEC 15948, section 5). */
static ImageHeader check_png(Reader *in)
{
    ImageHeader header = {0};
    for (bool has_pixels = false;;) {
        uint32_t length = take_big_endian(in, 4);
        const char *type = reader_take(in, 4);
        Reader chunk = take_part(in, (size_t)length + 4);
        if (!header.mime) {
            if (memcmp(type, "IHDR", 4) != 0 || length != 13)
                reader_refuse(in, "it does not begin with its header");
            uint32_t width = take_big_endian(&chunk, 4);
            header = sized(in, "image/png", width, take_big_endian(&chunk, 4));
        }
        has_pixels |= memcmp(type, "IDAT", 4) == 0;
        if (memcmp(type, "IEND", 4) == 0)
            return sized(in, header.mime, has_pixels ? header.width : 0, header.height);
    }
}

/* Marked segments, up to the first scan (ITU-T T.81, annex B). */
static ImageHeader check_jpeg(Reader *in)
{
    enum { BASELINE = 0xc0, PROGRESSIVE = 0xc2, SCAN = 0xda, MARK = 0xff };
    ImageHeader header = {0};
    for (int marker = 0; marker != SCAN;) {
        /* Decoders skip stray bytes between segments, and some cameras write them. */
        while (reader_u8(in) != MARK)
            ;
        while ((marker = reader_u8(in)) == MARK)
            ;
        Reader segment = take_part(in, take_big_endian(in, 2) - 2);
        if (marker >= BASELINE && marker <= PROGRESSIVE && reader_u8(&segment) == 8) {
            uint32_t height = take_big_endian(&segment, 2);
            header = sized(in, "image/jpeg", take_big_endian(&segment, 2), height);
            header.for_print = reader_u8(&segment) > 3;
        }
    }
    if (!header.mime)
        reader_refuse(in, "only baseline and progressive JPEG of 8 bits can be shown");
    if (!memmem(in->at, in->end - in->at, "\xff\xd9", 2))
        reader_refuse(in, "it ends too soon");
    return header;
}

ImageHeader image_check(const char *data, size_t size)
{
    if (size > MAX_IMAGE_BYTES)
        refuse(FAULT_LIMIT, "the image passes the limit of %d MB", MAX_IMAGE_BYTES >> 20);
    if (size >= 8 && memcmp(data, "\x89PNG\r\n\x1a\n", 8) == 0)
        return check_png(&(Reader){data + 8, data + size, "PNG image"});
    if (size >= 3 && memcmp(data, "\xff\xd8\xff", 3) == 0)
        return check_jpeg(&(Reader){data + 2, data + size, "JPEG image"});
    refuse(FAULT_VALUE, "a texture must be a PNG or JPEG image");
}

void image_admit(const char *data, size_t size)
{
    if (image_check(data, size).for_print)
        refuse(FAULT_VALUE, "the JPEG image is in CMYK, which viewers cannot show; save it as RGB");
}
