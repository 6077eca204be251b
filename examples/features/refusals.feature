# pat check examples/vending.zschema examples/features/refusals.feature
Feature: Sales that fail
  A customer wants to buy a snack

  Scenario: Chips were never stocked
    When the button for chips is pressed
    Then the sold-out light comes on

  # The machine does refuse, but not for this reason.
  Scenario: Chips cost too much
    Given the credit covers chips
    When the button for chips is pressed
    Then the machine asks for more money
