# pat check examples/vending.zschema examples/features/outcomes.feature
Feature: What a sale changes
  A customer wants to buy a snack

  Background:
    Given cookie is on the shelf
    And the credit covers cookie

  Scenario: The shelf empties
    When the button for cookie is pressed
    Then the shelf holds one cookie fewer

  # This is so only if the customer put in exactly the price.
  Scenario: No change is left
    When the button for cookie is pressed
    Then the credit is 0
