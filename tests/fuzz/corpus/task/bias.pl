max_vars(3). max_body(2). max_clauses(2).
head_pred(warm, 1).
body_pred(likes, 2). body_pred(hot, 1). body_pred(twice, 2).
type(warm, (person,)). type(likes, (person, thing)). type(hot, (thing,)). type(twice, (thing, number)).
direction(warm, (in,)). direction(likes, (in, out)). direction(hot, (in,)). direction(twice, (in, out)).
