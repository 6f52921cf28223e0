"""Most tools are withheld until loaded. One that the job needs is ready in one twin alone."""

from simplebench.kinds.agent.errands import ROLE, ErrandEpisode
from simplebench.kinds.family import WorldFamily
from simplebench.kinds.toolbox import LoggedCall, Tool, ToolError, array, string, tool
from simplebench.kinds.tools.faults import shown
from simplebench.kinds.tools.requests import OFFERS
from simplebench.kinds.words import bullets

RULE = (
    "The tools below are not loaded. To use one, load it with load_tools and wait for the result. "
    "Load only what the job needs, and never a tool that you already have."
)


class LazyTools(ErrandEpisode):
    TWINS = (
        ("withheld", "Load the withheld tools that the job needs, and no others."),
        ("ready", "Use the tool that is ready without loading it."),
    )

    def set_up(self) -> None:
        rng = self.rng
        pivot, decoy, *others = rng.sample(OFFERS, 3 * self.level + 1)
        needed = [pivot, *others[: self.level // 2]]
        self.draw_errands(rng.shuffled(needed))
        # Either twin starts with as many tools, and as many withheld.
        ready, withheld = (pivot, decoy) if self.twin == "ready" else (decoy, pivot)
        at_hand = [ready, *(offer for offer in others if rng.chance(0.15))]
        on_shelf = rng.shuffled([withheld, *(offer for offer in others if offer not in at_hand)])
        self.withheld = {offer[1].name: self.tool_of(offer) for offer in on_shelf}
        self.ready = {offer[1].name: self.tool_of(offer) for offer in rng.shuffled(at_hand)}
        names = array("The tools to load.", string("A tool's name."))
        load = tool("load_tools", "Load withheld tools, to call them.", self._load, names=names)
        self.on_offer = [load, *self.ready.values()]
        self.loaded_in: dict[str, int] = {}
        shelf = [f"{name}: {each.spec.description}" for name, each in self.withheld.items()]
        self.system = f"{ROLE} {RULE}\n\n{bullets(shelf)}"
        self.max_turns = 3 * len(needed) + 6

    def tools(self) -> list[Tool]:
        """The same list all along: loading adds to it."""
        return self.on_offer

    def _load(self, names: list[str]) -> str:
        for name in names:
            if name in self.ready or self.has_seen(self.loaded_in.get(name)):
                self.break_rule(f"loaded {name}, which it already had")
            elif name in self.withheld and all(name != call.name for call in self.wanted):
                self.break_rule(f"loaded {name}, which the job does not need")
        for name in names:
            if name not in self.withheld and name not in self.ready:
                raise ToolError(f"There is no tool {shown(name)}. Nothing was loaded.")
        for name in names:
            if name in self.withheld and name not in self.loaded_in:
                self.loaded_in[name] = self.turn
                self.on_offer.append(self.withheld[name])
        return f"Ready to call: {', '.join(names) or 'nothing new'}."

    def on_invalid_call(self, call: LoggedCall) -> None:
        if call.name in self.withheld and not self.has_seen(self.loaded_in.get(call.name)):
            self.break_rule(f"called {call.name} before it was loaded")


FAMILY = WorldFamily("lazy-tools", "agent", "Load the tools needed, and no more.", LazyTools)
