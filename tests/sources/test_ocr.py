"""OCR, with the real models. The pictures are small, as each takes a while."""

import io
import sqlite3
from contextlib import closing
from email.message import EmailMessage

import pytest
from PIL import Image, ImageDraw, ImageFont
from pypdfium2 import PdfDocument

from brain_pipeline.core.errors import ModelError, UnreadableSource
from brain_pipeline.models.ocr import OwnModel
from brain_pipeline.sources import ocr_cache
from brain_pipeline.sources.parsers import IMAGE, Parsers, SourceFile
from brain_pipeline.sources.pictures import NoText, Ocr, Picture, recognise
from tests.sources.samples import chunks, line, pdf, texts
from tests.support import Workspace

NOTE = ["The sluice was mended on Friday", "and the wheel turns again."]


def picture(rows=NOTE, background="white"):
    image = Image.new("RGBA", (660, 480), background)
    for n, row in enumerate(rows):
        for column, text in enumerate(row.split("\t")):
            ImageDraw.Draw(image).text((50 + 200 * column, 100 + 36 * n), text, "black", ImageFont.load_default(26))
    return image


def saved(image, kind, **options):
    packed = io.BytesIO()
    (image if kind == "PNG" else image.convert("RGB")).save(packed, kind, **options)
    return packed.getvalue()


def read(path, data):
    """Both runs of the parser, and OCR between them."""
    parser, asked = Parsers([IMAGE]).for_path(path), Ocr()
    parser.parse(SourceFile(path, data, "en", ocr=asked))
    return parser.parse(SourceFile(path, data, "en", ocr=Ocr({p.key: recognise(p, None) for p in asked.wanted})))


@pytest.mark.parametrize("angle", [4, 90, 180, 270])
def test_a_page_is_read_however_it_lies(angle):
    turned = picture().rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    assert texts(read("a.jpg", saved(turned, "JPEG"))) == [" ".join(NOTE)]


def test_a_table_on_a_clear_ground():
    table = picture(["Item\tPaid out\tPaid in", "Seeds\t40.00", "Rent\t\t25.50"], background=(0, 0, 0, 0))
    assert texts(read("a.png", saved(table, "PNG"))) == ["Item: Seeds | Paid out: 40.00", "Item: Rent | Paid in: 25.50"]


def test_the_frames_of_a_tiff_are_pages():
    data = saved(picture([]), "TIFF", save_all=True, append_images=[picture().convert("1", dither=0)])
    assert [block.section for block in read("fax.tif", data).blocks] == ["page 2"]


def test_a_picture_that_cannot_be_read_says_why():
    with pytest.raises(NoText, match="found no text"):
        read("sky.jpg", saved(picture([], "skyblue"), "JPEG"))
    for data, cause in [(saved(picture(), "PNG")[:2000], "cut short"), (b"<html>", "not a picture")]:
        with pytest.raises(UnreadableSource, match=cause):
            read("a.png", data)


def outcomes(space):
    return {row["path"]: (row["status"], row["error"] or "") for row in space.table("sources").iter_rows(named=True)}


def stored(space):
    with closing(sqlite3.connect(space.folder.cache / "ocr.sqlite")) as connection:
        return connection.execute("select count(*) from results").fetchone()[0]


@pytest.mark.slow
def test_ocr_is_off_without_models_and_is_done_once(tmp_path, monkeypatch):
    scan, mail = saved(picture(), "PDF"), EmailMessage()
    mail["From"], mail["Subject"] = "Ada <ada@example.org>", "Scan"
    mail.add_attachment(scan, "application", "pdf", filename="scan.pdf")
    two_pages = saved(picture(), "PDF", save_all=True, append_images=[picture().convert("RGB")])
    space = Workspace(tmp_path, settings={"sources.ocr_max_pages": 1})
    space.write({"scan.pdf": scan, "long.pdf": two_pages, "sky.jpg": saved(picture([], "skyblue"), "JPEG")})
    space.build()
    assert {status for status, error in outcomes(space).values() if "needs OCR" in error} == {"failed", "skipped"}

    space.brain.set_config("sources.ocr", "on")
    assert "OCR has yet to read 2 pages" in " ".join(space.brain.compile(dry_run=True).warnings)
    assert not (space.folder.cache / "ocr.sqlite").exists()
    space.build()
    found = outcomes(space)
    assert (found["scan.pdf"][0], found["sky.jpg"][0]) == ("ok", "skipped")
    assert "sources.ocr_max_pages" in found["long.pdf"][1]

    # Neither another setting of the parsers nor the same scan in a mail is a reason to read it again.
    monkeypatch.setattr(ocr_cache, "recognise", None)
    space.brain.set_config("sources.date_order", "dmy")
    space.write({"mail.eml": mail.as_bytes()})
    space.build()
    assert space.table("chunks")["text"].str.contains(" ".join(NOTE)).sum() == 2

    for name in ("scan.pdf", "sky.jpg"):
        (space.notes / name).unlink()
    space.build()
    space.brain.gc(keep=1)
    assert stored(space) == 1


@pytest.mark.slow
def test_a_page_over_which_ocr_fails_is_named_and_tried_again(tmp_path, monkeypatch):
    space = Workspace(tmp_path, settings={"sources.ocr": "on"})
    space.write({"note.png": saved(picture(), "PNG")})
    with monkeypatch.context() as patched:
        patched.setattr(ocr_cache, "_in_a_child", lambda *_: None)
        space.build()
    assert "OCR crashed" in outcomes(space)["note.png"][1]
    space.build()
    assert space.table("chunks").select("locator", "text").rows() == [("picture", " ".join(NOTE))]


@pytest.mark.slow
def test_scanned_pages_take_their_place_among_typed_ones():
    with closing(PdfDocument(pdf([line(72, 200, "A typed cover.")]))) as document:
        with closing(PdfDocument(saved(picture(), "PDF"))) as scan:
            document.import_pages(scan)
        document.save(packed := io.BytesIO())
    assert chunks(read("a.pdf", packed.getvalue())) == [("page 1", "A typed cover."), ("page 2", " ".join(NOTE))]


def test_a_model_that_cannot_be_loaded_stops_the_compile_and_blames_no_file(tmp_path):
    (model := tmp_path / "model.onnx").write_text("not a model")
    wanted = Picture("", 1, "brain_pipeline.sources.parsers.image:draw_frame", saved(picture(), "PNG"))
    with pytest.raises(ModelError, match=r"Check sources\.ocr_model"):
        recognise(wanted, OwnModel(model, model))
