Feature: Borrowing
  A member wants to borrow a book

  Scenario: A title on the shelf
    Given t1 is in
    And m1 may borrow
    Then t1 is out
