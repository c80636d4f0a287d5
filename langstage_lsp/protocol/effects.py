from attrs import frozen


@frozen
class Effect:
    path: str
