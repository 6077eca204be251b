; Two cars change places. Try: pat plan domain.pddl swap.pddl
(define (problem swap)
  (:domain ferry)
  (:objects van taxi - car north south - port)
  (:init (moored north) (at van north) (at taxi south))
  (:goal (and (at van south) (at taxi north))))
