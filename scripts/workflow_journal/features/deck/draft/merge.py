"""A three-way merge of an edited draft and a new harvest, slide by slide and part by part.

The third side travels in the draft. A comment under each heading gives the slide's key, and the record at the top has
a version of each key: the digests of its parts as last harvested. A key that only the record has was deleted by hand.

Where both sides changed a part, the person's words stay and the slide gains an `unsettled` comment. That holds the
version which they edited, and counts in place of the record's. So deleting it settles the slide as it stands.
"""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from operator import itemgetter

from ....core.records import Record
from .sections import PARTS, Section, read_sections

# Why a harvest may lack a slide. The first two also serve as that slide's version.
WITHDRAWN, DROPPED, NO_ROOM = "withdrawn", "dropped", "no room"

# The last harvest's slides in order; then earlier ones, which the draft kept or lost by hand.
RECORD = re.compile(r"^<!-- harvested: ([^;>\n]*);?([^>\n]*) -->[ \t]*$\n*", re.MULTILINE)


class Fates(Record):
    """What became of the events."""

    sound: set[str]  # The ids of those whose slides are as true as ever, even if a harvest lacks them.
    withdrawn: dict[str, str]  # The refs of those that were retracted or superseded, by their ids.

    def of(self, key: str) -> str:
        """Why the harvest would lack this slide. An event's further slides have keys such as `ID-2`."""
        event = key.partition("-")[0]
        return WITHDRAWN if event in self.withdrawn else NO_ROOM if event in self.sound else DROPPED


class Unsettled(Record):
    number: int
    title: str
    fate: str  # Why the harvest lacks it, if it does.
    offered: int  # Its number in the harvest, if it is there.


class Merged(Record):
    markdown: str
    unsettled: list[Unsettled]
    added: int
    updated: int
    removed: int
    withdrawn: list[str]  # Refs of events just withdrawn, whose slides a person took out and may have retold.


def recorded(harvested: str) -> str:
    """A harvest as a draft that later ones can be merged into."""
    return _record({one.comment("key"): _version(one) for one in read_sections(harvested)[1]}, {}) + harvested


def merge(draft: str, harvested: str, fates: Fates) -> Merged:
    head, sections = read_sections(RECORD.sub("", draft))
    last, known = _read_record(draft)
    offered = {one.comment("key"): one for one in read_sections(harvested)[1]}
    numbers = {key: number for number, key in enumerate(offered, 1)}
    versions = {key: _version(one) for key, one in offered.items()}
    sections = _with_lost_keys(sections, [*known.items(), *(one for one in versions.items() if one[0] in known)])
    keys = [one.comment("key") for one in sections]
    gone = {key: fates.of(key) for key in [*known, *keys] if key and key not in offered}

    placed: list[tuple[float, Section]] = []
    updated = 0
    for key, section, (rank, is_moved) in zip(keys, sections, _places(sections, last, numbers), strict=True):
        base = section.comment("unsettled") or known.get(key, DROPPED)
        if key in offered:
            followed = _followed(section, base, offered[key])
            updated += followed.digests != section.digests
            placed.append((rank, followed))
        elif not key:
            placed.append((rank, _unsettled(section, "")))
        elif gone[key] == NO_ROOM and (is_moved or _version(section) != base):
            placed.append((rank, section))
        elif _version(section) != base:
            placed.append((rank, _unsettled(section, "" if base == gone[key] else base)))
    added = [(numbers[key], one) for key, one in offered.items() if key not in known and key not in keys]
    slides = [one.numbered(number) for number, (_, one) in enumerate(sorted(placed + added, key=itemgetter(0)), 1)]

    # An untouched slide that went is forgotten, so that it can come back. One that was deleted is not.
    kept = {one.comment("key") for one in slides}
    remembered = {
        key: known.get(key, DROPPED) if fate == NO_ROOM or key not in kept else fate
        for key, fate in gone.items()
        if key in kept or key not in keys
    }
    unsettled = [
        Unsettled(number, one.title, gone.get(key := one.comment("key"), ""), numbers.get(key, 0))
        for number, one in enumerate(slides, 1)
        if one.comment("unsettled")
    ]
    has_own_words = any(versions.get(one.comment("key")) != _version(one) for one in slides)
    withdrawn = [fates.withdrawn[key] for key in last if has_own_words and key not in keys and key in fates.withdrawn]
    markdown = _record(versions, remembered) + head + "".join(one.text for one in slides)
    return Merged(markdown.rstrip("\n") + "\n", unsettled, len(added), updated, len(keys) - len(placed), withdrawn)


