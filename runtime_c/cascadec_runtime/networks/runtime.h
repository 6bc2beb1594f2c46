/* The runtime: colour pyramid, root, last node and suppression. It is the same for every model. */

#include "../core/version.h"
#include "../core/arithmetic.h"
#include "extents.h"
#include "trace.h"
#include "words.h"
#include "products.h"
#include "layers.h"
#include "lanes.h"
#include "luma.h"
#include "colour.h"
#include "pyramid.h"
#include "patches.h"
#include "last_node.h"
#include "root.h"
#include "suppression.h"
#include "layout.h"
#include "schedule.h"
#include "../core/calls.h"

const char *cc_landmark_name(int32_t landmark)
{
    return cc_within(landmark, 0, CC_LANDMARKS) ? cc_landmark_names[landmark] : NULL;
}

int32_t cc_uses_colour(void)
{
    return CC_COLOUR;
}
