# pat check examples/vending.zschema examples/features/purchase.feature
# pat check examples/vending_on_trust.zschema examples/features/purchase.feature
Feature: Buying a snack
  A customer wants to buy a snack

  # Each fact must be something that Buy insists on. The machine on trust does not insist on the second.
  # The schema gives the Then no meaning, so it is reported as unchecked.
  Scenario: A paid-for cookie is sold
    Given cookie is on the shelf
    And the credit covers cookie
    When the button for cookie is pressed
    Then a cookie lands in the tray
