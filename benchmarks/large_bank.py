"""`fast` on 50,000 exercises with 500 concepts and 10,000 tagged rows, from an empty cache of embeddings.

The exercises are the bundled course's, each made distinct by a few made-up words. The untagged ones are tagged a
quarter at a time, to show that time and memory are linear in them.
"""

import time

import numpy as np

from benchmarks.report import empty_cache, is_quick, peak_gigabytes, report
from conceptlink.bank import Bank
from lib.baselines import linker
from lib.datasets import load_bank


def made_up_bank(exercises: int, concepts: int) -> Bank:
    """Each of the course's concepts is split into several, and an exercise names the part that it is from."""
    course, random = load_bank("course"), np.random.RandomState(0)
    words = ["".join(letters) for letters in random.choice(list("abcdefghijklmnopqrstuvwxyz"), (20_000, 5))]
    parts, course_tags = -(-concepts // len(course.concepts)), course.tags
    names = [f"{concept} {words[part]}" for part in range(parts) for concept in course.concepts][:concepts]
    texts, tags = [], []
    for row, part, word in random.randint([len(course), parts, len(words)], size=(exercises, 3)):
        texts.append(f"{course.texts[row]} {words[part]} {words[word]}")
        tags.append({f"{concept} {words[part]}" for concept in course_tags[row]}.intersection(names))
    return Bank.from_tags(texts, tags, names)


def main() -> None:
    quick = is_quick(__doc__)
    exercises, concepts, tagged = (200, 70, 40) if quick else (50_000, 500, 10_000)
    bank = made_up_bank(exercises, concepts)
    untagged, quarter = bank.texts[tagged:], (exercises - tagged) // 4
    rows, start = [], time.perf_counter()

    def note(step: str) -> None:
        seconds = round(time.perf_counter() - start, 1)
        rows.append({"step": step, "seconds_so_far": seconds, "peak_gigabytes": peak_gigabytes()})

    with empty_cache():
        tagger = linker("fast").fit(bank.take(np.arange(tagged)), untagged)
        note(f"fitted on {tagged:,} tagged rows and {concepts} concepts")
        scores = []
        for done in range(quarter, len(untagged) + 1, quarter):
            scores.append(tagger.scores(untagged[done - quarter : done]).to_numpy())
            note(f"scored {done:,} untagged rows")
        note(f"gave {tagger.decide(np.vstack(scores)).sum():,} tags")
    report("large_bank", rows, quick)


if __name__ == "__main__":
    main()
