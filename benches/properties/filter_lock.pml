/* The twin of filter_lock.zschema, with a process for each of the lock's, so that `pan -f` supplies the fairness.
 * With -DPROGRESS it is the twin of filter_lock_progress.zschema, and needs none. */
#define N 5

mtype = { idle, defer, scan, critical };
mtype pc[N] = idle;
byte level[N], victim[N], probe[N];

#define p _pid
active [N] proctype process() {
  do
#ifndef PROGRESS
  :: pc[p] == idle
#endif
  :: d_step { pc[p] == idle -> level[p] = 1; pc[p] = defer }
  :: d_step { pc[p] == defer -> victim[level[p]] = p; probe[p] = 1; pc[p] = scan }
  :: d_step { pc[p] == scan && probe[p] < N && level[(p + probe[p]) % N] < level[p] -> probe[p]++ }
  :: d_step { pc[p] == scan && (probe[p] == N || victim[level[p]] != p) ->
       probe[p] = 0;
       if
       :: level[p] == N - 1 -> pc[p] = critical
       :: else -> level[p]++; pc[p] = defer
       fi }
  :: d_step { pc[p] == critical -> level[p] = 0; pc[p] = idle }
  od
}

#define IN(i) (pc[i] == critical)
#ifdef PROGRESS
ltl progress { [] (pc[0] == defer -> <> (IN(0) || IN(1) || IN(2) || IN(3) || IN(4))) }
#else
ltl served { [] (pc[0] == defer -> <> IN(0)) }
#endif
