% Who likes what.
:- dynamic cold/1, likes/2.
likes(ada, tea). likes(bo, 'iced tea'). likes(cy, "soup"). likes(di, ice).
heat(tea, 90). heat("soup", 70). heat(ice, -5). /* In degrees. */
hot(X) :- heat(X, D), D > 50, \+ cold(X).
twice(X, E) :- heat(X, D), E is D * 2 + 1, X \= ice.
menu([tea, ice]).
