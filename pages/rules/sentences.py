"""A ruleset in sentences. The Rules page is made from these, so it always matches the rules."""

from collections.abc import Iterator

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from ratings.engine.rules import KStep, Rules
from ratings.engine.systems.elo import expected_score
from ratings.messages.words import decimal, duration, grouped, kind_name, listing
from ratings.predicting.predictions import shape_in_words


def describe_rules(rules: Rules) -> dict[str, list[str]]:
    topics = {
        _("How a rating moves"): _ratings(rules),
        _("Teams and places"): _sides(rules),
        _("How sure a rating is"): _deviations(rules),
        _("Which matches count"): _eligibility(rules),
        _("Placement and tiers"): _tiers(rules),
        _("Seasons and decay"): _seasons(rules),
    }
    return {topic: said for topic, sentences in topics.items() if (said := list(sentences))}


def sentences_only_in(rules: Rules, other: Rules) -> list[str]:
    theirs = {sentence for said in describe_rules(other).values() for sentence in said}
    return [s for said in describe_rules(rules).values() for s in said if s not in theirs]


def _ratings(rules: Rules) -> Iterator[str]:
    yield _(
        "Everyone starts at {start}, unless staff give them a starting rating, "
        "and nobody falls below {floor}."
    ).format(start=rules.start_rating, floor=rules.floor)
    favourite = float(expected_score(-rules.divisor, rules.divisor))
    yield _(
        "The gap between two ratings sets the score that each player is expected to get: {even} "
        "between equals, and {favourite} with a lead of {lead}."
    ).format(even="50%", favourite=f"{favourite:.0%}", lead=rules.divisor)
    if rules.advantage:
        yield _advantage(rules.advantage).format(points=_points(abs(rules.advantage)))
    yield _("A win scores 1, a draw {half}, and a loss or an abandonment 0.").format(
        half=decimal(0.5)
    )
    yield _(
        "Your rating moves by K times the difference between your score and your expected score, "
        "to the nearest whole number."
    )
    for number, step in enumerate(rules.k_schedule if rules.system == "elo" else ()):
        sentence = _later_k(step) if number else _first_k(step)
        yield sentence.format(
            k=step.k, matches=_counted_matches(step.under_matches or 0), rating=step.under_rating
        )
    for level, limit in sorted(rules.working_beginner_limits.items()):
        yield _beginner_limit(rules).format(limit=limit, level=level)
    if rules.rank_by == "strength":
        yield _(
            "Tables rank by strength, not by rating. A strength is the one number that best fits "
            "all of a player's counted matches, whatever their order."
        )


def _advantage(points: int) -> str:
    if points > 0:
        return _(
            "A side with the advantage, such as playing at home or moving first, is taken to be "
            "{points} stronger."
        )
    return _(
        "A side with the advantage, such as playing at home or moving first, is taken to be "
        "{points} weaker."
    )


def _first_k(step: KStep) -> str:
    if step.under_matches and step.under_rating:
        return _("K is {k} for your first {matches}, while you are rated under {rating}.")
    if step.under_matches:
        return _("K is {k} for your first {matches}.")
    if step.under_rating:
        return _("K is {k} while you are rated under {rating}.")
    return _("K is {k}.")


def _later_k(step: KStep) -> str:
    if step.under_matches and step.under_rating:
        return _("Otherwise K is {k} for your first {matches}, while you are rated under {rating}.")
    if step.under_matches:
        return _("Otherwise K is {k} for your first {matches}.")
    if step.under_rating:
        return _("Otherwise K is {k} while you are rated under {rating}.")
    return _("Otherwise K is {k}.")


def _beginner_limit(rules: Rules) -> str:
    if rules.is_one_against_one:
        return _(
            "Once you are rated above {limit}, a win over a level {level} AI moves neither "
            "rating. Draws and losses still do."
        )
    return _(
        "Once you are rated above {limit}, a 1v1 win over a level {level} AI moves neither "
        "rating. Draws and losses still do."
    )


def _sides(rules: Rules) -> Iterator[str]:
    if rules.team_size.most > 1:
        yield _(
            "A team is as strong as the mean of its members' ratings, and they share its score."
        )
        yield _("Whoever leaves scores 0, even if their team goes on to win.")
    if not rules.is_one_against_one:
        yield from _rosters(rules)
    if rules.sides.most > 2:
        yield _(
            "Among more than two sides, your score is the share of the others that you finished "
            "ahead of, a tie being half. Your expected score is the mean of those against each."
        )
        yield _("First place alone is a win, a shared first place a draw, and any other a loss.")


def _rosters(rules: Rules) -> Iterator[str]:
    yield _(
        "Whoever plays only part of a match, such as a substitute, counts that much less in their "
        "side's strength, and has less at stake. Whoever leaves counts in full."
    )
    if rules.allows_uneven_sides:
        yield _size_advantage(rules.size_advantage or 0).format(
            points=_points(abs(rules.size_advantage or 0))
        )
    if rules.leaver_relief:
        yield _(
            "If a teammate who started leaves and you stay, you are spared {share} of any points "
            "that you would lose, unless someone of your own party left."
        ).format(share=f"{decimal(rules.leaver_relief * 100)}%")


