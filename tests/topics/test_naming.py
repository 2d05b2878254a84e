"""A user's name stays with its topic's texts, or is refused."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emobias.core.errors import EmobiasError
from emobias.topics.naming import Naming, carry_names

A, B, C = range(30), range(30, 60), range(60, 90)


def topics(*members, names=("a", "b", "c", "d"), own=False):
    pairs = sorted((text, topic) for topic, texts in enumerate(members) for text in texts)
    texts, of_text = zip(*pairs, strict=True)
    return Naming(names=names[: len(members)], own=own, texts=texts, of_text=of_text)


def named(given, first, *later):
    naming = carry_names(first, first, given)
    for now in later:
        naming = carry_names(naming, now, given)
    return {one.name: one.topic for one in naming.named.values()}


@given(st.lists(st.permutations([A, B, C]), min_size=1, max_size=4), st.sampled_from(["2", "b"]))
def test_a_name_follows_its_texts_whoever_gets_its_number_or_words(orders, key):
    assert named({key: "mine"}, topics(A, B, C), *(topics(*order) for order in orders)) == {"mine": orders[-1].index(B)}


def test_a_key_given_together_with_a_change_means_the_topic_seen_before():
    assert carry_names(topics(A, B, C), topics(B, C, A), {"1": "mine"}).named["1"].topic == 2


@pytest.mark.parametrize(
    "now",
    [
        topics(range(15), range(15, 30), B, C),
        topics([*A, *B], C),
        topics(range(100, 130), B, C),
        topics([*A, *range(100, 200)], B, C),
        topics([0, 1, *range(100, 130)], range(130, 160), range(160, 190)),
    ],
    ids=["split", "merged", "other texts", "mostly other texts", "too few to tell"],
)
@pytest.mark.parametrize("key", ["1", "a"])
def test_a_topic_that_has_gone_is_refused(now, key):
    with pytest.raises(EmobiasError, match=f"named 'mine' is no longer.*remove '{key}'"):
        named({key: "mine"}, topics(A, B, C), now)


def test_a_name_survives_a_corpus_that_grows_and_then_loses_its_first_texts():
    more = [range(start, start + 90) for start in (100, 200, 300)]
    grown = topics([*C, *more[2]], [*A, *more[0]], [*B, *more[1]])
    assert named({"1": "mine"}, topics(A, B, C), grown, topics(*reversed(more))) == {"mine": 2}


def test_small_changes_do_not_add_up():
    steps = [topics(range(by, 30 + by), [*range(by), *range(30 + by, 90)]) for by in (0, 4, 8)]
    assert named({"1": "mine"}, *steps[:2]) == named({"1": "mine"}, *steps[1:]) == {"mine": 0}
    with pytest.raises(EmobiasError, match="no longer"):
        named({"1": "mine"}, *steps)


def test_the_users_own_topics_are_known_by_name():
    now = topics(B, range(100, 130), names=("b", "a"), own=True)
    assert named({"1": "mine"}, topics(A, B, own=True), now) == {"mine": 1}


def test_a_new_name_under_a_key_that_has_moved_is_refused():
    before = carry_names(topics(A, B), topics(A, B), {"1": "mine"})
    assert carry_names(before, topics(A, B), {"1": "better"}).named["1"].name == "better"
    moved = carry_names(before, topics(B, A), {"1": "mine"})
    assert (moved.keys_by_name({"1": "mine"}), moved.keys_by_name({"1": "better"})) == (["b"], ["1"])
    with pytest.raises(EmobiasError, match="could mean either"):
        carry_names(moved, topics(B, A), {"1": "better"})
