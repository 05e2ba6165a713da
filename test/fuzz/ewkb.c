/* Source geometry, from its bytes to sound faces. */
#include "harness/fuzz.h"

#include "geometry/planar/load.h"

void fuzz(const char *data, size_t size)
{
    Mesh loaded = {0}, wound = {0};
    ewkb_srid(data, size);
    Sketch sketch = ewkb_read(data, size, 0.01);
    load_sketch(&loaded, &sketch, 1);
    use_mesh(&loaded);
    sketch = ewkb_read(data, size, 0.01);
    load_as_wound(&wound, &sketch);
    use_mesh(&wound);
}
