"""Learning BPE merges: subword-nmt's result, from a heap where it searches all pairs each time."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

Pair = tuple[str, str]
_FEWEST = 2


def _rank(pair: Pair, count: int) -> tuple[object, ...]:
    """Least for the commonest pair; of equally common ones, for the last in the alphabet."""
    return -count, *([*(-ord(letter) for letter in part), 1] for part in pair), pair


def _merged(word: list[str], pair: Pair) -> list[str]:
    result, at = [], 0
    while at < len(word):
        joins = word[at] == pair[0] and word[at + 1 : at + 2] == [pair[1]]
        result.append(pair[0] + pair[1] if joins else word[at])
        at += 1 + joins
    return result


def commonest_merges(word_counts: Mapping[str, int]) -> Iterator[Pair]:
    words = [[*word[:-1], f"{word[-1]}</w>"] for word in word_counts]
    weights = list(word_counts.values())
    counts, holders = defaultdict[Pair, int](int), defaultdict[Pair, list[int]](list)
    for index, word in enumerate(words):
        for pair in pairwise(word):
            counts[pair] += weights[index]
            holders[pair].append(index)
    heap = sorted(_rank(pair, count) for pair, count in counts.items() if count >= _FEWEST)
    while heap:
        rank = heapq.heappop(heap)
        best: Pair = rank[-1]  # type: ignore[assignment]
        # An entry stays in the heap when its count falls, and is put right when it comes up.
        if rank[0] != -counts[best]:
            if counts[best] >= _FEWEST:
                heapq.heappush(heap, _rank(best, counts[best]))
            continue
        yield best
        symbol, risen = best[0] + best[1], set[Pair]()
        for index in set(holders.pop(best)):
            before, weight = words[index], weights[index]
            after = words[index] = _merged(before, best)
            if len(after) == len(before):
                continue
            for pair in pairwise(before):
                counts[pair] -= weight
            for pair in pairwise(after):
                counts[pair] += weight
                if symbol in pair:
                    holders[pair].append(index)
                    risen.add(pair)
        for pair in risen:
            if counts[pair] >= _FEWEST:
                heapq.heappush(heap, _rank(pair, counts[pair]))
