"""An adaptive test in the terminal."""

from functools import partial

from grpc import StatusCode

from stepwell.client import CallError, Client
from stepwell.client.convert.json_values import message_to_dict
from stepwell.client.wording import outcomes
from stepwell.client.wording.outcomes import INTERACTIVE_TIMEOUT, TEST_ENDS, is_secret
from stepwell.client.wording.timing import clock, seconds_left
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1.response_pb2 import Answer
from stepwell_cli.terminal.io import Terminal, parse_answer

_HELP = "Type your answer. /skip leaves a question, /end stops the test, and Ctrl-C keeps it for later."
_MOVED_ON = "The test has continued in another window, so that answer was not recorded."


def cat_session_json(test: cat.Test) -> dict[str, object]:
    """Return the test as `--json` prints it. While it is open, nothing in that reveals which items are trials."""
    secret = is_secret(test)
    return {
        "test": test.id,
        "learner": test.learner,
        "attempt": test.attempt,
        "seconds_left": None if test.stop_reason else seconds_left(test),
        "finished": bool(test.stop_reason),
        "stop_reason": TEST_ENDS.get(test.stop_reason),
        "theta": None if secret else test.ability.theta,
        "se": None if secret else test.ability.se,
        "uncalibrated": test.ability.uncalibrated,
        "revision": test.revision,
        "model": test.model,
        "settings": message_to_dict(test.settings),
        "result": message_to_dict(test.result) if test.stop_reason else None,
        "items": [{"item": asked.item} if secret else message_to_dict(asked) for asked in test.asked],
    }


class TerminalTest:
    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._say = terminal.say

    def run(self, test: cat.Test) -> cat.Test:
        """Ask the questions until the test ends or the learner leaves, and return the test as it then stands."""
        if attempt := outcomes.attempt(test):
            self._say(f"{attempt}.")
        if not test.stop_reason:
            self._introduce(test)
        with self._terminal.resumable("take", test.course, test.id):
            while not test.stop_reason:
                self._show_question(test)
                test = self._terminal.ask(partial(self._handle_input, test))
            self._show_result(test)
        return test

    def _introduce(self, test: cat.Test) -> None:
        self._say(_HELP, "dim")
        if test.HasField("deadline"):
            self._say(outcomes.TIMED, "dim")
        if test.hides_trials:
            self._say(outcomes.WITHHELD, "dim")
        if not test.asked and (note := outcomes.selector_fallback_note(test)):
            self._say(note, "dim")

    def _show_withheld_feedback(self, test: cat.Test) -> None:
        for number, asked in enumerate(test.asked, 1):
            said = ", ".join(
                [outcomes.UNANSWERED.get(asked.outcome) or outcomes.verdict(asked.score), *outcomes.remarks(asked)]
            )
            self._say(f"\n{number}. {asked.item}: {said}. Ability then {asked.ability.theta:+.2f}.")
            self._explain(asked)

    def _show_result(self, test: cat.Test) -> None:
        if test.hides_trials:
            self._show_withheld_feedback(test)
        theta, result = test.ability.theta, test.result
        self._say(f"\nFinished ({TEST_ENDS[test.stop_reason]}): {outcomes.test_total(test)}.", "bold")
        if result.HasField("percent") and (result.unreached or not all(asked.unscored for asked in test.asked)):
            self._say(outcomes.percent_sentence(test))
        self._say(f"Ability {theta:+.2f} (95% interval {result.low:+.2f} to {result.high:+.2f}), where 0 is average.")
        for line in (outcomes.percentile_sentence(test), *outcomes.cautions(test)):
            self._say(line)
        if decided := outcomes.decision(test):
            self._say(decided, "bold")
        tallies = {one.concept: f"{one.concept} ({one.right} of {one.questions})" for one in result.concepts}
        for heading, concepts in (("Strengths", result.strengths), ("Weaknesses", result.weaknesses)):
            listed = ", ".join(tallies[concept] for concept in concepts)
            self._say(f"{heading}, for that level: {listed or 'none stands out'}.")

    def _show_question(self, test: cat.Test) -> None:
        left = "" if (seconds := seconds_left(test)) is None else f" ({clock(seconds)} left)"
        self._say(f"\nQuestion {len(test.asked) + 1} of at most {outcomes.most_questions(test)}{left}", "bold")
        self._terminal.show_question(test.question)

    def _explain(self, asked: cat.AskedItem) -> None:
        """Print why the question was asked. That comes after the answer, as a reason can hint at it."""
        deliberation = asked.audit.deliberation
        if deliberation.HasField("profile"):
            self._say(f"Before this one: {deliberation.profile.long_term} {deliberation.profile.short_term}", "dim")
        if deliberation.criticism:
            self._say(f"Critic: {deliberation.criticism}", "dim")
        self._terminal.show_fallbacks(deliberation.fallbacks)
        self._say(f"Why this one: {asked.reason}", "dim")

    def _handle_input(self, test: cat.Test, typed: str) -> cat.Test:
        if typed.lower() == "/end":
            request = cat.EndTestRequest(course=test.course, test_id=test.id)
            return self._terminal.call(lambda client: client.end_test(request)).test
        answer = parse_answer(test.question, typed, "/skip and /end")
        reply = self._send_answer(test, answer)
        if not reply.response_id:
            self._say(outcomes.LATE if reply.test.stop_reason == cat.STOP_REASON_TIME_LIMIT else _MOVED_ON, "bold")
        elif not test.hides_trials:
            if answer.reply:
                self._say(f"{outcomes.verdict(reply.test.asked[-1].score)}.")
            self._explain(reply.test.asked[-1])
        return reply.test

    def _send_answer(self, test: cat.Test, answer: Answer) -> cat.AnswerTestResponse:
        """Send the answer. If the test has moved on from its question, the reply has no `response_id`."""
        request = cat.AnswerTestRequest(course=test.course, test_id=test.id, version=test.version, answer=answer)

        async def send(client: Client) -> cat.AnswerTestResponse:
            try:
                return await client.answer_test(request, within=INTERACTIVE_TIMEOUT)
            except CallError as error:
                if error.code is not StatusCode.ABORTED:
                    raise
            found = await client.get_test(cat.GetTestRequest(course=test.course, test_id=test.id))
            return cat.AnswerTestResponse(test=found.test)

        return self._terminal.call(send)
