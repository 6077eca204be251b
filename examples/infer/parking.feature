Feature: The car park
  A driver wants to pay for parking

  Scenario: A short stay
    Given the barrier is down
    When the driver shows ticket "A7"
    And the driver pays 3 coins
    Then the barrier lifts
