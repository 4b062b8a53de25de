"""The judge's network, above a frozen encoder.

It reads a source in its context, and gives each candidate clause a probability of being a site and
of each subject that may be meant. It then reads a translation once for each site: it points at the
word that renders the predicate and at that word's subject, and says what became of the subject. A
reference is read in the same way, and what is found there sharpens the site for the outputs.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from nsmt_assets.subjects.judge.answers import Outcome
from nsmt_assets.subjects.judge.batch import Sources, Translations
from nsmt_assets.subjects.judge.scene import PERSONS, Mention, Role
from training.judge.layers import (
    NEVER,
    BothWays,
    Embedded,
    Embedding,
    likeness,
    perceptron,
    pooled,
)

_MENTIONS = Mention.OBLIQUE + len(PERSONS)
_PARTS, _FITS, _HEADS, _REACH = 5, 8, 4, 8
_BY_WORD, _OVERALL = 6 * _PARTS + 3, 2 * _PARTS + 3
_TAGGED, _TURNS = 11, 7


@dataclass(frozen=True)
class Shape:
    width: int = 160
    dropout: float = 0.2


class Parsed(NamedTuple):
    """Translations, read by themselves."""

    words: Embedded
    mentions: Tensor
    """[texts, words, mentions], one-hot."""
    clauses: Tensor
    subjects: Tensor
    """[texts, predicates, words]: log probabilities of each word's subject; itself for none."""


class Sites(NamedTuple):
    """Candidates, and what is believed of them. A row of zeros stands for no reference."""

    states: Tensor
    is_site: Tensor
    """Log odds."""
    who: Tensor
    """[sites, persons]: the log odds that each may be meant."""
    admits: Tensor
    scenes: Tensor
    source_parts: Tensor
    """[sites, parts, source words]"""
    references: Tensor
    """Each one's reference among the translations, or -1."""
    reference_parts: Tensor
    reference_mentions: Tensor
    """[sites, mentions]: the probability of each as the reference's subject."""

    def take(self, rows: Tensor) -> "Sites":
        return Sites(*(field[rows] for field in self))


class Readings(NamedTuple):
    """What one translation does at one site, for many such pairs. All are log probabilities."""

    predicates: Tensor
    """[pairs, words]: that the word renders the site's predicate."""
    outcomes: Tensor
    """[pairs, words, outcomes but the last]: given that it does."""
    omitted: Tensor
    """[pairs]: that no word does."""
    summaries: Tensor

    @property
    def totals(self) -> Tensor:
        """[pairs, outcomes]"""
        said = (self.predicates[..., None] + self.outcomes).logsumexp(1)
        return torch.cat([said, self.omitted[:, None]], -1)


def _near(weights: Tensor, reach: int) -> Tensor:
    """The words within reach of the weighted ones."""
    width = 2 * reach + 1
    return functional.avg_pool1d(weights[:, None], width, 1, reach)[:, 0] * width - weights


