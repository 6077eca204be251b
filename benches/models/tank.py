class Tank:
    level = 0

    def fill(self, litres: int) -> None:
        if not 0 <= self.level + litres <= 100:
            raise ValueError("out of range")
        self.level += litres

    def drain(self, litres: int) -> None:
        self.fill(-litres)
