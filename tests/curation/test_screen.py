from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from support import cli, rated_table, voted_table

import emobias
from benchmarks.validity.careless import auc, planted

SCALES = ["joy=0:4", "fear=0:4", "valence=-3:3"]
NUMBER = pl.col("reader").str.tail(4).cast(int)


def flags_of(screen):
    return dict(screen.drop_nulls("flag").select(screen.columns[0], "flag").rows())


def screened(table, **columns):
    return emobias.screen(emobias.read(table, **{"ratings": SCALES} | columns), without_text=True)


def at_random(column):
    return pl.col(column).shuffle(0)


def test_the_demos_careless_readers_are_flagged_with_their_reasons_and_its_dissenters_arent():
    screen = emobias.screen("demo", "quick")
    assert list(flags_of(screen).values()) == [
        *["random answers; too fast"] * 2,
        "one answer throughout",
        "a reversed scale",
    ]
    assert screen["careless"][:4].min() > 0.99 and screen["careless"][4:].max() < 0.5
    assert screen["anger_offset"][4:14].mean() > 0.5 > abs(screen["anger_offset"][14:].mean())
    assert screen["agreement"][3] < -0.5 and screen["agreement"][2] is None


@pytest.mark.parametrize("name", ["popquorn", "md-agreement"])
def test_planted_careless_readers_stand_out_among_real_ones_and_dissenters_dont(mirror, name):
    whole, areas, dissenters = emobias.read(name), [], []
    for seed in range(3):
        corpus, kinds = planted(whole, seed)
        careless = emobias.screen(corpus, without_text=True)["careless"].fill_null(0).to_numpy()
        areas.append(auc(careless, kinds))
        dissenters += list(careless[np.isin(kinds, ["stricter", "much stricter"])] >= 0.9)
    assert np.mean(areas) >= 98 and np.mean(dissenters) <= 0.02


@pytest.mark.parametrize("texts", [15, 40, 150, 952])
def test_neither_group_of_hs_brexit_is_flagged_however_few_texts_they_read(mirror, texts):
    corpus = emobias.read("hs-brexit")
    for seed in range(10):
        kept = pl.col("text_id").is_in(corpus.texts["text_id"].sample(texts, seed=seed).implode())
        screen = emobias.screen(replace(corpus, answers=corpus.answers.filter(kept)), without_text=True)
        assert set(screen["flag"]) <= {None, "too few to tell"}


def test_a_minority_that_reads_something_else_in_the_texts_isnt_flagged_but_as_many_random_readers_are():
    table, minority = rated_table(each=150), NUMBER < 6
    own_view = pl.col("text").rank("dense") * 7 % 5
    for answers, flagged in ((own_view, 0), (at_random("joy"), 6)):
        screen = screened(table.with_columns(joy=pl.when(minority).then(answers).otherwise("joy")), ratings="joy=0:4")
        assert len(flags_of(screen)) == flagged


@pytest.mark.parametrize(("readers", "flagged"), [(1, 1), (12, 0)])
def test_a_reversed_scale_is_a_slip_of_a_few_and_a_view_of_many(readers, flagged):
    table = rated_table().with_columns(valence=pl.when(readers > NUMBER).then(-pl.col("valence")).otherwise("valence"))
    assert list(flags_of(screened(table)).values()) == ["a reversed scale"] * flagged


def test_votes_are_screened():
    table = voted_table(each=100).with_columns(
        mood=pl.when(NUMBER == 0).then(at_random("mood")).when(NUMBER == 1).then(pl.lit("flat")).otherwise("mood")
    )
    screen = screened(table, ratings=(), labels="mood")
    assert list(flags_of(screen).values()) == ["random answers", "one answer throughout"]
    assert screen["mood_offset_flat"][1] > 0.5


def test_of_two_readers_the_one_who_always_says_the_same_is_flagged_and_the_other_gives_the_gold():
    honest = voted_table().unique("text", maintain_order=True).select("text", "upset", reader=pl.lit("honest"))
    corpus = emobias.read(
        pl.concat([honest, honest.with_columns(upset=pl.lit("no"), reader=pl.lit("idle"))]), labels="upset"
    )
    assert flags_of(emobias.screen(corpus, without_text=True)) == {
        "honest": "too few to tell",
        "idle": "one answer throughout",
    }
    assert emobias.gold(corpus, without_text=True)["upset_gold"].to_list() == honest["upset"].to_list()


