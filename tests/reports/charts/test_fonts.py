import warnings
from io import BytesIO

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

import supplylab
from supplylab.reports.charts import fonts
from supplylab.reports.charts.style import create_chart, render_png
from tests.builders import (
    build_order,
    build_scenario,
    build_stock,
)

CJK_ITEM_ID = "自転車"


@pytest.fixture
def system_font_paths(monkeypatch):
    """A list that replaces the fonts installed on this machine."""
    paths = []
    monkeypatch.setattr(fonts.font_manager, "findSystemFonts", lambda: paths)
    cached_functions = fonts._load_system_fonts, fonts._select_families, fonts.warn_missing_font
    for function in cached_functions:
        function.cache_clear()
    yield paths
    for function in cached_functions:
        function.cache_clear()


def write_font(path, characters):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 700))
    pen.lineTo((1000, 0))
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "triangle": pen.glyph()}
    builder = FontBuilder(1000, isTTF=True)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(dict.fromkeys(map(ord, characters), "triangle"))
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Triangles", "styleName": "Regular", "psName": "Triangles"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)


def run_cjk_scenario():
    tables = {"stock": [build_stock(2, CJK_ITEM_ID)], "orders": [build_order(5, item=CJK_ITEM_ID, due=3)]}
    return supplylab.run(build_scenario(name=CJK_ITEM_ID, items=[{"id": CJK_ITEM_ID}], **tables), "current")


def test_charts_use_installed_font_for_missing_glyphs(system_font_paths, tmp_path, caplog):
    write_font(tmp_path / "triangles.ttf", CJK_ITEM_ID)
    system_font_paths.append(str(tmp_path / "triangles.ttf"))
    result = run_cjk_scenario()
    for name in result.charts:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "Glyph .* missing")
            result.chart(name).savefig(BytesIO(), format="png")
        render_png(result.chart(name))
    render_png(create_chart(CJK_ITEM_ID, 1))  # a title is bold, and the font has no bold face
    assert caplog.messages == []


def test_missing_font_is_reported_once(system_font_paths, tmp_path, caplog):
    run_cjk_scenario().save(tmp_path)
    (message,) = caplog.messages
    assert "fonts-noto-cjk" in message