class SiteReader(nn.Module):
    """From the source alone."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width = shape.width
        self.sentence = BothWays(width)
        self.turns = nn.Embedding(_TURNS, width)
        self.distances = nn.Embedding(2 * _REACH + 1, _HEADS)
        self.roles = nn.Embedding(len(Role), _HEADS)
        nn.init.zeros_(self.distances.weight), nn.init.zeros_(self.roles.weight)
        nn.init.normal_(self.turns.weight, std=0.3)
        self.opening = nn.Linear(3 * width + 2 * _TAGGED + len(PERSONS), width)
        self.query, self.key = nn.Linear(width, width), nn.Linear(width, width)
        self.closing = perceptron((1 + _HEADS) * width, width, width, shape.dropout)
        self.heads = nn.Linear(width + _TAGGED, 1 + len(PERSONS))

    def forward(self, batch: Sources[Tensor], own: Embedded, earlier: Embedded) -> Sites:
        rows, dtype = batch.scenes, own.states.dtype
        states, mask = self.sentence(own.states, own.mask)[rows], own.mask[rows]
        verb, weights = (batch.roles == Role.VERB).to(dtype), own.weights[rows]
        inside = (batch.roles == Role.INSIDE) | (batch.roles == Role.VERB)
        tagged = batch.tagged.to(dtype)
        odds = (tagged + 0.01).log() / 3 + 1
        at_verb = states[torch.arange(rows.shape[0]), batch.verbs]
        seen = [at_verb, pooled(states, inside), pooled(states, mask), tagged, odds, batch.admits]
        state = self.opening(torch.cat(seen, -1))

        before = earlier.states + self.turns(batch.turns)
        memory = torch.cat([states, before[rows]], 1)
        # Each head's query is taken into the words' own space, which spares projecting the words.
        queries = self.query(state).unflatten(-1, (_HEADS, -1))
        queries = torch.einsum("shd,hdw->shw", queries, self.key.weight.unflatten(0, (_HEADS, -1)))
        apart = (torch.arange(mask.shape[1]) - batch.verbs[:, None]).clamp(-_REACH, _REACH)
        bias = (self.distances(apart + _REACH) + self.roles(batch.roles)).mT
        scores = queries @ memory.mT / 6 + functional.pad(4 * bias, (0, before.shape[1]))
        visible = torch.cat([mask, earlier.mask[rows]], 1)[:, None]
        found = scores.masked_fill(~visible, NEVER).softmax(-1) @ memory
        state = state + self.closing(torch.cat([state, found.flatten(1)], -1))

        logits = self.heads(torch.cat([state, 2 * odds], -1))
        others = (batch.roles == Role.OTHER_VERB).to(dtype)
        parts = [verb, _near(verb, 2).clamp(0, 1) * mask, inside * weights, others, weights]
        return Sites(
            states=state,
            is_site=logits[:, 0],
            who=logits[:, 1:] + 2 * batch.admits - 2,
            admits=batch.admits.to(dtype),
            scenes=rows,
            source_parts=torch.stack(parts, 1),
            references=torch.full_like(rows, -1),
            reference_parts=state.new_zeros(rows.shape[0], _PARTS, mask.shape[1]),
            reference_mentions=state.new_zeros(rows.shape[0], _MENTIONS),
        )


class EnglishReader(nn.Module):
    """Finds each word's subject, whatever the source says."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.mentions = nn.Linear(_MENTIONS, shape.width)
        self.sentence = BothWays(shape.width)
        self.roles = nn.Linear(shape.width, 2 * 32 + 2)
        self.distances = nn.Embedding(4 * _REACH + 1, 1)
        nn.init.zeros_(self.distances.weight)

    def forward(self, batch: Translations[Tensor], words: Embedded) -> Parsed:
        mentions = functional.one_hot(batch.mentions, _MENTIONS).to(words.states.dtype)
        states = self.sentence(words.states + self.mentions(mentions), words.mask)
        as_verb, as_subject, trust, salience = self.roles(states).split([32, 32, 1, 1], -1)
        places = torch.arange(states.shape[1])
        apart = (places - places[:, None]).clamp(-2 * _REACH, 2 * _REACH) + 2 * _REACH
        by_parser = torch.where(batch.subjects < 0, places, batch.subjects)[..., None] == places
        scores = as_verb @ as_subject.mT / 6 + salience.mT + 4 * self.distances(apart)[..., 0]
        scores = (scores + (4 + trust) * by_parser).masked_fill(~words.mask[:, None], NEVER)
        return Parsed(
            words._replace(states=states), mentions, batch.clauses, scores.log_softmax(-1)
        )


