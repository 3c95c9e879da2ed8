"""The made-up settings of the cases. Any story can have any trap."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Story:
    setting: str
    owner: str  # What `groups` numbers.
    target: str
    measures: dict[str, str]  # Each is read four times. The name, and its unit.
    # One more column. It is a leak if the story says that it is recorded afterwards.
    extra: str
    known_before: str
    known_after: str


STORIES = [
    Story(
        "A clinic wants to predict how well a patient will sleep, from an evening's "
        "readings of a wristband.",
        "patient",
        "sleep score",
        {
            "pulse": "per minute",
            "steps": "hundreds",
            "light": "lux",
            "noise": "dB",
            "warmth": "°C",
            "sweat": "µS",
        },
        "rest_rating",
        "The patient gives it at bedtime.",
        "The patient gives it at breakfast.",
    ),
    Story(
        "A cooperative wants to predict the yield of a plot, a month before the "
        "harvest.",
        "farm",
        "yield index",
        {
            "rain": "mm",
            "height": "cm",
            "nitrogen": "mg/kg",
            "shade": "%",
            "weeds": "per m²",
            "moisture": "%",
        },
        "crates",
        "The farmer orders that many in spring.",
        "The driver counts them at collection.",
    ),
    Story(
        "A factory wants to predict the strength of a batch of glue, while it is "
        "still being mixed.",
        "mixer",
        "strength",
        {
            "heat": "°C",
            "speed": "rpm",
            "torque": "N·m",
            "resin": "kg",
            "water": "litres",
            "pressure": "kPa",
        },
        "price_grade",
        "The customer sets it when ordering.",
        "The sales office sets it once the batch has cured.",
    ),
    Story(
        "A coach wants to predict a runner's form in a race, from the four training "
        "runs before it.",
        "runner",
        "form score",
        {
            "distance": "km",
            "climb": "m",
            "cadence": "per minute",
            "stride": "cm",
            "rest": "hours",
            "effort": "points",
        },
        "club_points",
        "The club publishes them on the eve of the race.",
        "The club publishes them on the evening of the race.",
    ),
]
