/* The twin of examples/properties/alternating_bit.zschema. -DWEAK makes all fairness weak, and -DHASTY has the sender
 * take any acknowledgement. A channel is two slots, and those past its length are 0. */
bit sent, send_bit, received, receive_bit;
byte messages[2], message_count, acks[2], ack_count;

#ifdef HASTY
#define MAY_ADVANCE (ack_count > 0)
#else
#define MAY_ADVANCE (ack_count > 0 && acks[0] == send_bit)
#endif
#define IS_STALE (ack_count > 0 && acks[0] != send_bit)

#define DUTIES 5
#ifdef WEAK
#define STRONG 0
#else
#define STRONG 7
#endif
#define DUE(d) (d == 0 && message_count > 0 || d == 1 && MAY_ADVANCE || d == 2 && IS_STALE || \
  d == 3 && message_count < 2 || d == 4 && ack_count < 2)
#include "fairness.h"

#define SAFE assert(send_bit != receive_bit || received == sent)
#define REMOVE(slots, count, at) slots[at] = slots[1]; slots[1] = 0; count--
#define ADVANCE(value) STEP(1, MAY_ADVANCE, REMOVE(acks, ack_count, 0); sent = value; send_bit = 1 - send_bit; SAFE)

active proctype protocol() {
  GUESS
  do
  :: STEP(3, message_count < 2, messages[message_count] = 2 * sent + send_bit; message_count++)
  :: STEP(0, message_count > 0, received = (messages[0] % 2 != receive_bit -> messages[0] / 2 : received); \
       receive_bit = messages[0] % 2; REMOVE(messages, message_count, 0); SAFE)
  :: STEP(4, ack_count < 2, acks[ack_count] = receive_bit; ack_count++)
  :: ADVANCE(0)
  :: ADVANCE(1)
  :: STEP(2, IS_STALE, REMOVE(acks, ack_count, 0))
  :: STEP(NONE, message_count > 0, REMOVE(messages, message_count, 0))
  :: STEP(NONE, message_count > 1, REMOVE(messages, message_count, 1))
  :: STEP(NONE, ack_count > 0, REMOVE(acks, ack_count, 0))
  :: STEP(NONE, ack_count > 1, REMOVE(acks, ack_count, 1))
  LINGER
  od
}

#ifdef LIVE
#define ARRIVES(value) [] (sent == value -> <> (received == value))
ltl delivered { FAIR -> ([]<> (receive_bit == 0) && []<> (receive_bit == 1) && ARRIVES(0) && ARRIVES(1)) }
#endif
