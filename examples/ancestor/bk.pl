parent(ida, joe).
parent(joe, kay).
parent(kay, lou).
parent(lou, max).
parent(ida, ned).
parent(ned, ola).
