; A ferry that carries one car at a time.
(define (domain ferry)
  (:requirements :typing :negative-preconditions)
  (:types car port)
  (:predicates (moored ?p - port) (at ?c - car ?p - port) (aboard ?c - car) (full))
  (:action sail
    :parameters (?from ?to - port)
    :precondition (moored ?from)
    :effect (and (not (moored ?from)) (moored ?to)))
  (:action board
    :parameters (?c - car ?p - port)
    :precondition (and (moored ?p) (at ?c ?p) (not (full)))
    :effect (and (not (at ?c ?p)) (aboard ?c) (full)))
  (:action land
    :parameters (?c - car ?p - port)
    :precondition (and (moored ?p) (aboard ?c))
    :effect (and (at ?c ?p) (not (aboard ?c)) (not (full)))))
