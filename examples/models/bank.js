// The system that accounts.patlang describes.
"use strict";

/** @typedef {{balance: number}} Account */

class Refused extends Error {}

class Bank {
  /** @type {Set<Account>} */
  accounts = new Set();

  open() {
    const account = { balance: 0 };
    this.accounts.add(account);
    return account;
  }

  /** @param {Account} account @param {number} amount */
  deposit(account, amount) {
    account.balance += amount;
  }

  /** @param {Account} payer @param {Account} payee @param {number} amount */
  transfer(payer, payee, amount) {
    if (payer === payee || payer.balance < amount) throw new Refused("cannot pay");
    payer.balance -= amount;
    payee.balance += amount;
  }

  /** @param {Account} account */
  balance(account) {
    return account.balance;
  }

  /** @param {Account} account */
  close(account) {
    if (account.balance !== 0) throw new Refused("not empty");
    this.accounts.delete(account);
  }
}

module.exports = { Bank };
