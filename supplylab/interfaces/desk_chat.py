"""An interactive chat with the order desk in a terminal."""

from supplylab.agent.core.messages import sanitize_text
from supplylab.agent.core.model import Model
from supplylab.agent.core.routine import Routine
from supplylab.agent.core.usage_meter import Usage
from supplylab.agent.core.visit import Said, Visit, following, talk
from supplylab.agent.desk.tools import Desk, create_desk_visit
from supplylab.agent.model_errors import translate_model_errors
from supplylab.interfaces.terminal import print_lines, print_list
from supplylab.reports.desk.evaluation import describe_usage
from supplylab.reports.formatting import SCORE_NAMES, format_score


def run_chat(desk: Desk, routine: Routine, worker: Model) -> None:
    """Read customer messages from standard input, and answer them at `desk` with `worker` following `routine`."""
    visit = create_desk_visit(desk)
    get_reply = following(routine, worker, visit)

    def answer_customer(message: str) -> Said:
        reply = get_reply(message)
        print_lines(*(f"desk: {sanitize_text(line)}" for line in reply.text.splitlines()))
        return reply

    print_lines(f"The order desk of {desk.world.scenario.name}. {desk.situation} An empty line ends the chat.")
    try:
        with translate_model_errors():
            talk(visit, answer_customer, _read_user_input)
    finally:  # changes made before an error are still reported
        _print_summary(desk, visit)
    print_lines("", describe_usage(Usage.sum_all(worker.usage_log)))


def _read_user_input(_: str | None) -> str | None:
    try:
        return input("you: ").strip() or None
    except EOFError:
        return None


def _print_summary(desk: Desk, visit: Visit) -> None:
    changes = {name: value for name, value in visit.changes.items() if name != "handed_over"}
    initial = visit.initial_state
    print_list("Changed", [f"{name}: from {initial[name]:.12g} to {value:.12g}" for name, value in changes.items()])
    print_list("Handed over", [sanitize_text(desk.handover_summary)] if desk.handover_summary else [])
    if changes:
        outcome = desk.world.run_simulation()
        scores = {name: score for name in SCORE_NAMES if (score := getattr(outcome, name)) is not None}
        print_list("Simulated scores", [f"{SCORE_NAMES[name]}: {format_score(name, v)}" for name, v in scores.items()])
