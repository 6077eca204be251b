"use strict";

class Tank {
  level = 0;

  /** @param {number} litres */
  fill(litres) {
    if (this.level + litres < 0 || this.level + litres > 100) throw new RangeError("out of range");
    this.level += litres;
  }

  /** @param {number} litres */
  drain(litres) {
    this.fill(-litres);
  }
}

module.exports = { Tank };
