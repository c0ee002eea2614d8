"""Small files of each format, built here so that a test shows what is in them."""

import io
import zipfile

from brain_pipeline.config.sections.sources import ReadSettings
from brain_pipeline.domains.general import GENERAL
from brain_pipeline.sources.chunking import chunk_blocks
from brain_pipeline.sources.parsers import Parsers, SourceFile


def parse(path, content, language="en", domain=GENERAL, timezone="UTC", **settings):
    data = content if isinstance(content, bytes) else content.encode()
    file = SourceFile(path, data, language, ReadSettings(**settings), timezone)
    return Parsers(domain.parsers).for_file(path, data).parse(file)


def chunks(parsed):
    return [(piece.locator, piece.text) for piece in chunk_blocks(parsed.blocks)]


def texts(parsed):
    return [block.text for block in parsed.blocks]


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"


def line(x, y, text, size=10, *, bold=False):
    """A line of a PDF page of 612 by 792 points, `y` from the top."""
    return f"BT /{'B' if bold else 'F'} {size} Tf {x} {792 - y} Td ({text}) Tj ET"


def pdf(*pages, title="", trailer="", rotate=0, field="", letters="", link=""):
    """Each page is a list of drawing commands, in the order in which they are drawn.

    `field` is typed into a form on each page, and `letters` names the glyphs that stand for A, B, C and so on.
    `link` is the address of the area from (100, 190) to (160, 205).
    """
    widget = f"[<< /Subtype /Widget /FT /Tx /T (a) /V ({field}) /F 4 /DA (/F 10 Tf) /Rect [200 588 300 602] >>]"
    anchor = f"[<< /Subtype /Link /A << /S /URI /URI ({link}) >> /Rect [100 587 160 602] >>]" if link else "[]"
    bold = "<< /Type /Font /Subtype /Type1 /BaseFont /Courier-Bold >>"
    form = "/AcroForm << /Fields [] /NeedAppearances true /DR << /Font << /F 3 0 R >> >> >>" if field else ""
    encoding = f"<< /Differences [65 {letters}] >>" if letters else "/WinAnsiEncoding"
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {form} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        f"<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding {encoding} >>",
        f"<< /Title ({title}) >>",
    ]
    for commands in pages:
        stream = "\n".join(commands)
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Rotate {rotate} /Annots "
            f"{widget if field else anchor} "
            f"/Resources << /Font << /F 3 0 R /B {bold} >> >> /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, each in enumerate(objects, start=1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer\n<< /Size {size} /Root 1 0 R /Info 4 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n{table}{end}".encode("cp1252")


def epub(chapters, spine, **more):
    items = "".join(f'<item id="{n}" href="text/{n}%20.xhtml" media-type="application/xhtml+xml"/>' for n in chapters)
    order = "".join(f'<itemref idref="{name}"/>' for name in spine)
    page = '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{}</body></html>'
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/package.opf"/></container>',
            "book/package.opf": '<package xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata>'
            "<dc:title>Tide Tables</dc:title><dc:creator>Ada Brennick</dc:creator><dc:date>2021-05-04</dc:date>"
            f'</metadata><manifest>{items}<item id="toc" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
            f"</manifest><spine>{order}</spine></package>",
            "book/toc.ncx": '<ncx><navPoint><navLabel><text>Foreword</text></navLabel><content src="text/z%20.xhtml"/>'
            "</navPoint></ncx>",
            **{f"book/text/{name} .xhtml": page.format(body) for name, body in chapters.items() if body},
            **{f"META-INF/{name}.xml": content for name, content in more.items()},
        }
    )


def paragraph(text, style="Normal", after=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r>{after}</w:p>'


def docx(body, footnote=""):
    names = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    return zipped(
        {
            "word/document.xml": f"<w:document {names}><w:body>{body}</w:body></w:document>",
            "word/footnotes.xml": f'<w:footnotes {names}><w:footnote w:id="2">{footnote}</w:footnote></w:footnotes>',
        }
    )
