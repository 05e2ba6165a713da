#include "formats/image/picture.h"

#include <png.h>
#include <stdio.h>

#include <jpeglib.h>

static void release_png(void *image)
{
    png_image_free(image);
}

static Picture read_png(const char *data, size_t size)
{
    png_image *image = arena_own(NEW(png_image), release_png);
    image->version = PNG_IMAGE_VERSION;
    bool good = png_image_begin_read_from_memory(image, data, size);
    image->format = PNG_FORMAT_RGBA;
    image->flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    Picture picture = {NEW_ZEROED(Color, good ? (size_t)image->width * image->height : 0), (int)image->width,
                       (int)image->height};
    if (!good || !png_image_finish_read(image, NULL, picture.pixels, 0, NULL))
        refuse(FAULT_CORRUPT, "a PNG image cannot be read: %s", image->message);
    return picture;
}

static void refuse_jpeg(j_common_ptr jpeg)
{
    char why[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, why);
    refuse(FAULT_CORRUPT, "a JPEG image cannot be read: %s", why);
}

static void keep_quiet(j_common_ptr jpeg)
{
    (void)jpeg;
}

static void release_jpeg(void *jpeg)
{
    jpeg_destroy_decompress(jpeg);
}

static Picture read_jpeg(const char *data, size_t size)
{
    struct jpeg_error_mgr *errors = jpeg_std_error(NEW(struct jpeg_error_mgr));
    errors->error_exit = refuse_jpeg;
    errors->output_message = keep_quiet;
    struct jpeg_decompress_struct *jpeg = arena_own(NEW(struct jpeg_decompress_struct), release_jpeg);
    jpeg->err = errors;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, (const unsigned char *)data, size);
    jpeg_read_header(jpeg, TRUE);
    jpeg->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    size_t width = jpeg->output_width;
    Picture picture = {NEW_ZEROED(Color, width * jpeg->output_height), (int)width, (int)jpeg->output_height};
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = (JSAMPROW)(picture.pixels + width * jpeg->output_scanline);
        jpeg_read_scanlines(jpeg, &row, 1);
        poll_host();
    }
    return picture;
}

Picture picture_read(const char *data, size_t size)
{
    return *data == '\xff' ? read_jpeg(data, size) : read_png(data, size);
}
