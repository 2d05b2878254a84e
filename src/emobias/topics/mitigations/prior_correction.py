"""Prior correction. Its strength is how far a threshold falls, in log-odds."""

from emobias.inference.decision import Decision
from emobias.topics.association import clear_ties
from emobias.topics.labelled import Labelled
from emobias.topics.mitigation import Mitigation


class PriorCorrection(Mitigation):
    does = "lowers the bar for labels that are rare in a text's topic"
    retrains = False

    def corrected(self, decision: Decision, train: Labelled) -> Decision:
        # Every label that a topic makes rarer gets the same help. In proportion to the lift, the rarest would
        # take most of it, and cost far more right answers than they win.
        return decision.lowered(self.strength * (clear_ties(train) < 0))
