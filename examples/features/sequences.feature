# pat check examples/vending.zschema examples/features/sequences.feature
Feature: A visit to the machine

  Background:
    Given there is no credit
    And chocolate is on the shelf

  Scenario: Paying first
    When a coin worth 10 goes in
    And chocolate is bought
    Then the credit is 3
    When chocolate is bought
    Then nothing comes out
    And the credit is 3

  # The same steps fail in the other order.
  Scenario: Paying afterwards
    When chocolate is bought
    And a coin worth 10 goes in
    Then the credit is 3
