# Time `pat check cash.zschema cash.feature` against `pat check cash.zschema`.
Feature: Cash
  A customer wants to withdraw cash

  Scenario: A covered amount
    Given the balance covers 20
    And the limit allows 20
    When cash is requested
    Then the balance falls

  Scenario: Any amount
    When cash is requested
    Then the balance falls

  Scenario: An empty account
    Given the account is empty
    When cash is requested
    Then funds are lacking