def _fits(sites: Sites, mentions: Tensor) -> Tensor:
    """[pairs, words, fits]: how well each word, as a subject, would suit the site."""
    odds = sites.who.detach()
    beliefs = [odds.sigmoid(), odds.softmax(-1), odds.clamp(-6, 6) / 3, 1 - sites.admits]
    of_persons = torch.stack([*beliefs, sites.reference_mentions[:, : len(PERSONS)]], -1)
    third = of_persons[:, 3:6].amax(1, keepdim=True)
    # In the order of `Mention`: a noun is he, she or it, nouns are they, and a hedge is he or she.
    others = [third, of_persons[:, 6:], of_persons[:, 3:5].amax(1, keepdim=True), 0 * third]
    as_subjects = torch.cat([of_persons, *others, 0 * of_persons], 1)
    as_obliques = functional.pad(of_persons[..., [0, 4]], (0, 0, Mention.OBLIQUE, 0))
    return mentions @ torch.cat([as_subjects, as_obliques, sites.reference_mentions[..., None]], -1)


class PairReader(nn.Module):
    """Reads one translation for one site."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width = shape.width
        self.site = nn.Linear(width + 2 * _OVERALL + 1, 2 * width)
        self.clues = nn.Linear(2 * _BY_WORD + 2 * _FITS, width)
        self.sentence = BothWays(width)
        self.word = nn.Linear(2 * width + 2 * _FITS + _MENTIONS + 3 * 2, width)
        self.whole = nn.Linear(width, width)
        self.dropout = nn.Dropout(shape.dropout)
        self.heads = nn.Linear(width + _FITS, len(Outcome))
        self.pointing = nn.Linear(2 * _BY_WORD, 1)
        self.omitted = perceptron(3 * width + 2 * _OVERALL, width // 2, 1, shape.dropout)

    def forward(
        self, sites: Sites, source: Embedded, references: Embedded, english: Parsed, texts: Tensor
    ) -> Readings:
        words, mask = english.words, english.words.mask[texts]
        by_word, overall = likeness(source, sites.scenes, sites.source_parts, words, texts)
        helped = (sites.references >= 0).to(overall.dtype)[:, None]
        rows = sites.references.clamp(min=0)
        theirs = likeness(references, rows, sites.reference_parts, words, texts)
        by_word = torch.cat([by_word, theirs[0] * helped[..., None]], -1)
        overall = torch.cat([overall, theirs[1] * helped], -1)
        subjects, mentions = english.subjects[texts].exp(), english.mentions[texts]
        is_other = 1 - torch.eye(mask.shape[1], dtype=subjects.dtype)
        subjects, fits = subjects * is_other, _fits(sites, mentions)
        subject_fits = subjects @ fits

        asked = self.site(self.dropout(torch.cat([sites.states, overall, helped], -1)))
        before, after = asked.chunk(2, -1)
        clues = self.clues(2 * torch.cat([by_word, fits, subject_fits], -1))
        states = self.sentence(words.states[texts] + clues + before[:, None] / 2, mask)
        whole = pooled(states, mask)
        # How like the reference's subject each word is, and how many persons the whole text names.
        as_expected = by_word[..., [_BY_WORD + 1, _BY_WORD + _PARTS + 1, _BY_WORD + 2 * _PARTS + 1]]
        of_subject = subjects @ torch.cat([states, mentions, as_expected], -1)
        named = pooled(mentions[..., : len(PERSONS)], mask).sum(-1) / 3 - 0.5
        counts = torch.stack([named, named.clamp(min=0.5), named.clamp(max=0)], -1)
        seen = [states, of_subject, 2 * subject_fits, fits, counts[:, None].expand(*mask.shape, 3)]
        hidden = self.word(torch.cat(seen, -1)) + (after + self.whole(whole) / 2)[:, None]
        hidden = functional.gelu(hidden)
        logits = self.heads(torch.cat([hidden, 3 * subject_fits], -1))

        pointed = logits[..., 0] + 2 * self.pointing(by_word)[..., 0]
        pointed = pointed.masked_fill(~mask, NEVER).log_softmax(-1)
        found = (pointed.exp()[:, None] @ hidden)[:, 0]
        lost = self.omitted(torch.cat([found, whole, after, 2 * overall], -1))[:, 0] - 2
        return Readings(
            pointed + functional.logsigmoid(-lost)[:, None],
            logits[..., 1:].log_softmax(-1),
            functional.logsigmoid(lost),
            found,
        )


def _counterpart(
    sites: Sites, source: Embedded, subject: Tensor, english: Embedded, texts: Tensor
) -> tuple[Tensor, Tensor]:
    """The source's word that is most like the reference's subject, how like it is, and where it
    stands. A subject that the source spells out was not dropped."""
    mask, echoes = source.mask[sites.scenes], []
    for ours, theirs in zip(source.directions, english.directions, strict=True):
        cosines = (subject[:, None] @ theirs[texts] @ ours[sites.scenes].mT)[:, 0]
        cosines = cosines.masked_fill(~mask, -1)
        shares = (20 * cosines).softmax(-1)
        places = (sites.source_parts @ shares[..., None])[..., 0]
        echoes += [
            6 * cosines.amax(-1, keepdim=True) - 2,
            shares.amax(-1, keepdim=True),
            2 * places,
        ]
    return (shares[:, None] @ source.states[sites.scenes])[:, 0], torch.cat(echoes, -1)


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, width = shape, shape.width
        self.embedding = Embedding(width, shape.dropout)
        self.site_reader = SiteReader(shape)
        self.english_reader = EnglishReader(shape)
        self.pair_reader = PairReader(shape)
        told = _MENTIONS + len(Outcome) + 1 + len(PERSONS) + 2 * (2 + _PARTS)
        self.sharpen = perceptron(4 * width + told, width, width, shape.dropout)
        self.sharpened = nn.Linear(width + told, 1 + len(PERSONS))

    def sites(self, batch: Sources[Tensor]) -> tuple[Embedded, Sites]:
        """The sources' words, and each candidate as the source alone shows it."""
        own = self.embedding(batch.words)
        return own, self.site_reader(batch, own, self.embedding(batch.earlier))

    def parse(self, batch: Translations[Tensor]) -> Parsed:
        return self.english_reader(batch, self.embedding(batch.words))

    def read(
        self, sites: Sites, source: Embedded, references: Embedded, english: Parsed, texts: Tensor
    ) -> Readings:
        """For each site, the translation that `texts` names.

        Where no site has a reference, `references` is not used, and the source may stand in.
        """
        readings: Readings = self.pair_reader(sites, source, references, english, texts)
        return readings

    def with_references(
        self, sites: Sites, readings: Readings, source: Embedded, english: Parsed, texts: Tensor
    ) -> Sites:
        """The sites, once the translations that were read for them are taken for references."""
        predicate, words = readings.predicates.detach().exp(), english.words
        subjects = english.subjects[texts].detach().exp()
        subjects = subjects * (1 - torch.eye(subjects.shape[1], dtype=subjects.dtype))
        subject = (predicate[:, None] @ subjects)[:, 0]
        mentions = (subject[:, None] @ english.mentions[texts])[:, 0]
        clauses, weights = english.clauses[texts], words.weights[texts]
        together = (clauses[..., None] == clauses[:, None]).to(predicate.dtype)
        clause = (predicate[:, None] @ together)[:, 0] * weights
        beliefs = torch.cat([sites.is_site[:, None], sites.who], -1)
        told = [3 * mentions, 2 * readings.totals.detach().exp(), beliefs.detach().clamp(-6, 6) / 4]
        of_subject = (subject[:, None] @ words.states[texts])[:, 0]
        counterpart, echoes = _counterpart(sites, source, subject, words, texts)
        told.append(echoes)
        seen = torch.cat([sites.states, readings.summaries, of_subject, counterpart, *told], -1)
        states = sites.states + self.sharpen(seen)
        beliefs = beliefs + self.sharpened(torch.cat([states, *told], -1))
        near = _near(predicate, 2) * words.mask[texts]
        return sites._replace(
            states=states,
            is_site=beliefs[:, 0],
            who=beliefs[:, 1:],
            references=texts,
            reference_parts=torch.stack([predicate, subject, near, clause, weights], 1),
            reference_mentions=mentions,
        )
