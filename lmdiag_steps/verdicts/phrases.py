"""Numbers as a verdict words them. Nothing here imports numpy."""

FEW_DF = 80
"""With fewer residual df, finding nothing says little."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def amount(value: float) -> str:
    if value >= 1e6:
        return "over a million"
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}"


def percent(share: float) -> str:
    if share > 0.995:
        return "nearly all"
    return f"{share:.0%}" if share >= 0.02 else f"{max(share, 0.001):.1%}"
