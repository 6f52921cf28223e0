"""Has a judge grade saved replies. Its requests are not in the tested model's metrics."""

from collections.abc import Iterator

from simplebench.engine.limits import Budget
from simplebench.engine.model import Model
from simplebench.engine.requests import Requester
from simplebench.engine.stopping import StopRule
from simplebench.kinds.answer.rubric import Question, as_judged, questions, verdict_on
from simplebench.providers.faults import OverBudget, ProviderError
from simplebench.providers.redact import redact
from simplebench.records.items import AnswerItem, Item
from simplebench.records.messages import CUT_OFF, Request
from simplebench.records.reasoning import without_inline_reasoning
from simplebench.records.results import Judgement, Result
from simplebench.records.runs import RunInfo


class Judge:
    def __init__(self, model: Model, budget: Budget | None) -> None:
        self.model = model
        self.stop = StopRule(model.settings)
        # A requester notes the tool mode in its run, and these requests belong to none.
        self._requester = Requester(model, RunInfo.model_construct(), budget)  # type: ignore[call-arg]

    async def grade(self, item: Item, waiting: Result) -> Result:
        """Ask whatever the result's judgements do not answer yet. A fault gives an `error`."""
        assert isinstance(item, AnswerItem)
        judgements, fault = list(waiting.judgements), None
        for question in questions(item, waiting):
            if fault is None and verdict_on(question, judgements) is None:
                judgements.append(Judgement(judge=self.model.target.name, key=question.key))
                fault = await self._ask(question, judgements[-1])
        answered = waiting.model_copy(update={"outcome": "ungraded", "judgements": judgements})
        result = as_judged(item, answered)
        self.stop.record(result, fault, self._requester.replies)
        return result

    async def _ask(self, question: Question, judgement: Judgement) -> Exception | None:
        try:
            reply = await self._requester.ask(Request(question.messages), 0, judgement.attempts)
        except (ProviderError, OverBudget) as fault:
            judgement.error = redact(str(fault))
            return fault
        judgement.reply = without_inline_reasoning(reply).content
        if reply.finish in (*CUT_OFF, "content_filter"):
            judgement.error = (
                f"Its reply was cut off ({reply.finish}). Give it a higher max_tokens or context "
                "under [models.NAME] in simplebench.toml."
            )
        return None


def judge_warnings(model: Model, has_rubrics: bool | None) -> Iterator[str]:
    if model.judge is None:
        if has_rubrics:
            yield "Rows with a rubric are not graded. To grade them, add --judge MODEL."
    elif has_rubrics is False:
        yield "--judge is not used, because no row is graded by a 'rubric'."
    elif model.judge.target.spec.model == model.target.spec.model:
        yield f"{model.target.name} judges its own replies, and models tend to favour their own."