def test_a_users_column_may_have_the_name_of_one_of_ours():
    assert screened(rated_table().rename({"reader": "flag"}), reader="flag").columns[:4] == [
        "flag_",
        "texts",
        "careless",
        "flag",
    ]


def test_few_answers_are_too_few_to_tell():
    screen = screened(rated_table().filter((NUMBER > 0) | (pl.int_range(pl.len()).over("reader") < 3)))
    assert screen.select("texts", "careless", "flag").row(0) == (3, None, "too few to tell")
    assert screen["careless"].null_count() == 1


def test_where_nobody_follows_the_text_nobody_is_cleared():
    table = rated_table().with_columns(at_random("joy"))
    assert screened(table, ratings="joy=0:4")["careless"].fill_null(1).min() > 0.5


@pytest.mark.parametrize("column", ["WorkTimeInSeconds", "rt", "lead_time"])
def test_speed_adds_to_a_doubt_but_doesnt_flag_a_reader_who_clearly_reads(column):
    table = rated_table(each=14, readers=150).with_columns(
        joy=pl.when(NUMBER == 0).then(at_random("joy")).otherwise("joy")
    )
    fast = table.with_columns(pl.when(NUMBER < 2).then(2).otherwise(20 + NUMBER % 9).alias(column))
    before, after = (screened(one, ratings="joy=0:4")["careless"][0] for one in (table, fast))
    assert before < 0.9 and after > before + 0.1
    reader = screened(rated_table().with_columns(pl.when(NUMBER == 1).then(2).otherwise(20).alias(column))).row(
        1, named=True
    )
    assert (reader["pace"], reader["flag"]) == (0.1, None)


def test_a_surveys_duration_is_shared_among_the_texts_that_were_answered():
    texts = {f"This is the text number {at}.": [at % 5 + 1, (at + 1) % 5 + 1, 3 if at < 2 else None] for at in range(4)}
    corpus = emobias.read(pl.DataFrame({"participant": ["a", "b", "c"], "took": [80, 40, 40], **texts}), time="took")
    assert corpus.times.unique("reader_id", maintain_order=True)["value"].to_list() == [20, 10, 20]


def test_a_named_column_of_times_must_hold_numbers():
    with pytest.raises(emobias.EmobiasError, match="no number"):
        screened(rated_table().with_columns(took=pl.lit("a while")), time="took")


def test_the_commands_screen_is_a_list_of_readers_to_drop(tmp_path):
    odd = pl.when(NUMBER == 0).then(pl.lit("=1+1")).otherwise("reader")
    table = rated_table().with_columns(
        pl.when(NUMBER == 0).then(1).otherwise(name).alias(name) for name in ("joy", "fear", "valence")
    )
    table = table.filter((NUMBER != 1) | (pl.int_range(pl.len()).over("reader") < 2)).with_columns(reader=odd)
    table = pl.concat([table, table.head(1).with_columns(text=pl.lit("Nobody else read this text."))])
    table.write_csv(file := tmp_path / "study.csv")
    (listed := tmp_path / "screen.csv").write_text(cli("emobias", "screen", file, "--without-text").stdout)
    assert flags_of(pl.read_csv(listed)) == {"'=1+1": "one answer throughout", "simulated-0001": "too few to tell"}
    wanted = emobias.read(table.filter(pl.col("reader") != "=1+1"))
    for given in (listed, ["=1+1"], screened(table)):
        rest = emobias.read(file, drop_readers=given)
        assert rest.answers.drop("row").equals(wanted.answers.drop("row"))
        assert all(getattr(rest, name).equals(getattr(wanted, name)) for name in ("readers", "demographics"))
        assert rest.texts_in() == wanted.texts_in()
        assert rest.origin.dropped == {"answer of a reader who was left out": 61, "text without a rating or label": 1}


@pytest.mark.parametrize(
    ("listed", "said"),
    [(["nobody"], "an id that no reader has"), ([f"simulated-{at:04}" for at in range(40)], "every reader")],
)
def test_a_wrong_list_of_readers_is_refused(listed, said):
    with pytest.raises(emobias.EmobiasError, match=said):
        emobias.read(rated_table(), drop_readers=listed)
