Feature: The water tank
  A gardener wants to draw water

  Scenario: Enough water
    Given the tank can spare 2 litres
    When 2 litres are asked for

  Scenario Outline: Too little water
    Given the gauge shows <mark>
    When 2 litres are asked for
    Then the tap only gurgles

    Examples:
      | mark |
      | 0    |
      | 1    |
