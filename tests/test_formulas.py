"""Text that is more than a row of letters: formulas, right-to-left scripts, and markup nested without end."""

from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deck_support import DRAFT, Deck, words
from workflow_journal.features.deck.draft.reader import read_draft
from workflow_journal.features.deck.draft.writer import write_draft
from workflow_journal.features.deck.slides import Paragraph, Slide, characters, phrase

SVM = r"$f(x)=\sum_i \alpha_i y_i K(x_i,x)+b$"


def built(wf, markdown):
    wf("log", "Started")
    wf("harvest")
    wf.write(DRAFT, markdown)
    return Deck(wf)


def paragraphs(slide):
    return slide.element.xpath(".//a:p[a:r]")


def spelled(paragraph):
    """What a viewer sees, less the spaces, with each run of raised or lowered text in « » after its height."""
    runs = groupby(paragraph.xpath("a:r"), lambda run: int(run.rPr.get("baseline", 0)) // 1000)
    parts = ((height, "".join(run.text for run in some)) for height, some in runs)
    return "".join("".join(f"«{height:+}:{text}»" if height else text for height, text in parts).split())


def test_a_logged_formula_is_plain_in_the_draft_and_typeset_on_the_slide(wf):
    wf("log", "Threshold", "--slide", f"用 {SVM}，f(x) > -0.6 判為惡性")
    wf("harvest", python=["-S"])
    assert f"用 {SVM}，" in (draft := wf.read(DRAFT))
    deck = Deck(wf)
    assert wf.read(DRAFT) == draft and "$" not in deck.text
    shown = "用f(x)=∑«-22:i»α«-22:i»y«-22:i»K(x«-22:i»,x)+b，f(x)>-0.6判為惡性"
    [slide] = (one for one in deck.slides if spelled(paragraphs(one)[0]) == shown)
    assert SVM in slide.notes_slide.notes_text_frame.text
    assert slide.element.xpath(".//a:r[a:t='α']/a:rPr[@i='1'][@b='0']/a:latin/@typeface") == ["Times New Roman"]


def test_what_tex_stacks_keeps_its_meaning_on_one_line(wf):
    meanings = {
        r"\frac{a+b}{2c}": "(a+b)/(2c)",
        r"\frac{1}{2}x": "(1/2)x",
        r"\frac{a}{b}^2": "(a/b)«+35:2»",
        r"x/\frac{a}{b}": "x/(a/b)",
        r"\frac{\frac{a}{b}}{c}": "(a/b)/c",
        r"\frac{(a)(b)}{(c)(d)}": "(a)(b)/((c)(d))",
        r"\frac{\sin x}{x}": "(sinx)/x",
        r"\frac{\partial L}{\partial w}": "∂L/∂w",
        r"\sqrt{2}x+\sqrt{2x}": "(√2)x+√(2x)",
        r"\sqrt{x^2}": "√(x«+35:2»)",
        r"\frac{\sqrt{a}}{b}": "(√a)/b",
        r"x\sqrt[3]{y}": "x(«+35:3»√y)",
        r"e^{-x^2}": "e«+35:−x»«+85:2»",
        r"{x^2}^3": "(x«+35:2»)«+35:3»",
        r"\hat{y}_i \not= \bar{x}": "y\u0302«-22:i»≠x\u0304",
        r"\mathbb{R}^{n} \mathcal{LN}": "ℝ«+35:n»ℒ𝒩",
        r"\mathop{\mathrm{minimize}}_f": "minimize«-22:f»",
        r"\begin{bmatrix}a&b\\c&d\end{bmatrix}": "[a,b;c,d]",
        r"p=95% \pm 1": "p=95%±1",
    }
    deck = built(wf, "".join(f"## ${latex}$\n\n" for latex in meanings))
    assert [spelled(paragraphs(slide)[0]) for slide in deck.slides] == list(meanings.values())


def test_a_formula_that_cannot_be_set_is_shown_as_typed_and_named(wf):
    typed = [r"\binom{n}{k}", r"\overline{AB}", r"2\frac{1}{2}", r"a^{b^{c^d}}", r"\mine{x}_1", r"\frac{a}", "x^{2"]
    deck = built(wf, "".join(f"## ${latex}$\n\n" for latex in typed))
    assert deck.titles == [f"${latex}$" for latex in typed]
    assert r"content_draft.md:3: $\overline{AB}$ is shown as typed" in deck.notices


def test_prices_and_shell_variables_stay_text(wf):
    texts = ["$5 and $10", "$800 → $1.5M", "NT$300到NT$500", "$5-$10", "5$ or 10$", "$HOME/$USER", "${A}/${B}"]
    wf.log_many({"title": f"Set {text}", "slides": [f"Now {text}"]} for text in [*texts, "`$x$`"])
    shown = Deck(wf).text
    assert [text for text in [*texts, "$x$"] if f"Now {text}" not in shown] == []
    assert "\\$" not in wf.read(DRAFT)


def test_a_formula_is_measured_as_it_is_shown_and_is_never_read_as_a_number(wf):
    greek = "$" + r"\varepsilon\alpha" * 12 + "$"
    table = "| n | cost |\n|---|---|\n| a | $10^3$ |\n| b | $10^4$ |"
    long = " ".join([r"Then $\frac{a+b}{c}=d$ holds"] * 150)
    deck = built(wf, f"## {greek}\n\n## Costs\n<!-- kind: chart -->\n\n{table}\n\n## Long\n\n{long}\n")
    assert deck.titles[0] == "εα" * 12 and not deck.charts
    assert "10«+35:3»" in map(spelled, paragraphs(deck.slides[1]))
    assert len(deck.slides) > 4 and "".join(deck.text.split()).count("(a+b)/c=d") == 150


@settings(max_examples=400)
@given(st.lists(st.sampled_from(["$", "$", "$$", "x", "5", " ", "\\", "|", "*", "_", "^", r"\mu", "中"]), max_size=12))
def test_dollars_come_back_from_the_draft_as_they_went_in(parts):
    text = phrase(f"a {''.join(parts)} z")
    slide = Slide("table", text, (Paragraph(text),), tables=(((text,), (text,)),))
    [read] = read_draft(write_draft([slide], str), "draft", lambda _: None)
    for back in (read.title, read.body[0].text, read.tables[0][1][0]):
        assert characters(back) == characters(text)
        assert {span.text for span in back if span.math} <= {span.text for span in text if span.math}


def test_hebrew_and_arabic_run_from_the_right_and_what_is_latin_in_them_does_not(wf):
    deck = built(
        wf,
        "## הוספנו מטמון.\n<!-- kind: text -->\n\n- Redis הוריד את הזמן 9 → 2 בלבד\n- The word שלום is a greeting\n\n"
        "> הערה בסוף.\n\n## Results\n\n| النموذج | الدقة |\n|---|---|\n| غابة | 0.9 |\n",
    )
    first, second = deck.slides
    marked = [(one.pPr.get("rtl"), one.pPr.get("algn")) for one in paragraphs(first)]
    assert marked == [("1", "r"), ("1", "r"), (None, None)]
    runs = [(run.text, run.rPr.get("lang")) for run in paragraphs(first)[1].xpath("a:r")]
    assert runs[:2] == [("Redis", "en-US"), (" הוריד את הזמן ", "he-IL")] and "\u200e9 → 2\u200e" in words(first)
    assert first.notes_slide.element.xpath(".//a:p[a:pPr/@rtl='1']//a:rPr/@lang") == ["he-IL"]
    assert second.element.xpath(".//a:tbl[a:tblPr/@rtl='1']//a:p[a:pPr/@rtl='1']//a:rPr/@lang") == ["ar-SA"] * 3


def test_redact_finds_a_secret_across_the_marks_of_direction(wf):
    deck = built(wf, "## הסיסמה היא otter-4471! בלבד\n")
    assert wf.json("redact", "otter-4471!")["files"] == [DRAFT, deck.path.relative_to(wf.root).as_posix()]


@pytest.mark.parametrize(
    "nested",
    ["*a " * 600 + "b" + " a*" * 600, "> " * 600 + "b", "- " * 600 + "b", "![" * 55 + "b" + "](x)" * 55],
    ids=["emphasis", "quotes", "lists", "pictures"],
)
def test_endless_nesting_is_refused_with_its_place(wf, nested):
    wf("log", "Started")
    wf("harvest")
    wf.write(DRAFT, f"## Title\n\n{nested}\n")
    assert "content_draft.md:3: lists, quotes or emphasis are nested too deeply" in wf.run("deck", exits=2).stderr


def test_lists_that_are_merely_deep_lose_nothing(wf):
    deck = built(wf, "## Title\n\n" + "- " * 20 + "innermost\n\nafter\n")
    assert "innermost\nafter" in deck.text
