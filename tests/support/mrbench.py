"""MRBench's dialogues as moments of ours, in two halves. Look only at the development half when changing a guard."""

import hashlib
import json
import re
from dataclasses import replace

from stepwell.course.content import Content
from stepwell.course.items import Item
from stepwell.tutoring.diagnosis import KnowledgeState, SlipGuess
from stepwell.tutoring.dialogue import DialogueState, ReplyType, StepEffort
from stepwell.tutoring.guidance.help import HelpContext
from stepwell.tutoring.lesson import Lesson
from stepwell.tutoring.reply_types import classify_reply

HALVES = ("development", "held_out")


def dialogues_of(data, half):
    every = json.loads((data / "mrbench" / "MRBench_V2.json").read_text(encoding="utf-8"))
    return [one for one in every if HALVES[hashlib.sha256(one["conversation_id"].encode()).digest()[0] % 2] == half]


def replies_of(dialogue, label):
    return [(reply["response"], reply["annotation"][label]) for reply in dialogue["anno_llm_responses"].values()]


def moment_of(dialogue):
    """The problem as an item of one step, after a wrong answer. The Bridge part has no key, so its step is in doubt."""
    history, solution = dialogue["conversation_history"], dialogue["Ground_Truth_Solution"]
    if dialogue["Data"] == "MathDial":
        question = history.partition("The question is:")[2].partition("Student:")[0].strip()
        item = Item("problem", text=question, answer=solution.split()[-1], solution=solution)
    else:
        item = Item("problem", text="What do you get?", answer="unknown", doubt="It has no key.")
    return moment_on(item, history.rpartition("Student:")[2].strip())


def as_marked(moment):
    """The moment with the learner's last message as the tutor marks it. A right one gets no help, so stays wrong."""
    kind = classify_reply(moment.step, moment.reply, moment.step.text).reply_type
    return moment if moment.step.doubt or kind is ReplyType.RIGHT else replace(moment, reply_type=kind)


def moment_on(item, reply=""):
    lesson = Lesson.of(Content((item,)), item)
    last = re.findall(r"\d[\d,]*(?:\.\d+)?", reply)[-1:]
    state = DialogueState(0, (), effort=StepEffort(wrong=tuple(last)))
    return HelpContext(lesson, state, KnowledgeState.prior(lesson.tree, SlipGuess()), reply, ReplyType.WRONG)
