"""The system that turnstile.patlang describes."""


class Gate:
    def __init__(self) -> None:
        self.paid = False

    def coin(self) -> None:
        self.paid = True

    def push(self) -> None:
        if not self.paid:
            raise PermissionError("pay first")
        self.paid = False
