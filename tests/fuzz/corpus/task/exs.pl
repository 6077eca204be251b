pos(warm(ada)).
pos(warm(cy)).
neg(warm(bo)).
neg(warm(di)).
