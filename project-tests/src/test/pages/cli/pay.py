def tier(salary: int) -> int:
    return salary // 10_000


def bonus(tier: int, rate: float) -> float:
    return tier * rate


def label(place) -> str:
    return f"{place.city}, {place.country}"
