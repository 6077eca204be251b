# Time `pat check loans.zschema three_facts.feature` against `pat check loans.zschema`.
Feature: Loans
  A member wants to borrow a book

  Scenario: A title on the shelf is lent
    Given Dune is in the catalogue
    And Dune is on the shelf
    And m1 is under the limit
    When m1 asks for Dune
    Then m1 holds Dune
