Feature: The cafe
  A guest wants to order a scone

  Scenario: A scone on account
    Given the counter contains at least one scone
    And the guest's balance is at least 4 coins
    When the guest orders at table 2
    Then the counter subtracts a scone
    And the guest's balance is decreased by 4 coins
