"""A research question, split into sub-questions. Each is asked once its predecessors are answered.

Run `python examples/research.py`, or `python examples/research.py --live "YOUR QUESTION"` for real models.
"""

import sys
from functools import partial
from typing import ClassVar

from pydantic import BaseModel, Field

from supplylab.agent.core.conversation import ask_typed
from supplylab.agent.core.errors import BadReply
from supplylab.agent.core.graph import carry_out, faults, rounds
from supplylab.agent.core.messages import compact, read_object
from supplylab.agent.core.scripted import example_models

QUESTION = "How many times longer is a year on Mars than a year on Mercury?"


class SubQuestion(BaseModel):
    id: str
    question: str
    after: list[str] = Field(description="The ids of the sub-questions whose answers it needs.")
    priority: ClassVar[int] = 1


class Outline(BaseModel):
    parts: list[SubQuestion] = Field(min_length=1, max_length=12)


class Answer(BaseModel):
    answer: str


def validate_outline(outline):
    """Return the parts of `outline`, or raise `BadReply` if their dependencies are invalid."""
    if errors := faults(outline.parts):
        raise BadReply("; ".join(errors))
    return outline.parts


def ask_question(model, question, known):
    """Return the answer of `model` to `question`, given the `known` answers by question."""
    instructions = "Answer briefly, building on what is known. Say so if you are not sure."
    prompt = compact({"question": question, "known": known})
    return ask_typed(model, instructions, prompt, Answer, lambda reply: reply.answer)


def run_research(planner, worker, question):
    """Let `planner` split `question` and `worker` answer each part, and print the answers."""
    parts = ask_typed(planner, "Split the question into at most 12 sub-questions.", question, Outline, validate_outline)
    questions, answers = {part.id: part.question for part in parts}, {}
    print("Rounds:", " then ".join(" and ".join(part.id for part in batch) for batch in rounds(parts)))

    def answer_part(part):
        """Answer `part`. The yielded function is called concurrently with the others of its round."""
        known = {questions[part_id]: answers[part_id] for part_id in part.after}
        answers[part.id] = yield partial(ask_question, worker, part.question, known)
        print(f"{part.question} {answers[part.id]}")

    carry_out(parts, answer_part)
    print("Answer:", ask_question(planner, question, {questions[part_id]: text for part_id, text in answers.items()}))


def get_scripted_reply(request):
    """Reply to `request` in place of both models, with one of two stored numbers or the ratio of two given ones."""
    if request.instructions.startswith("Split"):
        parts = [
            {"id": "mars", "question": "How many days is a year on Mars?", "after": []},
            {"id": "mercury", "question": "How many days is a year on Mercury?", "after": []},
            {"id": "ratio", "question": "What is the first divided by the second?", "after": ["mars", "mercury"]},
        ]
        return {"parts": parts}
    prompt = read_object(request.heard[0])
    if known := [float(number) for number in prompt["known"].values()]:
        return {"answer": f"{known[0] / known[1]:.1f}"}
    return {"answer": "687" if "Mars" in prompt["question"] else "88"}


if __name__ == "__main__":
    question_words = [word for word in sys.argv[1:] if word != "--live" and "--live" in sys.argv]
    with example_models(get_scripted_reply) as (planner, worker):
        run_research(planner, worker, " ".join(question_words) or QUESTION)
