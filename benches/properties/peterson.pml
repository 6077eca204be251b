/* The twin of examples/properties/peterson.zschema. -DUNFAIR drops the fairness of Leave, and -DSELFISH has a process
 * keep the turn. */
#define IDLE 0
#define YIELDING 1
#define WAITING 2
#define CRITICAL 3
byte pc[2], turn;
bool wants[2];

#define MAY_ENTER(p) (pc[p] == WAITING && (!wants[1 - (p)] || turn == (p)))
#ifdef UNFAIR
#define DUTIES 4
#else
#define DUTIES 6
#endif
#define STRONG 0
#define DUE(d) (d < 2 && pc[d % 2] == YIELDING || d / 2 == 1 && MAY_ENTER(d % 2) || d >= 4 && pc[d % 2] == CRITICAL)
#include "fairness.h"

#ifdef SELFISH
#define NEXT(p) p
#else
#define NEXT(p) 1 - p
#endif
#define PROCESS(p) \
  :: STEP(NONE, pc[p] == IDLE, wants[p] = true; pc[p] = YIELDING) \
  :: STEP(p, pc[p] == YIELDING, turn = NEXT(p); pc[p] = WAITING) \
  :: STEP(2 + p, MAY_ENTER(p), pc[p] = CRITICAL; assert(pc[1 - p] != CRITICAL)) \
  :: STEP(4 + p, pc[p] == CRITICAL, wants[p] = false; pc[p] = IDLE)

active proctype lock() {
  GUESS
  do PROCESS(0) PROCESS(1) LINGER od
}

#ifdef LIVE
#define SERVED(p) [] (wants[p] -> <> (pc[p] == CRITICAL))
ltl served { FAIR -> (SERVED(0) && SERVED(1)) }
#endif