def with_unsettled_flagged(draft: str, warning: str) -> str:
    """For building. An audience sees no notice, so such a slide says so above its title."""
    return re.sub(r"(?m)^<!-- unsettled: \S+ -->[ \t]*$", f"##### **▲ {warning}** ·", draft)


def rerecorded(before: str, after: str) -> str:
    """`after`, in which what was changed since `before` does not count as a person's edit."""
    pairs = zip(read_sections(before)[1], read_sections(after)[1], strict=False)
    digests = {old: new for one, other in pairs for old, new in zip(one.digests, other.digests, strict=True)}

    def renewed(comment: re.Match[str]) -> str:
        return re.sub(r"(?<=[=. ])\w{6}(?=[.; ])", lambda digest: digests.get(digest[0], digest[0]), comment[0])

    return re.sub(r"(?m)^<!-- (?:harvested|unsettled): .* -->", renewed, after)


def _followed(mine: Section, base: str, theirs: Section) -> Section:
    """Each part that only the journal changed is taken from it."""
    was, my, their = (dict(zip(PARTS, one, strict=True)) for one in (_digests(base), mine.digests, theirs.digests))
    changed = [name for name in PARTS if their[name] not in (was[name], my[name])]
    disputed = {name for name in changed if my[name] != was[name]}
    if "body" in disputed:  # These describe the journal's body, and could be false of the one that stays.
        disputed |= {"title", "kind", "footer"}.intersection(changed)
    for name in changed:
        mine = mine if name in disputed else mine.with_part(name, theirs.part(name))
    return _unsettled(mine, ".".join((was if name in disputed else their)[name] for name in PARTS) if disputed else "")


def _unsettled(section: Section, base: str) -> Section:
    return section.with_part("unsettled", base and f"<!-- unsettled: {base} -->\n\n")


def _places(sections: list[Section], last: list[str], numbers: dict[str, int]) -> list[tuple[float, bool]]:
    """Each slide's rank among the harvest's, and whether a person put it where it is.

    One that they moved or wrote stays behind the slide before it, and their closing slides stay last.
    """
    runs = SequenceMatcher(None, [one.comment("key") for one in sections], last, autojunk=False).get_matching_blocks()
    in_place = {place for start, _, length in runs for place in range(start, start + length)}
    # A footer shows that a slide without a key is the rest of one that was split.
    end = max((place for place, one in enumerate(sections) if one.part("key") or one.part("footer")), default=None)
    places: list[tuple[float, bool]] = []
    rank: float = 0
    for place, section in enumerate(sections):
        if place in in_place:
            rank = numbers.get(section.comment("key"), rank)
        elif in_place and end is not None and place > end:
            rank = float("inf")
        places.append((rank, place not in in_place))
    return places


def _with_lost_keys(sections: list[Section], versions: list[tuple[str, str]]) -> list[Section]:
    """A slide that lost its comment is known by its title, or else by most of its other parts."""
    taken = {one.comment("key") for one in sections}
    missing = [(key, _digests(version)) for key, version in versions if key not in taken]
    likely = []
    for place, section in enumerate(sections):
        if section.part("key"):
            continue
        mine = section.digests
        for key, theirs in missing:
            alike = {name for name, my, their in zip(PARTS, mine, theirs, strict=True) if my and my == their}
            if "title" in alike or len(alike - {"kind", "kicker"}) > 1:
                likely.append((-len(alike), place, key))
    found = list(sections)
    for _, place, key in sorted(likely):
        if key not in taken and not found[place].part("key"):
            found[place] = found[place].with_part("key", f"<!-- slide: {key} -->\n\n")
            taken.add(key)
    return found


def _read_record(draft: str) -> tuple[list[str], dict[str, str]]:
    """The last harvest's keys, and the version of every key. A merge in git can leave two records."""
    records = RECORD.findall(draft)
    last, earlier = (dict(re.findall(r"(\S+)=(\S+)", " ".join(one[side] for one in records))) for side in (0, 1))
    return list(last), earlier | last


def _record(*lists: dict[str, str]) -> str:
    written = (" ".join(f"{key}={version}" for key, version in versions.items()) for versions in lists if versions)
    return f"<!-- harvested: {'; '.join(written)} -->\n"


def _version(section: Section) -> str:
    return ".".join(section.digests)


def _digests(version: str) -> list[str]:
    """One that has none is unlike any slide in every part."""
    digests = version.split(".")
    return digests if len(digests) == len(PARTS) else [DROPPED] * len(PARTS)
