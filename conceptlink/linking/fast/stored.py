"""A memory as JSON facts and named arrays. The keys written here are the saved format, whatever the code calls them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from conceptlink.linking.fast.memory import Memory, Round
from conceptlink.linking.fast.space import Points, Space
from conceptlink.linking.linker import Arrays, nested, part


def memory_state(memory: Memory) -> tuple[dict[str, Any], Arrays]:
    space, lexical = memory.space, memory.points.lexical
    arrays = {
        "space/ngrams": space.ngrams,
        "space/idf": space.idf,
        "space/centre": space.centre,
        "space/stretch": space.stretch,
        "lexical/data": lexical.data,
        "lexical/indices": lexical.indices,
        "lexical/indptr": lexical.indptr,
        "embedding": memory.points.embedding,
        "uncentred": memory.points.uncentred,
        "targets": memory.targets,
        **nested("regressions", memory.regressions),
        **nested("mean and std", memory.mean_std),
        **nested("traits", memory.traits),
    }
    for number, round_ in enumerate(memory.rounds):
        own = {
            "labels": round_.labels,
            "whitening": round_.whitening,
            "sums": round_.sums,
            "prevalence": round_.prevalence,
            **nested("regressions", round_.regressions),
            **nested("mean and std", round_.mean_std),
        }
        arrays |= nested(f"round {number}", own)
    facts = {"pooled": memory.pooled, "tagged": memory.tagged, "rounds": len(memory.rounds)}
    return facts | {"cardinality": memory.cardinality, "parents": memory.parents}, arrays


def restored_memory(
    model: str, concepts: Sequence[str], facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> Memory:
    space = Space(model, *(arrays[f"space/{name}"] for name in ("ngrams", "idf", "centre", "stretch")))
    columns = tuple(arrays[f"lexical/{name}"] for name in ("data", "indices", "indptr"))
    lexical = sparse.csr_array(columns, shape=(len(arrays["embedding"]), len(space.ngrams)))
    lexical.check_format()
    return Memory(
        space=space,
        points=Points(lexical, arrays["embedding"], arrays["uncentred"]),
        concepts=list(concepts),
        pooled=facts["pooled"],
        tagged=facts["tagged"],
        targets=arrays["targets"],
        cardinality=facts["cardinality"],
        parents=facts["parents"],
        regressions=part("regressions", arrays),
        mean_std=part("mean and std", arrays),
        traits=part("traits", arrays),
        rounds=[_restored_round(part(f"round {number}", arrays)) for number in range(facts["rounds"])],
    )


def _restored_round(arrays: Arrays) -> Round:
    return Round(
        labels=arrays["labels"],
        regressions=part("regressions", arrays),
        whitening=arrays["whitening"],
        sums=arrays["sums"],
        prevalence=arrays["prevalence"],
        mean_std=part("mean and std", arrays),
    )
