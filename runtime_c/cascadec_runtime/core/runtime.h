/* The runtime: pyramid, scan, grouping and pose. It is the same for every model. */

#if CC_VERSION != 1
#error "the header and the runtime come from different versions of cascadec: export again"
#endif

#include "arithmetic.h"
#include "window.h"
#include "trace.h"
#include "pairs.h"
#include "taps.h"
#include "normalise.h"
#include "hits.h"
#include "pooling.h"
#include "pose.h"
#include "ranking.h"
#include "grouping.h"
#include "bands.h"
#include "pyramid.h"
#include "layout.h"
#include "schedule.h"
#include "calls.h"
