#include "geometry/planar/interrupt.h"

#include "geometry/planar/planar.h"

static bool (*interrupt_wanted)(void);
static GEOSInterruptCallback *earlier_callback;

static void poll_for_geos(void)
{
    if (interrupt_wanted())
        GEOS_interruptRequest();
    if (earlier_callback)
        earlier_callback();
}

void planar_interrupt_when(bool (*wanted)(void))
{
    interrupt_wanted = wanted;
    earlier_callback = GEOS_interruptRegisterCallback(poll_for_geos);
}
