"""Writes made-up support tickets, for the small planted-fault benchmark, since no public dataset can be shipped."""

import json
import random
import sys
from pathlib import Path

# Each label's subjects, and what is said of them.
TOPICS = {
    "billing": (
        "invoice, bill, payment, refund, subscription fee, card charge, receipt, direct debit, discount, balance",
        "is too expensive, was charged twice, shows the wrong amount, has not been paid back, includes extra tax",
    ),
    "delivery": (
        "parcel, package, shipment, courier, delivery, tracking number, driver, box, pallet, postman",
        "has not arrived, went to the wrong address, is stuck in transit, was left at the depot, is held at customs",
    ),
    "account": (
        "password, login, username, profile, security code, email address, passcode, account, sign-in page, session",
        "needs to be reset, is locked, was hacked, cannot be verified, keeps logging me out",
    ),
}
OPENINGS = "Hello, Hi there, Good morning, Dear team, Sorry to bother you, Quick question, Once again, Help"
TIMES = "today, since Monday, this week, again, since last month, as of this morning, for the second time, right now"
CLOSINGS = "Thanks, Please advise, Can you look into it, I am waiting, Kind regards, Call me back, What should I do"


def ticket(rng: random.Random) -> dict[str, str]:
    def any_of(choices: str) -> str:
        return rng.choice(choices.split(", "))

    label = rng.choice(sorted(TOPICS))
    subjects, complaints = TOPICS[label]
    text = f"{any_of(OPENINGS)}, my {any_of(subjects)} {any_of(complaints)} {any_of(TIMES)}. {any_of(CLOSINGS)}."
    is_mislabelled = rng.random() < 0.05
    return {"text": text, "label": rng.choice(sorted(TOPICS)) if is_mislabelled else label}


if __name__ == "__main__":
    rng = random.Random(0)
    Path(sys.argv[1]).write_text("".join(json.dumps(ticket(rng)) + "\n" for _ in range(6000)))
