"""The points and the feedback of a QTI 2 item's answers, found by running its response processing on trial replies.

Its rules are a program, which may do anything. The item is kept only if Stepwell's scoring agrees on every trial.
"""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice, product

from stepwell.course.files.banks.qti.draft import NO_KEY, OWN_RULES, PICK_LIMIT, Draft, Field, Kind, LeftOut
from stepwell.course.files.banks.qti.v2.processing import Processing, Value, bag
from stepwell.course.files.banks.qti.v2.typed import replies_to_try, typed_answers

_TRIALS, _MOST_OPTIONS = 128, 2000

Reply = tuple[tuple[Value, ...], ...]
"""What is picked or typed in each field."""

Feedback = Callable[[dict[str, Value]], list[str]]
"""Returns the HTML that is shown, given the item's variables."""


@dataclass
class Slot:
    """A field, and the variable that it fills with its choices' names. `limit` is the most picks, or 0."""

    field: Field
    variable: str
    limit: int = 0
    options: Sequence[Value] = ()


class Trials:
    def __init__(self, slots: list[Slot], processing: Processing, feedback: Feedback) -> None:
        self._slots, self._processing, self._feedback = slots, processing, feedback
        self._results: dict[Reply, tuple[float, list[str]]] = {}
        for slot in slots:
            is_typed = slot.field.kind is Kind.TYPED
            names = [answer.name for answer in slot.field.answers]
            slot.options = replies_to_try(slot.variable, processing) if is_typed else names
        if sum(len(slot.options) for slot in slots) > _MOST_OPTIONS:
            raise LeftOut(f"it has more than {_MOST_OPTIONS:,} choices")
        self._empty: Reply = ((),) * len(slots)
        self._key = self._find_key()
        self._full = self._score(self._key)
        if self._full <= 0:
            raise LeftOut("it states no key that its scoring rules reward" if processing.rules else NO_KEY)

    def fill(self, draft: Draft) -> None:
        """Give the draft's answers their points and feedback, or raise `LeftOut`."""
        replies = list(dict.fromkeys(self._replies()))
        for is_whole, is_field_whole in ((False, False), (True, True), (False, True)):
            points = [self._points(at, is_whole, is_field_whole) for at in range(len(self._slots))]
            fields = [self._scored(at, table, is_field_whole) for at, table in enumerate(points)]
            if all(self._agrees(reply, fields, points, is_whole) for reply in replies):
                break
        else:
            raise LeftOut(OWN_RULES)
        said = self._sort_feedback(replies, draft)
        for slot, scored, table, words in zip(self._slots, fields, points, said, strict=True):
            if scored.kind is Kind.TYPED:
                results = {option: (table[option], words[option]) for option in slot.options}
                scored.answers = typed_answers(list(slot.options), results.__getitem__)
            for answer in scored.answers:
                answer.feedback += words.get(answer.name, "")
            is_free = not scored.all_or_nothing and all(answer.points >= 0 for answer in scored.answers)
            if scored.kind is Kind.SEVERAL and 0 < slot.limit < len(slot.options) and is_free:
                raise LeftOut(PICK_LIMIT)
        draft.fields, draft.all_or_nothing = fields, is_whole
        draft.points = 0 if math.isclose(self._full, 1, abs_tol=0.005) else self._full

    def variables(self, reply: Reply) -> dict[str, Value]:
        values: dict[str, Value] = {}
        for slot, picks in zip(self._slots, reply, strict=True):
            if slot.field.kind is Kind.ORDER:
                values[slot.variable] = picks or None
            elif self._processing.declared[slot.variable].get("cardinality") == "multiple":
                values[slot.variable] = bag([values.get(slot.variable), picks])
            else:
                values[slot.variable] = picks[0] if picks else None
        return values

    def _run(self, reply: Reply) -> tuple[float, list[str]]:
        if reply not in self._results:
            score, state = self._processing.run(self.variables(reply))
            self._results[reply] = score, self._feedback(state)
        return self._results[reply]

    def _score(self, reply: Reply) -> float:
        return self._run(reply)[0]

    def _find_key(self) -> Reply:
        """Start from the stated key, and take any change of one field that earns more."""
        key = self._empty
        for at, slot in enumerate(self._slots):
            stated = self._processing.stated(slot.variable)
            values = stated if isinstance(stated, tuple) else (stated,)
            picks = tuple(value for value in values if value in slot.options)
            if slot.field.kind is Kind.ORDER and sorted(picks) != sorted(slot.options):
                raise LeftOut("its key does not put every choice in order")
            key = _with(key, at, picks[:1] if slot.field.kind in (Kind.ONE, Kind.TYPED) else picks)
        for at, slot in enumerate(self._slots):
            if slot.field.kind is Kind.SEVERAL and not key[at]:
                key = max([key, *(_with(key, at, one) for one in islice(_picks(slot), 1024))], key=self._score)
            elif slot.field.kind in (Kind.ONE, Kind.TYPED):
                key = max([key, *(_with(key, at, (one,)) for one in slot.options)], key=self._score)
        return key

    def _replies(self) -> Iterator[Reply]:
        """Yield the key with each small change, and then all other replies if they are few, or else a sample."""
        yield self._key
        for at, slot in enumerate(self._slots):
            yield _with(self._key, at, ())
            if slot.field.kind is not Kind.ORDER:
                yield from (self._changed(self._key, at, option) for option in slot.options)
        every = [list(islice(_picks(slot), _TRIALS + 1)) for slot in self._slots]
        if math.prod(map(len, every)) <= _TRIALS and all(slot.field.kind is not Kind.ORDER for slot in self._slots):
            yield from product(*every)
            return
        rng = random.Random(0)
        for _ in range(_TRIALS):
            reply = self._key
            for _ in range(rng.randint(1, 3 * len(self._slots) + 3)):
                at = rng.randrange(len(self._slots))
                reply = self._changed(reply, at, rng.choice(self._slots[at].options))
            yield reply

    def _changed(self, reply: Reply, at: int, option: Value) -> Reply:
        """Return the reply with an option picked, or unpicked, or moved to the front."""
        slot, rest = self._slots[at], tuple(one for one in reply[at] if one != option)
        if slot.field.kind is Kind.SEVERAL:
            is_full = 0 < slot.limit <= len(rest)
            return _with(reply, at, rest if option in reply[at] else (*rest[is_full:], option))
        return _with(reply, at, (option, *rest) if slot.field.kind is Kind.ORDER else (option,))

    def _points(self, at: int, is_whole: bool, is_field_whole: bool) -> dict[Value, float]:
        """Return what each option of a field earns: alone if it earns anything, and else what it costs the key."""
        slot, key = self._slots[at], self._key
        kind, without = slot.field.kind, _with(key, at, ())
        if kind is Kind.ORDER or (kind is Kind.SEVERAL and is_field_whole):
            share = (1 if is_whole else self._score(_with(self._empty, at, key[at]))) / (len(key[at]) or 1)
            return {option: share * (option in key[at]) for option in slot.options}
        if is_whole:
            return {one: float(self._score(_with(key, at, (one,))) >= self._full) for one in slot.options}
        points = {}
        for option in slot.options:
            alone = self._score(_with(self._empty, at, (option,)))
            base = key if kind is Kind.SEVERAL else without
            points[option] = (
                alone if alone > 0 else min(0, self._score(_with(key, at, (*base[at], option))) - self._score(base))
            )
        return points

    def _scored(self, at: int, points: dict[Value, float], is_whole: bool) -> Field:
        slot = self._slots[at]
        answers = [replace(answer, points=points[answer.name]) for answer in slot.field.answers]
        if slot.field.kind is Kind.ORDER:
            answers.sort(key=lambda answer: self._key[at].index(answer.name))
        most = None if is_whole else self._score(_with(self._empty, at, self._key[at]))
        return replace(slot.field, answers=answers, all_or_nothing=is_whole, most=most)

    def _agrees(self, reply: Reply, fields: list[Field], points: list[dict[Value, float]], is_whole: bool) -> bool:
        """Whether Stepwell would give the reply what the item's own rules do."""
        earned = total = 0.0
        for scored, table, picks, key in zip(fields, points, reply, self._key, strict=True):
            full = scored.full_marks or max(0, *table.values())
            total += full
            if scored.kind is Kind.ORDER:
                share = sum(one == other for one, other in zip(picks, key, strict=False)) / len(key)
                earned += full * (share == 1 if scored.all_or_nothing else share)
            elif scored.kind is Kind.SEVERAL:
                summed = min(full, max(0, sum(table[one] for one in picks)))
                earned += full * (set(picks) == set(key)) if scored.all_or_nothing else summed
            else:
                earned += sum(table[one] for one in picks)
        share = max(0, earned) / (total or 1)
        expected = max(0, self._score(reply)) / self._full
        return not any(reply) or math.isclose(share > 0.999 if is_whole else share, expected, abs_tol=0.005)

    def _sort_feedback(self, replies: Sequence[Reply], draft: Draft) -> list[dict[Value, str]]:
        """Give the draft the feedback that follows the score. Return the rest, by field and option."""
        replies = [reply for reply in replies if any(reply)]
        right = {reply for reply in replies if self._score(reply) >= self._full}
        wrong = {reply for reply in replies if self._score(reply) <= 0}
        groups = {"if_right": right, "if_wrong": wrong, "if_partial": set(replies) - right - wrong}
        said = [dict.fromkeys(slot.options, "") for slot in self._slots]
        for html in dict.fromkeys(html for reply in replies for html in self._run(reply)[1]):
            shown = {reply for reply in replies if html in self._run(reply)[1]}
            whole = {part: group for part, group in groups.items() if group and group <= shown}
            if len(shown) == len(replies):
                draft.solution += html
            elif shown == set().union(*whole.values()):
                for part in whole:
                    setattr(draft, part, getattr(draft, part) + html)
            else:
                for at, words in enumerate(said):
                    picked = {one for reply in shown for one in reply[at]}
                    for option in picked - {one for reply in replies if reply not in shown for one in reply[at]}:
                        words[option] += html
        return said


def _with(reply: Reply, at: int, picks: tuple[Value, ...]) -> Reply:
    return (*reply[:at], picks, *reply[at + 1 :])


def _picks(slot: Slot) -> Iterator[tuple[Value, ...]]:
    most = (slot.limit or len(slot.options)) if slot.field.kind is Kind.SEVERAL else 1
    return (picks for count in range(min(most, len(slot.options)) + 1) for picks in combinations(slot.options, count))
