/* The twin of examples/properties/philosophers.zschema. -DALIKE has nobody contrary, and -DWEAK makes all fairness
 * weak. */
#define THINKING 0
#define HUNGRY 1
#define HOLDING 2
#define EATING 3
byte phase[3];
bool taken[3];

#ifdef ALIKE
#define CONTRARY(p) 0
#else
#define CONTRARY(p) ((p) == 2)
#endif
#define FIRST(p) (((p) + CONTRARY(p)) % 3)
#define SECOND(p) (((p) + 1 - CONTRARY(p)) % 3)
#define MAY_BEGIN(p) (phase[p] == HUNGRY && !taken[FIRST(p)])
#define MAY_EAT(p) (phase[p] == HOLDING && !taken[SECOND(p)])

#define DUTIES 9
#ifdef WEAK
#define STRONG 0
#else
#define STRONG 63
#endif
#define DUE(d) (d < 3 && MAY_BEGIN(d % 3) || d / 3 == 1 && MAY_EAT(d % 3) || d >= 6 && phase[d % 3] == EATING)
#include "fairness.h"

#define SEAT(p) \
  :: STEP(NONE, phase[p] == THINKING, phase[p] = HUNGRY) \
  :: STEP(p, MAY_BEGIN(p), taken[FIRST(p)] = true; phase[p] = HOLDING) \
  :: STEP(3 + p, MAY_EAT(p), taken[SECOND(p)] = true; phase[p] = EATING; \
       assert(phase[(p + 1) % 3] != EATING && phase[(p + 2) % 3] != EATING)) \
  :: STEP(6 + p, phase[p] == EATING, taken[FIRST(p)] = false; taken[SECOND(p)] = false; phase[p] = THINKING)

active proctype table() {
  GUESS
  do SEAT(0) SEAT(1) SEAT(2) LINGER od
}

#ifdef LIVE
#define FED(p) [] (phase[p] == HUNGRY -> <> (phase[p] == EATING))
ltl fed { FAIR -> (FED(0) && FED(1) && FED(2)) }
#endif
