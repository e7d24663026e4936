"""Made-up support tickets for an online shop's software.

The title, the body and the tags each tell only part: a title may be vague, a body may not name
the subject, and tags are often left off.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

ROWS = 3000


@dataclass(frozen=True)
class Department:
    subjects: tuple[str, ...]
    tags: tuple[str, ...]


DEPARTMENTS = {
    "billing": Department(
        ("invoice", "refund", "card payment", "monthly charge", "tax receipt", "payout"),
        ("payments", "subscription", "tax"),
    ),
    "accounts": Department(
        ("password reset", "login code", "profile page", "team invitation", "email change"),
        ("security", "users", "privacy"),
    ),
    "shipping": Department(
        ("parcel tracking", "address label", "courier pickup", "customs form", "return slip"),
        ("courier", "warehouse", "returns"),
    ),
    "technical": Department(
        ("stock export", "search page", "webhook", "image upload", "sales report", "phone app"),
        ("api", "browser", "database"),
    ),
}
TITLES = ("Problem with the {}", "Question about the {}", "The {} again", "Wrong {}", "Our {}")
VAGUE_TITLES = ("Please help", "Something is wrong", "A question", "Not working", "Follow-up")
GREETINGS = ("", "", "Hello.", "Good morning.", "Hi there.")
COMPLAINTS = (
    "The {} has not worked since the update.",
    "We tried the {} twice and got an error.",
    "Something looks wrong with our {}.",
    "I cannot find the {} anywhere.",
)
VAGUE_COMPLAINTS = ("It went wrong again today.", "The details are in the screenshot.")
IMPACTS = {
    "There is no hurry.": 0.05,
    "We have a way around it for now.": 0.15,
    "It is not urgent.": 0.1,
    "It slows us down a little.": 0.3,
    "Several customers have complained.": 0.45,
    "We need it before the weekend.": 0.5,
    "It is urgent.": 0.65,
    "We are losing orders every hour.": 0.75,
}
PLANS = {"free": 0, "standard": 0.08, "premium": 0.2}


def make_rows() -> pd.DataFrame:
    random = np.random.default_rng(1876)
    return pd.DataFrame([_ticket(random) for _ in range(ROWS)])


def _ticket(random: np.random.Generator) -> dict[str, str | float]:
    name, impact, plan = (str(random.choice([*table])) for table in (DEPARTMENTS, IMPACTS, PLANS))
    subject = random.choice(DEPARTMENTS[name].subjects)
    title = random.choice(TITLES if random.random() < 0.6 else VAGUE_TITLES)
    complaint = random.choice(COMPLAINTS if random.random() < 0.6 else VAGUE_COMPLAINTS)
    tags = [plan, *(tag for tag in DEPARTMENTS[name].tags if random.random() < 0.25)]
    if repeated := random.random() < 0.2:
        tags.append("reopened")
    priority = random.normal(IMPACTS[impact] + PLANS[plan] + 0.1 * repeated, 0.05)
    return {
        "title": title.format(subject),
        "body": f"{random.choice(GREETINGS)} {complaint.format(subject)} {impact}".strip(),
        "tags": "|".join(tags),
        "priority": round(min(max(priority, 0), 1), 2),
        "department": name,
    }
