/* A schema's fairness for a twin of one process. The twin defines DUTIES, STRONG (a mask of the first so many), and
 * DUE(d), and then makes each call a STEP.
 *
 * With -DLIVE, a run first guesses which strong duties will stop coming due. `awaited` goes round the duties, and
 * passes each when it is done or excused. A run is FAIR if the guess comes true and `awaited` keeps going round.
 * Without it nothing is added, so the states are the schema's. */
#define NONE 255

#ifdef LIVE
byte awaited, excused;
bool calm;
byte duty;

#define EXCUSED(d) (excused >> (d) & 1)
#define GUESS atomic { select(excused : 0 .. STRONG) };
#define STEP(own, guard, effect) d_step { guard -> effect; \
  if \
  :: awaited == DUTIES -> awaited = 0 \
  :: awaited < DUTIES && (awaited == own || EXCUSED(awaited) || \
       !(STRONG >> awaited & 1) && !DUE(awaited)) -> awaited++ \
  :: else \
  fi; \
  calm = true; \
  for (duty : 0 .. DUTIES - 1) { calm = calm && !(EXCUSED(duty) && DUE(duty)) }; \
  duty = 0 }
#define LINGER :: STEP(NONE, true, skip)
#define FAIR (<>[] calm && []<> (awaited == DUTIES))
#else
#define GUESS
#define STEP(own, guard, effect) d_step { guard -> effect }
#define LINGER
#endif
