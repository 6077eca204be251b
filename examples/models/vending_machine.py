"""The machine that vending.zschema describes, with one planted bug for `pat check --conform` to find."""

PRICES = {"cookie": 5, "chocolate": 7, "chips": 3}
CREDIT_LIMIT = 20


class Refused(Exception):
    pass


class Machine:
    def __init__(self) -> None:
        self.shelf = {"cookie": 2, "chocolate": 1, "chips": 0}
        self.credit = 0

    def insert(self, coin: int) -> None:
        if self.credit + coin > CREDIT_LIMIT:
            raise Refused("too much credit")
        self.credit += coin

    def buy(self, snack: str) -> None:
        if self.credit < PRICES[snack]:
            raise Refused("not enough credit")
        # The bug: the money is taken before the shelf is looked at.
        self.credit -= PRICES[snack]
        if self.shelf[snack] == 0:
            raise Refused("sold out")
        self.shelf[snack] -= 1
