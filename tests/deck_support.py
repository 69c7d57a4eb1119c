"""Reading a built deck back."""

from PIL import Image
from pptx import Presentation

DRAFT = "_ppt_workspace/content_draft.md"


class Deck:
    def __init__(self, wf, *options):
        self.notices = (done := wf.run("deck", *options)).stderr
        self.path = wf.root / done.stdout.splitlines()[0].removeprefix("Wrote ")
        self.presentation = Presentation(str(self.path))
        self.slides = list(self.presentation.slides)
        self.titles = [slide.shapes.title.text for slide in self.slides]
        self.text = "\n".join(map(words, self.slides))
        self.shapes = [shape for slide in self.slides for shape in slide.shapes]
        self.pictures = [shape for shape in self.shapes if shape.element.tag.endswith("}pic")]
        self.charts = [shape.chart for shape in self.shapes if getattr(shape, "has_chart", False)]

    def slide(self, title):
        return self.slides[self.titles.index(title)]


def words(slide):
    return "\n".join("".join(paragraph.xpath(".//a:t/text()")) for paragraph in slide.element.xpath(".//a:p"))


def plotted(chart):
    return list(chart.plots[0].categories), [series.values for series in chart.series]


def save_picture(path, size=(400, 100), colour="teal", **options):
    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", size, colour).save(path, **options)


def table_of(slide):
    [table] = (shape.table for shape in slide.shapes if getattr(shape, "has_table", False))
    return [[cell.text for cell in row.cells] for row in table.rows]


def error_bars(chart):
    """How far they reach up, and how far down."""
    bars = chart.series[0]._element
    return tuple(list(map(float, bars.xpath(f"c:errBars/c:{side}//c:v/text()"))) for side in ("plus", "minus"))