def _size_advantage(points: int) -> str:
    if points > 0:
        return _("A side with twice the players is taken to be {points} stronger.")
    if points < 0:
        return _("A side with twice the players is taken to be {points} weaker.")
    return _("A side is taken to be no stronger for having more players.")


def _deviations(rules: Rules) -> Iterator[str]:
    if rules.system != "glicko":
        return
    start = decimal(rules.start_deviation)
    yield _(
        "Ratings follow Glicko. Each has a deviation, shown after ±, which says how far off it "
        "may be. It starts at {start}, and each counted match lowers it, down to {least}."
    ).format(start=start, least=decimal(rules.min_deviation))
    yield _(
        "Your K follows from your deviation: an unsure rating moves fast, and a sure one slowly."
    )
    yield _(
        "The less sure the other players' ratings, the nearer to {even} your expected score is."
    ).format(even="50%")
    if rules.drift:
        yield _(
            "Each day without a counted match adds {growth} to the square of your "
            "deviation, until the deviation is back at {start}."
        ).format(growth=decimal(rules.drift**2), start=start)
    else:
        yield _("Your deviation does not grow while you are away.")
    if rules.season_carry == 1:
        yield _("You take your deviation with you into a season.")
    else:
        yield _("Your deviation starts again in each season.")


def _eligibility(rules: Rules) -> Iterator[str]:
    kinds, is_duel = (
        listing([kind_name(kind) for kind in rules.counted_kinds]),
        rules.is_one_against_one,
    )
    if is_duel:
        yield _("Only {kinds} matches between two different players count.").format(kinds=kinds)
    else:
        yield _("Only {kinds} matches count.").format(kinds=kinds)
        yield _("A match must have {shape}, with nobody in it twice.").format(
            shape=shape_in_words(rules)
        )
    yield _("Matches with an AI count.") if rules.rate_ai else _("Matches with an AI do not count.")
    yield _("Draws count.") if rules.allow_draws else _("Draws do not count.")
    if rules.required_handicap is not None:
        sentence = (
            _("Both players must have a handicap of {handicap}.")
            if is_duel
            else _("All players must have a handicap of {handicap}.")
        )
        yield sentence.format(handicap=decimal(rules.required_handicap))
    if rules.min_duration:
        yield _("A match must last at least {time}.").format(time=duration(rules.min_duration))
    if limit := rules.pair_limit:
        sentence = (
            _("The same two players can have at most {matches} in any {hours}.")
            if is_duel
            else _("The same set of players can have at most {matches} in any {hours}.")
        )
        hours = ngettext("{count} hour", "{count} hours", limit.hours)
        yield sentence.format(
            matches=_counted_matches(limit.matches), hours=hours.format(count=grouped(limit.hours))
        )
    if rules.run_by == "members":
        yield _("Players report their own results.")
    yield _("Leaving a match is a loss. If everyone leaves, or it is voided, it does not count.")
    yield _("A match that does not count stays in the history, with the reasons.")


def _tiers(rules: Rules) -> Iterator[str]:
    if rules.placement_matches:
        yield _(
            "You are listed from your first match, and in placement until you have {matches}."
        ).format(matches=_counted_matches(rules.placement_matches))
        if not rules.rank_during_placement:
            yield _("During placement you have no rank, and are listed after those who do.")
    if rules.tiers:
        tiers = [
            _("{tier} from {rating}").format(tier=tier.name, rating=tier.from_rating)
            for tier in rules.tiers
        ]
        yield _("The tiers are {tiers}.").format(tiers=listing(tiers))
        yield _("Each tier has three divisions, and division 1 is its highest.")


def _seasons(rules: Rules) -> Iterator[str]:
    yield _("A season has its own rating, which moves apart from your all-time rating.")
    start = rules.start_rating
    if rules.season_carry == 1:
        yield _("You enter a season with your all-time rating and match count.")
    elif rules.season_carry == 0:
        yield _("Everyone enters a season at {start}, and the match count starts again.").format(
            start=start
        )
    else:
        share = f"{decimal(float(rules.season_carry * 100))}%"
        yield _(
            "You enter a season keeping {share} of the distance from {start} to your all-time "
            "rating, and the match count starts again."
        ).format(share=share, start=start)
    if rules.decay_enabled:
        yield ngettext(
            "After {days} day without a counted match, each further day costs your season rating "
            "{points}, down to {floor}. Your all-time rating never decays.",
            "After {days} days without a counted match, each further day costs your season rating "
            "{points}, down to {floor}. Your all-time rating never decays.",
            rules.decay_grace_days,
        ).format(
            days=grouped(rules.decay_grace_days),
            points=_points(rules.decay_per_day),
            floor=max(rules.decay_floor, rules.floor),
        )
    else:
        yield _("Ratings do not decay while you are away.")


def _points(count: int) -> str:
    return ngettext("{count} point", "{count} points", count).format(count=grouped(count))


def _counted_matches(count: int) -> str:
    phrase = ngettext("{count} counted match", "{count} counted matches", count)
    return phrase.format(count=grouped(count))
