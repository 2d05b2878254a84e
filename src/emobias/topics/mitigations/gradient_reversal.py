"""Gradient reversal (Ganin and Lempitsky 2015). Its strength is λ."""

from emobias.topics.mitigation import Mitigation


class GradientReversal(Mitigation):
    does = "trains the classifier to forget the topic"

    @property
    def reversal(self) -> float:
        return self.strength
