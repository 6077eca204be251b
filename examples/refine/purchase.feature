Feature: Paying for snacks
  A customer wants to buy a snack

  Scenario: A cookie is paid for
    Given cookie is on the shelf
    And the credit covers cookie
    When the button for cookie is pressed
    Then the shelf holds one cookie fewer
